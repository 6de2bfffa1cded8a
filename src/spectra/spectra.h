/* Spectra on one axis. */
#ifndef LOAM_SPECTRA_SPECTRA_H
#define LOAM_SPECTRA_SPECTRA_H

#include "base/context.h"
#include "loamspec/spectra.h"

typedef struct {
    size_t bands;
    const double *axis; /* Strictly rising or strictly falling. */
    loam_axis_unit unit;
    loam_signal signal;
} spectral_grid;

struct loam_spectra {
    pool memory; /* Empty in a view that borrows its arrays. */
    spectral_grid grid;
    size_t count;
    double *values;  /* `count` rows of `grid.bands`, all finite. */
    double **picked; /* Instead of `values`, in a view of scattered rows: where each lies. */
    const char **ids;
    const char **flaws; /* Per row, or NULL for none at all: why a step distrusts that spectrum, or NULL. */
};

/* Zeroed values and no ids yet, on a copy of the grid; NULL if memory runs out. */
loam_spectra *spectra_new(pool *owner, const spectral_grid *grid, size_t count);

/* Zeroed values on another grid, with copies of the ids and flaws of `like`. */
loam_spectra *spectra_like(pool *owner, const loam_spectra *like, const spectral_grid *grid);

/* A copy of these rows, in this order; with NULL, of the first `count`. */
loam_spectra *spectra_rows(pool *owner, const loam_spectra *from, const size_t *rows, size_t count);

/* A view of them instead. Its `values` is NULL, so it suits only what reads rows by spectrum_at, as steps,
 * points and training do. What steps give is never such a view. NULL if memory runs out. */
loam_spectra *spectra_pick(pool *owner, const loam_spectra *from, const size_t *rows, size_t count);

/* A view of `count` rows from `first`. */
loam_spectra spectra_slice(const loam_spectra *from, size_t first, size_t count);

/* How many of `count` rows to treat at once, so that each thread gets a few tasks and the block still fits
 * the processor's cache; 0 if threads are not worth such a block's page faults. */
size_t rows_for_threads(const loam_context *ctx, size_t count, size_t bands);

/* Sets `flaws` to NULL if no row has one. */
void spectra_drop_empty_flaws(loam_spectra *spectra);

/* A view of any rows of numbers, such as scores, for what compares spectra. It has no axis and no ids. */
static inline loam_spectra spectra_of(double *values, size_t count, size_t columns)
{
    return (loam_spectra){.grid.bands = columns, .count = count, .values = values};
}

static inline double *spectrum_at(const loam_spectra *spectra, size_t row)
{
    return spectra->picked ? spectra->picked[row] : spectra->values + row * spectra->grid.bands;
}

/* As the options spell them: "cm-1", "reflectance-percent"; "unknown" for the unknown. */
const char *axis_unit_name(loam_axis_unit unit);
const char *signal_name(loam_signal signal);

#endif
