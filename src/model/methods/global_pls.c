/* --method pls: one model of the whole library, its components chosen by cross-validation. */
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "linear/regression.h"
#include "model/folds.h"
#include "model/learner.h"
#include "model/methods/pls_options.h"

enum { FOLDS = 10, SCORED_AT_ONCE = 384 };

/* The stored row "fit". */
enum { INTERCEPT, COMPONENTS, RMSE, FIT_SIZE };

/* A property has a choice for each number of components from 0. */
typedef struct {
    const training_set *data;
    const pls_settings *settings;
    regression_data all;
    size_t choices, fold_count;
    const size_t *folds;
    size_t *held_places;    /* [row]: its place among the held-out samples; their number if it has none. */
    double *squares;        /* [fold][property][choice]: sums of squared errors. */
    double *predictions;    /* [held][property][choice]*/
    pls_regression *models; /* [property]: of all rows. */
    pool *memory;           /* For those models. */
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

/* `coefficients` has a row per property and choice, as `intercepts` has a value. */
static loam_status score_rows(loam_context *ctx, const validation *job, size_t fold, matrix_view coefficients,
                              const double *intercepts, const size_t *rows, size_t count)
{
    SCOPED_POOL(scratch);
    size_t bands = coefficients.columns, width = coefficients.rows;
    double *x = POOL_MATRIX(&scratch, double, count, bands),
           *found = POOL_MATRIX(&scratch, double, count, width);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++)
        memcpy(x + i * bands, job->all.x.values + rows[i] * bands, bands * sizeof *x);
    TRY(matrix_multiply(ctx, matrix_of(x, count, bands), transposed(coefficients), found));
    for (size_t i = 0; i < count; i++, found += width) {
        for (size_t cell = 0; cell < width; cell++) {
            size_t p = cell / job->choices;
            found[cell] = property_back(&job->data->properties[p], intercepts[cell] + found[cell]);
            double error = found[cell] - job->data->values[p][rows[i]];
            job->squares[fold * width + cell] += error * error;
        }
        size_t place = job->held_places[rows[i]];
        if (place < job->data->held->count)
            memcpy(job->predictions + place * width, found, width * sizeof *found);
    }
    return LOAM_OK;
}

/* The task after the last fold fits all rows. */
static loam_status fit_fold(loam_context *ctx, void *shared, size_t fold, size_t worker)
{
    (void)worker;
    const validation *job = shared;
    if (fold == job->fold_count) return pls_regress(ctx, job->memory, job->settings, job->all, job->models);
    SCOPED_POOL(scratch);
    regression_data kept = job->all;
    size_t total = kept.count, bands = kept.x.columns, width = kept.response_count * job->choices;
    size_t *rows = POOL_NEW(&scratch, size_t, total), *left_out = POOL_NEW(&scratch, size_t, total), left = 0;
    pls_regression *models = POOL_NEW(&scratch, pls_regression, kept.response_count);
    double *intercepts = POOL_NEW(&scratch, double, width),
           *coefficients = POOL_MATRIX(&scratch, double, width, bands);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    kept.rows = rows;
    kept.count = 0;
    for (size_t row = 0; row < total; row++) {
        if (job->folds[row] == fold)
            left_out[left++] = row;
        else
            rows[kept.count++] = row;
    }
    TRY(pls_regress(ctx, &scratch, job->settings, kept, models));
    for (size_t cell = 0; cell < width; cell++) {
        const pls_regression *model = &models[cell / job->choices];
        size_t used = min_size(cell % job->choices, model->components);
        intercepts[cell] = intercept_of(ctx, model, used, bands);
        memcpy(coefficients + cell * bands, model->coefficients + used * bands, bands * sizeof *coefficients);
    }
    for (size_t first = 0; first < left; first += SCORED_AT_ONCE)
        TRY(score_rows(ctx, job, fold, matrix_of(coefficients, width, bands), intercepts, left_out + first,
                       min_size(SCORED_AT_ONCE, left - first)));
    return LOAM_OK;
}

static double rmse_of(const validation *job, size_t p, size_t components)
{
    double squares = 0;
    for (size_t fold = 0; fold < job->fold_count; fold++)
        squares += job->squares[(fold * job->all.response_count + p) * job->choices + components];
    return sqrt(squares / (double)job->all.count);
}

static loam_status keep_best(loam_context *ctx, const validation *job, size_t fewest, size_t p)
{
    const training_set *data = job->data;
    const pls_regression *model = &job->models[p];
    if (model->components < job->settings->components)
        note(ctx, "%s: the %zu samples support %zu component%s at most", data->properties[p].name,
             job->all.count, model->components, plural(model->components));
    size_t best = min_size(fewest, model->components), bands = job->all.x.columns;
    for (size_t c = best + 1; c <= model->components; c++)
        if (rmse_of(job, p, c) < rmse_of(job, p, best)) best = c;
    for (size_t i = 0; i < data->held->count; i++)
        data->held->predictions[p][i] =
            job->predictions[(i * data->property_count + p) * job->choices + best];
    shelf learned = shelf_within(&data->learned, "property%zu", p + 1);
    double summary[FIT_SIZE] = {intercept_of(ctx, model, best, bands), (double)best, rmse_of(job, p, best)};
    TRY(shelf_put(ctx, &learned, "fit", 1, FIT_SIZE, summary));
    return shelf_put(ctx, &learned, "coefficients", 1, bands, model->coefficients + best * bands);
}

static loam_status fit(loam_context *ctx, const training_set *data)
{
    SCOPED_POOL(scratch);
    weighted_settings settings;
    loam_spectra *treated;
    TRY(read_pls_options(ctx, data->recipe->options, &settings));
    TRY(training_fit_steps(ctx, &scratch, data, &treated));
    const held_samples *held = data->held;
    size_t rows = treated->count, properties = data->property_count,
           folds = min_size(FOLDS, held->group_count);
    size_t choices = min_size(settings.pls.components, min_size(rows, treated->grid.bands)) + 1;
    validation job = {
        .data = data,
        .settings = &settings.pls,
        .all = {matrix_of(treated->values, rows, treated->grid.bands), training_modelled(&scratch, data),
                properties, NULL, rows},
        .choices = choices,
        .fold_count = folds,
        .folds = deal_folds(&scratch, held->groups, rows, held->group_count, folds, data->recipe->seed),
        .held_places = POOL_NEW(&scratch, size_t, rows),
        .squares = POOL_MATRIX(&scratch, double, (folds * properties), choices),
        .predictions = POOL_MATRIX(&scratch, double, (held->count * properties), choices),
        .models = POOL_NEW(&scratch, pls_regression, properties),
        .memory = &scratch};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++) job.held_places[row] = held->count;
    for (size_t i = 0; i < held->count; i++) job.held_places[held->rows[i]] = i;
    TRY(parallel_for(ctx, "Cross-validating", folds + 1, fit_fold, &job));
    for (size_t p = 0; p < properties; p++) TRY(keep_best(ctx, &job, settings.fewest_components, p));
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
