/* Dealing samples into folds, with groups kept whole. */
#ifndef LOAM_STUDY_FOLDS_H
#define LOAM_STUDY_FOLDS_H

#include "base/name_index.h"
#include "model/library.h"

enum { DEFAULT_FOLDS = 10, FOLD_PER_GROUP = 0 };

typedef struct {
    size_t count;
    size_t *of_row;     /* NOT_FOUND for a row that is never held out. */
    const char **names; /* [fold] */
} fold_plan;

/* `wanted` folds of about equally many samples with values, at random. With fewer groups than that, each is a
 * fold, unless `exactly` makes it an error. */
loam_status folds_deal(loam_context *ctx, pool *owner, const soil_library *library, size_t wanted,
                       bool exactly, size_t seed, fold_plan *out);

#endif
