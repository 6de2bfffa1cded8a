/* Products of vectors and matrices. */
#ifndef LOAM_KERNELS_DENSE_H
#define LOAM_KERNELS_DENSE_H

#include "kernels/dispatch.h"

/* c[i][j] = (or +=) the sum over l of a[i][l] * b[l][j], added in the order of l whatever the shape. */
typedef struct {
    size_t rows, columns, depth; /* `columns` is a multiple of the kernels' `lanes`. */
    const double *a;
    size_t a_row, a_step; /* a[i][l] is a[i * a_row + l * a_step]. */
    const double *b;
    size_t b_step; /* b[l][j] is b[l * b_step + j]. */
    double *c;
    size_t c_row;
    bool add;
} product;

typedef struct {
    size_t lanes;
    size_t tile_rows, tile_columns; /* `multiply` is fastest on multiples of these. */
    void (*multiply)(const product *job);
    double (*dot)(const double *x, const double *y, size_t count);
    /* y += factor * x */
    void (*add_scaled)(double *y, double factor, const double *x, size_t count);
} dense_kernels;

DECLARE_KERNELS(dense);

#endif
