/* R's errors and interrupts jump. The library runs on a thread of its own (loamspec/call.h), so they never
 * jump through it, and whatever it has given is freed by R_ExecWithCleanup or by a finalizer. */
#ifndef LOAM_R_GLUE_H
#define LOAM_R_GLUE_H

#define R_NO_REMAP
#include <R_ext/Rdynload.h>
#include <Rinternals.h>

#include "loamspec/loamspec.h"

/* convert.c */

/* In UTF-8, with NULL for NA. They last until .Call returns. */
const char **texts_from_r(SEXP texts);
SEXP texts_to_r(const char *const *texts, size_t count);

/* A named list of named lists of columns; empty for NULL. */
SEXP result_to_r(const loam_result *result);

/* A matrix of class loam_spectra. */
SEXP spectra_to_r(const loam_spectra *spectra);

/* Signals the package's error for this status. */
void raise_failure(loam_status status, const char *message) __attribute__((noreturn));

/* model.c */
void model_register(DllInfo *package);

/* A handle without a model yet. Giving it one cannot fail, so no jump can lose the model. */
SEXP model_new_handle(void);
const loam_model *model_from_handle(SEXP handle);

/* call.c */
SEXP run_job(SEXP job, SEXP options, SEXP inputs, SEXP on_note);
SEXP find_bands(SEXP headings);

#endif
