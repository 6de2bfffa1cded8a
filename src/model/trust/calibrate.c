#include "model/trust/calibrate.h"

#include "base/random.h"
#include "base/statistics.h"
#include "model/trust/intervals.h"
#include "model/trust/likeness.h"

/* A learner that trains at once holds out a tenth of the library, within narrow limits. The limits of
 * likeness lie further out in the tail, and cost less. */
enum { FEWEST_SPARED = 120, MOST_SPARED = 250, SPARING_PARTS = 10, FEWEST_FOR_LIKENESS = 300 };

/* Apart from the streams that the learners number from 0. */
static const uint64_t holding_stream = UINT64_MAX;

static const size_t *groups_to_leave_out(loam_context *ctx, pool *owner, const training_set *data)
{
    if (data->group_count > 1) return data->groups;
    note(ctx, "%s: all samples have the same %s, so they are held out one by one", data->properties[0].name,
         data->recipe->group);
    size_t *own = POOL_NEW(owner, size_t, data->spectra->count);
    for (size_t row = 0; own && row < data->spectra->count; row++) own[row] = row;
    return own;
}

loam_status calibration_start(loam_context *ctx, pool *owner, const training_set *data,
                              const held_samples **out)
{
    size_t rows = data->spectra->count, count = min_size(rows, MOST_HELD_OUT);
    if (data->recipe->method->trains_at_once)
        count = min_size(rows, min_size(MOST_SPARED, max_size(FEWEST_SPARED, rows / SPARING_PARTS)));
    size_t measured = min_size(rows, max_size(count, FEWEST_FOR_LIKENESS));
    size_t *order = POOL_NEW(owner, size_t, rows);
    double *novelty = POOL_NEW(owner, double, count);
    likeness *alike = POOL_NEW(owner, likeness, measured);
    held_samples held = {count,
                         order,
                         groups_to_leave_out(ctx, owner, data),
                         data->group_count > 1 ? data->group_count : rows,
                         novelty,
                         POOL_NEW(owner, double *, data->property_count),
                         POOL_NEW(owner, double *, data->property_count)};
    for (size_t p = 0; !owner->failed && p < data->property_count; p++) {
        held.predictions[p] = POOL_NEW(owner, double, count);
        held.spreads[p] = POOL_NEW(owner, double, count);
    }
    *out = pool_copy(owner, &held, 1, sizeof held);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    random_stream random = random_start(data->recipe->seed, holding_stream);
    random_order(&random, order, rows);
    TRY(likeness_fit(ctx, data, order, measured, held.groups, alike));
    for (size_t i = 0; i < count; i++) novelty[i] = novelty_of(&alike[i]);
    return LOAM_OK;
}

loam_status calibration_finish(loam_context *ctx, const training_set *data)
{
    for (size_t p = 0; !data->recipe->method->has_own_intervals && p < data->property_count; p++)
        TRY(intervals_fit(ctx, data, p));
    return LOAM_OK;
}
