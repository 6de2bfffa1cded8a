/* What a method (--method) must provide. Each lives in src/model/methods/ and is listed in recipe.c.
 *
 * A model has a part for each set of properties with the same gaps, so a learner never sees a gap.
 * `fit` leaves all that it learns on a shelf. `open` builds what `predict` needs from that shelf alone,
 * after training and after loading alike. */
#ifndef LOAM_MODEL_LEARNER_H
#define LOAM_MODEL_LEARNER_H

#include "base/store.h"
#include "base/table.h"
#include "model/property.h"
#include "model/recipe.h"

/* It outlives whatever `open` builds. */
typedef struct {
    const model_recipe *recipe;
    const loam_spectra *spectra;  /* On the library's grid; the learner runs the steps. */
    const loam_spectra *scale_on; /* What steps and standardisation learn from: the same, or all. */
    size_t property_count;
    const soil_property *properties;
    const double **values; /* [property][row], in the original unit. */
    const size_t *groups;  /* [row], below `group_count`. Without --group each sample has its own. */
    size_t group_count;
    shelf learned;
} training_set;

typedef struct {
    const loam_spectra *spectra; /* On the library's grid. */
    const double **spikes;       /* [property][sample], NaN unless measured; NULL without --spike. */
    loam_options options;        /* Of loam_predict_options(). */
    loam_result *result;         /* For tables of the method's own. */
    /* Has `sample_id` and `property`. The learner puts `prediction`, in the original unit, and any other
     * column; the model then keeps `prediction`, `lower` and `upper` within the bounds. */
    loam_table *predictions;
    const char **flaws; /* [sample]: why its spectrum is distrusted, if it is; prediction_treat sets it. */
    size_t rows_per_sample;
    const size_t *slots; /* [property]: its row among a sample's rows. */
} prediction_job;

static inline size_t prediction_row(const prediction_job *job, size_t sample, size_t property)
{
    return sample * job->rows_per_sample + job->slots[property];
}

struct learner {
    const char *name;
    /* The options of `train` that only some methods take: this one's, as "name=default", or "name=" for one
     * without a default. Giving it another is an error. */
    loam_options options;
    bool takes_spikes;
    /* Whether, under these options, it learns only from samples with every property. May be NULL. */
    bool (*needs_complete_rows)(loam_options options);

    /* Refuses wrong values of those options, before any data are read. */
    loam_status (*check)(loam_context *ctx, loam_options options);
    loam_status (*fit)(loam_context *ctx, const training_set *data);
    /* May be NULL. */
    loam_status (*open)(loam_context *ctx, pool *owner, const training_set *data, const void **state);
    loam_status (*predict)(loam_context *ctx, const training_set *data, const void *state,
                           const prediction_job *job);
    /* Adds rows to tables of its own for `info`; may be NULL. `train` shows the one named "validation". */
    loam_status (*describe)(loam_context *ctx, const training_set *data, const void *state,
                            loam_result *result);
};

extern const learner local_learner, pls_learner, bayes_learner, line_learner;

/* The --level of `predicting` if it has one, and else that of the recipe's options. */
loam_status read_level(loam_context *ctx, loam_options recipe, loam_options predicting, double *out);

/* Runs the recipe's --steps: learning them from `scale_on` and giving the treated library (for `fit`),
 * or applying them to any spectra on the library's grid. */
loam_status training_fit_steps(loam_context *ctx, pool *owner, const training_set *data, loam_spectra **out);
loam_status training_apply_steps(loam_context *ctx, pool *owner, const training_set *data,
                                 const loam_spectra *spectra, loam_spectra **out);

/* training_apply_steps on the job's spectra, recording those that a step distrusts. */
loam_status prediction_treat(loam_context *ctx, pool *owner, const training_set *data,
                             const prediction_job *job, loam_spectra **out);

#endif
