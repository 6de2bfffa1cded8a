/* From a training set to regressions and their stored posteriors, and back. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"
#include "bayes/prior.h"
#include "linear/matrix.h"
#include "model/methods/bayes.h"
#include "spectra/peaks.h"

enum { WARMUP = 250, LONGEST_RUN = 16, FEWEST_ROWS = 4, IDS_NAMED = 8 };

/* An iteration costs predictors * the lesser of predictors and rows, squared, and passes over all the rows.
 */
enum { MOST_ROWS = 20000, MOST_PREDICTORS = 5000, MOST_OF_BOTH = 800, SLOW_COST = 200 * 200 * 200 };

/* The columns of the stored "sampling". */
enum { ITERATIONS, ACCEPTANCE, SAMPLING_SIZE };

#define NUMBERS_IN(type) (sizeof(type) / sizeof(double))

/* The least median slope, on the regression's scale, that Teickner and Knorr's code calls important. */
static const double important_slope = 0.02;

static loam_status read_prior(loam_context *ctx, const char *text, bayes_settings *out)
{
    size_t length = strcspn(text, ":");
    bool normal = length == strlen("normal") && strncasecmp(text, "normal", length) == 0;
    out->horseshoe = length == strlen("horseshoe") && strncasecmp(text, "horseshoe", length) == 0;
    out->prior_number = normal ? 2.5 : 0;
    if ((normal || out->horseshoe) &&
        (!text[length] || (text_to_number(text + length + 1, &out->prior_number) &&
                           out->prior_number >= 1e-4 && out->prior_number <= 1e4)))
        return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE,
                "--prior takes normal:SD or horseshoe:RELEVANT, with a number from 0.0001 to 10000, not '%s'",
                text);
}

loam_status bayes_read_settings(loam_context *ctx, loam_options options, bayes_settings *out)
{
    int family = 0;
    bool no_refit = false;
    *out = (bayes_settings){.plan.warmup = WARMUP};
    TRY(option_choice(ctx, options, "family", "gaussian|beta|dirichlet", &family));
    TRY(read_prior(ctx, option_text(options, "prior"), out));
    TRY(option_count(ctx, options, "chains", 2, 32, &out->plan.chains));
    TRY(option_count(ctx, options, "draws", 20, 20000, &out->plan.draws));
    TRY(option_count(ctx, options, "thin", 1, 1000, &out->plan.thinning));
    TRY(option_count(ctx, options, "seed", 0, UINT32_MAX, &out->plan.seed));
    TRY(option_switch(ctx, options, "no-refit", &no_refit));
    TRY(option_switch(ctx, options, "keep-unconverged", &out->keep_unconverged));
    out->family = (bayes_family)family;
    out->refit = !no_refit;
    return LOAM_OK;
}

/* The shares' whole runs from one bound to the other. */
static loam_status scale_to_bounds(loam_context *ctx, const training_set *data, bayes_fit *fit, size_t part)
{
    SCOPED_POOL(scratch);
    const soil_property *property = &data->properties[fit->first_property + part];
    const double *values = data->values[fit->first_property + part];
    if (!isfinite(property->high - property->low))
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "this family needs both bounds of %s; give --bounds 0:100 for a percentage, "
                    "or use --family gaussian",
                    property->name);
    if (property->transform != TRANSFORM_NONE)
        return FAIL(ctx, LOAM_ERROR_USAGE, "--transform is for --family gaussian only");
    fit->offset[part] = property->low;
    fit->span[part] = property->high - property->low;
    if (fit->parts > 1 && (property->low != 0 || fit->span[part] != fit->span[0]))
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "--family dirichlet needs parts of one whole; give --bounds 0:100 for percentages");
    const char **outside = POOL_NEW(&scratch, const char *, data->spectra->count);
    if (!outside) return OUT_OF_MEMORY(ctx);
    size_t count = 0;
    for (size_t row = 0; row < data->spectra->count; row++) {
        double share = (values[row] - property->low) / fit->span[part];
        if (!(share > 0 && share < 1))
            outside[count++] = pool_printf(&scratch, "%s (%g)", data->spectra->ids[row], values[row]);
    }
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    if (count == 0) return LOAM_OK;
    return FAIL(
        ctx, LOAM_ERROR_INPUT,
        "%s is on or beyond a bound (%g or %g) in %s, which this family cannot fit; enter half the detection "
        "limit for a zero, leave the sample out with --where, widen --bounds, or use --family gaussian",
        property->name, property->low, property->high, text_list(&scratch, outside, count, IDS_NAMED));
}

