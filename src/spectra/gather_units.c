#include "spectra/gather_units.h"

#include <string.h>

static loam_axis_unit settle_unit(const loam_source *source, const gather_request *request,
                                  const spectral_grid *grid)
{
    loam_axis_unit unit = grid->unit ? grid->unit : source->unit ? source->unit : guess_unit(grid);
    if (unit || !request->library) return unit;
    const spectral_grid *wanted = &request->library->grid;
    if (!wanted->unit) return LOAM_AXIS_UNKNOWN;
    loam_axis_unit other = wanted->unit == LOAM_AXIS_NANOMETRE ? LOAM_AXIS_WAVENUMBER : LOAM_AXIS_NANOMETRE;
    return share_covered(grid, other, wanted) > share_covered(grid, wanted->unit, wanted) ? other
                                                                                          : wanted->unit;
}

static loam_signal as_fraction(loam_signal signal)
{
    if (signal == LOAM_SIGNAL_REFLECTANCE_PERCENT) return LOAM_SIGNAL_REFLECTANCE;
    return signal == LOAM_SIGNAL_TRANSMITTANCE_PERCENT ? LOAM_SIGNAL_TRANSMITTANCE : signal;
}

static void settle_signal(const loam_source *source, const gather_request *request, const scan_batch *batch,
                          file_units *units)
{
    loam_signal stated = batch->scans.grid.signal;
    /* Absorbance is often labelled reflectance. Such a label leaves the question open. */
    bool is_belied = stated == LOAM_SIGNAL_REFLECTANCE && source->signal != stated &&
                     with_scale_of(stated, &batch->scans) == stated &&
                     guess_signal(&batch->scans) == LOAM_SIGNAL_ABSORBANCE;
    if (is_belied) {
        units->signal = source->signal;
        units->signal_told_by = source->signal ? TOLD_BY_OPTION : TOLD_BY_NOTHING;
    } else if (stated) {
        bool option_agrees = as_fraction(source->signal) == stated && is_percent(source->signal);
        units->signal = option_agrees ? source->signal : with_scale_of(stated, &batch->scans);
        units->signal_told_by = TOLD_BY_FILE;
        units->overrides_option |= source->signal && source->signal != units->signal;
    } else if (source->signal) {
        units->signal = source->signal;
        units->signal_told_by = TOLD_BY_OPTION;
    } else if (batch->other_signal) {
        units->is_kubelka_munk = request->grid.signal && strcmp(batch->other_signal, KUBELKA_MUNK) == 0;
        units->signal = units->is_kubelka_munk ? LOAM_SIGNAL_REFLECTANCE : LOAM_SIGNAL_UNKNOWN;
        units->signal_told_by = TOLD_BY_FILE;
    } else if (request->library && request->grid.signal) {
        /* The scans' levels and shapes are checked later, and stop any for which this cannot be so. */
        loam_signal stored = request->library_stored_as, guess = guess_signal(&batch->scans);
        bool is_alike = stored && guess != LOAM_SIGNAL_ABSORBANCE && is_percent(stored) == is_percent(guess);
        units->signal = is_alike ? stored : request->grid.signal;
        units->signal_told_by = TOLD_BY_LIBRARY;
    } else {
        units->signal = guess_signal(&batch->scans);
        units->signal_told_by = units->signal ? TOLD_BY_VALUES : TOLD_BY_NOTHING;
    }
}

static void value_range(const double *values, size_t count, double *least, double *most)
{
    *least = *most = values[0];
    for (size_t i = 1; i < count; i++) {
        *least = fmin(*least, values[i]);
        *most = fmax(*most, values[i]);
    }
}

