/* How well a PLS model of the library rebuilds new spectra (Summerauer et al. 2021), and how well it
 * predicts. */
#include "study/tune/rating.h"

#include <math.h>

#include "kernels/dense.h"
#include "linear/matrix.h"
#include "linear/pls2.h"

/* The least and greatest value of each column, and its mean and 1 / sd (0 if it is constant). */
typedef struct {
    double *low, *high, *mean, *factor;
} column_summary;

static column_summary summarise(pool *owner, const double *values, size_t rows, size_t columns)
{
    column_summary out = {pool_copy(owner, values, columns, sizeof(double)),
                          pool_copy(owner, values, columns, sizeof(double)), POOL_NEW(owner, double, columns),
                          POOL_NEW(owner, double, columns)};
    if (owner->failed) return out;
    matrix_column_moments(values, rows, columns, out.mean, out.factor);
    for (size_t j = 0; j < columns; j++) out.factor[j] = out.factor[j] > 0 ? 1 / out.factor[j] : 0;
    for (const double *row = values; row < values + rows * columns; row += columns)
        for (size_t j = 0; j < columns; j++) {
            out.low[j] = row[j] < out.low[j] ? row[j] : out.low[j];
            out.high[j] = row[j] > out.high[j] ? row[j] : out.high[j];
        }
    return out;
}

static double overall_range(const column_summary *columns, size_t count, bool standardised)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t j = 0; j < count; j++) {
        double mean = standardised ? columns->mean[j] : 0, factor = standardised ? columns->factor[j] : 1;
        low = fmin(low, (columns->low[j] - mean) * factor);
        high = fmax(high, (columns->high[j] - mean) * factor);
    }
    return high - low;
}

/* Writes the spectra as the model rebuilds them from their scores. */
static loam_status rebuild(loam_context *ctx, const pls2_model *model, size_t components,
                           const loam_spectra *spectra, double *out)
{
    SCOPED_POOL(scratch);
    size_t rows = spectra->count, bands = spectra->grid.bands;
    double *scores = POOL_MATRIX(&scratch, double, rows, components), *sd = POOL_NEW(&scratch, double, bands);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t j = 0; j < bands; j++) sd[j] = model->factor[j] > 0 ? 1 / model->factor[j] : 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < bands; j++)
            out[i * bands + j] = (spectra->values[i * bands + j] - model->mean[j]) * model->factor[j];
    TRY(matrix_multiply(ctx, matrix_of(out, rows, bands),
                        transposed(matrix_of(model->rotations, components, bands)), scores));
    TRY(matrix_multiply(ctx, matrix_of(scores, rows, components),
                        matrix_of(model->loadings, components, bands), out));
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < bands; j++) out[i * bands + j] = out[i * bands + j] * sd[j] + model->mean[j];
    return LOAM_OK;
}

static loam_status rate_rebuilding(loam_context *ctx, const pls2_model *model, size_t components,
                                   const loam_spectra *spectra, chain_rating *out)
{
    SCOPED_POOL(scratch);
    size_t rows = spectra->count, bands = spectra->grid.bands;
    double *rebuilt = pool_resize(&scratch, NULL, rows, bands * sizeof(double));
    double *plain = POOL_NEW(&scratch, double, bands), *standard = POOL_NEW(&scratch, double, bands);
    double *mean = POOL_NEW(&scratch, double, bands), *factor = POOL_NEW(&scratch, double, bands);
    column_summary real = summarise(&scratch, spectra->values, rows, bands);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(rebuild(ctx, model, components, spectra, rebuilt));
    matrix_column_moments(rebuilt, rows, bands, mean, factor);
    for (size_t j = 0; j < bands; j++) factor[j] = factor[j] > 0 ? 1 / factor[j] : 0;

    double squares = 0, standard_squares = 0, count = (double)(rows * bands);
    for (size_t i = 0; i < rows; i++) {
        const double *x = spectrum_at(spectra, i), *made = rebuilt + i * bands;
        for (size_t j = 0; j < bands; j++) plain[j] = x[j] - made[j];
        for (size_t j = 0; j < bands; j++)
            standard[j] = (x[j] - real.mean[j]) * real.factor[j] - (made[j] - mean[j]) * factor[j];
        squares += KERNELS(ctx, dense)->dot(plain, plain, bands);
        standard_squares += KERNELS(ctx, dense)->dot(standard, standard, bands);
    }
    double range = overall_range(&real, bands, false), standard_range = overall_range(&real, bands, true);
    out->q_mean = squares / count;
    if (range > 0) out->q_over_range = out->q_mean / range;
    if (standard_range > 0) out->score = sqrt(standard_squares / count) / standard_range;
    return LOAM_OK;
}

/* At the number of components that suits the properties best together. */
static void rate_predictions(const rating_data *data, const pls2_model *model, chain_rating *out)
{
    size_t count = data->property_count;
    double rows = (double)data->library->count;
    for (size_t c = 0; c < data->components; c++) {
        const double *squares = model->held_out_squares + c * count;
        double sum = 0;
        for (size_t p = 0; p < count; p++) sum += squares[p] / (data->sd[p] * data->sd[p]);
        double error = sqrt(sum / (rows * (double)count));
        if (c && error >= out->cv_error) continue;
        out->cv_error = error;
        out->cv_components = c + 1;
        for (size_t p = 0; p < count; p++) out->cv_rmse[p] = sqrt(squares[p] / rows);
    }
}

static size_t count_flawed(const loam_spectra *spectra)
{
    size_t count = 0;
    for (size_t row = 0; spectra->flaws && row < spectra->count; row++) count += spectra->flaws[row] != NULL;
    return count;
}

loam_status rate_chain(loam_context *ctx, const rating_data *data, const steps *chain, chain_rating *out)
{
    SCOPED_POOL(scratch);
    shelf learned = {.store = store_new(&scratch)};
    if (!learned.store) return OUT_OF_MEMORY(ctx);
    loam_spectra *library, *treated;
    TRY(steps_fit(ctx, &scratch, chain, &learned, data->library, &library));
    pls2_problem problem = {.rows = library->count,
                            .columns = library->grid.bands,
                            .responses = data->property_count,
                            .components = data->components,
                            .x = library->values,
                            .y = data->values,
                            .folds = data->folds,
                            .fold_count = data->fold_count};
    pls2_model model;
    TRY(pls2_fit(ctx, &scratch, &problem, &model));
    rate_predictions(data, &model, out);
    out->flawed = count_flawed(library);
    out->q_mean = out->q_over_range = out->score = NAN;
    if (!data->new_spectra) return LOAM_OK;

    TRY(steps_apply(ctx, &scratch, chain, &learned, data->new_spectra, &treated));
    out->flawed += count_flawed(treated);
    return rate_rebuilding(ctx, &model, data->components, treated, out);
}