/* A Dirichlet model has no density where the parts leave no remainder. */
static loam_status keep_rows(loam_context *ctx, pool *owner, const training_set *data, double *const *scaled,
                             bayes_fit *fit)
{
    size_t count = data->spectra->count, whole = 0;
    fit->rows = POOL_NEW(owner, size_t, count);
    fit->y = POOL_NEW(owner, double, count * fit->parts);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row++) {
        double sum = 0;
        for (size_t part = 0; fit->parts > 1 && part < fit->parts; part++) sum += scaled[part][row];
        if (sum < 1 - 1e-12) fit->rows[fit->row_count++] = row;
        whole += sum > 0.985;
    }
    if (2 * whole > count)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the properties sum to about %g or more in most samples; leave one out, as --family "
                    "dirichlet adds the remainder itself",
                    fit->span[0]);
    for (size_t part = 0; part < fit->parts; part++)
        for (size_t i = 0; i < fit->row_count; i++)
            fit->y[part * fit->row_count + i] = scaled[part][fit->rows[i]];
    if (fit->row_count >= FEWEST_ROWS) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT,
                "--method bayes needs at least %d samples, and %s has %zu that it can use", FEWEST_ROWS,
                data->properties[fit->first_property].name, fit->row_count);
}

static loam_status find_groups(loam_context *ctx, pool *owner, const training_set *data, bayes_fit *fit)
{
    SCOPED_POOL(scratch);
    size_t *sizes = POOL_NEW(&scratch, size_t, data->group_count), largest = 0;
    size_t *numbers = POOL_NEW(&scratch, size_t, data->group_count);
    row_groups groups = {0, POOL_NEW(owner, size_t, fit->row_count)};
    if (scratch.failed || !groups.of_row) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < fit->row_count; i++) {
        size_t group = data->groups[fit->rows[i]];
        if (sizes[group]++ == 0) numbers[group] = groups.count++;
        groups.of_row[i] = numbers[group];
        largest = max_size(largest, sizes[group]);
    }
    if (fit->row_count - largest < FEWEST_ROWS - 1)
        for (groups.count = 0; groups.count < fit->row_count; groups.count++)
            groups.of_row[groups.count] = groups.count;
    fit->groups = groups;
    return LOAM_OK;
}

/* Sets the scale, the rows and `y`. */
static loam_status find_response(loam_context *ctx, pool *owner, const training_set *data,
                                 bayes_family family, bayes_fit *fit)
{
    SCOPED_POOL(scratch);
    size_t count = data->spectra->count;
    double *scaled[MOST_PARTS];
    for (size_t part = 0; part < fit->parts; part++) {
        const soil_property *property = &data->properties[fit->first_property + part];
        if (family != FAMILY_GAUSSIAN) TRY(scale_to_bounds(ctx, data, fit, part));
        double *y = scaled[part] =
            property_forward_all(&scratch, property, data->values[fit->first_property + part], count);
        if (!y) return OUT_OF_MEMORY(ctx);
        double mean = mean_of(y, count), sd = sd_of(y, count);
        if (is_rounding_noise(sd, mean))
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "%s has the same value in every sample, so there is nothing to learn",
                        property->name);
        if (family == FAMILY_GAUSSIAN) fit->offset[part] = mean, fit->span[part] = sd;
        for (size_t row = 0; row < count; row++) y[row] = (y[row] - fit->offset[part]) / fit->span[part];
    }
    return keep_rows(ctx, owner, data, scaled, fit);
}

static loam_status list_predictors(loam_context *ctx, pool *owner, const training_set *data,
                                   bayes_model *model)
{
    stored_matrix bands;
    TRY(shelf_get(ctx, &data->learned, "bands", ANY_SIZE, NUMBERS_IN(band_scale), &bands));
    model->band_count = bands.rows;
    model->bands = (const band_scale *)bands.values;
    model->predictors = POOL_NEW(owner, size_t, bands.rows);
    model->names = POOL_NEW(owner, const char *, bands.rows);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t band = 0; band < bands.rows; band++) {
        if (!(model->bands[band].sd > 0)) continue;
        model->names[model->predictor_count] =
            band_name(owner, option_text(data->recipe->options, "steps"), model->bands[band].position);
        model->predictors[model->predictor_count++] = band;
    }
    if (model->predictor_count == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "after the steps every band is constant, so there is nothing to predict from");
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

