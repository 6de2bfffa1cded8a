#include "model/learner.h"

enum { FLAWS_NAMED = 5 };

void training_note_flaws(loam_context *ctx, const loam_spectra *treated)
{
    size_t count = 0;
    for (size_t row = 0; treated->flaws && row < treated->count; row++)
        if (treated->flaws[row] && count++ < FLAWS_NAMED)
            note(ctx, "library sample %s: %s", treated->ids[row], treated->flaws[row]);
    if (count > FLAWS_NAMED)
        note(ctx, "the steps distrust %zu more library samples; all are kept", count - FLAWS_NAMED);
}

shelf training_steps_shelf(const training_set *data)
{
    return shelf_within(&data->learned, "steps");
}

loam_status training_library(loam_context *ctx, pool *owner, const training_set *data, lazy_spectra *out)
{
    *out = (lazy_spectra){.spectra = data->spectra, .learned = training_steps_shelf(data)};
    return steps_parse(ctx, owner, option_text(data->recipe->options, "steps"), &out->pending);
}

loam_status training_fit_steps(loam_context *ctx, pool *owner, const training_set *data, loam_spectra **out)
{
    SCOPED_POOL(scratch);
    lazy_spectra library;
    bool same = data->scale_on == data->spectra;
    TRY(training_library(ctx, &scratch, data, &library));
    TRY(steps_fit(ctx, same ? owner : &scratch, library.pending, &library.learned, data->scale_on, out));
    pool_free(&scratch);
    if (!same) TRY(training_apply_steps(ctx, owner, data, data->spectra, out));
    training_note_flaws(ctx, *out);
    return LOAM_OK;
}

loam_status training_apply_steps(loam_context *ctx, pool *owner, const training_set *data,
                                 const loam_spectra *spectra, loam_spectra **out)
{
    SCOPED_POOL(scratch);
    lazy_spectra library;
    TRY(training_library(ctx, &scratch, data, &library));
    return steps_apply(ctx, owner, library.pending, &library.learned, spectra, out);
}

const double **training_modelled(pool *owner, const training_set *data)
{
    const double **modelled = POOL_NEW(owner, const double *, data->property_count);
    for (size_t p = 0; modelled && p < data->property_count; p++)
        modelled[p] =
            property_forward_all(owner, &data->properties[p], data->values[p], data->spectra->count);
    return owner->failed ? NULL : modelled;
}

void training_range(const training_set *data, size_t property, double *least, double *greatest)
{
    *least = *greatest = data->values[property][0];
    for (size_t row = 1; row < data->spectra->count; row++) {
        *least = fmin(*least, data->values[property][row]);
        *greatest = fmax(*greatest, data->values[property][row]);
    }
}

size_t *held_out_groups(pool *owner, const held_samples *held)
{
    size_t *groups = POOL_NEW(owner, size_t, held->count);
    for (size_t i = 0; groups && i < held->count; i++) groups[i] = held->groups[held->rows[i]];
    return groups;
}

void prediction_keep_flaws(const prediction_job *job, const loam_spectra *spectra)
{
    for (size_t sample = 0; spectra->flaws && sample < spectra->count; sample++)
        if (spectra->flaws[sample] && !job->flaws[sample])
            job->flaws[sample] = pool_text(&job->predictions->memory, spectra->flaws[sample]);
}

loam_status prediction_treat(loam_context *ctx, pool *owner, const training_set *data,
                             const prediction_job *job, loam_spectra **out)
{
    TRY(training_apply_steps(ctx, owner, data, job->spectra, out));
    prediction_keep_flaws(job, *out);
    return LOAM_OK;
}

loam_status read_level(loam_context *ctx, loam_options recipe, loam_options predicting, double *out)
{
    TRY(option_number(ctx, recipe, "level", 0.01, 0.999, out));
    return option_number(ctx, predicting, "level", 0.01, 0.999, out);
}
