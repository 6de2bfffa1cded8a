/* Library samples that stand in for new ones while a model is trained. */
#ifndef LOAM_MODEL_TRUST_HELD_OUT_H
#define LOAM_MODEL_TRUST_HELD_OUT_H

#include <stddef.h>

/* A larger library is represented by a random sample of this many. */
enum { MOST_HELD_OUT = 2000 };

typedef struct {
    size_t count;
    const size_t *rows; /* In random order. */
    /* [library row]: what is left out together. These are the library's groups, unless it has only one. */
    const size_t *groups;
    size_t group_count;
    const double *novelty; /* [held]: see likeness.h. */
    /* [property][held], for the learner to fill: the prediction from the other groups, in the original unit;
     * and, if it has several estimates, their sd on the modelled scale. */
    double **predictions, **spreads;
} held_samples;

#endif
