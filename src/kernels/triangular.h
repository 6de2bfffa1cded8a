/* Cholesky factors of small matrices, for workers, which may not call LAPACK.
 * A matrix has `size` rows of padded(size) values, the padding being zero. */
#ifndef LOAM_KERNELS_TRIANGULAR_H
#define LOAM_KERNELS_TRIANGULAR_H

#include "kernels/dispatch.h"

typedef struct {
    /* Turns the upper triangle of M into U, where U'U = M. False unless M is positive definite.
     * What lies left of the diagonal must be finite, and means nothing afterwards. */
    bool (*factor)(double *matrix, size_t size);
    /* In place: x becomes the solution of U'y = x, or of U y = x. */
    void (*solve_transposed)(const double *upper, size_t size, double *x);
    void (*solve)(const double *upper, size_t size, double *x);
    /* The inverse of U', which is lower triangular. */
    void (*invert_transposed)(const double *upper, size_t size, double *out);
} triangular_kernels;

DECLARE_KERNELS(triangular);

#endif
