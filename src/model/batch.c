#include "model/batch.h"

prediction_batch *batch_new(pool *owner, size_t samples, size_t properties)
{
    prediction_batch *batch = pool_object(owner, sizeof *batch);
    if (!batch) return NULL;
    *batch =
        (prediction_batch){.samples = samples, .end = samples, .is_last = true, .property_count = properties};
    batch->properties = POOL_NEW(&batch->memory, property_tally, properties);
    return batch->properties ? batch : NULL;
}

double *batch_size_errors(prediction_batch *batch, size_t property, size_t size_count)
{
    property_tally *tally = &batch->properties[property];
    tally->size_count = size_count;
    if (!tally->size_errors) tally->size_errors = POOL_NEW(&batch->memory, double, size_count);
    return tally->size_errors;
}

void batch_add_errors(prediction_batch *batch, size_t property, const double *errors)
{
    property_tally *tally = &batch->properties[property];
    for (size_t s = 0; s < tally->size_count; s++) tally->size_errors[s] += errors[s];
    tally->validated++;
    if (!batch->errors) return;
    parcel_put_count(batch->errors, property);
    parcel_put_count(batch->errors, tally->size_count);
    parcel_put(batch->errors, errors, tally->size_count * sizeof *errors);
}

void batch_put_counts(prediction_batch *batch, parcel *box)
{
    for (size_t p = 0; p < batch->property_count; p++) {
        property_tally *tally = &batch->properties[p];
        parcel_put_count(box, tally->moved_to_bound);
        parcel_put_count(box, tally->extrapolated);
        tally->moved_to_bound = tally->extrapolated = 0;
    }
    for (sample_roll *roll = batch->verdicts; roll < batch->verdicts + VERDICT_KINDS; roll++) {
        parcel_put_count(box, roll->count);
        for (size_t i = 0; i < roll->count && i < SAMPLES_NAMED; i++) parcel_put_text(box, roll->ids[i]);
        roll->count = 0;
    }
}

void batch_add_counts(prediction_batch *batch, parcel *box)
{
    for (size_t p = 0; p < batch->property_count; p++) {
        batch->properties[p].moved_to_bound += parcel_take_count(box);
        batch->properties[p].extrapolated += parcel_take_count(box);
    }
    for (sample_roll *roll = batch->verdicts; roll < batch->verdicts + VERDICT_KINDS; roll++) {
        size_t count = parcel_take_count(box);
        for (size_t i = 0; i < count && i < SAMPLES_NAMED; i++) {
            const char *id = parcel_take_text(box);
            if (roll->count + i < SAMPLES_NAMED) roll->ids[roll->count + i] = pool_text(&batch->memory, id);
        }
        roll->count += count;
    }
}

void batch_replay_errors(prediction_batch *batch, parcel *box)
{
    while (box->taken < box->size) {
        SCOPED_POOL(scratch);
        size_t property = parcel_take_count(box), size_count = parcel_take_count(box);
        double *errors = POOL_NEW(&scratch, double, size_count);
        batch->memory.failed |= scratch.failed;
        if (!errors || !batch_size_errors(batch, property, size_count)) return;
        parcel_take(box, errors, size_count * sizeof *errors);
        batch_add_errors(batch, property, errors);
    }
}

void batch_put_sums(const prediction_batch *batch, parcel *box)
{
    for (size_t p = 0; p < batch->property_count; p++) {
        const property_tally *tally = &batch->properties[p];
        parcel_put_count(box, tally->validated);
        parcel_put_count(box, tally->size_count);
        parcel_put(box, tally->size_errors, tally->size_count * sizeof *tally->size_errors);
    }
}

void batch_take_sums(prediction_batch *batch, parcel *box)
{
    for (size_t p = 0; p < batch->property_count; p++) {
        batch->properties[p].validated = parcel_take_count(box);
        size_t size_count = parcel_take_count(box);
        parcel_take(box, batch_size_errors(batch, p, size_count), size_count * sizeof(double));
    }
}
