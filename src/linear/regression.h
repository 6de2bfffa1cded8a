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

typedef struct {
    matrix_view x;                  /* With contiguous rows. */
    const double *const *responses; /* [response][row of x] */
    size_t response_count;
    const size_t *rows; /* Those to fit; NULL for the first `count`. */
    size_t count;
} regression_data;

/* `out` gets a model per response. They share the work on X'X. */
loam_status pls_regress(loam_context *ctx, pool *owner, const pls_settings *settings, regression_data data,
                        pls_regression *out);

#endif
