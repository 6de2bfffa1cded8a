/* --method line: least squares on the one predictor, of a few, that fits a property best. With peaks as the
 * predictors these are the calibrations of Hodgkins and others (2018). */
#include <math.h>

#include "base/statistics.h"
#include "linear/matrix.h"
#include "model/learner.h"
#include "spectra/peaks.h"

/* The interval ignores that the predictor was chosen, which matters more the more there are. */
enum { MOST_PREDICTORS = 9 };

/* The stored "line". */
enum { BAND, POSITION, INTERCEPT, SLOPE, SIGMA, R2, X_MEAN, X_SXX, LOO_RMSE, LINE_SIZE };

static double leverage(const double *line, size_t rows, double x)
{
    return 1 / (double)rows + (x - line[X_MEAN]) * (x - line[X_MEAN]) / line[X_SXX];
}

/* Leaves `line` alone unless this band fits better. */
static void try_band(const loam_spectra *treated, size_t band, double mean, double sd, const double *y,
                     double *line)
{
    size_t rows = treated->count;
    double y_mean = mean_of(y, rows), y_sd = sd_of(y, rows), cross = 0, squares = 0;
    for (size_t row = 0; row < rows; row++)
        cross += (spectrum_at(treated, row)[band] - mean) * (y[row] - y_mean);
    double r2 = y_sd > 0 ? pow(cross / (sd * y_sd * (double)(rows - 1)), 2) : 0;
    if (line[X_SXX] > 0 && r2 <= line[R2]) return;
    line[BAND] = (double)band;
    line[POSITION] = treated->grid.axis[band];
    line[R2] = r2;
    line[X_MEAN] = mean;
    line[X_SXX] = sd * sd * (double)(rows - 1);
    line[SLOPE] = cross / line[X_SXX];
    line[INTERCEPT] = y_mean - line[SLOPE] * mean;
    for (size_t row = 0; row < rows; row++) {
        double x = spectrum_at(treated, row)[band], error = y[row] - line[INTERCEPT] - line[SLOPE] * x;
        squares += error * error;
    }
    line[SIGMA] = sqrt(squares / (double)(rows - 2));
}

/* Sums over a group, of the predictor about its mean and of the line's errors. */
typedef struct {
    double count, x, xx, error, x_error;
} group_sums;

/* The errors sum to 0 over all rows, also when weighted by x, so a group's sums give the line without it. */
static loam_status leave_groups_out(loam_context *ctx, const training_set *data, const loam_spectra *treated,
                                    const double *y, double *line)
{
    SCOPED_POOL(scratch);
    size_t rows = treated->count;
    group_sums *sums = POOL_NEW(&scratch, group_sums, rows);
    double *x = POOL_NEW(&scratch, double, rows), *errors = POOL_NEW(&scratch, double, rows), squares = 0;
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++) {
        double value = spectrum_at(treated, row)[(size_t)line[BAND]];
        x[row] = value - line[X_MEAN];
        errors[row] = y[row] - line[INTERCEPT] - line[SLOPE] * value;
        group_sums *own = &sums[data->group_count > 1 ? data->groups[row] : row];
        *own = (group_sums){own->count + 1, own->x + x[row], own->xx + x[row] * x[row],
                            own->error + errors[row], own->x_error + x[row] * errors[row]};
    }
    for (size_t row = 0; row < rows; row++) {
        const group_sums *own = &sums[data->group_count > 1 ? data->groups[row] : row];
        double others = (double)rows - own->count, x_mean = -own->x / others, shift = -own->error / others;
        double spread = line[X_SXX] - own->xx - others * x_mean * x_mean;
        /* Others that share one x have no slope. */
        double tilt =
            spread > 1e-12 * line[X_SXX] ? (-own->x_error - others * x_mean * shift) / spread : -line[SLOPE];
        squares += pow(errors[row] - shift - tilt * (x[row] - x_mean), 2);
    }
    line[LOO_RMSE] = sqrt(squares / (double)rows);
    return LOAM_OK;
}

