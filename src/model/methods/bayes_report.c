/* What `train` and `info` say about a Bayesian model. */
#include <math.h>

#include "bayes/psis.h"
#include "model/methods/bayes.h"

double bayes_density_unit(const soil_property *property)
{
    return isfinite(property->high - property->low) ? property->high - property->low : 1;
}

/* The slope of the transform. That of a root is infinite at 0, so it is taken at the least positive value. */
static double transform_slope(const soil_property *property, double value, double least_positive)
{
    if (property->transform == TRANSFORM_SQRT) return 0.5 / sqrt(fmax(value, least_positive));
    return property->transform == TRANSFORM_LOG ? 1 / (value + property->offset) : 1;
}

double *bayes_pointwise_elpd(pool *owner, const training_set *data, const bayes_fit *fit, size_t part,
                             double unit)
{
    const double *values = data->values[fit->first_property + part];
    double *elpd = POOL_NEW(owner, double, fit->row_count), least_positive = INFINITY;
    for (size_t row = 0; row < data->spectra->count; row++)
        if (values[row] > 0) least_positive = fmin(least_positive, values[row]);
    for (size_t i = 0; elpd && i < fit->row_count; i++) {
        double slope = transform_slope(&data->properties[fit->first_property + part], values[fit->rows[i]],
                                       least_positive);
        elpd[i] = fit->loo[i * fit->parts + part].elpd + log(unit * slope / fit->span[part]);
    }
    return elpd;
}

loam_status bayes_error_of_sum(loam_context *ctx, const bayes_fit *fit, const double *values, double *out)
{
    SCOPED_POOL(scratch);
    double *sums = POOL_NEW(&scratch, double, fit->groups.count);
    if (!sums) return OUT_OF_MEMORY(ctx);
    /* About their mean, or groups of unequal size would differ by their size alone. */
    double mean = mean_of(values, fit->row_count);
    for (size_t i = 0; i < fit->row_count; i++) sums[fit->groups.of_row[i]] += values[i] - mean;
    *out = error_of_sum(sums, fit->groups.count);
    return LOAM_OK;
}

double bayes_loo_rmse(const training_set *data, const bayes_fit *fit, size_t part)
{
    double squares = 0;
    for (size_t i = 0; i < fit->row_count; i++) {
        double predicted = bayes_unscale(data, fit, part, fit->loo[i * fit->parts + part].mean);
        squares += pow(predicted - data->values[fit->first_property + part][fit->rows[i]], 2);
    }
    return sqrt(squares / (double)fit->row_count);
}

typedef struct {
    double parameters, greatest_k;
    size_t doubtful, refits;
} loo_totals;

static loo_totals total_records(const bayes_fit *fit)
{
    loo_totals totals = {.greatest_k = -INFINITY};
    for (const loo_record *record = fit->loo; record < fit->loo + fit->row_count * fit->parts;
         record += fit->parts) {
        totals.parameters += record->parameters;
        totals.greatest_k = fmax(totals.greatest_k, record->pareto_k);
        totals.doubtful += record->pareto_k > TRUSTED_PARETO_K;
        totals.refits += record->refitted != 0;
    }
    return totals;
}

void bayes_put_checks(loam_table *table, size_t row, const bayes_fit *fit)
{
    convergence worst = bayes_worst(fit);
    loo_totals totals = total_records(fit);
    table_put_number(table, row, "ess_bulk_min", worst.ess_bulk);
    table_put_number(table, row, "rhat_max", worst.rhat);
    /* The sampler integrates no trajectory, so it has none that could diverge. */
    table_put_number(table, row, "divergences", 0);
    table_put_number(table, row, "ess_tail_min", worst.ess_tail);
    table_put_text(table, row, "converged", has_converged(worst) ? "yes" : "NO");
    table_put_number(table, row, "k_over_0.7", (double)totals.doubtful);
    table_put_number(table, row, "refits", (double)totals.refits);
}

const char *bayes_variable(pool *owner, const bayes_model *model, const bayes_fit *fit, size_t part,
                           size_t own, double *draws)
{
    static const char *const after_slopes[] = {"intercept", "tau", "c"};
    const posterior *all = &fit->draws;
    bool gaussian = all->likelihood == LIKELIHOOD_GAUSSIAN, precision = part == all->parts;
    double span = gaussian ? fit->span[0] : 1,
           offset = gaussian && own == all->predictors ? fit->offset[0] : 0;
    for (size_t i = 0; i < all->draws; i++) {
        double value = posterior_of(all, part, own)[i];
        draws[i] = offset + span * (gaussian && precision ? 1 / sqrt(value) : value);
    }
    if (precision) return gaussian ? "sigma" : "phi";
    return own < all->predictors ? pool_printf(owner, "b_%s", model->names[own])
                                 : after_slopes[own - all->predictors];
}

