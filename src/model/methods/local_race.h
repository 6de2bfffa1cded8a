/* Finding the size of neighbourhood that validates best, without validating every size on every sample. */
#ifndef LOAM_MODEL_METHODS_LOCAL_RACE_H
#define LOAM_MODEL_METHODS_LOCAL_RACE_H

#include "local/local_pls.h"

typedef struct {
    local_search *search;
    const local_sweep *sweep; /* A validation at every size. */
    size_t samples;
    /* What a prediction adds to its size's sum, which is never negative. */
    double (*squared_error)(const void *user, size_t sample, size_t response, double predicted);
    const void *user;
} size_race;

/* Runs the sweep, but gives up on a size once it cannot have the least sum for any response. Its remaining
 * predictions are then infinite. Samples that the smallest size cannot validate count for no size. */
loam_status race_sizes(loam_context *ctx, const size_race *race);

#endif
