/* The options of `train`, checked, with the preset and the method's defaults filled in. */
#ifndef LOAM_MODEL_RECIPE_H
#define LOAM_MODEL_RECIPE_H

#include "base/options.h"
#include "spectra/gather.h"

typedef struct learner learner;

typedef struct {
    /* Each option once (but for "where"), defaults included: a saved model does not rely on today's. */
    loam_options options;
    const learner *method;
    const char **properties;
    size_t property_count;
    const char *group; /* The sheet's column, or NULL. */
    bool scale_on_all;
    size_t seed;
    gather_request gathering; /* How to read the library's scans. */
} model_recipe;

/* `options` holds options of loam_train_options() only. */
loam_status recipe_parse(loam_context *ctx, pool *owner, loam_options options, model_recipe *out);

/* Spells out "steps=auto", now that the library's grid is known. */
loam_status recipe_settle_steps(loam_context *ctx, pool *owner, const spectral_grid *grid,
                                model_recipe *recipe);

/* The options that --preset stands for, or NULL without one. */
loam_status recipe_find_preset(loam_context *ctx, loam_options options, loam_options *out);

#endif
