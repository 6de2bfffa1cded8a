/* The peaks and troughs of organic matter in a mid-infrared spectrum, by the rules of Hodgkins and others
 * (2018). docs/peat.md lists them. */
#ifndef LOAM_SPECTRA_PEAKS_H
#define LOAM_SPECTRA_PEAKS_H

#include "spectra/spectra.h"

/* The rules are for absorbance at every whole wavenumber between these. */
enum { PEAKS_FROM = 650, PEAKS_TO = 4000, PEAKS_BANDS = PEAKS_TO - PEAKS_FROM + 1 };
#define PEAKS_RESAMPLE "resample:650:4000:1:linear"

/* What Teickner and Knorr (2022) do to a spectrum on that grid. */
#define TEICKNER_BASELINE "rubberband:hyperspec,normalise"

typedef enum {
    PEAK_CARB,
    PEAK_AROM15,
    PEAK_AROM16,
    PEAK_TROUGH16,
    PEAK_ACIDS,
    PEAK_ALIPH28,
    PEAK_TROUGH28,
    PEAK_ALIPH29,
    PEAK_COUNT
} peak_kind;

extern const char *const peak_names[PEAK_COUNT];

/* Between its ends, in cm-1, a straight line is the baseline. An end that was not found is a default. */
typedef struct {
    int low, high;
    bool low_found, high_found;
} peak_band;

typedef struct {
    int position;
    peak_band band;
    double raw_height, height, raw_area, area; /* A trough's areas are NaN. */
} peak;

typedef struct {
    peak peaks[PEAK_COUNT];
    double total, silicate; /* The sum of the spectrum, and its value at 780 cm-1. */
    const char *aliphatic_type, *acids_type;
    bool acids_negative;
} peak_set;

/* `values` has PEAKS_BANDS, rising in wavenumber. */
void peaks_find(const loam_context *ctx, const double *values, peak_set *out);

/* Why the heights cannot be normalised, or NULL. */
const char *peaks_flaw(const peak_set *found);

/* The name of a band that a chain of steps gives: its position or, as the `peaks` step puts each height at
 * a nominal position, that peak's name. NULL if memory runs out. */
const char *band_name(pool *owner, const char *chain, double position);

#endif
