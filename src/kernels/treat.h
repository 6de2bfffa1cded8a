/* The arithmetic of the steps, on one spectrum. */
#ifndef LOAM_KERNELS_TREAT_H
#define LOAM_KERNELS_TREAT_H

#include "kernels/dispatch.h"

/* A filter that is the same on both sides of its centre, or the same but for sign. It works on differences,
 * so a flat spectrum is treated exactly, and a reversed one to the same bits. */
typedef enum {
    FILTER_SMOOTH, /* x[0] + FILTER_EVEN */
    FILTER_EVEN,   /* The sum of weights[k - 1] * (x[k] + x[-k] - 2 x[0]), k from 1 to `reach`. */
    FILTER_ODD     /* The sum of weights[k - 1] * (x[k] - x[-k]). */
} filter_symmetry;

typedef struct {
    filter_symmetry symmetry;
    size_t reach;
    const double *weights;
} filter;

typedef struct {
    /* `count` results, from count + 2 * reach values. */
    void (*filter)(const filter *taps, const double *values, size_t count, double *out);
    /* Writes the values less their mean, exactly 0 if they are equal, and returns the mean. */
    double (*centre)(const double *values, size_t count, double *out);
    /* out = factor * values + offset; `out` may be `values`. */
    void (*rescale)(const double *values, size_t count, double factor, double offset, double *out);
} treat_kernels;

DECLARE_KERNELS(treat);

#endif
