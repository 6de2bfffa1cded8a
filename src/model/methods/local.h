/* --method local, between its training (local.c) and its predicting (local_predict.c). */
#ifndef LOAM_MODEL_METHODS_LOCAL_H
#define LOAM_MODEL_METHODS_LOCAL_H

#include "local/local_pls.h"
#include "model/learner.h"

typedef struct {
    weighted_settings fit;
    distance measure;
    size_t *sizes, size_count; /* Under a threshold: the one largest size. */
    double threshold;          /* 0 without one. */
    size_t least;
} local_settings;

typedef struct {
    local_settings settings;
    lazy_spectra library;
    const double **modelled; /* [property][row] */
    const shelf **distances; /* [property]: the same for all, unless learned from the property. */
} local_model;

/* For these properties, which share a distance. Sizes and spikes are left to the caller. */
loam_status local_design_of(loam_context *ctx, pool *owner, const training_set *data,
                            const local_model *model, const size_t *properties, size_t count,
                            local_design *out);

/* How many of the sizes fit into `available` samples. If none does, `sizes[0]` becomes all of them. */
size_t sizes_that_fit(size_t *sizes, size_t count, size_t available);

/* Whether predicting runs the nearest-neighbour validation. */
bool local_validates(const void *state, loam_options options);

loam_status local_predict(loam_context *ctx, const training_set *data, const void *state,
                          const prediction_job *job);

#endif
