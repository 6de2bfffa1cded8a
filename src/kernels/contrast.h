/* The arithmetic of the step `contrast`, with a spectrum in each lane. */
#ifndef LOAM_KERNELS_CONTRAST_H
#define LOAM_KERNELS_CONTRAST_H

#include "kernels/dispatch.h"

typedef struct {
    size_t bands;
    size_t trend_reach, spread_reach; /* Bands on either side, in the two moving means. */
    double floor;                     /* The share of the whole spectrum's mean square that is added. */
} contrast_plan;

static inline size_t contrast_scratch(size_t bands)
{
    return 3 * (bands + 1) * WIDEST_VECTOR;
}

typedef struct {
    /* Takes the trend from each of `count` spectra, and divides by the local root mean square of the rest.
     * A flat spectrum gives zeros. */
    void (*apply)(const contrast_plan *plan, const double *values, size_t count, double *scratch,
                  double *out);
} contrast_kernels;

DECLARE_KERNELS(contrast);

#endif
