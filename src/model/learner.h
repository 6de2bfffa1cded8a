/* What a method (--method) must provide. Each lives in src/model/methods/ and is listed in recipe.c.
 *
 * A model has a part for each set of properties with the same gaps, so a learner never sees a gap.
 * `fit` leaves all that it learns on a shelf. `open` builds what `predict` needs from that shelf alone,
 * after training and after loading alike. */
#ifndef LOAM_MODEL_LEARNER_H
#define LOAM_MODEL_LEARNER_H

#include <math.h>

#include "base/store.h"
#include "base/table.h"
#include "model/batch.h"
#include "model/property.h"
#include "model/recipe.h"
#include "model/trust/held_out.h"
#include "spectra/lazy.h"

/* It outlives whatever `open` builds. */
typedef struct {
    const model_recipe *recipe;
    const loam_spectra *spectra;  /* Untreated: the learner runs the steps. May be a view (spectra_pick). */
    const loam_spectra *library;  /* Those of all parts. */
    const size_t *rows;           /* [row]: where it is in `library`; NULL if the two are the same. */
    const loam_spectra *scale_on; /* What steps and standardisation learn from: the same, or all. */
    size_t property_count;
    const soil_property *properties;
    const double **values; /* [property][row], in the original unit. */
    const size_t *groups;  /* [row], below `group_count`. Without --group each sample has its own. */
    size_t group_count;
    shelf learned, common; /* The part's own, and that of all parts. */
    /* Only while training, for `fit` to fill. It is what intervals come from. */
    const held_samples *held;
} training_set;

typedef struct {
    const loam_spectra *spectra; /* On the library's grid. */
    const double **spikes;       /* [property][sample], NaN unless measured; NULL without --spike. */
    loam_options options;        /* Of loam_predict_options(). */
    prediction_batch *batch;     /* These spectra may be only a piece of it. */
    loam_result *result;         /* For tables of the method's own. */
    /* Has `sample_id` and `property`. The learner puts `prediction`, in the original unit, and any other
     * column; the model then keeps `prediction`, `lower` and `upper` within the bounds. */
    loam_table *predictions;
    const char **flaws; /* [sample]: why its spectrum is distrusted, if it is; prediction_treat adds to it. */
    const double *novelty; /* [sample]: see trust/likeness.h. */
    /* [row of `predictions`], for a learner that has them: a doubt of its own, in words that outlive the
     * job; and the sd of its several estimates, as in held_samples. */
    const char **cautions;
    double *spreads;
    size_t rows_per_sample;
    const size_t *slots; /* [property]: its row among a sample's rows. */
} prediction_job;

static inline size_t prediction_row(const prediction_job *job, size_t sample, size_t property)
{
    return sample * job->rows_per_sample + job->slots[property];
}

static inline double predicted_value(const prediction_job *job, size_t row)
{
    return loam_table_numbers(job->predictions, loam_table_find(job->predictions, "prediction"))[row];
}

static inline bool is_spike(const prediction_job *job, size_t property, size_t sample)
{
    return job->spikes && !isnan(job->spikes[property][sample]);
}

static inline bool is_sound_spike(const prediction_job *job, size_t property, size_t sample)
{
    return is_spike(job, property, sample) && !job->flaws[sample];
}

struct learner {
    const char *name;
    /* The options of `train` that only some methods take: this one's, as "name=default", or "name=" for one
     * without a default. Giving it another is an error. */
    loam_options options;
    bool chooses_steps; /* Whether "steps=auto" is left for it to settle. */
    bool takes_spikes;
    bool holds_out_spikes;  /* Whether a spike's own prediction is made without its value. */
    bool has_own_intervals; /* Whether it puts `lower` and `upper` itself, and need not fill `held`. */
    bool trains_at_once;    /* Whether holding out is most of its training, and should be kept short. */
    /* Whether, under these options, it learns only from samples with every property. May be NULL. */
    bool (*needs_complete_rows)(loam_options options);

    /* Refuses wrong values of those options, before any data are read. May be NULL. */
    loam_status (*check)(loam_context *ctx, loam_options options);
    loam_status (*fit)(loam_context *ctx, const training_set *data);
    /* May be NULL. */
    loam_status (*open)(loam_context *ctx, pool *owner, const training_set *data, const void **state);
    loam_status (*predict)(loam_context *ctx, const training_set *data, const void *state,
                           const prediction_job *job);
    /* Whether `predict` needs a rehearsal of a batch that comes in pieces (batch.h). May be NULL. */
    bool (*rehearses)(const void *state, loam_options options);
    /* Adds rows to tables of its own for `info`; may be NULL. `train` shows the one named "validation". */
    loam_status (*describe)(loam_context *ctx, const training_set *data, const void *state,
                            loam_result *result);
};

extern const learner auto_learner, local_learner, pls_learner, bayes_learner, line_learner;

/* The --level of `predicting` if it has one, and else that of the recipe's options. */
loam_status read_level(loam_context *ctx, loam_options recipe, loam_options predicting, double *out);

/* Runs the recipe's --steps: learning them from `scale_on` and giving the treated library (for `fit`),
 * or applying them to any spectra on the library's grid. */
loam_status training_fit_steps(loam_context *ctx, pool *owner, const training_set *data, loam_spectra **out);
loam_status training_apply_steps(loam_context *ctx, pool *owner, const training_set *data,
                                 const loam_spectra *spectra, loam_spectra **out);

/* The part's spectra with those steps pending, and where the steps keep what they learn. */
loam_status training_library(loam_context *ctx, pool *owner, const training_set *data, lazy_spectra *out);
shelf training_steps_shelf(const training_set *data);

/* Tells the user of the library spectra that a step distrusts. */
void training_note_flaws(loam_context *ctx, const loam_spectra *treated);

/* The values as [property][row] on the modelled scale; NULL if memory runs out. */
const double **training_modelled(pool *owner, const training_set *data);

void training_range(const training_set *data, size_t property, double *least, double *greatest);

/* The group of each held sample; NULL if memory runs out. */
size_t *held_out_groups(pool *owner, const held_samples *held);

/* Records the flaws of the job's spectra, treated or not. The first of a sample stays. */
void prediction_keep_flaws(const prediction_job *job, const loam_spectra *spectra);

/* training_apply_steps on the job's spectra, recording those that a step distrusts. */
loam_status prediction_treat(loam_context *ctx, pool *owner, const training_set *data,
                             const prediction_job *job, loam_spectra **out);

#endif
