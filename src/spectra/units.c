#include "spectra/units.h"

enum { MOST_SAMPLED_SCANS = 128, MOST_SAMPLED_BANDS = 256 };

loam_axis_unit guess_unit(const spectral_grid *grid)
{
    double low = axis_low(grid), high = axis_high(grid);
    /* Instruments that count in nm stop by 3300. The mid-infrared in nm would run from 2500 to 25000. */
    if (high > 3400) return low >= 1300 && high >= 16000 ? LOAM_AXIS_UNKNOWN : LOAM_AXIS_WAVENUMBER;
    /* Field spectrometers start at 325 or 350 nm, and ordinary infrared optics end at 400 cm-1. */
    return low >= 300 && low <= 360 && high >= 1000 && high <= 2600 ? LOAM_AXIS_NANOMETRE : LOAM_AXIS_UNKNOWN;
}

/* How many bands come before `position` along the axis, with or without one that lies at it. */
static size_t bands_before(const spectral_grid *grid, double direction, double position, bool with_equal)
{
    size_t before = 0, after = grid->bands;
    while (before < after) {
        size_t middle = (before + after) / 2;
        double ahead = (position - grid->axis[middle]) * direction;
        if (ahead > 0 || (with_equal && ahead == 0))
            before = middle + 1;
        else
            after = middle;
    }
    return before;
}

void bands_between(const spectral_grid *grid, double low, double high, size_t *first, size_t *end)
{
    bool rises = grid->bands < 2 || grid->axis[1] > grid->axis[0];
    *first = bands_before(grid, rises ? 1 : -1, rises ? low : high, false);
    *end = bands_before(grid, rises ? 1 : -1, rises ? high : low, true);
    if (*end <= *first) *first = *end = grid->bands;
}

double share_covered(const spectral_grid *grid, loam_axis_unit unit, const spectral_grid *wanted)
{
    bool differs = unit && wanted->unit && unit != wanted->unit;
    double low = differs ? in_other_unit(axis_high(grid)) : axis_low(grid);
    double high = differs ? in_other_unit(axis_low(grid)) : axis_high(grid);
    double common = fmin(high, axis_high(wanted)) - fmax(low, axis_low(wanted));
    return common > 0 ? common / (axis_high(wanted) - axis_low(wanted)) : 0;
}

/* Soils absorb near 3400 cm-1 (water and hydroxyl) and hardly at 3900. So absorbance is clearly higher
 * there, which gives 1, and reflectance or transmittance lower, which gives -1. In doubt it is 0. */
static int hydroxyl_band(const spectral_grid *grid, const double *values, size_t stride)
{
    double band = 0, clear = 0, in_band = 0, in_clear = 0;
    for (size_t b = 0; b < grid->bands; b += stride) {
        if (fabs(grid->axis[b] - 3400) <= 150) band += values[b], in_band++;
        if (fabs(grid->axis[b] - 3900) <= 100) clear += values[b], in_clear++;
    }
    if (in_band == 0 || in_clear == 0) return 0;
    if (band / in_band < 0.7 * clear / in_clear) return -1;
    return clear / in_clear < 0.7 * band / in_band ? 1 : 0;
}

signal_level level_of(const spectral_grid *grid, const double *values)
{
    /* Shares of the bands decide, not extremes: the ends of a range are often noise. */
    size_t stride = 1 + grid->bands / MOST_SAMPLED_BANDS, seen = 0;
    size_t negative = 0, over_one = 0, dark = 0, over_ceiling = 0, huge = 0;
    for (size_t b = 0; b < grid->bands; b += stride, seen++) {
        negative += values[b] < -0.02;
        over_one += values[b] > 1.15;
        dark += values[b] > 3.5;
        over_ceiling += values[b] > 10.5;
        huge += values[b] > 200;
    }
    if (10 * huge > seen) return LEVEL_COUNTS;
    if (10 * over_ceiling > seen) return LEVEL_PERCENT;
    if (2 * dark > seen) return LEVEL_UNCLEAR;
    if (40 * over_one <= seen && 10 * negative <= seen) return LEVEL_FRACTION;
    return hydroxyl_band(grid, values, stride) < 0 ? LEVEL_UNCLEAR : LEVEL_ABSORBANCE;
}