/* All of a model but its posteriors. */
static loam_status outline(loam_context *ctx, pool *owner, const training_set *data, bayes_model *model)
{
    TRY(bayes_read_settings(ctx, data->recipe->options, &model->settings));
    TRY(list_predictors(ctx, owner, data, model));
    bool joint = model->settings.family == FAMILY_DIRICHLET;
    if (joint && (data->property_count < 2 || data->property_count > MOST_PARTS))
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "--family dirichlet takes from 2 to %d properties; for one use --family beta",
                    MOST_PARTS);
    model->fit_count = joint ? 1 : data->property_count;
    if (!(model->fits = POOL_NEW(owner, bayes_fit, model->fit_count))) return OUT_OF_MEMORY(ctx);
    for (size_t f = 0; f < model->fit_count; f++) {
        model->fits[f] = (bayes_fit){.first_property = f,
                                     .parts = joint ? data->property_count : 1,
                                     .learned = shelf_within(&data->learned, "fit%zu", f + 1)};
        TRY(find_response(ctx, owner, data, model->settings.family, model->fits + f));
        TRY(find_groups(ctx, owner, data, model->fits + f));
    }
    return LOAM_OK;
}

loam_status bayes_standardise(loam_context *ctx, pool *owner, const bayes_model *model,
                              const loam_spectra *treated, const size_t *rows, size_t count, double **out)
{
    if (treated->grid.bands != model->band_count)
        return FAIL(ctx, LOAM_ERROR_INPUT, "the model's bands are not those that its steps give");
    double *x = *out = POOL_NEW(owner, double, count * model->predictor_count);
    if (!x) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < model->predictor_count; j++) {
            size_t band = model->predictors[j];
            *x++ = (spectrum_at(treated, rows ? rows[i] : i)[band] - model->bands[band].mean) /
                   model->bands[band].sd;
        }
    return LOAM_OK;
}

/* As published, a lone predictor's range is that of the fitted rows, and others' that of --scale-on. */
static loam_status learn_bands(loam_context *ctx, const training_set *data, const loam_spectra *treated)
{
    SCOPED_POOL(scratch);
    loam_spectra *all = NULL;
    if (data->scale_on != data->spectra) TRY(training_apply_steps(ctx, &scratch, data, data->scale_on, &all));
    const loam_spectra *scaling = all ? all : treated,
                       *ranging = treated->grid.bands == 1 ? treated : scaling;
    size_t count = treated->grid.bands, constant = 0;
    band_scale *bands = (band_scale *)shelf_add(&data->learned, "bands", count, NUMBERS_IN(band_scale));
    double *mean = POOL_NEW(&scratch, double, count), *sd = POOL_NEW(&scratch, double, count);
    const char **left_out = POOL_NEW(&scratch, const char *, count);
    if (!bands || scratch.failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(scaling->values, scaling->count, count, mean, sd);
    for (size_t j = 0; j < count; j++) {
        bands[j] = (band_scale){treated->grid.axis[j], mean[j], sd[j], INFINITY, -INFINITY};
        for (size_t row = 0; row < ranging->count; row++) {
            bands[j].least = fmin(bands[j].least, spectrum_at(ranging, row)[j]);
            bands[j].greatest = fmax(bands[j].greatest, spectrum_at(ranging, row)[j]);
        }
        if (sd[j] == 0)
            left_out[constant++] =
                band_name(&scratch, option_text(data->recipe->options, "steps"), bands[j].position);
    }
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    if (constant)
        note(ctx, "constant bands are left out: %s", text_list(&scratch, left_out, constant, IDS_NAMED));
    return LOAM_OK;
}

static loam_status set_prior(loam_context *ctx, pool *owner, const bayes_settings *settings,
                             regression *problem)
{
    size_t count = problem->predictors;
    if (settings->horseshoe) {
        double relevant = settings->prior_number > 0 ? settings->prior_number : fmin(8, 0.5 * (double)count);
        if (relevant >= (double)count)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "--prior horseshoe:%g needs more than %g predictors, and the steps "
                        "leave %zu; give a lower number, or --prior normal:0.5",
                        relevant, relevant, count);
        problem->global_scale = horseshoe_global_scale(relevant, count, problem->rows);
        return LOAM_OK;
    }
    double *mean = POOL_NEW(owner, double, count), *sd = POOL_NEW(owner, double, count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(problem->x, problem->rows, count, mean, sd);
    for (size_t j = 0; j < count; j++)
        sd[j] = settings->prior_number / (settings->family == FAMILY_GAUSSIAN && sd[j] > 0 ? sd[j] : 1);
    problem->slope_sd = sd;
    return LOAM_OK;
}

static loam_status note_overfull(loam_context *ctx, const training_set *data, const bayes_fit *fit)
{
    SCOPED_POOL(scratch);
    size_t count = 0;
    const char **ids = POOL_NEW(&scratch, const char *, data->spectra->count);
    if (!ids) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < data->spectra->count; row++)
        if (row - count == fit->row_count || fit->rows[row - count] != row)
            ids[count++] = data->spectra->ids[row];
    if (count)
        note(ctx, "left out, as the measured parts sum to %g or more: %s", fit->span[0],
             text_list(&scratch, ids, count, IDS_NAMED));
    return LOAM_OK;
}

