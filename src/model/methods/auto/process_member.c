/* A Gaussian process as a member: one of the whole library or, where that is too large, one of each sample's
 * neighbours. */

#include "base/parallel.h"
#include "kernels/dispatch.h"
#include "linear/gaussian_process.h"
#include "model/methods/auto/members.h"

enum { MOST_TUNED = 1000, MOST_GLOBAL = MOST_HELD_OUT, LOCAL_SIZE = 320, SAMPLES_AT_ONCE = 4096 };
enum { SETTINGS_SIZE = sizeof(process_settings) / sizeof(double) };

/* Some rows of the library, ready for fitting. */
typedef struct {
    size_t size;
    double *distances;
    double **centred, *means; /* [property] */
} subset;

static loam_status take_subset(loam_context *ctx, pool *owner, const member_task *task, const size_t *rows,
                               size_t size, subset *out)
{
    size_t properties = task->data->property_count;
    *out = (subset){size, pool_resize(owner, NULL, size * padded(size), sizeof(double)),
                    POOL_NEW(owner, double *, properties), POOL_NEW(owner, double, properties)};
    for (size_t p = 0; out->centred && p < properties; p++) out->centred[p] = POOL_NEW(owner, double, size);
    if (!out->centred || owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t p = 0; p < properties; p++) {
        for (size_t i = 0; i < size; i++) out->centred[p][i] = task->responses[p][rows[i]];
        out->means[p] = mean_of(out->centred[p], size);
        for (size_t i = 0; i < size; i++) out->centred[p][i] -= out->means[p];
    }
    const points *set;
    const loam_spectra *scores;
    TRY(lazy_rows(ctx, owner, &task->library.rows, rows, size, &scores));
    TRY(points_new(ctx, owner, task->library.measure, NULL, scores, &set));
    return points_compare(ctx, set, 0, size, set, out->distances);
}

static loam_status tune(loam_context *ctx, const member_task *task, const subset *some)
{
    size_t properties = task->data->property_count;
    process_settings *settings =
        (process_settings *)shelf_add(&task->learned, "settings", properties, SETTINGS_SIZE);
    if (!settings) return OUT_OF_MEMORY(ctx);
    return process_tune(ctx, some->distances, some->size, (const double *const *)some->centred, properties,
                        settings);
}

static loam_status tune_on_sample(loam_context *ctx, const member_task *task)
{
    SCOPED_POOL(scratch);
    subset some;
    TRY(take_subset(ctx, &scratch, task, task->held->rows, min_size(task->held->count, MOST_TUNED), &some));
    return tune(ctx, task, &some);
}

typedef struct {
    const member_task *task;
    const process_settings *settings; /* [property], as are the next two. */
    const double *means;
    double *weights;
    const points *library, *samples;
    size_t first; /* The sample that `lists` start with. */
    neighbour *lists;
} prediction;

static loam_status get_settings(loam_context *ctx, const member_task *task, prediction *out)
{
    stored_matrix settings;
    TRY(shelf_get(ctx, &task->learned, "settings", task->data->property_count, SETTINGS_SIZE, &settings));
    *out = (prediction){.task = task, .settings = (const process_settings *)settings.values};
    return LOAM_OK;
}

static loam_status fit_global(loam_context *ctx, const member_task *task)
{
    SCOPED_POOL(scratch);
    size_t size = task->data->spectra->count, properties = task->data->property_count;
    subset all;
    prediction job;
    size_t *rows = POOL_NEW(&scratch, size_t, size);
    if (!rows) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < size; row++) rows[row] = row;
    TRY(take_subset(ctx, &scratch, task, rows, size, &all));
    TRY(size <= MOST_TUNED ? tune(ctx, task, &all) : tune_on_sample(ctx, task));
    TRY(get_settings(ctx, task, &job));
    double *weights = shelf_add(&task->learned, "weights", properties, size);
    double *factor = POOL_MATRIX(&scratch, double, size, padded(size)),
           *errors = POOL_NEW(&scratch, double, size);
    if (!weights || scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t p = 0; p < properties; p++) {
        process fit = {job.settings[p], size, weights + p * size, factor};
        TRY(process_fit(ctx, all.distances, all.centred[p], &fit));
        TRY(process_held_out_errors(ctx, &fit, task->held->groups, errors));
        for (size_t i = 0; i < task->held->count; i++) {
            size_t row = task->held->rows[i];
            task->out[p * task->held->count + i] = task->responses[p][row] - errors[row];
        }
    }
    return shelf_put(ctx, &task->learned, "means", 1, properties, all.means);
}

