/* The covariance of a Gaussian process. */
#ifndef LOAM_KERNELS_COVARIANCE_H
#define LOAM_KERNELS_COVARIANCE_H

#include "kernels/dispatch.h"

typedef struct {
    /* Matérn 3/2: out = offset + (1 + d) exp(-d), where d = rate * distance. `count` is padded(), and `out`
     * may be `distances`. */
    void (*matern)(const double *distances, size_t count, double rate, double offset, double *out);
} covariance_kernels;

DECLARE_KERNELS(covariance);

#endif
