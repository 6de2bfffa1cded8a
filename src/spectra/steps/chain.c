/* Running a chain: a block of rows goes through all its steps while it is in cache. */
#include "spectra/steps/chain.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "kernels/dense.h"
#include "spectra/stretches.h"

enum { BLOCK_ROWS = 8, TASK_ROWS = 8 * BLOCK_ROWS };

/* Below this many values, starting a thread costs more than it saves. */
enum { WORTH_THREADS = 100000 };

/* Stages that run in one pass over the rows. */
typedef struct {
    const stage *stages;
    size_t count;
    const loam_spectra *in;
    loam_spectra *out; /* May be `in`. */
    size_t block_values, scratch_values;
    double *space; /* Per worker: two blocks and the steps' scratch. */
} pass;

/* Whatever comes later squares these values. */
static void flag_overflow(loam_context *ctx, const row_block *rows, size_t bands)
{
    for (size_t r = 0; r < rows->count; r++) {
        double *row = rows->out + r * bands;
        if (KERNELS(ctx, dense)->dot(row, row, bands) < 1e200) continue;
        memset(row, 0, bands * sizeof *row);
        flag_row(rows, r, "its values are too large to compute with");
    }
}

/* Steps want a block's rows side by side. */
static const double *block_of(const loam_spectra *spectra, size_t first, size_t count, double *space)
{
    size_t bands = spectra->grid.bands;
    if (!spectra->picked) return spectrum_at(spectra, first);
    for (size_t r = 0; r < count; r++)
        memcpy(space + r * bands, spectrum_at(spectra, first + r), bands * sizeof *space);
    return space;
}

static loam_status run_block(loam_context *ctx, const pass *job, size_t first, size_t count, double *space)
{
    double *result = spectrum_at(job->out, first);
    row_block rows = {.count = count,
                      .values = block_of(job->in, first, count, space),
                      .flaws = job->out->flaws + first,
                      .scratch = space + 2 * job->block_values};
    for (size_t s = 0; s < job->count; s++) {
        const stage *ready = &job->stages[s];
        if (ready->does_nothing) continue;
        double *spare = rows.values == space ? space + job->block_values : space;
        rows.out = s + 1 == job->count && rows.values != result ? result : spare;
        TRY(ready->step->kind->apply(ctx, ready, &rows));
        rows.values = rows.out;
    }
    if (rows.values != result) memcpy(result, rows.values, count * job->out->grid.bands * sizeof *result);
    rows.out = result;
    flag_overflow(ctx, &rows, job->out->grid.bands);
    return LOAM_OK;
}

static loam_status run_task(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    const pass *job = shared;
    double *space = job->space + worker * (2 * job->block_values + job->scratch_values);
    size_t end = min_size((index + 1) * TASK_ROWS, job->in->count);
    for (size_t row = index * TASK_ROWS; row < end; row += BLOCK_ROWS)
        TRY(run_block(ctx, job, row, min_size(BLOCK_ROWS, end - row), space));
    return LOAM_OK;
}

loam_status run_stages(loam_context *ctx, const stage *stages, size_t count, const loam_spectra *in,
                       loam_spectra *out)
{
    SCOPED_POOL(scratch);
    pass job = {.stages = stages, .count = count, .in = in, .out = out};
    job.block_values = BLOCK_ROWS * job.in->grid.bands;
    for (const stage *ready = job.stages; ready < job.stages + job.count; ready++) {
        job.block_values = max_size(job.block_values, BLOCK_ROWS * ready->to.bands);
        job.scratch_values = max_size(job.scratch_values, padded(ready->scratch_bytes / sizeof(double) + 1));
    }
    loam_context inner;
    context_quiet(ctx, &inner);
    if (job.in->count * job.in->grid.bands < WORTH_THREADS) inner.threads = 1;
    size_t tasks = (job.in->count + TASK_ROWS - 1) / TASK_ROWS;
    job.space = POOL_NEW(&scratch, double,
                         parallel_workers(&inner, tasks) * (2 * job.block_values + job.scratch_values));
    if (!job.out->flaws) job.out->flaws = POOL_NEW(&job.out->memory, const char *, job.out->count);
    if (!job.space || !job.out->flaws) return OUT_OF_MEMORY(ctx);
    return adopt_status(ctx, &inner, parallel_for(&inner, NULL, tasks, run_task, &job));
}

loam_status prepare_stages(loam_context *ctx, pool *owner, const steps *chain, const spectral_grid *from,
                           stage **out)
{
    stage *stages = *out = POOL_NEW(owner, stage, chain->count);
    if (!stages) return OUT_OF_MEMORY(ctx);
    for (size_t s = 0; s < chain->count; s++) {
        const step *written = &chain->list[s];
        stages[s] = (stage){.step = written, .from = *from, .to = *from};
        if (written->kind->prepare)
            TRY(blame_step(ctx, written->text, written->kind->prepare(ctx, owner, &stages[s])));
        from = &stages[s].to;
    }
    return LOAM_OK;
}

