/* The errors are modelled as an offset for the whole region, and a Gaussian process on the spectra. */
#include "model/methods/auto/spikes.h"

#include "kernels/dispatch.h"
#include "linear/gaussian_process.h"
#include "model/methods/auto/members.h"

enum { MOST_SPIKES = 4000 };

/* A handful of spikes cannot settle these, so they are fixed: half of the variance is the process's. */
static const double noise_share = 0.5, offset_share = 0.5;

typedef struct {
    const loam_spectra *spectra;
    const points *points;
    double typical_distance;
} batch;

static loam_status correct(loam_context *ctx, const batch *all, const size_t *rows, double *errors,
                           size_t count, double *estimates)
{
    SCOPED_POOL(scratch);
    const points *spikes;
    TRY(points_new(ctx, &scratch, euclidean_distance(NULL), NULL,
                   spectra_pick(&scratch, all->spectra, rows, count), &spikes));
    process fit = {{all->typical_distance, noise_share, offset_share},
                   count,
                   POOL_NEW(&scratch, double, count),
                   POOL_MATRIX(&scratch, double, count, padded(count))};
    double *distances = POOL_MATRIX(&scratch, double, count, padded(count));
    double *left = POOL_NEW(&scratch, double, count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(points_compare(ctx, spikes, 0, count, spikes, distances));
    TRY(process_fit(ctx, distances, errors, &fit));
    TRY(process_held_out_errors(ctx, &fit, NULL, left));
    for (size_t sample = 0, spike = 0; sample < all->spectra->count; sample++) {
        if (spike < count && rows[spike] == sample) {
            estimates[sample] += errors[spike] - left[spike];
            spike++;
            continue;
        }
        TRY(points_compare(ctx, all->points, sample, 1, spikes, distances));
        estimates[sample] += process_predict(ctx, &fit, distances, distances);
    }
    return LOAM_OK;
}

loam_status spikes_correct(loam_context *ctx, const training_set *data, const prediction_job *job,
                           double *estimates)
{
    SCOPED_POOL(scratch);
    size_t samples = job->spectra->count, *rows = POOL_NEW(&scratch, size_t, samples);
    double *errors = POOL_NEW(&scratch, double, samples);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    view seen;
    TRY(view_open(ctx, &scratch, data, contrast_view(data), job, &seen));
    batch all = {seen.samples, NULL, seen.typical_distance};
    TRY(points_new(ctx, &scratch, euclidean_distance(NULL), NULL, all.spectra, &all.points));
    for (size_t p = 0; p < data->property_count; p++, estimates += samples) {
        size_t count = 0;
        for (size_t i = 0; i < samples; i++) {
            if (job->batch->is_last && is_spike(job, p, i) && !is_sound_spike(job, p, i))
                note(ctx, "%s: the spike %s is not used, as %s", data->properties[p].name,
                     job->spectra->ids[i], job->flaws[i]);
            if (!is_sound_spike(job, p, i)) continue;
            errors[count] = property_forward(&data->properties[p], job->spikes[p][i]) - estimates[i];
            rows[count++] = i;
        }
        if (count > MOST_SPIKES)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "%s has %zu spikes, and at most %d can be used; train with them in the library",
                        data->properties[p].name, count, MOST_SPIKES);
        if (count) TRY(correct(ctx, &all, rows, errors, count, estimates));
    }
    return LOAM_OK;
}