static loam_status fit(loam_context *ctx, const training_set *data)
{
    SCOPED_POOL(scratch);
    loam_spectra *treated;
    TRY(training_fit_steps(ctx, &scratch, data, &treated));
    if (treated->grid.bands > MOST_PREDICTORS || treated->count < 3)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "--method line needs at least 3 samples and at most %d predictors, such as "
                    "peaks, not %zu and %zu",
                    MOST_PREDICTORS, treated->count, treated->grid.bands);
    double mean[MOST_PREDICTORS], sd[MOST_PREDICTORS];
    matrix_column_moments(treated->values, treated->count, treated->grid.bands, mean, sd);
    double *line = shelf_add(&data->learned, "lines", data->property_count, LINE_SIZE);
    if (!line) return OUT_OF_MEMORY(ctx);
    for (size_t p = 0; p < data->property_count; p++, line += LINE_SIZE) {
        for (size_t band = 0; band < treated->grid.bands; band++)
            if (sd[band] > 0) try_band(treated, band, mean[band], sd[band], data->values[p], line);
        if (!(line[X_SXX] > 0))
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "after the steps every band is constant, so there is nothing to predict from");
        TRY(leave_groups_out(ctx, data, treated, data->values[p], line));
    }
    return LOAM_OK;
}

/* The chance that Student's t lies within tan(angle) * sqrt(freedom) of 0 (Abramowitz and Stegun, 26.7). */
static double student_coverage(double angle, size_t freedom)
{
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
}

static double student_limit(double level, size_t freedom)
{
    double angle = 0;
    for (int halving = 1; halving < 53; halving++)
        if (student_coverage(angle + ldexp(M_PI_2, -halving), freedom) < level)
            angle += ldexp(M_PI_2, -halving);
    return tan(angle) * sqrt((double)freedom);
}

static loam_status predict(loam_context *ctx, const training_set *data, const void *state,
                           const prediction_job *job)
{
    (void)state;
    SCOPED_POOL(scratch);
    loam_spectra *treated;
    stored_matrix lines;
    double level;
    TRY(read_level(ctx, data->recipe->options, job->options, &level));
    TRY(shelf_get(ctx, &data->learned, "lines", data->property_count, LINE_SIZE, &lines));
    TRY(prediction_treat(ctx, &scratch, data, job, &treated));
    size_t rows = data->spectra->count;
    double limit = student_limit(level, rows - 2);
    for (size_t p = 0; p < data->property_count; p++) {
        const double *line = lines.values + p * LINE_SIZE;
        if (!(line[BAND] >= 0 && line[BAND] < (double)treated->grid.bands))
            return FAIL(ctx, LOAM_ERROR_INPUT, "the model's bands are not those that its steps give");
        for (size_t sample = 0; sample < treated->count; sample++) {
            double x = spectrum_at(treated, sample)[(size_t)line[BAND]],
                   y = line[INTERCEPT] + line[SLOPE] * x;
            double reach = limit * line[SIGMA] * sqrt(1 + leverage(line, rows, x));
            size_t row = prediction_row(job, sample, p);
            table_put_number(job->predictions, row, "prediction", y);
            table_put_number(job->predictions, row, "lower", y - reach);
            table_put_number(job->predictions, row, "upper", y + reach);
        }
    }
    return LOAM_OK;
}

static loam_status describe(loam_context *ctx, const training_set *data, const void *state,
                            loam_result *result)
{
    static const char *const columns[LINE_SIZE] = {
        [INTERCEPT] = "intercept", "slope", "sigma", "r2", "x_mean", "x_sxx", "loo_rmse"};
    (void)state;
    SCOPED_POOL(scratch);
    stored_matrix lines;
    TRY(shelf_get(ctx, &data->learned, "lines", data->property_count, LINE_SIZE, &lines));
    loam_table *table = result_table(result, "validation");
    for (size_t p = 0; p < data->property_count; p++) {
        const double *line = lines.values + p * LINE_SIZE;
        size_t row = table_next_row(table);
        table_put_text(table, row, "property", data->properties[p].name);
        table_put_text(table, row, "predictor",
                       band_name(&scratch, option_text(data->recipe->options, "steps"), line[POSITION]));
        for (size_t c = INTERCEPT; c < LINE_SIZE; c++) table_put_number(table, row, columns[c], line[c]);
        if (data->recipe->group && data->group_count > 1)
            table_put_text(table, row, "left_out_by", data->recipe->group);
    }
    return LOAM_OK;
}

const learner line_learner = {
    .name = "line",
    .options = (const char *const[]){"steps=" PEAKS_RESAMPLE ",peaks:carb:arom15arom16", NULL},
    .has_own_intervals = true,
    .fit = fit,
    .predict = predict,
    .describe = describe,
};
