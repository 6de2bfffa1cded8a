#include "model/trust/intervals.h"

#include <math.h>

#include "base/statistics.h"
#include "model/trust/error_size.h"

/* The rows of the stored "held_out", which has a column per sample. The last two are sorted. */
enum { ROW, PREDICTION, SCORE, SORTED_ESTIMATE, SORTED_SCORE, HELD_ROWS };

/* A laboratory value is suspect at this many times the score that nine in ten stay below: 4 sd if normal. */
static const double suspect_score = 2.5;

typedef struct {
    size_t count;
    double *held[HELD_ROWS];
    error_size *size;
} calibration;

static shelf interval_shelf(const training_set *data, size_t property)
{
    return shelf_within(&data->learned, "interval%zu", property + 1);
}

static calibration lay_out(double *held, size_t count, double *size)
{
    calibration laid = {.count = count, .size = (error_size *)size};
    for (size_t r = 0; r < HELD_ROWS; r++) laid.held[r] = held + r * count;
    return laid;
}

static loam_status get_calibration(loam_context *ctx, const training_set *data, size_t property,
                                   calibration *out)
{
    shelf learned = interval_shelf(data, property);
    stored_matrix held, size;
    TRY(shelf_get(ctx, &learned, "held_out", HELD_ROWS, ANY_SIZE, &held));
    TRY(shelf_get(ctx, &learned, "error_size", 1, sizeof(error_size) / sizeof(double), &size));
    *out = lay_out(held.values, held.columns, size.values);
    bool sound = out->count > 0;
    for (size_t i = 0; i < out->count; i++)
        sound &= out->held[ROW][i] >= 0 && out->held[ROW][i] < (double)data->spectra->count;
    return sound ? LOAM_OK
                 : FAIL(ctx, LOAM_ERROR_INPUT, "the model is damaged: its intervals fit no library");
}

/* Interpolated, so that rounding cannot make an interval jump. */
static double rank_among(const calibration *known, double estimate)
{
    const double *sorted = known->held[SORTED_ESTIMATE];
    size_t low = 0, high = known->count - 1;
    if (!(estimate > sorted[low])) return -1;
    if (estimate >= sorted[high]) return 1;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(sorted[middle] <= estimate ? &low : &high) = middle;
    }
    double position = (double)low + (estimate - sorted[low]) / (sorted[high] - sorted[low]);
    return 2 * position / (double)(known->count - 1) - 1;
}

loam_status intervals_fit(loam_context *ctx, const training_set *data, size_t p)
{
    SCOPED_POOL(scratch);
    const held_samples *held = data->held;
    const soil_property *property = &data->properties[p];
    shelf learned = interval_shelf(data, p);
    double *table = shelf_add(&learned, "held_out", HELD_ROWS, held->count);
    double *size = shelf_add(&learned, "error_size", 1, sizeof(error_size) / sizeof(double));
    double *errors = POOL_NEW(&scratch, double, held->count);
    difficulty *cases = POOL_NEW(&scratch, difficulty, held->count);
    if (!table || !size || scratch.failed) return OUT_OF_MEMORY(ctx);
    calibration known = lay_out(table, held->count, size);
    for (size_t i = 0; i < held->count; i++) {
        known.held[ROW][i] = (double)held->rows[i];
        known.held[PREDICTION][i] = property_clamp(property, held->predictions[p][i]);
        known.held[SORTED_ESTIMATE][i] = property_estimate(property, held->predictions[p][i]);
    }
    sort_numbers(known.held[SORTED_ESTIMATE], held->count);
    for (size_t i = 0; i < held->count; i++) {
        double estimate = property_estimate(property, held->predictions[p][i]);
        errors[i] = fabs(property_forward(property, data->values[p][held->rows[i]]) - estimate);
        cases[i] = (difficulty){held->novelty[i], rank_among(&known, estimate), held->spreads[p][i]};
    }
    error_size_fit(ctx, cases, errors, held->count, known.size, known.held[SCORE]);
    for (size_t i = 0; i < held->count; i++) known.held[SORTED_SCORE][i] = known.held[SCORE][i];
    sort_numbers(known.held[SORTED_SCORE], held->count);
    return LOAM_OK;
}