static loam_status predict_block(loam_context *ctx, void *shared, size_t block, size_t worker)
{
    (void)worker;
    const prediction *job = shared;
    const member_task *task = job->task;
    SCOPED_POOL(scratch);
    size_t size = task->data->spectra->count, samples = task->samples.rows->count;
    size_t first = block * POINTS_AT_ONCE, count = min_size(POINTS_AT_ONCE, samples - first);
    double *distances = POOL_NEW(&scratch, double, (count + 1) * padded(size));
    if (!distances) return OUT_OF_MEMORY(ctx);
    TRY(points_compare(ctx, job->samples, first, count, job->library, distances));
    for (size_t p = 0; p < task->data->property_count; p++) {
        process fit = {job->settings[p], size, job->weights + p * size, NULL};
        for (size_t i = 0; i < count; i++)
            task->out[p * samples + first + i] =
                job->means[p] +
                process_predict(ctx, &fit, distances + i * padded(size), distances + count * padded(size));
    }
    return LOAM_OK;
}

static loam_status predict_global(loam_context *ctx, const member_task *task)
{
    SCOPED_POOL(scratch);
    size_t properties = task->data->property_count;
    prediction job;
    stored_matrix means, weights;
    TRY(get_settings(ctx, task, &job));
    TRY(shelf_get(ctx, &task->learned, "means", 1, properties, &means));
    TRY(shelf_get(ctx, &task->learned, "weights", properties, task->data->spectra->count, &weights));
    job.means = means.values;
    job.weights = weights.values;
    TRY(points_new(ctx, &scratch, task->library.measure, NULL, task->library.rows.spectra, &job.library));
    TRY(points_new(ctx, &scratch, task->library.measure, NULL, task->samples.rows, &job.samples));
    size_t blocks = (task->samples.rows->count + POINTS_AT_ONCE - 1) / POINTS_AT_ONCE;
    return parallel_for(ctx, NULL, blocks, predict_block, &job);
}

/* The first property with the same settings. They come from a coarse grid, so many are. */
static size_t first_alike(const process_settings *settings, size_t p)
{
    size_t first = 0;
    while (first < p &&
           (settings[first].length != settings[p].length || settings[first].noise != settings[p].noise))
        first++;
    return first;
}

static loam_status predict_from_neighbours(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    const prediction *job = shared;
    const member_task *task = job->task;
    const neighbour *list = job->lists + index * LOCAL_SIZE;
    size_t size = neighbours_found(list, LOCAL_SIZE), rows[LOCAL_SIZE];
    double distances[LOCAL_SIZE] = {0}, weights[LOCAL_SIZE], covariances[LOCAL_SIZE];
    for (size_t i = 0; i < size; i++) {
        rows[i] = list[i].row;
        distances[i] = list[i].dissimilarity;
    }
    SCOPED_POOL(scratch);
    subset near;
    TRY(take_subset(ctx, &scratch, task, rows, size, &near));
    double *factor = pool_resize(&scratch, NULL, size * padded(size), sizeof *factor);
    if (!factor) return OUT_OF_MEMORY(ctx);
    size_t properties = task->data->property_count;
    for (size_t first = 0; first < properties; first++) {
        process fit = {job->settings[first], size, weights, factor};
        for (size_t p = first; p < properties; p++) {
            if (first_alike(job->settings, p) != first) continue;
            if (p == first)
                TRY(process_fit(ctx, near.distances, near.centred[p], &fit));
            else
                process_refit(ctx, near.centred[p], &fit);
            task->out[p * task->samples.rows->count + job->first + index] =
                near.means[p] + process_predict(ctx, &fit, distances, covariances);
        }
    }
    return LOAM_OK;
}

static loam_status predict_locally(loam_context *ctx, const member_task *task)
{
    SCOPED_POOL(scratch);
    size_t total = task->samples.rows->count;
    prediction job;
    TRY(get_settings(ctx, task, &job));
    if (!(job.lists = POOL_NEW(&scratch, neighbour, min_size(total, SAMPLES_AT_ONCE) * LOCAL_SIZE)))
        return OUT_OF_MEMORY(ctx);
    for (; job.first < total; job.first += SAMPLES_AT_ONCE) {
        size_t count = min_size(SAMPLES_AT_ONCE, total - job.first);
        loam_spectra some = spectra_slice(task->samples.rows, job.first, count);
        search_samples asked = {&some, task->held ? task->samples.groups + job.first : NULL};
        TRY(search_nearest(ctx, &task->library, asked, LOCAL_SIZE, job.lists));
        TRY(parallel_stretch(ctx, task->held ? "Validating" : "Predicting", job.first, total, count,
                             predict_from_neighbours, &job));
    }
    return LOAM_OK;
}

loam_status run_process(loam_context *ctx, const member_task *task)
{
    if (task->data->spectra->count <= MOST_GLOBAL)
        return task->held ? fit_global(ctx, task) : predict_global(ctx, task);
    if (task->held) TRY(tune_on_sample(ctx, task));
    return predict_locally(ctx, task);
}
