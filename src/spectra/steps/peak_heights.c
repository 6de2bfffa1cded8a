/* The step that turns a spectrum into the normalised heights of its peaks. */
#include <string.h>

#include "base/text.h"
#include "spectra/peaks.h"
#include "spectra/steps/step.h"

/* The eight heights, with the sum of the aromatic ones in its place on the axis. */
enum { PREDICTORS = PEAK_COUNT + 1, AROMATIC_SUM = PEAK_AROM16 };
static const double positions[PREDICTORS] = {1030, 1510, 1570, 1630, 1685, 1725, 2850, 2880, 2920};

static size_t predictor_at(double position)
{
    size_t index = 0;
    while (index + 1 < PREDICTORS && positions[index] != position) index++;
    return index;
}

static const char *peak_predictor_name(double position)
{
    size_t index = predictor_at(position);
    if (positions[index] != position) return NULL;
    return index == AROMATIC_SUM ? "arom15arom16" : peak_names[index - (index > AROMATIC_SUM)];
}

const char *band_name(pool *owner, const char *chain, double position)
{
    const char *name = strcasestr(chain, peaks_step.name) ? peak_predictor_name(position) : NULL;
    return name ? name : pool_printf(owner, "%.10g", position);
}

static loam_status check_peaks(loam_context *ctx, pool *owner, step *written)
{
    size_t count = 0;
    const char **typed = text_split(owner, written->word, ':', &count), *names[PREDICTORS];
    double *axis = POOL_NEW(owner, double, PREDICTORS);
    if (!typed || !axis) return OUT_OF_MEMORY(ctx);
    bool chosen[PREDICTORS];
    for (size_t i = 0; i < PREDICTORS; i++) {
        names[i] = peak_predictor_name(positions[i]);
        chosen[i] = !*written->word && i != AROMATIC_SUM;
    }
    for (size_t t = 0; *written->word && t < count; t++) {
        size_t i = 0;
        while (i < PREDICTORS && strcasecmp(typed[t], names[i]) != 0) i++;
        if (i == PREDICTORS)
            return FAIL(ctx, LOAM_ERROR_USAGE, "there is no peak '%s'; %s", typed[t],
                        text_advice(owner, typed[t], names, PREDICTORS));
        chosen[i] = true;
    }
    written->grid = (spectral_grid){.axis = axis};
    for (size_t i = 0; i < PREDICTORS; i++)
        if (chosen[i]) axis[written->grid.bands++] = positions[i];
    return LOAM_OK;
}

static loam_status prepare_peaks(loam_context *ctx, pool *owner, stage *ready)
{
    if (ready->from.unit == LOAM_AXIS_NANOMETRE)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it needs mid-infrared spectra in cm-1, and these are in nm");
    TRY(step_needs_absorbance(ctx, ready));
    double *axis = POOL_NEW(owner, double, PEAKS_BANDS);
    if (!axis) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < PEAKS_BANDS; i++) axis[i] = (double)(PEAKS_FROM + i);
    spectral_grid whole = {PEAKS_BANDS, axis, ready->from.unit, ready->from.signal};
    const resampler *plan;
    TRY(resampler_new(ctx, owner, &ready->from, &whole, INTERPOLATE_LINEAR, &plan));
    ready->plan = plan;
    ready->to.bands = ready->step->grid.bands;
    ready->to.axis = ready->step->grid.axis;
    ready->scratch_bytes = PEAKS_BANDS * sizeof(double);
    return LOAM_OK;
}

static loam_status apply_peaks(loam_context *ctx, const stage *ready, const row_block *rows)
{
    for (size_t r = 0; r < rows->count; r++) {
        peak_set found;
        TRY(resampler_apply(ctx, ready->plan, rows->values + r * ready->from.bands, 1, rows->scratch));
        peaks_find(ctx, rows->scratch, &found);
        const char *flaw = peaks_flaw(&found);
        if (flaw) flag_row(rows, r, flaw);
        for (size_t j = 0; j < ready->to.bands; j++) {
            size_t index = predictor_at(ready->to.axis[j]);
            double height = found.peaks[index - (index > AROMATIC_SUM)].height;
            if (index == AROMATIC_SUM) height += found.peaks[PEAK_AROM15].height;
            rows->out[r * ready->to.bands + j] = flaw ? 0 : height / found.total;
        }
    }
    return LOAM_OK;
}

const step_kind peaks_step = {.name = "peaks",
                              .usage = "peaks[:NAME...]",
                              .takes_names = true,
                              .check = check_peaks,
                              .prepare = prepare_peaks,
                              .apply = apply_peaks};
