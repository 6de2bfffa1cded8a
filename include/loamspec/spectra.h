/** @file Spectra in memory, sources of scans, and pretreatment. */
#ifndef LOAMSPEC_SPECTRA_H
#define LOAMSPEC_SPECTRA_H

#include "table.h"

typedef enum { LOAM_AXIS_UNKNOWN = 0, LOAM_AXIS_WAVENUMBER, LOAM_AXIS_NANOMETRE } loam_axis_unit;

typedef enum {
    LOAM_SIGNAL_UNKNOWN = 0,
    LOAM_SIGNAL_ABSORBANCE,
    LOAM_SIGNAL_REFLECTANCE,
    LOAM_SIGNAL_REFLECTANCE_PERCENT,
    LOAM_SIGNAL_TRANSMITTANCE,
    LOAM_SIGNAL_TRANSMITTANCE_PERCENT
} loam_signal;

/** Spectra on one axis, each with an id. */
typedef struct loam_spectra loam_spectra;

LOAM_API void loam_spectra_free(loam_spectra *spectra);
LOAM_API size_t loam_spectra_count(const loam_spectra *spectra);
LOAM_API size_t loam_spectra_bands(const loam_spectra *spectra);

/** The position of each band, rising or falling. */
LOAM_API const double *loam_spectra_axis(const loam_spectra *spectra);
LOAM_API loam_axis_unit loam_spectra_unit(const loam_spectra *spectra);
LOAM_API loam_signal loam_spectra_signal(const loam_spectra *spectra);

/** One spectrum after another, `bands` values each. */
LOAM_API const double *loam_spectra_values(const loam_spectra *spectra);
LOAM_API const char *const *loam_spectra_ids(const loam_spectra *spectra);

/** Where scans come from: files (files.h) or arrays. A call reads its source a batch at a time and keeps
 *  only what it needs. Scans with the same id are replicates. */
typedef struct loam_source loam_source;

/** A source over `count` scans of `bands` values each. The arrays are borrowed until it is freed.
 *  @param ids      One per scan, or NULL to number them from 1.
 *  @param options  "axis" and "signal", as for files. */
LOAM_API loam_status loam_source_from_arrays(loam_context *ctx, const double *values, size_t count,
                                             size_t bands, const double *axis, const char *const *ids,
                                             loam_options options, loam_source **out);

/** Scans in an array of any layout. Scan i has its band b at `values[i * scan_step + b * band_step]`. */
typedef struct {
    const double *values;
    size_t count, bands;
    ptrdiff_t scan_step, band_step;
    const double *axis;
    const char *const *ids; /**< One per scan, or NULL to number them from 1. */
    loam_axis_unit unit;    /**< What is known, as a file might state it. */
    loam_signal signal;
    const loam_table *columns; /**< NULL, or the ids and then other columns, as in a table of spectra. */
} loam_matrix;

/** As loam_source_from_arrays, but the values are checked when the source is used.
 *  @param options  "axis", "signal", "id-column" and "lab-id-column", as for files. */
LOAM_API loam_status loam_source_from_matrix(loam_context *ctx, const loam_matrix *matrix,
                                             loam_options options, loam_source **out);
LOAM_API void loam_source_free(loam_source *source);

/** How many files or scans could not be read so far. Each was named in a note. */
LOAM_API size_t loam_source_skipped(const loam_source *source);

/** The options of loam_source_load. */
LOAM_API const loam_option_info *loam_load_options(void);

/** Every scan of a source on one axis, as stored unless the options convert, resample or average. */
LOAM_API loam_status loam_source_load(loam_context *ctx, loam_source *source, loam_options options,
                                      loam_spectra **out);

/** Averages replicates and applies a chain of steps, such as "resample:4000:600:16,snv" (docs/steps.md).
 *  @param fit_on  What the steps learn from; NULL for `source` itself. */
LOAM_API loam_status loam_preprocess(loam_context *ctx, loam_source *source, const char *chain,
                                     loam_source *fit_on, loam_spectra **out);

/** loam_preprocess in two halves. The first gives all that the steps learn from a library as the table
 *  "learned", of `name` and `value`; the second takes that table and the same chain. */
LOAM_API loam_status loam_steps_fit(loam_context *ctx, loam_source *library, const char *chain,
                                    loam_result **out);
LOAM_API loam_status loam_steps_apply(loam_context *ctx, loam_source *source, const char *chain,
                                      const loam_table *learned, loam_spectra **out);

#endif
