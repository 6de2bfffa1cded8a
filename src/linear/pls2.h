/* PLS with several responses, cross-validated in the same passes over the data. */
#ifndef LOAM_LINEAR_PLS2_H
#define LOAM_LINEAR_PLS2_H

#include "base/context.h"

/* Each fit standardises the columns of both x and y over its own rows; a constant column is left out. */
typedef struct {
    size_t rows, columns, responses, components;
    const double *x, *y;
    const size_t *folds; /* [row], below `fold_count`. Each fold leaves at least two other rows. */
    size_t fold_count;
} pls2_problem;

/* The fit to all rows. A component beyond the rank is all zeros. */
typedef struct {
    double *mean, *factor;    /* Standardise x: `factor` is 1 / sd, or 0 for a constant column. */
    double *rotations;        /* [component][column]: from a standardised row to its score. */
    double *loadings;         /* [component][column]: from scores back to a standardised row. */
    double *held_out_squares; /* [component][response]: the folds' sum of squared errors, in y's units. */
} pls2_model;

/* Dayal and MacGregor (1997), algorithm 1, on the calling thread, which may be a worker. */
loam_status pls2_fit(loam_context *ctx, pool *owner, const pls2_problem *problem, pls2_model *out);

#endif
