/* How unlike two spectra are (docs/local-pls.md). */
#ifndef LOAM_LOCAL_DISSIMILARITY_H
#define LOAM_LOCAL_DISSIMILARITY_H

#include "base/store.h"
#include "linear/matrix.h"
#include "spectra/spectra.h"

typedef enum {
    DISTANCE_MOVING_CORRELATION,
    DISTANCE_CORRELATION,
    DISTANCE_EUCLIDEAN,
    DISTANCE_COSINE,
    DISTANCE_PCA,
    DISTANCE_PLS
} distance_kind;

typedef struct {
    distance_kind kind;
    size_t size;           /* The window, or the number of components; 0 where that is left to be chosen. */
    const double *weights; /* For scores only (see points_new): a factor per column, or NULL. */
} distance;

/* Reads a value of --distance. */
loam_status distance_parse(loam_context *ctx, const char *text, distance *out);

/* Treated library spectra, and what `pls:N` and the choice of N need besides. */
typedef struct {
    const loam_spectra *spectra; /* Not a view of scattered rows. */
    const double *values;        /* One property, without gaps; may be NULL for the others. */
    const size_t *groups;        /* May be NULL. */
} distance_library;

/* Learns the scaling or the components. */
loam_status distance_fit(loam_context *ctx, distance measure, const distance_library *library,
                         const shelf *learned);

/* Spectra in the form in which a fitted distance compares them. */
typedef struct points points;

/* The points keep nothing of `spectra`, which may be a view, or NULL if making one ran out of memory. Without
 * `learned`, the rows are scores: any numbers, to be compared by Euclidean distance. */
loam_status points_new(loam_context *ctx, pool *owner, distance measure, const shelf *learned,
                       const loam_spectra *spectra, const points **out);

/* The dissimilarity of each of `count` points of `from`, starting at `first`, to every point of `to`:
 * `count` rows of points_stride(to) values. Runs on the calling thread; fastest for POINTS_AT_ONCE. */
loam_status points_compare(loam_context *ctx, const points *from, size_t first, size_t count,
                           const points *to, double *out);

/* Likewise to the `stride` points from `to_first` only; both are multiples of BUNDLE and of the kernels'
 * lanes. */
loam_status points_compare_range(loam_context *ctx, const points *from, size_t first, size_t count,
                                 const points *to, size_t to_first, size_t stride, double *out);
size_t points_count(const points *set);
size_t points_stride(const points *set);

enum { POINTS_AT_ONCE = 16 };

/* The Euclidean distance, in some space, of two spectra that are this dissimilar. */
double dissimilarity_length(distance_kind kind, double dissimilarity);

/* For scores. */
static inline distance euclidean_distance(const double *weights)
{
    return (distance){DISTANCE_EUCLIDEAN, 0, weights};
}

#endif
