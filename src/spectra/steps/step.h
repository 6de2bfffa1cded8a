/* What a step implements. To add one, define a step_kind in a file of this folder and list it in table.c. */
#ifndef LOAM_SPECTRA_STEPS_STEP_H
#define LOAM_SPECTRA_STEPS_STEP_H

#include "base/store.h"
#include "spectra/resample.h"

enum { MOST_STEP_NUMBERS = 16, MOST_STEP_BANDS = 100000 };

/* A step as it was written: NAME, then numbers, then perhaps a word, with colons between. */
typedef struct {
    const struct step_kind *kind;
    const char *text;
    size_t number_count;
    double numbers[MOST_STEP_NUMBERS];
    const char *word;   /* One of the kind's `words`, or "". */
    spectral_grid grid; /* The axis that a resample or `peaks` asks for. */
} step;

/* A step made ready for one grid. */
typedef struct {
    const step *step;
    spectral_grid from, to; /* `to` starts as `from`. */
    const void *plan;       /* The step's own. */
    size_t scratch_bytes;   /* What `apply` needs per thread. */
    bool does_nothing;
    stored_matrix learned; /* For a step that learns: one row of `from.bands` values. */
} stage;

/* A few consecutive spectra. `values` and `out` never overlap. */
typedef struct {
    size_t count;
    const double *values;
    double *out;
    const char **flaws; /* Set through flag_row. */
    void *scratch;
} row_block;

typedef struct step_kind {
    const char *name;
    const char *usage; /* "savgol:DERIVATIVE:DEGREE:WINDOW" */
    size_t least_numbers, most_numbers;
    const char *words; /* "spline|linear", or NULL. */
    bool takes_names;  /* All that follows the first colon is then the step's `word`, for `check` to read. */

    /* Refuses arguments that are wrong whatever the data. May be NULL. The caller names the step in any
     * message, here and below. */
    loam_status (*check)(loam_context *ctx, pool *owner, step *written);
    /* Sets what it needs of `ready`. May be NULL. */
    loam_status (*prepare)(loam_context *ctx, pool *owner, stage *ready);
    /* Adds some of the library's `total` spectra, as they reach this step, to the learned row, which starts
     * at zero. NULL for most steps. */
    void (*learn)(loam_context *ctx, const loam_spectra *rows, size_t total, double *learned);
    /* Runs on a worker. A row's result must not depend on the other rows. */
    loam_status (*apply)(loam_context *ctx, const stage *ready, const row_block *rows);
} step_kind;

/* Ends with NULL. */
extern const step_kind *const step_kinds[];

/* Records why a row is distrusted, in text that lives for ever. The first reason stays. */
static inline void flag_row(const row_block *rows, size_t row, const char *reason)
{
    if (!rows->flaws[row]) rows->flaws[row] = reason;
}

/* Checks that number `index` is whole and within the limits. `what` names it: "the window". */
loam_status step_check_whole(loam_context *ctx, const step *written, size_t index, const char *what,
                             size_t least, size_t most);

/* Refuses spectra that are known to hold another signal. */
loam_status step_needs_absorbance(loam_context *ctx, const stage *ready);

interpolation resample_method(const step *written);

extern const step_kind resample_step, crop_step, cut_step, savgol_step, average_step, gap_segment_step,
    snv_step, msc_step, detrend_step, continuum_step, splice_step, rubberband_step, normalise_step, bin_step,
    peaks_step, contrast_step;

#endif
