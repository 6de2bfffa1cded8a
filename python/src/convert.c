#include "convert.h"

#include <string.h>

static const char MODEL[] = "loamspec.model", SPECTRA[] = "loamspec.spectra";

static bool text_from_python(PyObject *item, const char **out)
{
    *out = NULL;
    if (item == Py_None) return true;
    if (PyBytes_Check(item)) return PyBytes_AsStringAndSize(item, (char **)out, NULL) == 0;
    Py_ssize_t size;
    if (!(*out = PyUnicode_AsUTF8AndSize(item, &size))) return false;
    if (strlen(*out) == (size_t)size) return true;
    PyErr_Format(PyExc_ValueError, "%R has a null character in it", item);
    return false;
}

bool texts_from_list(PyObject *list, text_list *out)
{
    Py_ssize_t count = PyList_Size(list);
    if (count < 0) return false;
    *out = (text_list){PyMem_Calloc((size_t)count + 1, sizeof *out->items), (size_t)count};
    if (!out->items) return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++)
        if (!text_from_python(PyList_GetItem(list, i), &out->items[i])) {
            PyMem_Free((void *)out->items);
            return false;
        }
    return true;
}

bool numbers_from_array(PyObject *array, int dimensions, number_array *out)
{
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view,
                           PyBUF_FORMAT | (dimensions == 1 ? PyBUF_C_CONTIGUOUS : PyBUF_STRIDES)))
        return false;
    bool fits = view.ndim == dimensions && strcmp(view.format, "d") == 0;
    *out = (number_array){.values = view.buf};
    for (int d = 0; fits && d < dimensions; d++) {
        out->shape[d] = (size_t)view.shape[d];
        out->steps[d] = view.strides[d] / (Py_ssize_t)sizeof(double);
    }
    PyBuffer_Release(&view);
    if (!fits) PyErr_Format(PyExc_TypeError, "expected a float64 array of %d dimensions", dimensions);
    return fits;
}

PyObject *text_to_python(const char *text)
{
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace") : Py_NewRef(Py_None);
}

/* Most columns repeat a few words, such as properties and verdicts; those share one str. */
static PyObject *texts_to_python(const char *const *texts, size_t count)
{
    enum { SLOTS = 64 };
    struct {
        const char *text;
        PyObject *object;
    } seen[SLOTS] = {{NULL, NULL}};
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        const char *text = texts[i];
        size_t slot = text ? ((unsigned char)*text + 7 * strlen(text)) % SLOTS : 0;
        bool is_seen = text && seen[slot].text && strcmp(seen[slot].text, text) == 0;
        PyObject *object = is_seen ? Py_NewRef(seen[slot].object) : text_to_python(text);
        if (!object || PyList_SetItem(list, (Py_ssize_t)i, object) != 0) Py_CLEAR(list);
        seen[slot].text = text;
        seen[slot].object = object;
    }
    return list;
}

static PyObject *numbers_to_python(const double *values, size_t count)
{
    return PyByteArray_FromStringAndSize((const char *)values, (Py_ssize_t)(count * sizeof *values));
}

/* Takes the value over, and drops the dictionary on any failure. */
static void put(PyObject **dictionary, const char *name, PyObject *value)
{
    PyObject *key = value ? text_to_python(name) : NULL;
    if (!key || PyDict_SetItem(*dictionary, key, value) != 0) Py_CLEAR(*dictionary);
    Py_XDECREF(key);
    Py_XDECREF(value);
}

static PyObject *table_to_python(const loam_table *table)
{
    PyObject *columns = PyDict_New();
    size_t rows = loam_table_rows(table);
    for (size_t c = 0; columns && c < loam_table_columns(table); c++) {
        const char *const *texts = loam_table_texts(table, c);
        put(&columns, loam_table_column_name(table, c),
            texts ? texts_to_python(texts, rows) : numbers_to_python(loam_table_numbers(table, c), rows));
    }
    return columns;
}

PyObject *result_to_python(const loam_result *result)
{
    PyObject *tables = PyDict_New();
    for (size_t t = 0; tables && result && t < loam_result_count(result); t++) {
        const loam_table *table = loam_result_table(result, t);
        put(&tables, loam_table_name(table), table_to_python(table));
    }
    return tables;
}

static void free_model(PyObject *capsule)
{
    loam_model_free(PyCapsule_GetPointer(capsule, MODEL));
}

PyObject *model_to_capsule(loam_model *model)
{
    PyObject *capsule = PyCapsule_New(model, MODEL, free_model);
    if (!capsule) loam_model_free(model);
    return capsule;
}

const loam_model *model_from_capsule(PyObject *capsule)
{
    return PyCapsule_GetPointer(capsule, MODEL);
}

static void free_spectra(PyObject *capsule)
{
    loam_spectra_free(PyCapsule_GetPointer(capsule, SPECTRA));
}

PyObject *spectra_to_python(loam_spectra *spectra)
{
    PyObject *owner = PyCapsule_New(spectra, SPECTRA, free_spectra);
    if (!owner) {
        loam_spectra_free(spectra);
        return NULL;
    }
    return Py_BuildValue("NNNNii", owner, PyLong_FromVoidPtr((void *)loam_spectra_values(spectra)),
                         numbers_to_python(loam_spectra_axis(spectra), loam_spectra_bands(spectra)),
                         texts_to_python(loam_spectra_ids(spectra), loam_spectra_count(spectra)),
                         (int)loam_spectra_unit(spectra), (int)loam_spectra_signal(spectra));
}
