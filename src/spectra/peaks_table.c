/* The peaks of a source of scans, as tables. */
#include <math.h>
#include <string.h>

#include "base/options.h"
#include "base/parallel.h"
#include "base/statistics.h"
#include "base/table.h"
#include "loamspec/peat.h"
#include "spectra/peaks.h"
#include "spectra/pretreatment.h"

enum { PEAK_CURVES = 60 };

const loam_option_info *loam_peaks_options(void)
{
    static const loam_option_info options[] = {
        {"preset", "teickner2022", "First subtract the published rubber band, and normalise."},
        {"steps", "STEPS", "Another pretreatment, such as rubberband,normalise. Default none."},
        {NULL, NULL, NULL},
    };
    return options;
}

typedef struct {
    const loam_spectra *spectra;
    peak_set *found;
} search;

static loam_status search_row(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    const search *job = shared;
    peaks_find(ctx, spectrum_at(job->spectra, index), job->found + index);
    return LOAM_OK;
}

static void put_peak(loam_table *table, const char *id, peak_kind kind, const peak *found, double total)
{
    size_t row = table_next_row(table);
    table_put_text(table, row, "sample_id", id);
    table_put_text(table, row, "peak", peak_names[kind]);
    table_put_number(table, row, "wp", found->position);
    table_put_number(table, row, "w1", found->band.low);
    table_put_number(table, row, "w2", found->band.high);
    table_put_number(table, row, "height_raw", found->raw_height);
    table_put_number(table, row, "height_corr", found->height);
    table_put_number(table, row, "height_norm_raw", found->raw_height / total);
    table_put_number(table, row, "height_norm_corr", found->height / total);
    table_put_number(table, row, "area_raw", found->raw_area);
    table_put_number(table, row, "area_corr", found->area);
    table_put_number(table, row, "area_norm_raw", found->raw_area / total);
    table_put_number(table, row, "area_norm_corr", found->area / total);
    table_put_number(table, row, "w1_found", found->band.low_found);
    table_put_number(table, row, "w2_found", found->band.high_found);
}

static void put_sample(loam_result *result, const char *id, const peak_set *found)
{
    double total = peaks_flaw(found) ? NAN : found->total;
    for (peak_kind kind = 0; kind < PEAK_COUNT; kind++)
        put_peak(result_table(result, "peaks"), id, kind, found->peaks + kind, total);
    loam_table *flags = result_table(result, "flags");
    size_t row = table_next_row(flags);
    table_put_text(flags, row, "sample_id", id);
    table_put_number(flags, row, "total_area", found->total);
    table_put_number(flags, row, "silicate780", found->silicate);
    table_put_number(flags, row, "silicate780_norm", found->silicate / total);
    table_put_text(flags, row, "aliph_type", found->aliphatic_type);
    table_put_text(flags, row, "acids_type", found->acids_type);
    table_put_number(flags, row, "acids_negative", found->acids_negative);
}

typedef struct {
    pool *memory;
    loam_result *result;
    loam_spectra *all;   /* Only the ids and flaws. */
    loam_spectra *drawn; /* Evenly spread, for the charts. */
} peak_tables;

static loam_status start_tables(loam_context *ctx, peak_tables *job, const spectral_grid *grid, size_t total)
{
    job->all = spectra_new(job->memory, &(spectral_grid){0}, total);
    job->drawn = spectra_new(job->memory, grid, PEAK_CURVES);
    if (!job->all || !job->drawn) return OUT_OF_MEMORY(ctx);
    job->drawn->count = 0;
    job->all->flaws = POOL_NEW(job->memory, const char *, total);
    return job->all->flaws ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status put_block(loam_context *ctx, void *state, size_t first, size_t total,
                             const loam_spectra *block)
{
    SCOPED_POOL(scratch);
    peak_tables *job = state;
    if (first == 0) TRY(start_tables(ctx, job, &block->grid, total));
    peak_set *found = POOL_NEW(&scratch, peak_set, block->count);
    if (!found) return OUT_OF_MEMORY(ctx);
    TRY(parallel_for(ctx, NULL, block->count, search_row, &(search){block, found}));
    loam_spectra *all = job->all, *drawn = job->drawn;
    for (size_t i = 0, row = first; i < block->count; i++, row++) {
        put_sample(job->result, block->ids[i], found + i);
        all->ids[row] = pool_text(&all->memory, block->ids[i]);
        all->flaws[row] = block->flaws[i] ? block->flaws[i] : peaks_flaw(found + i);
        if (row % stride_for(total, PEAK_CURVES)) continue;
        memcpy(spectrum_at(drawn, drawn->count), spectrum_at(block, i), PEAKS_BANDS * sizeof(double));
        drawn->ids[drawn->count++] = pool_text(&drawn->memory, block->ids[i]);
    }
    if (all->memory.failed || drawn->memory.failed) return OUT_OF_MEMORY(ctx);
    return checkpoint(ctx, "Finding peaks", first + block->count, total);
}

/* The last resample undoes any step's change to the axis, or names the range that the step removed. */
static loam_status plan_treatment(loam_context *ctx, pool *owner, loam_options options, pretreatment *out)
{
    int preset = -1;
    TRY(option_choice(ctx, options, "preset", "teickner2022", &preset));
    const char *chosen = option_text(options, "steps");
    if (!chosen) chosen = preset < 0 ? "none" : TEICKNER_BASELINE;
    const char *text = pool_printf(owner, PEAKS_RESAMPLE ",%s," PEAKS_RESAMPLE, chosen);
    if (!text) return OUT_OF_MEMORY(ctx);
    const steps *chain;
    TRY(steps_parse(ctx, owner, text, &chain));
    TRY(pretreatment_new(ctx, owner, chain, out));
    out->request.grid.unit = LOAM_AXIS_WAVENUMBER;
    out->request.grid.signal = LOAM_SIGNAL_ABSORBANCE;
    return LOAM_OK;
}

loam_status loam_peaks(loam_context *ctx, loam_source *source, loam_options options, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_peaks_options())));
    pretreatment treatment;
    TRY(plan_treatment(ctx, &scratch, options, &treatment));
    peak_tables job = {.memory = &scratch, .result = result_new(&scratch)};
    TRY(pretreat_blocks(ctx, &treatment, source, put_block, &job));
    steps_note_flaws(ctx, job.all);
    result_keep_spectra(job.result, &scratch, job.drawn);
    return result_finish(ctx, &scratch, job.result, out);
}