static loam_status leave_one_out(loam_context *ctx, const bayes_settings *settings, const bayes_fit *fit,
                                 const regression *problem, const posterior *draws, sampling_plan plan)
{
    loo_record *records = (loo_record *)shelf_add(&fit->learned, "leave_one_out", fit->row_count * fit->parts,
                                                  NUMBERS_IN(loo_record));
    if (!records) return OUT_OF_MEMORY(ctx);
    TRY(loo_estimate(ctx, problem, fit->groups, draws, records));
    if (settings->refit) TRY(loo_refit(ctx, problem, fit->groups, plan, records));
    /* A model file holds finite numbers. */
    for (size_t i = 0; i < fit->row_count * fit->parts; i++)
        records[i].pareto_k = fmin(records[i].pareto_k, 1e3);
    return LOAM_OK;
}

static loam_status sample(loam_context *ctx, const training_set *data, const bayes_model *model,
                          const bayes_fit *fit, const regression *problem)
{
    SCOPED_POOL(scratch);
    const bayes_settings *settings = &model->settings;
    sampling_plan plan = settings->plan;
    checked_posterior found;
    TRY(sample_until_converged(ctx, &scratch, problem, settings->keep_unconverged ? 1 : LONGEST_RUN, &plan,
                               &found));
    size_t variables = posterior_variables(&found.draws);
    convergence worst = worst_convergence(found.each, variables);
    if (!has_converged(worst) &&
        (!settings->keep_unconverged || !isfinite(worst.rhat + worst.ess_bulk + worst.ess_tail)))
        return FAIL(
            ctx, LOAM_ERROR_INPUT,
            "the chains for %s have not converged: R-hat is %.3f (it must be below 1.01), and the bulk and "
            "tail effective sample sizes are %.0f and %.0f (400 are needed), with 0 divergences; raise "
            "--draws or "
            "--thin, try another --family or --prior, or look at the fit with --keep-unconverged",
            data->properties[fit->first_property].name, worst.rhat, worst.ess_bulk, worst.ess_tail);
    double sampling[SAMPLING_SIZE] = {[ITERATIONS] =
                                          (double)(plan.chains * (plan.warmup + plan.draws * plan.thinning)),
                                      [ACCEPTANCE] = found.acceptance};
    TRY(shelf_put(ctx, &fit->learned, "draws", variables, found.draws.draws, found.draws.values));
    TRY(shelf_put(ctx, &fit->learned, "convergence", variables, NUMBERS_IN(convergence),
                  (const double *)found.each));
    TRY(shelf_put(ctx, &fit->learned, "sampling", 1, SAMPLING_SIZE, sampling));
    if (fit->groups.count == fit->row_count && data->group_count < fit->row_count)
        note(ctx, "without its largest %s too few samples are left, so they are held out one at a time",
             data->recipe->group);
    return leave_one_out(ctx, settings, fit, problem, &found.draws, plan);
}

static likelihood_kind likelihood_for(bayes_family family)
{
    return family == FAMILY_GAUSSIAN ? LIKELIHOOD_GAUSSIAN : LIKELIHOOD_SHARES;
}

static loam_status check_bands(loam_context *ctx, size_t bands, size_t rows)
{
    size_t lesser = min_size(bands, rows);
    if (bands > MOST_PREDICTORS || lesser > MOST_OF_BOTH)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the steps leave %zu bands, and --method bayes takes at most %d with %zu "
                    "samples; end the steps with bin:WIDTH",
                    bands, rows > MOST_OF_BOTH ? MOST_OF_BOTH : MOST_PREDICTORS, rows);
    if (bands * lesser * lesser > SLOW_COST)
        note(ctx, "sampling %zu bands of %zu samples takes minutes or more; wider bins are much quicker",
             bands, rows);
    return LOAM_OK;
}