static bool can_vouch(size_t count, double level)
{
    return (double)(count + 1) * level <= (double)count + 1e-9;
}

/* The score that a new sample stays below with this chance. Where there are too few to tell, the greatest is
 * stretched as an exponential tail would be. */
static double conformal_quantile(const double *sorted, size_t count, double level)
{
    if (!can_vouch(count, level)) return sorted[count - 1] * log(1 - level) / -log((double)count + 1);
    return sorted[(size_t)ceil((double)(count + 1) * level - 1e-9) - 1];
}

/* Raised by half a standard error: a user has one library, not the average of many, and the same samples
 * have had a say in the learner's settings. */
static double library_quantile(const calibration *known, double level)
{
    double count = (double)known->count;
    double raised = fmin(level + 0.5 * sqrt(level * (1 - level) / count), count / (count + 1));
    return conformal_quantile(known->held[SORTED_SCORE], known->count, fmax(level, raised));
}

static double size_at(const calibration *known, const prediction_job *job, size_t sample, size_t row,
                      double estimate)
{
    return error_size_of(known->size,
                         (difficulty){job->novelty[sample], rank_among(known, estimate), job->spreads[row]});
}

/* A few spikes give a noisy quantile, so it is kept no less than the library's, scaled to their mean. */
static double quantile_of_spikes(const calibration *known, double *scores, size_t count, double level)
{
    double usual = mean_of(known->held[SCORE], known->count);
    double scaled = library_quantile(known, level) * (usual > 0 ? mean_of(scores, count) / usual : 1);
    sort_numbers(scores, count);
    return fmax(scaled, conformal_quantile(scores, count, level));
}

loam_status intervals_put(loam_context *ctx, const training_set *data, size_t p, const prediction_job *job)
{
    SCOPED_POOL(scratch);
    const soil_property *property = &data->properties[p];
    calibration known;
    double level;
    TRY(read_level(ctx, data->recipe->options, job->options, &level));
    TRY(get_calibration(ctx, data, p, &known));
    size_t samples = job->spectra->count, spikes = 0;
    double *estimates = POOL_NEW(&scratch, double, samples), *sizes = POOL_NEW(&scratch, double, samples);
    double *scores = POOL_NEW(&scratch, double, samples);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < samples; i++) {
        size_t row = prediction_row(job, i, p);
        estimates[i] = property_estimate(property, predicted_value(job, row));
        sizes[i] = size_at(&known, job, i, row, estimates[i]);
        if (data->recipe->method->holds_out_spikes && is_sound_spike(job, p, i))
            scores[spikes++] = fabs(property_forward(property, job->spikes[p][i]) - estimates[i]) / sizes[i];
    }
    bool on_spikes = spikes > 0 && can_vouch(spikes, level);
    double quantile =
        on_spikes ? quantile_of_spikes(&known, scores, spikes, level) : library_quantile(&known, level);
    if (job->batch->is_last && spikes > 0 && !on_spikes)
        note(ctx, "%s: checking %g %% intervals takes %.0f spikes, so they were checked on the library only",
             property->name, 100 * level, ceil(level / (1 - level) - 1e-9));
    if (job->batch->is_last && !on_spikes && !can_vouch(known.count, level))
        note(ctx, "%s: %zu held-out samples are too few to vouch for %g %% intervals, which are extrapolated",
             property->name, known.count, 100 * level);
    for (size_t i = 0; i < samples; i++) {
        size_t row = prediction_row(job, i, p);
        double reach = quantile * sizes[i], value = predicted_value(job, row);
        table_put_number(job->predictions, row, "lower",
                         fmin(value, property_back(property, estimates[i] - reach)));
        table_put_number(job->predictions, row, "upper",
                         fmax(value, property_back(property, estimates[i] + reach)));
        table_put_text(job->predictions, row, "interval_checked_on", on_spikes ? "spikes" : "library");
    }
    return LOAM_OK;
}

