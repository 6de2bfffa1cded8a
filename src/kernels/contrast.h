/* The arithmetic of the step `contrast`, with a spectrum in each lane. */
#ifndef LOAM_KERNELS_CONTRAST_H
#define LOAM_KERNELS_CONTRAST_H

#include "kernels/dispatch.h"

typedef struct {
    size_t bands;
    size_t reach; /* Bands on either side, in a moving mean that is taken twice. */
    double floor; /* The share of the whole spectrum's mean square that is added to it. */
} contrast_plan;

static inline size_t contrast_scratch(size_t bands)
{
    return 3 * (bands + 1) * WIDEST_VECTOR;
}

typedef struct {
    /* Divides each of `count` spectra by its moving root mean square. Zeros stay zeros. */
    void (*apply)(const contrast_plan *plan, const double *values, size_t count, double *scratch,
                  double *out);
} contrast_kernels;

DECLARE_KERNELS(contrast);

#endif
