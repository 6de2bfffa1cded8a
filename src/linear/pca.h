/* Principal components of centred, unscaled rows. */
#ifndef LOAM_LINEAR_PCA_H
#define LOAM_LINEAR_PCA_H

#include "base/context.h"

typedef struct {
    size_t columns, components;
    const double *mean;
    const double *loadings; /* A row of `columns` values per component, of length 1. */
    const double *sd;       /* Of each component's scores, falling. */
    double total_variance;  /* Of all components, kept or not. */
} pca;

/* Keeps at most `most` components, and none beyond the rank. Calls LAPACK, so not from a worker. */
loam_status pca_fit(loam_context *ctx, pool *owner, const double *values, size_t rows, size_t columns,
                    size_t most, pca *out);

/* Writes `components` scores per row. A row's scores do not depend on the other rows. */
loam_status pca_scores(loam_context *ctx, const pca *model, const double *values, size_t rows,
                       double *scores);

#endif
