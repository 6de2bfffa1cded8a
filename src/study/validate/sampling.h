/* Which held-out samples are predicted. With all of a large library, time would grow with its square. */
#ifndef LOAM_STUDY_VALIDATE_SAMPLING_H
#define LOAM_STUDY_VALIDATE_SAMPLING_H

#include "model/library.h"

typedef struct {
    const size_t
        *of_row;    /* [row]: its fold or region, or NOT_FOUND if it is not held out. NULL holds out all. */
    size_t regions; /* 0 to draw from all held-out rows together; else from each of that many. */
    size_t most;    /* Of each property; 0 for the default. */
    size_t seed;
    /* The number of folds if each is itself a random sample, else 0. The draw then takes them one after
     * another, and the folds that it does not reach need no model. */
    size_t random_folds;
} sampling;

/* The library with a gap for every held-out value that is not drawn, and a note if there is one. Each
 * property has its own count, so that a rare one keeps its samples. */
loam_status sample_held_out(loam_context *ctx, pool *owner, const soil_library *library, sampling wanted,
                            soil_library *out);

/* The rows that have a value. */
loam_status library_measured(loam_context *ctx, pool *owner, const soil_library *library, soil_library *out);

#endif