/* A part's variables, and then the precision. */
static loam_status describe_variables(loam_context *ctx, const training_set *data, const bayes_model *model,
                                      const bayes_fit *fit, size_t part, loam_result *result)
{
    SCOPED_POOL(scratch);
    size_t per_part = variables_per_part(&fit->draws), count = fit->draws.draws;
    double level, *draws = POOL_NEW(&scratch, double, count);
    if (!draws) return OUT_OF_MEMORY(ctx);
    TRY(read_level(ctx, data->recipe->options, NULL, &level));
    loam_table *parameters = result_table(result, "parameters"),
               *coefficients = result_table(result, "coefficients");
    for (size_t own = 0; own <= per_part; own++) {
        size_t variable = own < per_part ? part * per_part + own : fit->parts * per_part;
        bool slope = own < model->predictor_count;
        loam_table *table = slope ? coefficients : parameters;
        const char *name = own < per_part ? bayes_variable(&scratch, model, fit, part, own, draws)
                                          : bayes_variable(&scratch, model, fit, fit->parts, 0, draws);
        size_t row = table_next_row(table);
        table_put_text(table, row, "property", data->properties[fit->first_property + part].name);
        table_put_text(table, row, slope ? "band" : "parameter", slope ? model->names[own] : name);
        table_put_number(table, row, "mean", mean_of(draws, count));
        table_put_number(table, row, "median", select_quantile(draws, count, 0.5));
        table_put_number(table, row, "lower", select_quantile(draws, count, 0.5 - level / 2));
        table_put_number(table, row, "upper", select_quantile(draws, count, 0.5 + level / 2));
        table_put_number(table, row, "rhat", fit->each[variable].rhat);
        table_put_number(table, row, "ess_bulk", round(fit->each[variable].ess_bulk));
        table_put_number(table, row, "ess_tail", round(fit->each[variable].ess_tail));
        if (!slope) continue;
        const band_scale *band = &model->bands[model->predictors[own]];
        table_put_number(table, row, "band_mean", band->mean + band->sd * fit->draws.centre[own]);
        table_put_number(table, row, "band_sd", band->sd);
        table_put_text(table, row, "important",
                       fit->important[part * model->predictor_count + own] ? "yes" : NULL);
    }
    return LOAM_OK;
}

static loam_status describe_part(loam_context *ctx, const training_set *data, const bayes_fit *fit,
                                 size_t part, loam_result *result)
{
    SCOPED_POOL(scratch);
    const soil_property *property = &data->properties[fit->first_property + part];
    const double *elpd = bayes_pointwise_elpd(&scratch, data, fit, part, bayes_density_unit(property));
    if (!elpd) return OUT_OF_MEMORY(ctx);
    double error;
    TRY(bayes_error_of_sum(ctx, fit, elpd, &error));
    loam_table *table = result_table(result, "validation");
    size_t row = table_next_row(table);
    table_put_text(table, row, "property", property->name);
    table_put_number(table, row, "loo_rmse", bayes_loo_rmse(data, fit, part));
    table_put_number(table, row, "elpd", exact_sum(elpd, fit->row_count));
    table_put_number(table, row, "se", error);
    bayes_put_checks(table, row, fit);
    if (fit->groups.count < fit->row_count) table_put_text(table, row, "left_out_by", data->recipe->group);

    loo_totals totals = total_records(fit);
    table = result_table(result, "sampling");
    row = table_next_row(table);
    table_put_text(table, row, "property", property->name);
    table_put_number(table, row, "samples", (double)fit->row_count);
    table_put_number(table, row, "iterations", fit->iterations);
    table_put_number(table, row, "acceptance", fit->acceptance);
    table_put_number(table, row, "p_loo", totals.parameters);
    table_put_number(table, row, "k_max", totals.greatest_k);
    return LOAM_OK;
}

loam_status bayes_describe(loam_context *ctx, const training_set *data, const void *state,
                           loam_result *result)
{
    const bayes_model *model = state;
    for (const bayes_fit *fit = model->fits; fit < model->fits + model->fit_count; fit++)
        for (size_t part = 0; part < fit->parts; part++) {
            TRY(describe_part(ctx, data, fit, part, result));
            TRY(describe_variables(ctx, data, model, fit, part, result));
        }
    return LOAM_OK;
}
