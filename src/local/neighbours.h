/* Nearest neighbours. Ties go to the earlier row. */
#ifndef LOAM_LOCAL_NEIGHBOURS_H
#define LOAM_LOCAL_NEIGHBOURS_H

#include "local/dissimilarity.h"

typedef struct {
    double dissimilarity;
    size_t row;
} neighbour;

/* The `wanted` least of `count` dissimilarities, nearest first. `out` has room for 2 * wanted. */
void neighbours_select(const double *dissimilarities, size_t count, size_t wanted, neighbour *out);

/* The `wanted` nearest points of `to` for each of `count` points of `from`, starting at `first`.
 * `out` gets `wanted` per point; `to` must have as many. */
loam_status neighbours_find(loam_context *ctx, const points *from, size_t first, size_t count,
                            const points *to, size_t wanted, neighbour *out);

/* For each point, the nearest other point; from another group if `groups` is not NULL. There must be
 * two points, or two groups. */
loam_status neighbours_within(loam_context *ctx, const points *set, const size_t *groups, neighbour *out);

#endif
