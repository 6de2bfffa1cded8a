/* loamspec._core: the library's calls (loamspec/call.h) for Python. _core.pyi gives the signatures. */
#include <Python.h>

#include <stdlib.h>
#include <string.h>

#include "convert.h"

static const double SECONDS_BETWEEN_LOOKS = 0.05;

static bool add_option(loam_call *call, PyObject *option)
{
    const char *name;
    PyObject *values;
    text_list texts;
    if (!PyArg_ParseTuple(option, "sO", &name, &values) || !texts_from_list(values, &texts)) return false;
    loam_call_add_option(call, name, texts.items, texts.count);
    PyMem_Free((void *)texts.items);
    return true;
}

static bool add_column(loam_call *call, PyObject *column)
{
    const char *name;
    PyObject *cells;
    if (!PyArg_ParseTuple(column, "sO", &name, &cells)) return false;
    if (PyList_Check(cells)) {
        text_list texts;
        if (!texts_from_list(cells, &texts)) return false;
        loam_call_add_texts(call, name, texts.items, texts.count);
        PyMem_Free((void *)texts.items);
        return true;
    }
    number_array numbers;
    if (!numbers_from_array(cells, 1, &numbers)) return false;
    loam_call_add_numbers(call, name, numbers.values, numbers.shape[0]);
    return true;
}

static bool add_each(loam_call *call, PyObject *list, bool (*add)(loam_call *, PyObject *))
{
    for (Py_ssize_t i = 0; i < PyList_Size(list); i++)
        if (!add(call, PyList_GetItem(list, i))) return false;
    return !PyErr_Occurred();
}

static bool add_matrix(loam_call *call, const char *role, const char *name, PyObject *parts)
{
    PyObject *values, *positions, *ids, *columns;
    int unit, signal;
    number_array scans, axis;
    text_list names = {0};
    if (!PyArg_ParseTuple(parts, "OOOiiO", &values, &positions, &ids, &unit, &signal, &columns) ||
        !numbers_from_array(values, 2, &scans) || !numbers_from_array(positions, 1, &axis) ||
        (ids != Py_None && !texts_from_list(ids, &names)))
        return false;
    bool fits = axis.shape[0] == scans.shape[1] && (ids == Py_None || names.count == scans.shape[0]);
    loam_matrix matrix = {.values = scans.values,
                          .count = scans.shape[0],
                          .bands = scans.shape[1],
                          .scan_step = scans.steps[0],
                          .band_step = scans.steps[1],
                          .axis = axis.values,
                          .ids = names.items,
                          .unit = (loam_axis_unit)unit,
                          .signal = (loam_signal)signal};
    if (fits) loam_call_add_matrix(call, role, name, &matrix);
    PyMem_Free((void *)names.items);
    if (!fits) PyErr_SetString(PyExc_ValueError, "the ids or positions do not fit the values");
    return fits && add_each(call, columns, add_column);
}

static bool add_input(loam_call *call, PyObject *input)
{
    const char *kind, *role, *name;
    PyObject *content;
    if (!PyArg_ParseTuple(input, "sszO", &kind, &role, &name, &content)) return false;
    if (strcmp(kind, "matrix") == 0) return add_matrix(call, role, name, content);
    if (strcmp(kind, "table") == 0) {
        loam_call_add_table(call, role, name);
        return add_each(call, content, add_column);
    }
    if (strcmp(kind, "model") == 0) {
        const loam_model *model = model_from_capsule(content);
        if (model) loam_call_add_model(call, role, name, model);
        return model != NULL;
    }
    text_list paths;
    if (!texts_from_list(content, &paths)) return false;
    loam_call_add_files(call, role, name, paths.items, paths.count);
    PyMem_Free((void *)paths.items);
    return true;
}

/* False if Ctrl-C, or an exception in `on_note`, ends the wait. */
static bool await(loam_call *call, PyObject *on_note)
{
    for (bool has_ended = false; !has_ended;) {
        PyThreadState *state = PyEval_SaveThread();
        has_ended = loam_call_wait(call, SECONDS_BETWEEN_LOOKS);
        PyEval_RestoreThread(state);
        for (const char *note; (note = loam_call_next_note(call));) {
            PyObject *answer = PyObject_CallFunction(on_note, "N", text_to_python(note));
            if (!answer) return false;
            Py_DECREF(answer);
        }
        if (PyErr_CheckSignals() != 0) return false;
    }
    return true;
}

static PyObject *failure(loam_status status, const char *message)
{
    PyObject *errors = PyImport_ImportModule("loamspec._errors");
    PyObject *error =
        errors ? PyObject_CallMethod(errors, "error_for", "iN", (int)status, text_to_python(message)) : NULL;
    if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    return NULL;
}

