/* Training on some samples and predicting others, for every kind of validation. */
#ifndef LOAM_STUDY_VALIDATE_TRIAL_H
#define LOAM_STUDY_VALIDATE_TRIAL_H

#include "base/name_index.h"
#include "model/model.h"

/* A validation under way. */
typedef struct {
    model_recipe recipe;
    soil_library library;
    loam_options options;         /* Of loam_validate_options(). */
    loam_options predict_options; /* For model_predict. */
    loam_table *predictions;      /* A row per held-out sample and property with a measured value. */
    loam_result *result; /* May be NULL. Gets the table "sizes" from a method that chooses its --k. */
    name_index *told;    /* The models' notes so far. */
} validation;

/* Takes out of `training`, a flag per library row, every sample whose group is not all in it. */
loam_status hold_groups_whole(loam_context *ctx, const validation *run, bool *training);

/* Trains on the library's rows that are `wanted`. `place` names the fold or region in a message. */
loam_status trial_train(loam_context *ctx, pool *owner, const validation *run, const bool *wanted,
                        const char *place, const loam_model **out);

/* Samples to predict. Only the first `scored` are recorded; any others are there to be spikes. */
typedef struct {
    const soil_library *samples;
    size_t scored;
    double *const *spikes;     /* As for model_predict. */
    const char *const *groups; /* [sample], for the column `group`; may be NULL. */
    const loam_table *tags;    /* One row, whose cells go into each of theirs; may be NULL. */
    const char *place;
} trial;

loam_status trial_predict(loam_context *ctx, const validation *run, const loam_model *model,
                          const trial *batch);

/* The three strategies of Summerauer et al. (2021). `regions` has each library row's, or NULL. */
loam_status validate_regions(loam_context *ctx, const validation *run, const char *const *regions,
                             loam_result *result);

enum { DEFAULT_SPIKES = 20, MOST_SPIKES = 200 };

#endif