loam_status inform_stages(loam_context *ctx, stage *stages, size_t count, const shelf *learned,
                          stage_teacher teach, void *state)
{
    for (size_t s = 0; s < count; s++) {
        const step_kind *kind = stages[s].step->kind;
        if (!kind->learn) continue;
        shelf place = shelf_within(learned, "%zu", s + 1);
        if (teach && !shelf_add(&place, kind->name, 1, stages[s].from.bands)) return OUT_OF_MEMORY(ctx);
        TRY(shelf_get(ctx, &place, kind->name, 1, stages[s].from.bands, &stages[s].learned));
        if (teach) TRY(teach(ctx, state, stages, s));
    }
    return LOAM_OK;
}

/* The spectra as far as a chain has got with them. */
typedef struct {
    pool *memory;
    const loam_spectra *current;
    loam_spectra *own; /* `current`, once that is no longer the caller's input. */
    size_t done;
} progress;

/* Runs the stages up to `end`, in place where the axis stays. */
static loam_status advance(loam_context *ctx, const stage *stages, size_t end, progress *state)
{
    const spectral_grid *grid = end ? &stages[end - 1].to : &state->current->grid;
    loam_spectra *out = state->own;
    if (!out || !same_axis(&out->grid, grid) || out->grid.signal != grid->signal)
        out = spectra_like(state->memory, state->current, grid);
    if (!out) return OUT_OF_MEMORY(ctx);
    TRY(run_stages(ctx, stages + state->done, end - state->done, state->current, out));
    *state = (progress){state->memory, out, out, end};
    return LOAM_OK;
}

static loam_status teach_stage(loam_context *ctx, void *shared, stage *stages, size_t index)
{
    progress *state = shared;
    bool behind = false;
    for (size_t s = state->done; s < index; s++) behind |= !stages[s].does_nothing;
    if (behind) TRY(advance(ctx, stages, index, state));
    stages[index].step->kind->learn(ctx, state->current, state->current->count, stages[index].learned.values);
    return LOAM_OK;
}

loam_status finish_stages(loam_context *ctx, pool *owner, stage *stages, size_t count, size_t done,
                          const shelf *learned, loam_spectra **library)
{
    progress state = {owner, *library, *library, done};
    TRY(inform_stages(ctx, stages, count, learned, teach_stage, &state));
    TRY(advance(ctx, stages, count, &state));
    *library = state.own;
    return LOAM_OK;
}

static loam_status run_chain(loam_context *ctx, pool *owner, const steps *chain, const shelf *learned,
                             bool learning, const loam_spectra *spectra, loam_spectra **out)
{
    SCOPED_POOL(scratch);
    stage *stages;
    TRY(prepare_stages(ctx, &scratch, chain, &spectra->grid, &stages));
    progress state = {.memory = &scratch, .current = spectra};
    TRY(inform_stages(ctx, stages, chain->count, learned, learning ? teach_stage : NULL, &state));
    TRY(advance(ctx, stages, chain->count, &state));
    spectra_drop_empty_flaws(state.own);
    *out = pool_adopt(owner, pool_disown(&scratch, state.own), pool_object_free);
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

loam_status steps_fit(loam_context *ctx, pool *owner, const steps *chain, const shelf *learned,
                      const loam_spectra *library, loam_spectra **out)
{
    return run_chain(ctx, owner, chain, learned, true, library, out);
}

loam_status steps_apply(loam_context *ctx, pool *owner, const steps *chain, const shelf *learned,
                        const loam_spectra *spectra, loam_spectra **out)
{
    return run_chain(ctx, owner, chain, learned, false, spectra, out);
}

gather_request steps_gathering(const steps *chain)
{
    const step *first = chain->count ? chain->list : NULL;
    if (first && first->kind == &crop_step)
        return (gather_request){.crop_low = fmin(first->numbers[0], first->numbers[1]),
                                .crop_high = fmax(first->numbers[0], first->numbers[1])};
    if (!first || first->kind != &resample_step) return (gather_request){0};
    return (gather_request){.grid = first->grid, .method = resample_method(first)};
}

void steps_note_flaws(loam_context *ctx, const loam_spectra *treated)
{
    SCOPED_POOL(scratch);
    if (!treated->flaws) return;
    const char **ids = POOL_NEW(&scratch, const char *, treated->count);
    bool *told = POOL_NEW(&scratch, bool, treated->count);
    for (size_t first = 0; ids && told && first < treated->count; first++) {
        const char *flaw = treated->flaws[first];
        if (!flaw || told[first]) continue;
        size_t count = 0;
        for (size_t row = first; row < treated->count; row++) {
            if (!treated->flaws[row] || strcmp(treated->flaws[row], flaw) != 0) continue;
            told[row] = true;
            ids[count++] = treated->ids[row];
        }
        note(ctx, "do not trust %s: %s", text_list(&scratch, ids, count, 10), flaw);
    }
}