static PyObject *outcome(loam_call *call)
{
    if (loam_call_status(call) != LOAM_OK) return failure(loam_call_status(call), loam_call_error(call));
    loam_model *model = loam_call_take_model(call);
    loam_spectra *spectra = loam_call_take_spectra(call);
    PyObject *value = model     ? model_to_capsule(model)
                      : spectra ? spectra_to_python(spectra)
                                : Py_NewRef(Py_None);
    if (!value) return NULL;
    return Py_BuildValue("NNn", value, result_to_python(loam_call_result(call)),
                         (Py_ssize_t)loam_call_skipped(call));
}

/* The arguments keep the borrowed arrays and models alive until the call's thread has ended. */
static PyObject *run(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *job;
    PyObject *options, *inputs, *on_note;
    if (!PyArg_ParseTuple(arguments, "sOOO", &job, &options, &inputs, &on_note)) return NULL;
    loam_call *call = loam_call_new(job);
    if (!call) return PyErr_NoMemory();
    bool has_ended =
        add_each(call, options, add_option) && add_each(call, inputs, add_input) && await(call, on_note);
    PyObject *answer = has_ended ? outcome(call) : NULL;
    PyThreadState *state = PyEval_SaveThread();
    loam_call_free(call);
    PyEval_RestoreThread(state);
    return answer;
}

/* Frees the context, and gives the answer or raises the failure. */
static PyObject *finish(loam_context *ctx, loam_status status, PyObject *answer)
{
    if (status != LOAM_OK) failure(status, loam_context_error(ctx));
    loam_context_free(ctx);
    return answer;
}

static PyObject *model_to_bytes(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    const loam_model *model = model_from_capsule(capsule);
    if (!model) return NULL;
    loam_context *ctx = loam_context_new();
    if (!ctx) return PyErr_NoMemory();
    void *image;
    size_t size;
    PyThreadState *state = PyEval_SaveThread();
    loam_status status = loam_model_to_bytes(ctx, model, &image, &size);
    PyEval_RestoreThread(state);
    PyObject *bytes = image ? PyBytes_FromStringAndSize(image, (Py_ssize_t)size) : NULL;
    free(image);
    return finish(ctx, status, bytes);
}

static PyObject *model_from_bytes(PyObject *Py_UNUSED(module), PyObject *bytes)
{
    char *image;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(bytes, &image, &size) != 0) return NULL;
    loam_context *ctx = loam_context_new();
    if (!ctx) return PyErr_NoMemory();
    loam_model *model;
    PyThreadState *state = PyEval_SaveThread();
    loam_status status = loam_model_from_bytes(ctx, image, (size_t)size, &model);
    PyEval_RestoreThread(state);
    return finish(ctx, status, model ? model_to_capsule(model) : NULL);
}

static PyObject *find_bands(PyObject *Py_UNUSED(module), PyObject *list)
{
    text_list headings;
    if (!texts_from_list(list, &headings)) return NULL;
    for (size_t c = 0; c < headings.count; c++)
        if (!headings.items[c]) headings.items[c] = "";
    PyObject *positions = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(headings.count * sizeof(double)));
    loam_context *ctx = positions ? loam_context_new() : NULL;
    PyObject *answer = NULL;
    if (ctx) {
        loam_layout layout;
        loam_status status = loam_find_bands(ctx, headings.items, headings.count,
                                             (double *)PyByteArray_AsString(positions), &layout);
        answer = finish(ctx, status,
                        status == LOAM_OK ? Py_BuildValue("Onii", positions, (Py_ssize_t)layout.id_column,
                                                          (int)layout.unit, (int)layout.signal)
                                          : NULL);
    }
    Py_XDECREF(positions);
    PyMem_Free((void *)headings.items);
    return ctx ? answer : PyErr_NoMemory();
}

static PyObject *version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    return PyUnicode_FromString(loam_version());
}

PyMODINIT_FUNC PyInit__core(void); /* NOLINT(bugprone-reserved-identifier): Python chooses the name. */

PyMODINIT_FUNC PyInit__core(void) /* NOLINT(bugprone-reserved-identifier) */
{
    static PyMethodDef functions[] = {{"run", run, METH_VARARGS, NULL},
                                      {"model_to_bytes", model_to_bytes, METH_O, NULL},
                                      {"model_from_bytes", model_from_bytes, METH_O, NULL},
                                      {"find_bands", find_bands, METH_O, NULL},
                                      {"version", version, METH_NOARGS, NULL},
                                      {NULL, NULL, 0, NULL}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "loamspec._core", .m_methods = functions};
    return PyModuleDef_Init(&module);
}
