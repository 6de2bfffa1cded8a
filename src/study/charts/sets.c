/* Charts of spectra that need no model: for `select`, `explore` and `peaks`. */
#include <stdint.h>

#include "loamspec/charts.h"
#include "spectra/peaks.h"
#include "study/charts/curves.h"

enum { PEAK_CURVE_POINTS = PEAKS_BANDS / 4 + 1 };

loam_status loam_chart_selection(loam_context *ctx, const loam_result *selected, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    const loam_spectra *spectra;
    spectral_map map;
    TRY(kept_spectra(ctx, selected, "selection", "loam_select", &spectra));
    loam_result *result = result_new(&scratch);
    TRY(map_fit(ctx, &scratch, spectra, result, &map));
    TRY(map_put(ctx, &map, "candidates", spectra, SIZE_MAX, result));
    return result_finish(ctx, &scratch, result, out);
}

loam_status loam_chart_exploration(loam_context *ctx, const loam_result *explored, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    const loam_spectra *spectra;
    TRY(kept_spectra(ctx, explored, "scores", "loam_explore", &spectra));
    loam_result *result = result_new(&scratch);
    put_axis(result, &spectra->grid);
    return result_finish(ctx, &scratch, result, out);
}

static void put_baselines(const loam_context *ctx, const loam_spectra *spectra, size_t sample,
                          loam_table *table)
{
    const double *values = spectrum_at(spectra, sample);
    peak_set found;
    peaks_find(ctx, values, &found);
    for (peak_kind kind = 0; kind < PEAK_COUNT; kind++) {
        const peak *own = &found.peaks[kind];
        size_t row = table_next_row(table);
        table_put_text(table, row, "sample_id", spectra->ids[sample]);
        table_put_text(table, row, "peak", peak_names[kind]);
        table_put_number(table, row, "position", own->position);
        table_put_number(table, row, "top", own->raw_height);
        table_put_number(table, row, "foot", own->raw_height - own->height);
        table_put_number(table, row, "from", own->band.low);
        table_put_number(table, row, "from_value", values[own->band.low - PEAKS_FROM]);
        table_put_number(table, row, "to", own->band.high);
        table_put_number(table, row, "to_value", values[own->band.high - PEAKS_FROM]);
    }
}

loam_status loam_chart_peaks(loam_context *ctx, const loam_result *found, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    const loam_spectra *spectra;
    TRY(kept_spectra(ctx, found, "peaks", "loam_peaks", &spectra));
    const loam_table *peaks = loam_result_find(found, "peaks");
    const double *height = loam_table_numbers(peaks, loam_table_find(peaks, "height_norm_corr"));
    loam_result *result = result_new(&scratch);
    loam_table *heights = result_table(result, "heights");
    const char *const *ids = loam_table_texts(peaks, loam_table_find(peaks, "sample_id"));
    for (size_t sample = 0; sample < peaks->rows / PEAK_COUNT; sample++) {
        table_put_text(heights, sample, "sample_id", ids[sample * PEAK_COUNT]);
        for (peak_kind kind = 0; kind < PEAK_COUNT; kind++)
            table_put_number(heights, sample, peak_names[kind], height[sample * PEAK_COUNT + kind]);
    }
    for (size_t sample = 0; sample < spectra->count; sample++) {
        put_curve(result_table(result, "curves"), "new", spectra, sample, PEAK_CURVE_POINTS);
        put_baselines(ctx, spectra, sample, result_table(result, "baselines"));
    }
    put_axis(result, &spectra->grid);
    return result_finish(ctx, &scratch, result, out);
}
