/* --method bayes: predictive medians and intervals, and each sample's place in the prediction domain. */
#include "model/methods/bayes.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "bayes/predictive.h"

enum { BANDS_NAMED = 10 };

static loam_status check(loam_context *ctx, loam_options options)
{
    bayes_settings settings;
    return bayes_read_settings(ctx, options, &settings);
}

loam_status bayes_require(loam_context *ctx, const model_recipe *recipe, const char *name)
{
    if (recipe->method == &bayes_learner) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "%s has no posterior: it was trained with --method %s, not bayes",
                name, recipe->method->name);
}

static bool needs_complete_rows(loam_options options)
{
    return strcasecmp(option_text(options, "family"), "dirichlet") == 0;
}

typedef struct {
    const posterior *fit;
    double shares[3], *quantiles; /* [sample][part][share] */
} summary;

static void summarise(void *user, size_t row, double *draws)
{
    const summary *job = user;
    double *out = job->quantiles + row * job->fit->parts * COUNT_OF(job->shares);
    for (size_t part = 0; part < job->fit->parts; part++)
        for (size_t i = 0; i < COUNT_OF(job->shares); i++)
            *out++ = select_quantile(draws + part * job->fit->draws, job->fit->draws, job->shares[i]);
}

/* Compares a treated spectrum with the library's range in each predictor. Distances are in its sds. */
static loam_status put_domain(loam_context *ctx, const bayes_model *model, const bool *important,
                              const double *spectrum, loam_table *table, size_t row, size_t *extrapolated)
{
    SCOPED_POOL(scratch);
    const char **named = POOL_NEW(&scratch, const char *, model->predictor_count);
    if (!named) return OUT_OF_MEMORY(ctx);
    size_t outside = 0, count = 0;
    double farthest = 0;
    for (size_t j = 0; j < model->predictor_count; j++) {
        const band_scale *band = &model->bands[model->predictors[j]];
        double value = spectrum[model->predictors[j]];
        double beyond = (value - fmax(band->least, fmin(value, band->greatest))) / band->sd;
        if (beyond == 0) continue;
        outside++;
        farthest = fmax(farthest, fabs(beyond));
        if (important[j]) named[count++] = pool_printf(&scratch, "%s (%+.2g sd)", model->names[j], beyond);
    }
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    *extrapolated += count > 0;
    table_put_number(table, row, "predictors_outside", (double)outside);
    table_put_number(table, row, "farthest_outside_sd", farthest);
    table_put_text(table, row, "important_outside",
                   count ? text_list(&scratch, named, count, BANDS_NAMED) : NULL);
    return LOAM_OK;
}

static loam_status predict(loam_context *ctx, const training_set *data, const void *state,
                           const prediction_job *job)
{
    static const char *const columns[] = {"prediction", "lower", "upper"};
    SCOPED_POOL(scratch);
    const bayes_model *model = state;
    loam_spectra *treated;
    double level, *x;
    TRY(read_level(ctx, data->recipe->options, job->options, &level));
    TRY(prediction_treat(ctx, &scratch, data, job, &treated));
    TRY(bayes_standardise(ctx, &scratch, model, treated, NULL, treated->count, &x));
    for (const bayes_fit *fit = model->fits; fit < model->fits + model->fit_count; fit++) {
        double *quantiles = POOL_NEW(&scratch, double, treated->count * fit->parts * COUNT_OF(columns));
        if (!quantiles) return OUT_OF_MEMORY(ctx);
        summary wanted = {&fit->draws, {0.5, 0.5 - level / 2, 0.5 + level / 2}, quantiles};
        TRY(predictive_draws(ctx, &fit->draws, data->recipe->seed, x, treated->count, summarise, &wanted));
        size_t *extrapolated[MOST_PARTS];
        for (size_t part = 0; part < fit->parts; part++)
            extrapolated[part] = &job->batch->properties[job->slots[fit->first_property + part]].extrapolated;
        bool converged = has_converged(bayes_worst(fit));
        for (size_t cell = 0; cell < treated->count * fit->parts; cell++) {
            size_t sample = cell / fit->parts, part = cell % fit->parts;
            size_t row = prediction_row(job, sample, fit->first_property + part);
            for (size_t c = 0; c < COUNT_OF(columns); c++)
                table_put_number(job->predictions, row, columns[c],
                                 bayes_unscale(data, fit, part, *quantiles++));
            TRY(put_domain(ctx, model, fit->important + part * model->predictor_count,
                           spectrum_at(treated, sample), job->predictions, row, extrapolated[part]));
            if (!converged) job->cautions[row] = "the model's chains had not converged";
        }
        for (size_t part = 0; part < fit->parts; part++)
            if (*extrapolated[part] && job->batch->is_last)
                note(ctx, "%s: an important predictor is outside the library's range in %zu of %zu sample%s",
                     data->properties[fit->first_property + part].name, *extrapolated[part],
                     job->batch->samples, plural(job->batch->samples));
    }
    return LOAM_OK;
}

const learner bayes_learner = {
    .name = "bayes",
    .options = (const char *const[]){"steps=snv,bin:20", "transform=none", "family=gaussian",
                                     "prior=horseshoe", "chains=4", "draws=1000", "thin=2", "no-refit=false",
                                     "keep-unconverged=false", NULL},
    .has_own_intervals = true,
    .needs_complete_rows = needs_complete_rows,
    .check = check,
    .fit = bayes_fit_sampling,
    .open = bayes_open,
    .predict = predict,
    .describe = bayes_describe,
};
