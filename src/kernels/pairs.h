/* Comparing every point of one set with every point of another. */
#ifndef LOAM_KERNELS_PAIRS_H
#define LOAM_KERNELS_PAIRS_H

#include "kernels/dispatch.h"

/* Points are stored in bundles of four, feature by feature, and in a padded() number. */
enum { BUNDLE = 4 };

static inline size_t bundle_offset(size_t point, size_t features)
{
    return point / BUNDLE * BUNDLE * features + point % BUNDLE;
}

/* For moving correlation a point has its first window, centred, and then three features per window. */
static inline size_t window_features(size_t bands, size_t window)
{
    return window + 3 * (bands - window + 1);
}

typedef struct {
    size_t features, window;
    const double *from, *to;     /* `to` starts a bundle, and so does `from` if it has more than one point. */
    size_t from_count, to_count; /* The second is padded(). */
    double *out;                 /* `from_count` rows of `to_count`. */
} pairing;

typedef struct {
    /* Turns a bundle of spectra into a bundle of window features. */
    void (*describe_windows)(const double *spectra, size_t bands, size_t window, double *features);
    /* (1 - the mean of Pearson's r over the windows) / 2 */
    void (*moving_correlation)(const pairing *job);
    void (*euclidean)(const pairing *job);
} pairs_kernels;

DECLARE_KERNELS(pairs);

#endif
