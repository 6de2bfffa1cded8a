/* Growing a model's library (grow.c), and judging what that gained (gain.c). */
#ifndef LOAM_STUDY_EXTEND_EXTEND_H
#define LOAM_STUDY_EXTEND_EXTEND_H

#include "model/model.h"

typedef struct {
    soil_library library; /* The old library's samples keep their rows, and the others follow. */
    bool *is_new;         /* [row]: it has a value that the old library lacked. */
} grown_library;

/* Everything in `out` belongs to `owner`. `inputs` has no labels. */
loam_status grow_library(loam_context *ctx, pool *owner, const loam_model *old, const library_inputs *inputs,
                         loam_options options, grown_library *out);

/* Fills the table "extension". */
loam_status judge_gain(loam_context *ctx, const loam_model *old, const grown_library *grown, size_t folds,
                       loam_table *table);

#endif
