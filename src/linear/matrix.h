/* Matrices of any layout, and their products on our own kernels and threads. Unlike BLAS these may be
 * called from a worker, and an element of a product depends only on its own row and column. */
#ifndef LOAM_LINEAR_MATRIX_H
#define LOAM_LINEAR_MATRIX_H

#include "base/context.h"

/* Borrows its values: element (i, j) is values[i * row_step + j * column_step]. */
typedef struct {
    const double *values;
    size_t rows, columns, row_step, column_step;
} matrix_view;

static inline matrix_view matrix_of(const double *values, size_t rows, size_t columns)
{
    return (matrix_view){values, rows, columns, columns, 1};
}

static inline matrix_view transposed(matrix_view m)
{
    return (matrix_view){m.values, m.columns, m.rows, m.column_step, m.row_step};
}

/* out = a * b, as a.rows rows of b.columns values. */
loam_status matrix_multiply(loam_context *ctx, matrix_view a, matrix_view b, double *out);

/* out = a * a', both triangles, at half the cost. */
loam_status matrix_gram(loam_context *ctx, matrix_view a, double *out);

/* Each column's mean and, unless `sd` is NULL, its sd: exactly 0 where the column is constant but for
 * rounding. */
void matrix_column_moments(const double *values, size_t rows, size_t columns, double *mean, double *sd);

/* Whether values of this mean and sd differ by no more than rounding would make them. */
static inline bool is_rounding_noise(double sd, double mean)
{
    return !(sd > 1e-12 * __builtin_fabs(mean));
}

#endif