/* Lists them from the worst down, and returns their number. */
static size_t list_suspects(const training_set *data, size_t p, const calibration *known, loam_result *result)
{
    const double *sorted = known->held[SORTED_SCORE];
    double limit = suspect_score * conformal_quantile(sorted, known->count, 0.9);
    size_t count = 0;
    for (size_t place = known->count; place-- > 0 && sorted[place] > limit;) {
        if (place + 1 < known->count && sorted[place] == sorted[place + 1]) continue;
        for (size_t i = 0; i < known->count; i++) {
            if (known->held[SCORE][i] != sorted[place]) continue;
            loam_table *table = result_table(result, "suspects");
            size_t row = table_next_row(table), sample = (size_t)known->held[ROW][i];
            table_put_text(table, row, "property", data->properties[p].name);
            table_put_text(table, row, "sample_id", data->spectra->ids[sample]);
            table_put_number(table, row, "measured", data->values[p][sample]);
            table_put_number(table, row, "predicted", known->held[PREDICTION][i]);
            table_put_number(table, row, "times_expected_error", round(sorted[place]));
            count++;
        }
    }
    return count;
}

loam_status intervals_describe(loam_context *ctx, const training_set *data, size_t p, loam_result *result)
{
    SCOPED_POOL(scratch);
    calibration known;
    TRY(get_calibration(ctx, data, p, &known));
    double *measured = POOL_NEW(&scratch, double, known.count), squares = 0, count = (double)known.count;
    if (!measured) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < known.count; i++) {
        measured[i] = data->values[p][(size_t)known.held[ROW][i]];
        squares += pow(measured[i] - known.held[PREDICTION][i], 2);
    }
    double variation = pow(sd_of(measured, known.count), 2) * (count - 1);
    loam_table *table = result_table(result, "held_out");
    size_t row = table_next_row(table);
    table_put_text(table, row, "property", data->properties[p].name);
    table_put_number(table, row, "samples", count);
    table_put_text(table, row, "left_out_by",
                   data->recipe->group && data->group_count > 1 ? data->recipe->group : "sample");
    table_put_number(table, row, "rmse", sqrt(squares / count));
    table_put_number(table, row, "r2", variation > 0 ? 1 - squares / variation : NAN);
    table_put_number(table, row, "suspects", (double)list_suspects(data, p, &known, result));
    return LOAM_OK;
}

loam_status intervals_list_held_out(loam_context *ctx, const training_set *data, size_t p, loam_table *table)
{
    const soil_property *property = &data->properties[p];
    calibration known;
    double level;
    TRY(read_level(ctx, data->recipe->options, NULL, &level));
    TRY(get_calibration(ctx, data, p, &known));
    double quantile = conformal_quantile(known.held[SORTED_SCORE], known.count, level);
    for (size_t i = 0; i < known.count; i++) {
        size_t row = table_next_row(table), sample = (size_t)known.held[ROW][i];
        double measured = data->values[p][sample], prediction = known.held[PREDICTION][i];
        table_put_text(table, row, "sample_id", data->spectra->ids[sample]);
        table_put_text(table, row, "property", property->name);
        table_put_number(table, row, "measured", measured);
        table_put_number(table, row, "prediction", prediction);
        if (!(known.held[SCORE][i] > 0)) continue;
        /* The score is the error over its expected size, which gives that size back. */
        double estimate = property_estimate(property, prediction);
        double reach =
            fabs(property_forward(property, measured) - estimate) * quantile / known.held[SCORE][i];
        table_put_number(table, row, "lower",
                         property_clamp(property, property_back(property, estimate - reach)));
        table_put_number(table, row, "upper",
                         property_clamp(property, property_back(property, estimate + reach)));
    }
    return LOAM_OK;
}
