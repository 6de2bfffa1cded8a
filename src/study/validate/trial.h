/* Training on some samples and predicting others, for every kind of validation. */
#ifndef LOAM_STUDY_VALIDATE_TRIAL_H
#define LOAM_STUDY_VALIDATE_TRIAL_H

#include "base/crew.h"
#include "model/model.h"

/* A validation under way. Each member of a crew takes a run of its trials from crew_deal. */
typedef struct {
    model_recipe recipe;
    soil_library library;
    loam_options predict_options; /* For model_predict. */
    /* Gets "predictions", a row per held-out sample and property with a measured value, and "sizes" from a
     * method that chooses its --k. */
    loam_result *result;
    name_index told; /* The models' notes so far. */
    parcel untold;   /* A helper's, for the leader. */
    crew_part squad; /* Those who share the samples of this member's trial. */
} validation;

/* Takes out of `training`, a flag per library row, every sample whose group is not all in it. */
loam_status hold_groups_whole(loam_context *ctx, validation *run, bool *training);

/* Trains on the library's rows that are `wanted`. `place` names the fold or region in a message. */
loam_status trial_train(loam_context *ctx, pool *owner, validation *run, const bool *wanted,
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

loam_status trial_predict(loam_context *ctx, validation *run, const loam_model *model, const trial *batch);

/* Appends the helpers' rows and notes to the leader's. */
loam_status trials_collect(loam_context *ctx, validation *run);

/* Checks that every member of the crew has read the same samples. */
loam_status trials_agree(loam_context *ctx, const soil_library *samples, const char *what);

#endif
