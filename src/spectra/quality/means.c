#include "spectra/quality/means.h"

#include <string.h>

#include "base/statistics.h"

/* Without threads to feed, a small block stays in the processor's nearest caches. */
enum { ROWS_ALONE = 16 };

/* Later faults do less harm. */
static const judged_scan *least_faulty(const judged_scan *scans, size_t count)
{
    const judged_scan *best = scans;
    for (size_t i = 1; i < count && best->fault; i++)
        if (!scans[i].fault || scans[i].fault > best->fault) best = &scans[i];
    return best;
}

static loam_status flaw_row(loam_context *ctx, loam_spectra *means, size_t row, const judged_scan *scan,
                            size_t scans)
{
    pool *memory = &means->memory;
    const char *reason = fault_reason(memory, scan, 0);
    const char *subject = scan->fault == FAULT_DISAGREES ? "the sample"
                          : scans > 1                    ? "the best scan"
                                                         : "the scan";
    if (!means->flaws) means->flaws = POOL_NEW(memory, const char *, means->count);
    if (means->flaws && reason) means->flaws[row] = pool_printf(memory, "%s %s", subject, reason);
    return memory->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

/* `space` has room for a scan. */
static loam_status average_sample(loam_context *ctx, scan_set *set, size_t sample, double *space,
                                  double *mean)
{
    size_t sound, scans = set->tally.samples[sample].scans, used = 0, bands = set->grid.bands;
    TRY(scan_set_judge(ctx, set, sample, &sound));
    const judged_scan *best = least_faulty(set->judged, scans);
    for (size_t i = 0; i < scans; i++) {
        if (set->judged[i].fault != best->fault) continue;
        TRY(scan_set_values(ctx, set, set->judged[i].number, used++ ? space : mean));
        for (size_t b = 0; used > 1 && b < bands; b++) mean[b] += space[b];
    }
    for (size_t b = 0; used > 1 && b < bands; b++) mean[b] /= (double)used;
    return LOAM_OK;
}

loam_status screened_means(loam_context *ctx, pool *owner, scan_set *set, const size_t *samples, size_t count,
                           loam_spectra **out)
{
    SCOPED_POOL(scratch);
    double *space = POOL_NEW(&scratch, double, set->grid.bands);
    loam_spectra *means = *out = spectra_new(owner, &set->grid, count);
    if (!space || !means) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row++) {
        size_t sample = samples ? samples[row] : row, scans = set->tally.samples[sample].scans;
        TRY(average_sample(ctx, set, sample, space, spectrum_at(means, row)));
        if (!(means->ids[row] = pool_text(&means->memory, set->tally.ids.names[sample])))
            return OUT_OF_MEMORY(ctx);
        const judged_scan *best = least_faulty(set->judged, scans);
        if (best->fault) TRY(flaw_row(ctx, means, row, best, scans));
    }
    return LOAM_OK;
}

loam_status means_visit(loam_context *ctx, scan_set *set, const size_t *samples, size_t count,
                        means_visitor visit, void *state)
{
    SCOPED_POOL(scratch);
    size_t step = rows_for_threads(ctx, count, set->grid.bands);
    if (!step) step = ROWS_ALONE;
    double *space = POOL_NEW(&scratch, double, set->grid.bands);
    loam_spectra *room = spectra_new(&scratch, &set->grid, min_size(step, count));
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t first = 0; first < count; first += step) {
        loam_spectra block = spectra_slice(room, 0, min_size(step, count - first));
        for (size_t row = 0; row < block.count; row++) {
            size_t sample = samples ? samples[first + row] : first + row;
            TRY(average_sample(ctx, set, sample, space, spectrum_at(&block, row)));
            block.ids[row] = set->tally.ids.names[sample];
        }
        TRY(visit(ctx, state, first, &block));
        TRY(checkpoint(ctx, NULL, 0, 0));
    }
    return LOAM_OK;
}

typedef struct {
    const means_treatment *treatment;
    loam_spectra all;
} collection;

static loam_status collect_block(loam_context *ctx, void *state, size_t first, loam_spectra *block)
{
    const collection *job = state;
    loam_spectra rows = spectra_slice(&job->all, first, block->count);
    if (job->treatment) return job->treatment->apply(ctx, job->treatment->state, block, &rows);
    memcpy(rows.values, block->values, rows.count * rows.grid.bands * sizeof(double));
    return LOAM_OK;
}

/* All but the values; false if memory runs out. */
static bool label_rows(pool *owner, const scan_set *set, const size_t *samples, loam_spectra *rows)
{
    rows->grid.axis = pool_copy(owner, rows->grid.axis, rows->grid.bands, sizeof(double));
    rows->ids = POOL_NEW(owner, const char *, rows->count);
    rows->flaws = POOL_NEW(owner, const char *, rows->count);
    for (size_t row = 0; !owner->failed && row < rows->count; row++)
        rows->ids[row] = pool_text(owner, set->tally.ids.names[samples ? samples[row] : row]);
    return !owner->failed;
}

loam_status means_collect(loam_context *ctx, pool *owner, scan_set *set, const size_t *samples, size_t count,
                          const means_treatment *treatment, loam_spectra **out)
{
    collection job = {treatment, {.grid = treatment ? treatment->grid : set->grid, .count = count}};
    size_t values = count * job.all.grid.bands;
    /* A row that is no longer than a held one overwrites only scans that have been read. */
    loam_spectra *home = set->held.scans;
    if (job.all.grid.bands > set->stored_bands && !(home = pool_object(&set->memory, sizeof *home)))
        return OUT_OF_MEMORY(ctx);
    pool *memory = &home->memory;
    job.all.values = home->values =
        pool_resize(memory, home->values, max_size(values, home->count * home->grid.bands), sizeof(double));
    if (!label_rows(memory, set, samples, &job.all)) return OUT_OF_MEMORY(ctx);
    TRY(means_visit(ctx, set, samples, count, collect_block, &job));

    if (!(job.all.values = pool_resize(memory, home->values, values, sizeof(double))))
        return OUT_OF_MEMORY(ctx);
    spectra_drop_empty_flaws(&job.all);
    job.all.memory = *memory;
    *home = job.all;
    *out = pool_adopt(owner, pool_disown(&set->memory, home), pool_object_free);
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}
