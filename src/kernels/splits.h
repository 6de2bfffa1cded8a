/* Trying splits of a tree's node on several neighbouring features at once. */
#ifndef LOAM_KERNELS_SPLITS_H
#define LOAM_KERNELS_SPLITS_H

#include "kernels/dispatch.h"

enum { SPLITS_AT_ONCE = WIDEST_VECTOR };

typedef struct {
    const double *const *rows; /* Each has SPLITS_AT_ONCE features from `first_feature`. */
    const double *responses;   /* [row] */
    size_t count, first_feature;
    double shares[SPLITS_AT_ONCE]; /* Where to cut each feature: 0 at its least value, 1 at its greatest. */
    /* The cuts, and the number of rows at or below each, with the sum of their responses. */
    double thresholds[SPLITS_AT_ONCE], counts[SPLITS_AT_ONCE], sums[SPLITS_AT_ONCE];
} split_trial;

typedef struct {
    void (*try_splits)(split_trial *trial);
} splits_kernels;

DECLARE_KERNELS(splits);

#endif
