/* The peaks of a source of scans, as tables. */
#include <math.h>

#include "base/options.h"
#include "base/parallel.h"
#include "base/table.h"
#include "loamspec/peat.h"
#include "spectra/peaks.h"
#include "spectra/steps.h"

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

/* The last resample undoes any step's change to the axis, or names the range that the step removed. */
static loam_status treat(loam_context *ctx, pool *owner, loam_source *source, loam_options options,
                         loam_spectra **out)
{
    int preset = -1;
    TRY(option_choice(ctx, options, "preset", "teickner2022", &preset));
    const char *chosen = option_text(options, "steps");
    if (!chosen) chosen = preset < 0 ? "none" : TEICKNER_BASELINE;
    const char *text = pool_printf(owner, PEAKS_RESAMPLE ",%s," PEAKS_RESAMPLE, chosen);
    shelf learned = {.store = store_new(owner)};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    const steps *chain;
    TRY(steps_parse(ctx, owner, text, &chain));
    gather_request request = steps_gathering(chain);
    request.grid.unit = LOAM_AXIS_WAVENUMBER;
    request.grid.signal = LOAM_SIGNAL_ABSORBANCE;
    loam_spectra *gathered;
    TRY(spectra_gather(ctx, owner, source, &request, &gathered));
    return steps_fit(ctx, owner, chain, &learned, gathered, out);
}

loam_status loam_peaks(loam_context *ctx, loam_source *source, loam_options options, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_peaks_options())));
    loam_spectra *treated;
    TRY(treat(ctx, &scratch, source, options, &treated));
    search job = {treated, POOL_NEW(&scratch, peak_set, treated->count)};
    if (!treated->flaws) treated->flaws = POOL_NEW(&scratch, const char *, treated->count);
    loam_result *result = result_new(&scratch);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(parallel_for(ctx, NULL, treated->count, search_row, &job));
    for (size_t row = 0; row < treated->count; row++) {
        put_sample(result, treated->ids[row], job.found + row);
        if (!treated->flaws[row]) treated->flaws[row] = peaks_flaw(job.found + row);
    }
    steps_note_flaws(ctx, treated);
    result_keep_spectra(result, &scratch, treated);
    return result_finish(ctx, &scratch, result, out);
}
