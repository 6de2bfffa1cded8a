/* Python's objects to the library's and back. False or NULL means that an exception is set. */
#ifndef LOAM_PYTHON_CONVERT_H
#define LOAM_PYTHON_CONVERT_H

#include <Python.h>

#include "loamspec/loamspec.h"

typedef struct {
    const char **items; /* Release with PyMem_Free. The list owns the texts. */
    size_t count;
} text_list;

/* From a list of str, bytes or None. */
bool texts_from_list(PyObject *list, text_list *out);

typedef struct {
    const double *values; /* The array owns them. */
    size_t shape[2];
    ptrdiff_t steps[2];
} number_array;

/* From an aligned float64 array. One of a single dimension must be contiguous. */
bool numbers_from_array(PyObject *array, int dimensions, number_array *out);

const loam_model *model_from_capsule(PyObject *capsule);

PyObject *text_to_python(const char *text);

/* {table: {column: bytearray of doubles, or list of str and None}}; empty for NULL. */
PyObject *result_to_python(const loam_result *result);

/* These take the object over. Spectra become (owner, address of the values, positions, ids, unit, signal). */
PyObject *model_to_capsule(loam_model *model);
PyObject *spectra_to_python(loam_spectra *spectra);

#endif
