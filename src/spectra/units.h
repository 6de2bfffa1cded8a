/* Telling and converting axis units and signals. A guess is "unknown" wherever there is doubt. */
#ifndef LOAM_SPECTRA_UNITS_H
#define LOAM_SPECTRA_UNITS_H

#include <math.h>

#include "spectra/spectra.h"

static inline double axis_low(const spectral_grid *grid)
{
    return fmin(grid->axis[0], grid->axis[grid->bands - 1]);
}

static inline double axis_high(const spectral_grid *grid)
{
    return fmax(grid->axis[0], grid->axis[grid->bands - 1]);
}

/* From cm-1 to nm, or back. */
static inline double in_other_unit(double position)
{
    return 1e7 / position;
}

static inline bool is_percent(loam_signal signal)
{
    return signal == LOAM_SIGNAL_REFLECTANCE_PERCENT || signal == LOAM_SIGNAL_TRANSMITTANCE_PERCENT;
}

/* The run of bands from `low` to `high`. */
void bands_between(const spectral_grid *grid, double low, double high, size_t *first, size_t *end);

loam_axis_unit guess_unit(const spectral_grid *grid);

/* The share of `wanted`'s range that `grid` covers, if its positions are in `unit`. */
double share_covered(const spectral_grid *grid, loam_axis_unit unit, const spectral_grid *wanted);

typedef enum {
    LEVEL_FRACTION,   /* From 0 to 1: reflectance, transmittance or weak absorbance. */
    LEVEL_ABSORBANCE, /* Outside 0 to 1, yet too low for percent. */
    LEVEL_UNCLEAR,    /* Very strong absorbance or very dark percent. */
    LEVEL_PERCENT,
    LEVEL_COUNTS,
    LEVEL_KINDS
} signal_level;

signal_level level_of(const spectral_grid *grid, const double *values);

/* Percent is called reflectance: transmittance would give the same absorbance. */
loam_signal guess_signal(const loam_spectra *scans);

/* Files state reflectance or transmittance, but seldom whether in percent. */
loam_signal with_scale_of(loam_signal stated, const loam_spectra *scans);

/* These give a value that is not finite where there is no answer, as for the absorbance of no light. */
void convert_signal(loam_signal from, loam_signal to, const double *values, size_t count, double *out);
void kubelka_munk_to_reflectance(const double *values, size_t count, double *out);

#endif
