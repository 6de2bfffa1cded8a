#include "model/learner.h"

#include "spectra/steps.h"

enum { FLAWS_NAMED = 5 };

static void note_flaws(loam_context *ctx, const loam_spectra *treated)
{
    size_t count = 0;
    for (size_t row = 0; treated->flaws && row < treated->count; row++)
        if (treated->flaws[row] && count++ < FLAWS_NAMED)
            note(ctx, "Library sample %s: %s.", treated->ids[row], treated->flaws[row]);
    if (count > FLAWS_NAMED)
        note(ctx, "The steps distrust %zu more library samples. All are kept.", count - FLAWS_NAMED);
}

loam_status training_fit_steps(loam_context *ctx, pool *owner, const training_set *data, loam_spectra **out)
{
    SCOPED_POOL(scratch);
    const steps *chain;
    shelf learned = shelf_within(&data->learned, "steps");
    bool same = data->scale_on == data->spectra;
    TRY(steps_parse(ctx, &scratch, option_text(data->recipe->options, "steps"), &chain));
    TRY(steps_fit(ctx, same ? owner : &scratch, chain, &learned, data->scale_on, out));
    if (!same) TRY(steps_apply(ctx, owner, chain, &learned, data->spectra, out));
    note_flaws(ctx, *out);
    return LOAM_OK;
}

loam_status training_apply_steps(loam_context *ctx, pool *owner, const training_set *data,
                                 const loam_spectra *spectra, loam_spectra **out)
{
    SCOPED_POOL(scratch);
    const steps *chain;
    shelf learned = shelf_within(&data->learned, "steps");
    TRY(steps_parse(ctx, &scratch, option_text(data->recipe->options, "steps"), &chain));
    return steps_apply(ctx, owner, chain, &learned, spectra, out);
}

loam_status prediction_treat(loam_context *ctx, pool *owner, const training_set *data,
                             const prediction_job *job, loam_spectra **out)
{
    TRY(training_apply_steps(ctx, owner, data, job->spectra, out));
    for (size_t sample = 0; (*out)->flaws && sample < (*out)->count; sample++)
        if ((*out)->flaws[sample])
            job->flaws[sample] = pool_text(&job->predictions->memory, (*out)->flaws[sample]);
    return LOAM_OK;
}

loam_status read_level(loam_context *ctx, loam_options recipe, loam_options predicting, double *out)
{
    TRY(option_number(ctx, recipe, "level", 0.01, 0.999, out));
    return option_number(ctx, predicting, "level", 0.01, 0.999, out);
}
