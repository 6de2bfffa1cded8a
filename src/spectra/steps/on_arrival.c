#include "spectra/steps/on_arrival.h"

#include <string.h>

#include "spectra/steps/chain.h"

typedef struct {
    pool *memory;
    const pretreatment *treatment;
    size_t expected;
    stage *stages;
    size_t ready;          /* The stages that need not wait for the whole library. */
    loam_spectra *treated; /* By those. Its count grows. */
    loam_spectra *block;   /* With several threads: where batches add up to enough work for them all. */
    size_t waiting;
} arrivals;

static loam_status prepare(loam_context *ctx, arrivals *job, const spectral_grid *grid)
{
    const steps *chain = job->treatment->chain;
    spectral_grid from = *grid;
    if (!(from.axis = pool_copy(job->memory, grid->axis, grid->bands, sizeof(double))))
        return OUT_OF_MEMORY(ctx);
    TRY(prepare_stages(ctx, job->memory, chain, &from, &job->stages));
    bool learns = !job->treatment->request.library;
    while (job->ready < chain->count && !(learns && chain->list[job->ready].kind->learn)) job->ready++;
    TRY(inform_stages(ctx, job->stages, job->ready, &job->treatment->learned, NULL, NULL));

    loam_spectra *all =
        spectra_new(job->memory, job->ready ? &job->stages[job->ready - 1].to : grid, job->expected);
    if (!all || !(all->flaws = POOL_NEW(&all->memory, const char *, all->count))) return OUT_OF_MEMORY(ctx);
    job->treated = all;
    all->count = 0;
    size_t rows = rows_for_threads(ctx, job->expected, grid->bands);
    return !rows || (job->block = spectra_new(job->memory, grid, rows)) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

/* `scans` are the last that have arrived. */
static loam_status treat(loam_context *ctx, const arrivals *job, const loam_spectra *scans)
{
    loam_spectra rows = spectra_slice(job->treated, job->treated->count - scans->count, scans->count);
    return run_stages(ctx, job->stages, job->ready, scans, &rows);
}

static loam_status treat_waiting(loam_context *ctx, arrivals *job)
{
    loam_spectra scans = spectra_slice(job->block, 0, job->waiting);
    job->waiting = 0;
    return treat(ctx, job, &scans);
}

static loam_status receive(loam_context *ctx, void *state, const gridded_batch *batch)
{
    arrivals *job = state;
    const loam_spectra *scans = &batch->scans;
    if (!job->treated) TRY(prepare(ctx, job, &scans->grid));
    loam_spectra *all = job->treated;
    for (size_t row = 0; row < scans->count; row++) {
        if (!(all->ids[all->count++] = pool_text(&all->memory, scans->ids[row]))) return OUT_OF_MEMORY(ctx);
        if (!job->block) continue;
        memcpy(spectrum_at(job->block, job->waiting++), spectrum_at(scans, row),
               scans->grid.bands * sizeof(double));
        if (job->waiting == job->block->count) TRY(treat_waiting(ctx, job));
    }
    return job->block ? LOAM_OK : treat(ctx, job, scans);
}

loam_status pretreat_on_arrival(loam_context *ctx, pool *owner, const pretreatment *self, loam_source *source,
                                loam_spectra **out)
{
    SCOPED_POOL(scratch);
    arrivals job = {.memory = &scratch, .treatment = self, .expected = source->lone_scans};
    TRY(gather_batches(ctx, source, &self->request, receive, &job));
    if (job.waiting) TRY(treat_waiting(ctx, &job));
    if (job.ready < self->chain->count)
        TRY(finish_stages(ctx, &scratch, job.stages, self->chain->count, job.ready, &self->learned,
                          &job.treated));
    spectra_drop_empty_flaws(job.treated);
    *out = pool_adopt(owner, pool_disown(&scratch, job.treated), pool_object_free);
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}
