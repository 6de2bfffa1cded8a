/* The members that need little more than a call: local PLS and trees. */
#include "model/methods/auto/members.h"
#include "trees/forest.h"

/* Averaging over sizes spares choosing one. */
static const size_t neighbourhoods[] = {50, 100, 200};
static const weighted_settings local_fit = {{.components = 20, .modified = true}, .fewest_components = 4};

loam_status run_local_pls(loam_context *ctx, const member_task *task)
{
    SCOPED_POOL(scratch);
    size_t properties = task->data->property_count, samples = task->samples.rows->count;
    size_t sizes[COUNT_OF(neighbourhoods)], count = COUNT_OF(sizes);
    for (size_t s = 0; s < count; s++) sizes[s] = min_size(neighbourhoods[s], task->data->spectra->count);
    while (count > 1 && sizes[count - 1] == sizes[count - 2]) count--;
    size_t *responses = POOL_NEW(&scratch, size_t, properties);
    double *predictions = POOL_MATRIX(&scratch, double, (samples * count), properties);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t p = 0; p < properties; p++) responses[p] = p;

    local_design design = {.fit = local_fit,
                           .library = task->seen->library,
                           .search = task->library,
                           .response_count = properties,
                           .responses = task->responses,
                           .largest = sizes[count - 1]};
    local_search *search;
    local_samples asked = {task->seen->samples, task->samples};
    TRY(lazy_expect(ctx, &scratch, samples * design.largest, &design.library));
    TRY(local_search_new(ctx, &scratch, &design, &asked, &search));
    TRY(local_run(ctx, search,
                  &(local_sweep){.sizes = sizes,
                                 .size_count = count,
                                 .responses = responses,
                                 .response_count = properties,
                                 .predictions = predictions}));
    for (size_t i = 0; i < samples; i++)
        for (size_t p = 0; p < properties; p++) {
            double sum = 0;
            for (size_t s = 0; s < count; s++) sum += predictions[(i * count + s) * properties + p];
            task->out[p * samples + i] = sum / (double)count;
        }
    return LOAM_OK;
}

loam_status run_trees(loam_context *ctx, const member_task *task)
{
    SCOPED_POOL(scratch);
    const held_samples *held = task->held;
    lazy_spectra library = task->seen->library;
    if (held) TRY(lazy_expect(ctx, &scratch, SIZE_MAX, &library));
    for (size_t p = 0; p < task->data->property_count; p++) {
        shelf learned = shelf_within(&task->learned, "property%zu", p + 1);
        double *out = task->out + p * task->samples.rows->count;
        if (held)
            TRY(forest_grow(ctx,
                            &(forest_problem){library.spectra, task->responses[p], held->groups,
                                              held->group_count, task->data->recipe->seed, held->rows,
                                              held->count},
                            &learned, out));
        else
            TRY(forest_predict(ctx, &learned, task->seen->samples, out));
    }
    return LOAM_OK;
}
