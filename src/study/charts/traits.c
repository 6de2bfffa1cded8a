#include "study/charts/traits.h"

#include <math.h>

#include "base/statistics.h"
#include "base/text.h"
#include "spectra/peaks.h"
#include "study/inputs.h"

/* Peaks are for libraries of plants and peat, which are small. */
enum { MOST_WITH_PEAKS = 3000 };

static bool has_peaks(const loam_spectra *spectra)
{
    const spectral_grid *grid = &spectra->grid;
    double first = grid->axis[0], last = grid->axis[grid->bands - 1];
    return spectra->count <= MOST_WITH_PEAKS && grid->unit == LOAM_AXIS_WAVENUMBER &&
           grid->signal == LOAM_SIGNAL_ABSORBANCE && fmin(first, last) <= PEAKS_FROM &&
           fmax(first, last) >= PEAKS_TO;
}

static loam_status put_peaks(loam_context *ctx, const loam_spectra *spectra, loam_table *table)
{
    SCOPED_POOL(scratch);
    const steps *chain;
    loam_spectra *treated;
    TRY(steps_parse(ctx, &scratch, PEAKS_RESAMPLE "," TEICKNER_BASELINE, &chain));
    TRY(treat_alone(ctx, &scratch, chain, spectra, &treated));
    for (size_t row = 0; row < treated->count; row++) {
        peak_set found;
        peaks_find(ctx, spectrum_at(treated, row), &found);
        if (peaks_flaw(&found)) continue;
        /* A height below its baseline is no peak. */
        double arom15 = fmax(0, found.peaks[PEAK_AROM15].height);
        double aromatic = arom15 + fmax(0, found.peaks[PEAK_AROM16].height);
        table_put_number(table, row, "arom15_share", aromatic > 0 ? arom15 / aromatic : NAN);
        for (peak_kind kind = 0; kind < PEAK_COUNT; kind++)
            table_put_number(table, row, peak_names[kind], found.peaks[kind].height / found.total);
    }
    return LOAM_OK;
}

/* As numbers if every cell is one. */
static void put_column(loam_table *table, const char *name, const char *const *cells, size_t count)
{
    double value;
    bool is_text = false;
    for (size_t row = 0; row < count; row++) is_text |= cells[row] && !text_to_number(cells[row], &value);
    size_t column = table_add_column(table, name, is_text);
    for (size_t row = 0; row < count; row++)
        if (is_text)
            table_set_text(table, row, column, cells[row]);
        else if (cells[row] && text_to_number(cells[row], &value))
            table_set_number(table, row, column, value);
}

static loam_status fill(loam_context *ctx, const loam_spectra *spectra, const library_inputs *inputs,
                        loam_table *table)
{
    SCOPED_POOL(scratch);
    for (size_t row = 0; row < spectra->count; row++)
        table_put_text(table, row, "sample_id", spectra->ids[row]);
    if (has_peaks(spectra)) TRY(put_peaks(ctx, spectra, table));
    for (size_t l = 0; l < inputs->label_count; l++) {
        const char **cells;
        TRY(sheets_label(ctx, &scratch, inputs->source, spectra, inputs->sheets, inputs->sheet_count,
                         inputs->labels[l], &cells));
        put_column(table, inputs->labels[l], cells, spectra->count);
    }
    return LOAM_OK;
}

loam_status put_traits(loam_context *ctx, const loam_spectra *spectra, const library_inputs *inputs,
                       loam_result *result)
{
    /* The notes on this join were given when the library was read. */
    loam_context quiet;
    context_quiet(ctx, &quiet);
    return adopt_status(ctx, &quiet, fill(&quiet, spectra, inputs, result_table(result, "traits")));
}
