/* --method pls: one model of the whole library, its components chosen by cross-validation. */
#include <math.h>

#include "base/parallel.h"
#include "linear/regression.h"
#include "model/folds.h"
#include "model/learner.h"
#include "model/methods/pls_options.h"

enum { FOLDS = 10 };

/* The stored row "fit". */
enum { INTERCEPT, COMPONENTS, RMSE, FIT_SIZE };

typedef struct {
    const pls_settings *settings;
    matrix_view x;
    const soil_property *property;
    const double *measured, *modelled;
    const size_t *folds;
    double *predictions; /* [row][components], from 0 components. */
} validation;

static loam_status check(loam_context *ctx, loam_options options)
{
    weighted_settings settings;
    return read_pls_options(ctx, options, &settings);
}

static double intercept_of(loam_context *ctx, const pls_regression *model, size_t components, size_t bands)
{
    return model->response_mean -
           KERNELS(ctx, dense)->dot(model->centre, model->coefficients + components * bands, bands);
}

static loam_status validate_fold(loam_context *ctx, void *shared, size_t fold, size_t worker)
{
    (void)worker;
    const validation *job = shared;
    SCOPED_POOL(scratch);
    size_t bands = job->x.columns, most = job->settings->components, count = 0;
    size_t *rows = POOL_NEW(&scratch, size_t, job->x.rows);
    double *intercepts = POOL_NEW(&scratch, double, most + 1);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < job->x.rows; row++)
        if (job->folds[row] != fold) rows[count++] = row;
    pls_regression model;
    TRY(pls_regress(ctx, &scratch, job->settings, job->x, job->modelled, rows, count, &model));
    for (size_t c = 0; c <= model.components; c++) intercepts[c] = intercept_of(ctx, &model, c, bands);
    for (size_t row = 0; row < job->x.rows; row++)
        for (size_t c = 0; job->folds[row] == fold && c <= most; c++) {
            size_t used = min_size(c, model.components);
            double modelled = intercepts[used] + KERNELS(ctx, dense)
                                                     ->dot(job->x.values + row * bands,
                                                           model.coefficients + used * bands, bands);
            job->predictions[row * (most + 1) + c] = property_back(job->property, modelled);
        }
    return LOAM_OK;
}

/* The RMSE with each number of components from 0. */
static loam_status cross_validate(loam_context *ctx, const training_set *data, validation job, double *rmse)
{
    SCOPED_POOL(scratch);
    size_t fold_count = min_size(FOLDS, data->held->group_count), most = job.settings->components;
    job.folds = deal_folds(&scratch, data->held->groups, job.x.rows, data->held->group_count, fold_count,
                           data->recipe->seed);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(parallel_for(ctx, "Cross-validating", fold_count, validate_fold, &job));
    for (size_t c = 0; c <= most; c++) {
        for (size_t row = 0; row < job.x.rows; row++)
            rmse[c] += pow(job.predictions[row * (most + 1) + c] - job.measured[row], 2);
        rmse[c] = sqrt(rmse[c] / (double)job.x.rows);
    }
    return LOAM_OK;
}

static loam_status fit_property(loam_context *ctx, const training_set *data,
                                const weighted_settings *settings, matrix_view x, size_t p)
{
    SCOPED_POOL(scratch);
    const soil_property *property = &data->properties[p];
    const double *modelled = property_forward_all(&scratch, property, data->values[p], x.rows);
    size_t choices = settings->pls.components + 1;
    double *rmse = POOL_NEW(&scratch, double, choices),
           *predictions = POOL_MATRIX(&scratch, double, x.rows, choices);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    pls_regression model;
    TRY(pls_regress(ctx, &scratch, &settings->pls, x, modelled, NULL, x.rows, &model));
    if (model.components < settings->pls.components)
        note(ctx, "%s: the %zu samples support %zu component%s at most", property->name, x.rows,
             model.components, plural(model.components));
    TRY(cross_validate(
        ctx, data, (validation){&settings->pls, x, property, data->values[p], modelled, NULL, predictions},
        rmse));

    size_t best = min_size(settings->fewest_components, model.components);
    for (size_t c = best + 1; c <= model.components; c++)
        if (rmse[c] < rmse[best]) best = c;
    for (size_t i = 0; i < data->held->count; i++)
        data->held->predictions[p][i] = predictions[data->held->rows[i] * choices + best];
    shelf learned = shelf_within(&data->learned, "property%zu", p + 1);
    double summary[FIT_SIZE] = {intercept_of(ctx, &model, best, x.columns), (double)best, rmse[best]};
    TRY(shelf_put(ctx, &learned, "fit", 1, FIT_SIZE, summary));
    return shelf_put(ctx, &learned, "coefficients", 1, x.columns, model.coefficients + best * x.columns);
}

static loam_status fit(loam_context *ctx, const training_set *data)
{
    SCOPED_POOL(scratch);
    weighted_settings settings;
    loam_spectra *treated;
    TRY(read_pls_options(ctx, data->recipe->options, &settings));
    TRY(training_fit_steps(ctx, &scratch, data, &treated));
    for (size_t p = 0; p < data->property_count; p++)
        TRY(fit_property(ctx, data, &settings,
                         matrix_of(treated->values, treated->count, treated->grid.bands), p));
    return LOAM_OK;
}

static loam_status get_fit(loam_context *ctx, const training_set *data, size_t p, size_t bands,
                           stored_matrix *summary, stored_matrix *coefficients)
{
    shelf learned = shelf_within(&data->learned, "property%zu", p + 1);
    TRY(shelf_get(ctx, &learned, "fit", 1, FIT_SIZE, summary));
    return shelf_get(ctx, &learned, "coefficients", 1, bands, coefficients);
}

static loam_status predict(loam_context *ctx, const training_set *data, const void *state,
                           const prediction_job *job)
{
    (void)state;
    SCOPED_POOL(scratch);
    loam_spectra *treated;
    TRY(prediction_treat(ctx, &scratch, data, job, &treated));
    for (size_t p = 0; p < data->property_count; p++) {
        stored_matrix summary, coefficients;
        TRY(get_fit(ctx, data, p, treated->grid.bands, &summary, &coefficients));
        for (size_t i = 0; i < treated->count; i++) {
            double modelled =
                summary.values[INTERCEPT] +
                KERNELS(ctx, dense)->dot(spectrum_at(treated, i), coefficients.values, coefficients.columns);
            table_put_number(job->predictions, prediction_row(job, i, p), "prediction",
                             property_back(&data->properties[p], modelled));
        }
    }
    return LOAM_OK;
}

static loam_status describe(loam_context *ctx, const training_set *data, const void *state,
                            loam_result *result)
{
    (void)state;
    loam_table *table = result_table(result, "validation");
    for (size_t p = 0; p < data->property_count; p++) {
        stored_matrix summary, coefficients;
        TRY(get_fit(ctx, data, p, ANY_SIZE, &summary, &coefficients));
        size_t row = table_next_row(table);
        table_put_text(table, row, "property", data->properties[p].name);
        table_put_number(table, row, "components", summary.values[COMPONENTS]);
        table_put_number(table, row, "cv_rmse", summary.values[RMSE]);
    }
    return LOAM_OK;
}

const learner pls_learner = {
    .name = "pls",
    .options = (const char *const[]){"steps=auto", "transform=auto", "components=1:30", "pls=standard",
                                     "scale=false", NULL},
    .check = check,
    .fit = fit,
    .predict = predict,
    .describe = describe,
};
