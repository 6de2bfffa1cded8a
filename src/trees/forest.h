/* Extremely randomised regression trees (Geurts, Ernst and Wehenkel 2006). Each tree is grown without a
 * fifth of the groups, so that every row can be predicted by trees that never saw its group. */
#ifndef LOAM_TREES_FOREST_H
#define LOAM_TREES_FOREST_H

#include "base/store.h"
#include "spectra/spectra.h"

typedef struct {
    const loam_spectra *x;
    const double *response;
    const size_t *groups; /* [row], below `group_count`, which is at least 2. */
    size_t group_count, seed;
    /* The rows to predict from the trees that were grown without them. */
    const size_t *held_rows;
    size_t held_count;
} forest_problem;

/* Leaves the forest on the shelf, and a prediction for each held row in `held_out`. */
loam_status forest_grow(loam_context *ctx, const forest_problem *problem, const shelf *learned,
                        double *held_out);

loam_status forest_predict(loam_context *ctx, const shelf *learned, const loam_spectra *x, double *out);

#endif