static loam_status ask(loam_context *ctx, const scan_batch *batch, bool for_unit, bool for_signal)
{
    SCOPED_POOL(scratch);
    const loam_spectra *scans = &batch->scans;
    double least, most;
    value_range(scans->values, scans->count * scans->grid.bands, &least, &most);
    const char *unit = pool_printf(&scratch, "whether its bands (%g to %g) are in cm-1 or nm",
                                   axis_low(&scans->grid), axis_high(&scans->grid));
    const char *signal = pool_printf(&scratch, "what its values (%.3g to %.3g) are", least, most);
    if (!unit || !signal) return OUT_OF_MEMORY(ctx);
    bool both = for_unit && for_signal;
    return FAIL(ctx, LOAM_ERROR_INPUT, "%s does not say %s%s%s; add %s%s%s", batch->origin,
                for_unit ? unit : "", both ? ", nor " : "", for_signal ? signal : "",
                for_unit ? "--axis " AXIS_CHOICES : "", both ? " and " : "",
                for_signal ? "--signal " SIGNAL_CHOICES : "");
}

loam_status settle_units(loam_context *ctx, const loam_source *source, const gather_request *request,
                         const scan_batch *batch, file_units *out)
{
    const spectral_grid *grid = &batch->scans.grid;
    *out = (file_units){.unit = settle_unit(source, request, grid),
                        .overrides_option = grid->unit && source->unit && grid->unit != source->unit};
    settle_signal(source, request, batch, out);
    /* One option may serve several files, of which it suits only some. Dark scans in percent look alike. */
    bool may_mislead = out->signal_told_by == TOLD_BY_OPTION && out->signal != LOAM_SIGNAL_ABSORBANCE &&
                       request->grid.signal && (!is_percent(out->signal) || source->has_several_files);
    if (may_mislead && guess_signal(&batch->scans) == LOAM_SIGNAL_ABSORBANCE)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "%s has the values of absorbance, not of %s as --signal says; 'loamspec read --to-signal "
                    "absorbance' can convert other files first",
                    batch->origin, signal_name(out->signal));
    bool lacks_unit = !out->unit && (request->needs_unit || request->grid.unit);
    bool lacks_signal = !out->signal && request->grid.signal && !batch->other_signal;
    if (lacks_signal && grid->signal)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "%s is labelled reflectance but has the values of absorbance; add --signal absorbance or "
                    "reflectance",
                    batch->origin);
    return lacks_unit || lacks_signal ? ask(ctx, batch, lacks_unit, lacks_signal) : LOAM_OK;
}

static const char *why_expected(const file_units *units)
{
    if (units->signal_told_by == TOLD_BY_OPTION) return "as --signal says";
    return units->signal_told_by == TOLD_BY_LIBRARY ? "like the library's scans" : "like the other scans";
}

loam_status check_level(loam_context *ctx, const file_units *units, const scan_batch *batch, size_t row)
{
    if (units->signal_told_by == TOLD_BY_FILE) return LOAM_OK;
    const double *values = spectrum_at(&batch->scans, row);
    signal_level level = level_of(&batch->scans.grid, values);
    const char *advice = NULL;
    if (level == LEVEL_COUNTS)
        advice = "they look like counts or scaled values; export absorbance or reflectance";
    else if (level == LEVEL_PERCENT && !is_percent(units->signal))
        advice = "for scans in percent, use --signal reflectance-percent or transmittance-percent";
    else if (level == LEVEL_FRACTION && is_percent(units->signal))
        advice = "for scans from 0 to 1, use --signal absorbance, reflectance or transmittance";
    if (!advice) return LOAM_OK;
    double least, most;
    value_range(values, batch->scans.grid.bands, &least, &most);
    return FAIL(ctx, LOAM_ERROR_INPUT, "%s: '%s' has values from %.3g to %.3g, so it is not in %s %s; %s",
                batch->origin, batch->scans.ids[row], least, most, signal_name(units->signal),
                why_expected(units), advice);
}

loam_status refuse_shape(loam_context *ctx, const file_units *units, const scan_batch *batch, size_t row)
{
    return FAIL(ctx, LOAM_ERROR_INPUT,
                "%s: '%s' has troughs where the library has peaks, so it is not in %s %s; for scans in %s",
                batch->origin, batch->scans.ids[row], signal_name(units->signal), why_expected(units),
                units->signal == LOAM_SIGNAL_ABSORBANCE
                    ? "reflectance or transmittance, use --signal reflectance or transmittance"
                    : "absorbance, use --signal absorbance");
}
