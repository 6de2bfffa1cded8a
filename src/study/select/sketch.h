/* Rows in a few numbers: their places among the landmarks (local/landmarks.h), around a common middle. */
#ifndef LOAM_STUDY_SELECT_SKETCH_H
#define LOAM_STUDY_SELECT_SKETCH_H

#include "local/landmarks.h"
#include "study/select/space.h"

enum { DIRECTIONS = MOST_LANDMARKS - 1 };

typedef struct {
    size_t row;
    double square;                /* Of its length. */
    double along[MOST_LANDMARKS]; /* In each direction, and then its height. */
} sketch;

enum { SKETCH_STEP = sizeof(sketch) / sizeof(double) };

/* Fills in all but each `row`. The landmarks stay with the space, for a second search. */
loam_status sketch_rows(loam_context *ctx, const sample_space *space, sketch *sketches, size_t count);

#endif
