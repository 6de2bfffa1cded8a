/* The library's calls (loamspec/call.h) for R. R/call.R makes the lists that arrive here. */
#include <R_ext/Utils.h>
#include <R_ext/Visibility.h>
#include <stdio.h>
#include <string.h>

#include "glue.h"

static const double SECONDS_BETWEEN_LOOKS = 0.05;

enum { INPUT_KIND, INPUT_ROLE, INPUT_NAME, INPUT_CONTENT };
enum { MATRIX_VALUES, MATRIX_POSITIONS, MATRIX_IDS, MATRIX_KINDS, MATRIX_COLUMNS };

typedef struct {
    SEXP options, inputs, on_note;
    loam_call *call;
    loam_spectra *spectra;
} running_job;

static const char *text_at(SEXP list, R_xlen_t index)
{
    SEXP texts = VECTOR_ELT(list, index);
    return Rf_xlength(texts) == 1 ? texts_from_r(texts)[0] : NULL;
}

static const char **names_of(SEXP list)
{
    if (Rf_xlength(list) == 0) return NULL;
    const char **names = texts_from_r(Rf_getAttrib(list, R_NamesSymbol));
    for (R_xlen_t i = 0; i < XLENGTH(list); i++)
        if (!names[i]) names[i] = "NA";
    return names;
}

static void add_columns(loam_call *call, SEXP columns)
{
    const char **names = names_of(columns);
    for (R_xlen_t c = 0; names && c < XLENGTH(columns); c++) {
        SEXP cells = VECTOR_ELT(columns, c);
        if (TYPEOF(cells) == REALSXP)
            loam_call_add_numbers(call, names[c], REAL_RO(cells), (size_t)XLENGTH(cells));
        else
            loam_call_add_texts(call, names[c], texts_from_r(cells), (size_t)Rf_xlength(cells));
    }
}

static void add_matrix(loam_call *call, const char *role, const char *name, SEXP parts)
{
    SEXP values = VECTOR_ELT(parts, MATRIX_VALUES), positions = VECTOR_ELT(parts, MATRIX_POSITIONS);
    SEXP ids = VECTOR_ELT(parts, MATRIX_IDS);
    R_xlen_t count = Rf_nrows(values), bands = Rf_xlength(positions);
    if (XLENGTH(values) != count * bands || (ids != R_NilValue && XLENGTH(ids) != count))
        raise_failure(LOAM_ERROR_INPUT, "the ids or positions do not fit the values");
    const int *kinds = INTEGER_RO(VECTOR_ELT(parts, MATRIX_KINDS));
    loam_matrix matrix = {.values = REAL_RO(values),
                          .count = (size_t)count,
                          .bands = (size_t)bands,
                          .scan_step = 1,
                          .band_step = count,
                          .axis = REAL_RO(positions),
                          .ids = ids == R_NilValue ? NULL : texts_from_r(ids),
                          .unit = (loam_axis_unit)kinds[0],
                          .signal = (loam_signal)kinds[1]};
    loam_call_add_matrix(call, role, name, &matrix);
    add_columns(call, VECTOR_ELT(parts, MATRIX_COLUMNS));
}

/* Paths keep the system's own encoding. */
static void add_files(loam_call *call, const char *role, const char *name, SEXP paths)
{
    const char **list = texts_from_r(paths);
    for (R_xlen_t i = 0; i < XLENGTH(paths); i++)
        if (list[i]) list[i] = Rf_translateChar(STRING_ELT(paths, i));
    loam_call_add_files(call, role, name, list, (size_t)XLENGTH(paths));
}

static void add_input(loam_call *call, SEXP input)
{
    const char *kind = text_at(input, INPUT_KIND), *role = text_at(input, INPUT_ROLE);
    const char *name = text_at(input, INPUT_NAME);
    SEXP content = VECTOR_ELT(input, INPUT_CONTENT);
    if (!kind || !role) Rf_error("an input needs its kind and role");
    if (strcmp(kind, "matrix") == 0) {
        add_matrix(call, role, name, content);
    } else if (strcmp(kind, "table") == 0) {
        loam_call_add_table(call, role, name);
        add_columns(call, content);
    } else if (strcmp(kind, "model") == 0) {
        loam_call_add_model(call, role, name, model_from_handle(content));
    } else {
        add_files(call, role, name, content);
    }
}

