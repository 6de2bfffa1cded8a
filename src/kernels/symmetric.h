/* Products with X'X: from its lower triangle, or from the rows of X. Widths are padded(). */
#ifndef LOAM_KERNELS_SYMMETRIC_H
#define LOAM_KERNELS_SYMMETRIC_H

#include "kernels/dispatch.h"

/* The values in a triangle. Its layout is the kernels' own; all zeros is the zero matrix. */
static inline size_t triangle_size(size_t width)
{
    return width * (width + WIDEST_VECTOR) / 2;
}

typedef struct {
    /* triangle += rows' * rows */
    void (*add_rows)(double *triangle, size_t width, const double *rows, size_t count);
    /* out = triangle * in, for `count` vectors that follow one another. They share one pass. */
    void (*apply)(const double *triangle, size_t width, const double *in, double *out, size_t count);
    /* out += factor * the sum over i of (along[i] . in) * onto[i], for `count` rows. `out` may be `in`. */
    void (*project)(const double *along, const double *onto, size_t count, size_t width, const double *in,
                    double factor, double *out);
} symmetric_kernels;

DECLARE_KERNELS(symmetric);

#endif
