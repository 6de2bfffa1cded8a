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

/* The group of each point on either side; `from` is NULL where there are none. */
typedef struct {
    const size_t *from, *to;
} neighbour_groups;

/* Likewise, but outside each point's own group. Where too few are, the list ends in infinite ones. */
loam_status neighbours_apart(loam_context *ctx, const points *from, size_t first, size_t count,
                             const points *to, neighbour_groups groups, size_t wanted, neighbour *out);

/* How many of such a list are real. */
size_t neighbours_found(const neighbour *list, size_t wanted);

/* For each point, the nearest other point; from another group if `groups` is not NULL. There must be
 * two points, or two groups. */
loam_status neighbours_within(loam_context *ctx, const points *set, const size_t *groups, neighbour *out);

#endif
