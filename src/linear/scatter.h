/* The products of centred columns, without a centred copy of the rows. */
#ifndef LOAM_LINEAR_SCATTER_H
#define LOAM_LINEAR_SCATTER_H

#include "base/context.h"

/* `out` gets `columns` rows of as many values, of which only the diagonal and those right of it are set. */
loam_status scatter_matrix(loam_context *ctx, pool *owner, const double *values, size_t rows, size_t columns,
                           const double *mean, double **out);

#endif
