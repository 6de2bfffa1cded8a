/* One PLS model of a set of rows, kept as plain coefficients for each number of components. */
#ifndef LOAM_LINEAR_REGRESSION_H
#define LOAM_LINEAR_REGRESSION_H

#include "linear/matrix.h"
#include "linear/pls.h"

/* All apply to a spectrum less `centre`, in its own units. */
typedef struct {
    size_t components; /* As many as the rank allowed. */
    double response_mean;
    double *centre;
    double *coefficients; /* Row j is for j components; row 0 is zero. */
    double *directions;   /* Row j gives the scores of component j + 1, with an sd of 1. */
} pls_regression;

/* Fits `response` on the listed rows of `x` (all of them if `rows` is NULL). Its rows must be contiguous. */
loam_status pls_regress(loam_context *ctx, pool *owner, const pls_settings *settings, matrix_view x,
                        const double *response, const size_t *rows, size_t count, pls_regression *out);

#endif