/* Counts the levels of scans spread over the batch, and returns how many it looked at. */
static size_t count_levels(const loam_spectra *scans, size_t levels[LEVEL_KINDS])
{
    size_t seen = 0;
    for (size_t row = 0; row < scans->count; row += 1 + scans->count / MOST_SAMPLED_SCANS, seen++)
        levels[level_of(&scans->grid, spectrum_at(scans, row))]++;
    return seen;
}

/* Weak absorbance, as of ATR scans, lies from 0 to 1 like reflectance, but shows in its shape. */
static bool rises_at_hydroxyl(const loam_spectra *scans)
{
    size_t seen = 0, rising = 0;
    for (size_t row = 0; row < scans->count; row += 1 + scans->count / MOST_SAMPLED_SCANS, seen++) {
        int band = hydroxyl_band(&scans->grid, spectrum_at(scans, row), 1);
        if (band < 0) return false;
        rising += band > 0;
    }
    return 2 * rising > seen;
}

loam_signal guess_signal(const loam_spectra *scans)
{
    size_t levels[LEVEL_KINDS] = {0}, seen = count_levels(scans, levels);
    if (2 * levels[LEVEL_PERCENT] > seen) return LOAM_SIGNAL_REFLECTANCE_PERCENT;
    size_t contrary = levels[LEVEL_UNCLEAR] + levels[LEVEL_PERCENT] + levels[LEVEL_COUNTS];
    bool absorbs = 20 * levels[LEVEL_ABSORBANCE] > seen && levels[LEVEL_ABSORBANCE] > 2 * contrary;
    absorbs |= levels[LEVEL_FRACTION] + levels[LEVEL_ABSORBANCE] == seen && rises_at_hydroxyl(scans);
    return absorbs ? LOAM_SIGNAL_ABSORBANCE : LOAM_SIGNAL_UNKNOWN;
}

loam_signal with_scale_of(loam_signal stated, const loam_spectra *scans)
{
    if (stated != LOAM_SIGNAL_REFLECTANCE && stated != LOAM_SIGNAL_TRANSMITTANCE) return stated;
    size_t high = 0, seen = 0, total = scans->count * scans->grid.bands;
    for (size_t i = 0; i < total; i += 1 + total / 4093, seen++) high += scans->values[i] > 2;
    if (4 * high <= seen) return stated;
    return stated == LOAM_SIGNAL_REFLECTANCE ? LOAM_SIGNAL_REFLECTANCE_PERCENT
                                             : LOAM_SIGNAL_TRANSMITTANCE_PERCENT;
}

void convert_signal(loam_signal from, loam_signal to, const double *values, size_t count, double *out)
{
    double from_scale = is_percent(from) ? 100 : 1, to_scale = is_percent(to) ? 100 : 1;
    if ((from == LOAM_SIGNAL_ABSORBANCE) == (to == LOAM_SIGNAL_ABSORBANCE))
        for (size_t i = 0; i < count; i++) out[i] = values[i] * to_scale / from_scale;
    else if (to == LOAM_SIGNAL_ABSORBANCE)
        for (size_t i = 0; i < count; i++) out[i] = log(from_scale / values[i]) * M_LOG10E;
    else
        for (size_t i = 0; i < count; i++) out[i] = to_scale * exp(-M_LN10 * values[i]);
}

void kubelka_munk_to_reflectance(const double *values, size_t count, double *out)
{
    /* The root of K = (1 - R)^2 / 2R, in the form that loses no digits. */
    for (size_t i = 0; i < count; i++)
        out[i] = values[i] < 0 ? NAN : 1 / (1 + values[i] + sqrt(values[i] * (values[i] + 2)));
}