loam_status bayes_fit_with(loam_context *ctx, const training_set *data, bayes_sampler sampler)
{
    SCOPED_POOL(scratch);
    loam_spectra *treated;
    bayes_model model = {0};
    if (data->spectra->count > MOST_ROWS)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "--method bayes takes at most %d samples, and %s has %zu; use the default method, or "
                    "choose some with --where or `loamspec select`",
                    MOST_ROWS, data->properties[0].name, data->spectra->count);
    TRY(training_fit_steps(ctx, &scratch, data, &treated));
    TRY(check_bands(ctx, treated->grid.bands, treated->count));
    TRY(learn_bands(ctx, data, treated));
    TRY(outline(ctx, &scratch, data, &model));
    for (const bayes_fit *fit = model.fits; fit < model.fits + model.fit_count; fit++) {
        SCOPED_POOL(own);
        double *x, *centre = shelf_add(&fit->learned, "centre", 1, model.predictor_count);
        if (!centre) return OUT_OF_MEMORY(ctx);
        TRY(note_overfull(ctx, data, fit));
        TRY(bayes_standardise(ctx, &own, &model, treated, fit->rows, fit->row_count, &x));
        matrix_column_moments(x, fit->row_count, model.predictor_count, centre, NULL);
        regression problem = {likelihood_for(model.settings.family),
                              fit->row_count,
                              model.predictor_count,
                              fit->parts,
                              .x = x,
                              .y = fit->y};
        TRY(set_prior(ctx, &own, &model.settings, &problem));
        TRY(sampler(ctx, data, &model, fit, &problem));
    }
    return LOAM_OK;
}

loam_status bayes_fit_sampling(loam_context *ctx, const training_set *data)
{
    return bayes_fit_with(ctx, data, sample);
}

static loam_status mark_important(loam_context *ctx, pool *owner, bayes_fit *fit)
{
    SCOPED_POOL(scratch);
    const posterior *draws = &fit->draws;
    double *copy = POOL_NEW(&scratch, double, draws->draws);
    fit->important = POOL_NEW(owner, bool, draws->parts * draws->predictors);
    if (!copy || !fit->important) return OUT_OF_MEMORY(ctx);
    for (size_t part = 0; part < draws->parts; part++)
        for (size_t j = 0; j < draws->predictors; j++) {
            memcpy(copy, posterior_of(draws, part, j), draws->draws * sizeof *copy);
            fit->important[part * draws->predictors + j] =
                fabs(select_quantile(copy, draws->draws, 0.5)) >= important_slope;
        }
    return LOAM_OK;
}

static loam_status open_fit(loam_context *ctx, pool *owner, const bayes_model *model, bayes_fit *fit)
{
    const bayes_settings *settings = &model->settings;
    stored_matrix centre, draws, each, records, sampling;
    fit->draws = (posterior){.likelihood = likelihood_for(settings->family),
                             .predictors = model->predictor_count,
                             .parts = fit->parts,
                             .chains = settings->plan.chains,
                             .draws = settings->plan.chains * settings->plan.draws,
                             .horseshoe = settings->horseshoe};
    size_t variables = posterior_variables(&fit->draws);
    TRY(shelf_get(ctx, &fit->learned, "centre", 1, model->predictor_count, &centre));
    TRY(shelf_get(ctx, &fit->learned, "draws", variables, fit->draws.draws, &draws));
    TRY(shelf_get(ctx, &fit->learned, "convergence", variables, NUMBERS_IN(convergence), &each));
    TRY(shelf_get(ctx, &fit->learned, "leave_one_out", fit->row_count * fit->parts, NUMBERS_IN(loo_record),
                  &records));
    TRY(shelf_get(ctx, &fit->learned, "sampling", 1, SAMPLING_SIZE, &sampling));
    fit->draws.centre = centre.values;
    fit->draws.values = draws.values;
    fit->each = (const convergence *)each.values;
    fit->loo = (const loo_record *)records.values;
    fit->iterations = sampling.values[ITERATIONS];
    fit->acceptance = sampling.values[ACCEPTANCE];
    return mark_important(ctx, owner, fit);
}

loam_status bayes_open(loam_context *ctx, pool *owner, const training_set *data, const void **state)
{
    bayes_model *model = POOL_NEW(owner, bayes_model, 1);
    if (!model) return OUT_OF_MEMORY(ctx);
    TRY(outline(ctx, owner, data, model));
    for (size_t f = 0; f < model->fit_count; f++) TRY(open_fit(ctx, owner, model, model->fits + f));
    *state = model;
    return LOAM_OK;
}