static void await(const running_job *job)
{
    for (bool has_ended = false; !has_ended;) {
        has_ended = loam_call_wait(job->call, SECONDS_BETWEEN_LOOKS);
        for (const char *note; (note = loam_call_next_note(job->call));) {
            Rf_eval(PROTECT(Rf_lang2(job->on_note, PROTECT(texts_to_r(&note, 1)))), R_BaseEnv);
            UNPROTECT(2);
        }
        R_CheckUserInterrupt();
    }
}

static SEXP model_or_spectra(running_job *job)
{
    if ((job->spectra = loam_call_take_spectra(job->call))) return spectra_to_r(job->spectra);
    SEXP handle = model_new_handle();
    R_SetExternalPtrAddr(handle, loam_call_take_model(job->call));
    return R_ExternalPtrAddr(handle) ? handle : R_NilValue;
}

static SEXP run(void *argument)
{
    running_job *job = argument;
    const char **names = names_of(job->options);
    for (R_xlen_t i = 0; names && i < XLENGTH(job->options); i++) {
        SEXP values = VECTOR_ELT(job->options, i);
        loam_call_add_option(job->call, names[i], texts_from_r(values), (size_t)Rf_xlength(values));
    }
    for (R_xlen_t i = 0; i < Rf_xlength(job->inputs); i++) add_input(job->call, VECTOR_ELT(job->inputs, i));
    await(job);
    if (loam_call_status(job->call) != LOAM_OK)
        raise_failure(loam_call_status(job->call), loam_call_error(job->call));

    SEXP answer = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"value", "tables", "skipped", ""}));
    SET_VECTOR_ELT(answer, 0, model_or_spectra(job));
    SET_VECTOR_ELT(answer, 1, result_to_r(loam_call_result(job->call)));
    SET_VECTOR_ELT(answer, 2, Rf_ScalarReal((double)loam_call_skipped(job->call)));
    UNPROTECT(1);
    return answer;
}

static void end_job(void *argument)
{
    running_job *job = argument;
    loam_call_free(job->call);
    loam_spectra_free(job->spectra);
}

SEXP run_job(SEXP job, SEXP options, SEXP inputs, SEXP on_note)
{
    running_job state = {options, inputs, on_note, loam_call_new(CHAR(Rf_asChar(job))), NULL};
    if (!state.call) raise_failure(LOAM_ERROR_MEMORY, "out of memory");
    return R_ExecWithCleanup(run, &state, end_job, &state);
}

SEXP find_bands(SEXP headings)
{
    const char **texts = texts_from_r(headings);
    size_t count = (size_t)XLENGTH(headings);
    for (size_t c = 0; c < count; c++)
        if (!texts[c]) texts[c] = "";
    SEXP answer = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"positions", "id_column", "kinds", ""}));
    double *positions = REAL(SET_VECTOR_ELT(answer, 0, Rf_allocVector(REALSXP, (R_xlen_t)count)));
    int *id_column = INTEGER(SET_VECTOR_ELT(answer, 1, Rf_allocVector(INTSXP, 1)));
    int *kinds = INTEGER(SET_VECTOR_ELT(answer, 2, Rf_allocVector(INTSXP, 2)));

    loam_context *ctx = loam_context_new();
    if (!ctx) raise_failure(LOAM_ERROR_MEMORY, "out of memory");
    loam_layout layout;
    loam_status status = loam_find_bands(ctx, texts, count, positions, &layout);
    char message[512];
    snprintf(message, sizeof message, "%s", loam_context_error(ctx));
    loam_context_free(ctx);
    if (status != LOAM_OK) raise_failure(status, message);
    *id_column = layout.id_column < count ? (int)layout.id_column + 1 : NA_INTEGER;
    kinds[0] = (int)layout.unit;
    kinds[1] = (int)layout.signal;
    UNPROTECT(1);
    return answer;
}

attribute_visible void R_init_loamspec(DllInfo *package);

attribute_visible void R_init_loamspec(DllInfo *package)
{
    /* The cast through void (*)(void) tells the compiler that the change of type is meant. */
    static const R_CallMethodDef functions[] = {{"run_job", (DL_FUNC)(void (*)(void))run_job, 4},
                                                {"find_bands", (DL_FUNC)(void (*)(void))find_bands, 1},
                                                {NULL, NULL, 0}};
    R_registerRoutines(package, NULL, functions, NULL, NULL);
    R_useDynamicSymbols(package, FALSE);
    model_register(package);
}
