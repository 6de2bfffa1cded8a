/* --method auto: a blend of unlike learners on unlike views of the spectra (docs/accuracy.md). */
#include "model/methods/auto/blend.h"
#include "model/methods/auto/spikes.h"

enum { BLEND_SIZE = sizeof(blend) / sizeof(double) };

static member_estimates estimates_of(const training_set *data, const double *all, size_t property,
                                     size_t samples)
{
    return (member_estimates){all + property * samples, member_count(data), data->property_count * samples};
}

static loam_status fit(loam_context *ctx, const training_set *data)
{
    SCOPED_POOL(scratch);
    const held_samples *held = data->held;
    double *all = POOL_NEW(&scratch, double, member_count(data) * data->property_count * held->count);
    if (!all) return OUT_OF_MEMORY(ctx);
    TRY(members_run(ctx, data, NULL, all));
    blend *blends = (blend *)shelf_add(&data->learned, "blends", data->property_count, BLEND_SIZE);
    if (!blends) return OUT_OF_MEMORY(ctx);
    for (size_t p = 0; p < data->property_count; p++) {
        member_estimates estimates = estimates_of(data, all, p, held->count);
        blends[p] = blend_fit(data, p, estimates);
        for (size_t i = 0; i < held->count; i++)
            held->predictions[p][i] =
                property_back(&data->properties[p],
                              blend_apply(&blends[p], estimates, i, held->novelty[i], &held->spreads[p][i]));
        if (estimates.member_count == 1)
            note(ctx, "%s: %zu samples are too few for a blend, which takes %d; one Gaussian process is used",
                 data->properties[p].name, data->spectra->count, FEWEST_TO_BLEND);
    }
    return LOAM_OK;
}

static loam_status get_blends(loam_context *ctx, const training_set *data, const blend **out)
{
    stored_matrix blends;
    TRY(shelf_get(ctx, &data->learned, "blends", data->property_count, BLEND_SIZE, &blends));
    *out = (const blend *)blends.values;
    return LOAM_OK;
}

static loam_status predict(loam_context *ctx, const training_set *data, const void *state,
                           const prediction_job *job)
{
    (void)state;
    SCOPED_POOL(scratch);
    size_t samples = job->spectra->count, cells = data->property_count * samples;
    double *all = POOL_NEW(&scratch, double, member_count(data) * cells);
    double *blended = POOL_NEW(&scratch, double, cells);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    const blend *blends;
    TRY(get_blends(ctx, data, &blends));
    TRY(members_run(ctx, data, job, all));
    for (size_t p = 0; p < data->property_count; p++)
        for (size_t i = 0; i < samples; i++)
            blended[p * samples + i] = blend_apply(&blends[p], estimates_of(data, all, p, samples), i,
                                                   job->novelty[i], &job->spreads[prediction_row(job, i, p)]);
    if (job->spikes) TRY(spikes_correct(ctx, data, job, blended));
    for (size_t p = 0; p < data->property_count; p++)
        for (size_t i = 0; i < samples; i++)
            table_put_number(job->predictions, prediction_row(job, i, p), "prediction",
                             property_back(&data->properties[p], blended[p * samples + i]));
    return LOAM_OK;
}

static loam_status describe(loam_context *ctx, const training_set *data, const void *state,
                            loam_result *result)
{
    static const char *const scales[TRANSFORM_COUNT] = {"the values as they are", "the square root",
                                                        "the logarithm"};
    (void)state;
    SCOPED_POOL(scratch);
    const blend *blends;
    TRY(get_blends(ctx, data, &blends));
    loam_table *table = result_table(result, "blend");
    const member *members = members_of(data);
    size_t count = member_count(data);
    for (size_t p = 0; p < data->property_count; p++) {
        const soil_property *property = &data->properties[p];
        size_t leader = 0;
        for (size_t m = 0; m < count; m++) {
            size_t row = table_next_row(table);
            table_put_text(table, row, "property", property->name);
            table_put_text(table, row, "member", members[m].name);
            table_put_text(table, row, "steps", view_steps(&scratch, data, members[m].view));
            table_put_number(table, row, "rmse_alone", blends[p].rmse[m]);
            table_put_number(table, row, "weight_familiar", blends[p].familiar[m]);
            table_put_number(table, row, "weight_novel", blends[p].novel[m]);
            if (blends[p].familiar[m] > blends[p].familiar[leader]) leader = m;
        }
        if (count == 1)
            table_put_fact(result_table(result, "model"), property->name,
                           "one Gaussian process of %s, as the library is small",
                           scales[property->transform]);
        else
            table_put_fact(result_table(result, "model"), property->name,
                           "a blend of %zu models of %s, led by %s", count, scales[property->transform],
                           members[leader].name);
    }
    return LOAM_OK;
}

const learner auto_learner = {
    .name = "auto",
    .options = (const char *const[]){"steps=auto", "transform=auto", NULL},
    .chooses_steps = true,
    .takes_spikes = true,
    .holds_out_spikes = true,
    .fit = fit,
    .predict = predict,
    .describe = describe,
};
