/* k-means: k-means++ starts (Arthur and Vassilvitskii 2007), then Lloyd's steps. Analysed samples are centres
 * that never move, and `ceiling` has each item's squared distance to the nearest, or DBL_MAX. */
#ifndef LOAM_STUDY_SELECT_CLUSTERS_H
#define LOAM_STUDY_SELECT_CLUSTERS_H

#include "base/context.h"

/* Centred rows, with their squared lengths. */
typedef struct {
    size_t count, width;
    double *values, *squares;
} cloud;

/* Each item's cluster, or the number of centres where an analysed sample is nearer, and its squared distance.
 */
typedef struct {
    size_t *cluster;
    double *cost;
} assignment;

static inline double *row_of(const cloud *set, size_t row)
{
    return set->values + row * set->width;
}

/* Check `owner` afterwards. */
cloud cloud_new(pool *owner, size_t count, size_t width);

/* Sets `squares`. */
void cloud_measure(loam_context *ctx, cloud *set);

/* Squared, between row `i` of `a` and row `j` of `b`. */
double cloud_distance(loam_context *ctx, const cloud *a, size_t i, const cloud *b, size_t j);

/* Also measures the centres. `ceiling` may be `out.cost`. */
loam_status clusters_assign(loam_context *ctx, const cloud *items, cloud *centres, const double *ceiling,
                            assignment out);

typedef struct {
    cloud centres;
    assignment members;
    size_t *sizes;
    double cost;
} clustering;

/* The best of a few starts. `count` is at most that of the items. */
loam_status clusters_find(loam_context *ctx, pool *owner, const cloud *items, const double *ceiling,
                          size_t count, size_t seed, clustering *out);

#endif
