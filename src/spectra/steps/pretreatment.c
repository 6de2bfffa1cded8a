#include "spectra/pretreatment.h"

#include <string.h>

#include "base/statistics.h"
#include "spectra/quality/means.h"
#include "spectra/steps/chain.h"
#include "spectra/steps/on_arrival.h"

/* Scans that are treated where they lie may fill this much memory. */
enum { AMPLE_HOLDING = 1500 << 20 };

/* Enough to tell what later scans are in. */
enum { REMEMBERED_SPECTRA = 127 };

/* The first `count` stages of a chain, run over the means of a set. */
typedef struct {
    pool *memory;
    scan_set *set;
    stage *stages;
    size_t count;
    treated_visitor visit;
    void *state;
    loam_spectra *room;
} sweep;

loam_status pretreatment_new(loam_context *ctx, pool *owner, const steps *chain, pretreatment *out)
{
    *out = (pretreatment){chain, {.store = store_new(owner)}, steps_gathering(chain), {0}, false};
    return out->learned.store ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static const spectral_grid *grid_after(const sweep *job)
{
    return job->count ? &job->stages[job->count - 1].to : &job->set->grid;
}

static loam_status treat_block(loam_context *ctx, void *state, const loam_spectra *means, loam_spectra *out)
{
    const sweep *job = state;
    return run_stages(ctx, job->stages, job->count, means, out);
}

static loam_status pass_block_on(loam_context *ctx, void *state, size_t first, loam_spectra *means)
{
    sweep *job = state;
    if (first == 0 && (job->room = spectra_new(job->memory, grid_after(job), means->count)))
        job->room->flaws = POOL_NEW(job->memory, const char *, means->count);
    if (job->memory->failed) return OUT_OF_MEMORY(ctx);
    loam_spectra block = spectra_slice(job->room, 0, means->count);
    block.ids = means->ids;
    memset(block.flaws, 0, block.count * sizeof *block.flaws);
    TRY(treat_block(ctx, job, means, &block));
    return job->visit(ctx, job->state, first, job->set->tally.ids.count, &block);
}

static loam_status run_sweep(loam_context *ctx, sweep job, treated_visitor visit, void *state)
{
    SCOPED_POOL(scratch);
    job.memory = &scratch;
    job.visit = visit;
    job.state = state;
    return means_visit(ctx, job.set, NULL, job.set->tally.ids.count, pass_block_on, &job);
}

static loam_status teach_block(loam_context *ctx, void *state, size_t first, size_t total,
                               const loam_spectra *block)
{
    (void)first;
    const stage *learner = state;
    learner->step->kind->learn(ctx, block, total, learner->learned.values);
    return LOAM_OK;
}

static loam_status teach_stage(loam_context *ctx, void *state, stage *stages, size_t index)
{
    return run_sweep(ctx, (sweep){.set = state, .stages = stages, .count = index}, teach_block,
                     &stages[index]);
}

static loam_status remember_library(loam_context *ctx, pretreatment *self, const sweep *job)
{
    pool *memory = &self->learned.store->memory;
    size_t total = job->set->tally.ids.count, count = min_size(total, REMEMBERED_SPECTRA);
    size_t samples[REMEMBERED_SPECTRA];
    for (size_t i = 0; i < count; i++) samples[i] = i * total / count;
    loam_spectra *some;
    TRY(screened_means(ctx, memory, job->set, samples, count, &some));
    self->request.grid = some->grid;
    self->request.library = some;
    spectral_grid *grid = &self->treated_grid;
    *grid = *grid_after(job);
    grid->axis = pool_copy(memory, grid->axis, grid->bands, sizeof(double));
    return grid->axis ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

/* Reads the source, and makes the whole chain ready for it. */
static loam_status prepare(loam_context *ctx, pool *owner, pretreatment *self, loam_source *source,
                           holding hold, sweep *job)
{
    *job = (sweep){.count = self->chain->count};
    TRY(scan_set_hold(ctx, owner, source, &self->request, hold, &job->set));
    TRY(review_replicates(ctx, &job->set->tally));
    TRY(prepare_stages(ctx, owner, self->chain, &job->set->grid, &job->stages));
    bool is_first = !self->request.library;
    TRY(inform_stages(ctx, job->stages, job->count, &self->learned, is_first ? teach_stage : NULL, job->set));
    return is_first && !self->is_last ? remember_library(ctx, self, job) : LOAM_OK;
}

/* Scans stay in memory if their result can take their room, and fills at least half of it. */
static size_t bytes_to_hold(loam_context *ctx, const void *state, const spectral_grid *grid)
{
    SCOPED_POOL(scratch);
    const steps *chain = state;
    loam_context quiet;
    context_quiet(ctx, &quiet);
    stage *stages;
    /* A chain that does not suit the grid is refused later. */
    if (prepare_stages(&quiet, &scratch, chain, grid, &stages) != LOAM_OK) return MODEST_HOLDING;
    size_t bands = chain->count ? stages[chain->count - 1].to.bands : grid->bands;
    return bands <= grid->bands && grid->bands <= 2 * bands ? AMPLE_HOLDING : MODEST_HOLDING;
}

loam_status pretreat(loam_context *ctx, pool *owner, pretreatment *self, loam_source *source,
                     loam_spectra **out)
{
    if (source->lone_scans && (self->is_last || self->request.library))
        return pretreat_on_arrival(ctx, owner, self, source, out);
    SCOPED_POOL(scratch);
    sweep job;
    TRY(prepare(ctx, &scratch, self, source, (holding){.bytes_for = bytes_to_hold, .state = self->chain},
                &job));
    means_treatment treatment = {*grid_after(&job), treat_block, &job};
    return means_collect(ctx, owner, job.set, NULL, job.set->tally.ids.count, &treatment, out);
}

loam_status pretreat_blocks(loam_context *ctx, pretreatment *self, loam_source *source, treated_visitor visit,
                            void *state)
{
    SCOPED_POOL(scratch);
    sweep job;
    TRY(prepare(ctx, &scratch, self, source, (holding){.bytes = MODEST_HOLDING}, &job));
    return visit ? run_sweep(ctx, job, visit, state) : LOAM_OK;
}
