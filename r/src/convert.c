#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "glue.h"

enum { TILE_BANDS = 8, ROWS_AHEAD = 16, HUGE_PAGE = 2 << 20 };

const char **texts_from_r(SEXP texts)
{
    if (TYPEOF(texts) != STRSXP) Rf_error("expected a character vector");
    const char **list = (const char **)R_alloc((size_t)XLENGTH(texts) + 1, sizeof *list);
    for (R_xlen_t i = 0; i < XLENGTH(texts); i++) {
        SEXP text = STRING_ELT(texts, i);
        list[i] = text == NA_STRING ? NULL : Rf_translateCharUTF8(text);
    }
    return list;
}

SEXP texts_to_r(const char *const *texts, size_t count)
{
    SEXP vector = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (R_xlen_t i = 0; i < (R_xlen_t)count; i++) {
        bool repeats = i > 0 && texts[i] && texts[i - 1] && strcmp(texts[i], texts[i - 1]) == 0;
        SET_STRING_ELT(vector, i,
                       repeats    ? STRING_ELT(vector, i - 1)
                       : texts[i] ? Rf_mkCharCE(texts[i], CE_UTF8)
                                  : NA_STRING);
    }
    UNPROTECT(1);
    return vector;
}

static SEXP numbers_to_r(const double *values, size_t count)
{
    SEXP vector = Rf_allocVector(REALSXP, (R_xlen_t)count);
    double *out = REAL(vector);
    for (size_t i = 0; i < count; i++) out[i] = isnan(values[i]) ? NA_REAL : values[i];
    return vector;
}

static SEXP table_to_r(const loam_table *table)
{
    size_t rows = loam_table_rows(table), count = loam_table_columns(table);
    SEXP columns = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    const char **names = (const char **)R_alloc(count + 1, sizeof *names);
    for (size_t c = 0; c < count; c++) {
        const char *const *texts = loam_table_texts(table, c);
        names[c] = loam_table_column_name(table, c);
        SET_VECTOR_ELT(columns, (R_xlen_t)c,
                       texts ? texts_to_r(texts, rows) : numbers_to_r(loam_table_numbers(table, c), rows));
    }
    Rf_setAttrib(columns, R_NamesSymbol, texts_to_r(names, count));
    UNPROTECT(1);
    return columns;
}

SEXP result_to_r(const loam_result *result)
{
    size_t count = result ? loam_result_count(result) : 0;
    SEXP tables = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    const char **names = (const char **)R_alloc(count + 1, sizeof *names);
    for (size_t t = 0; t < count; t++) {
        names[t] = loam_table_name(loam_result_table(result, t));
        SET_VECTOR_ELT(tables, (R_xlen_t)t, table_to_r(loam_result_table(result, t)));
    }
    Rf_setAttrib(tables, R_NamesSymbol, texts_to_r(names, count));
    UNPROTECT(1);
    return tables;
}

/* as.character keeps 15 digits, which would move the bands of an instrument's uneven axis. */
static SEXP position_names(const double *axis, size_t bands)
{
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)bands));
    for (size_t b = 0; b < bands; b++) {
        char name[32];
        if (fabs(axis[b]) < 1e9 && axis[b] == (int)axis[b])
            snprintf(name, sizeof name, "%d", (int)axis[b]);
        else if (snprintf(name, sizeof name, "%.15g", axis[b]) > 0 && strtod(name, NULL) != axis[b])
            snprintf(name, sizeof name, "%.17g", axis[b]);
        SET_STRING_ELT(names, (R_xlen_t)b, Rf_mkChar(name));
    }
    UNPROTECT(1);
    return names;
}

static void transpose(const double *values, size_t rows, size_t bands, double *out)
{
    /* Faulting in small pages takes longer than the copy. A refusal only costs that time. */
    size_t size = rows * bands * sizeof *out, skipped = -(uintptr_t)out % HUGE_PAGE;
    if (size >= 2 * HUGE_PAGE)
        madvise((char *)out + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    for (size_t first = 0; first < bands; first += TILE_BANDS) {
        size_t end = first + TILE_BANDS < bands ? first + TILE_BANDS : bands;
        for (size_t row = 0; row < rows; row++) {
            if (row + ROWS_AHEAD < rows) __builtin_prefetch(values + (row + ROWS_AHEAD) * bands + end - 1);
            for (size_t b = first; b < end; b++) out[b * rows + row] = values[row * bands + b];
        }
    }
}

SEXP spectra_to_r(const loam_spectra *spectra)
{
    size_t rows = loam_spectra_count(spectra), bands = loam_spectra_bands(spectra);
    SEXP matrix = PROTECT(Rf_allocMatrix(REALSXP, (int)rows, (int)bands));
    transpose(loam_spectra_values(spectra), rows, bands, REAL(matrix));
    SEXP names = PROTECT(Rf_allocVector(VECSXP, 2));
    SET_VECTOR_ELT(names, 0, texts_to_r(loam_spectra_ids(spectra), rows));
    SET_VECTOR_ELT(names, 1, position_names(loam_spectra_axis(spectra), bands));
    Rf_setAttrib(matrix, R_DimNamesSymbol, names);

    static const char *const units[] = {NULL, "cm-1", "nm"};
    static const char *const signals[] = {
        NULL, "absorbance", "reflectance", "reflectance-percent", "transmittance", "transmittance-percent"};
    SEXP unit = PROTECT(texts_to_r(&units[loam_spectra_unit(spectra)], 1));
    SEXP signal = PROTECT(texts_to_r(&signals[loam_spectra_signal(spectra)], 1));
    SEXP classes = PROTECT(texts_to_r((const char *[]){"loam_spectra", "matrix", "array"}, 3));
    Rf_setAttrib(matrix, Rf_install("axis"), unit);
    Rf_setAttrib(matrix, Rf_install("signal"), signal);
    Rf_setAttrib(matrix, R_ClassSymbol, classes);
    UNPROTECT(5);
    return matrix;
}

void raise_failure(loam_status status, const char *message)
{
    SEXP text = PROTECT(texts_to_r(&message, 1)), code = PROTECT(Rf_ScalarInteger((int)status));
    SEXP call = PROTECT(Rf_lang3(Rf_install("fail_with_status"), code, text));
    Rf_eval(call, R_FindNamespace(PROTECT(Rf_mkString("loamspec"))));
    Rf_error("%s", message);
}
