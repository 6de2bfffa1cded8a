#include "spectra/spectra.h"

#include <string.h>

#include "base/statistics.h"

loam_spectra *spectra_new(pool *owner, const spectral_grid *grid, size_t count)
{
    SCOPED_POOL(scratch);
    loam_spectra *spectra = pool_object(&scratch, sizeof *spectra);
    if (spectra) {
        spectra->grid = *grid;
        spectra->grid.axis = pool_copy(&spectra->memory, grid->axis, grid->bands, sizeof(double));
        spectra->count = count;
        spectra->values = pool_alloc(&spectra->memory, count, grid->bands * sizeof(double));
        spectra->ids = POOL_NEW(&spectra->memory, const char *, count);
    }
    bool whole = spectra && !spectra->memory.failed;
    return pool_adopt(owner, whole ? pool_disown(&scratch, spectra) : NULL, pool_object_free);
}

/* Copies the ids and flaws of `rows`, or of every row if that is NULL. */
static loam_spectra *copy_labels(pool *owner, loam_spectra *to, const loam_spectra *from, const size_t *rows)
{
    if (!to) return NULL;
    if (from->flaws) to->flaws = POOL_NEW(&to->memory, const char *, to->count);
    for (size_t i = 0; i < to->count; i++) {
        size_t row = rows ? rows[i] : i;
        to->ids[i] = pool_text(&to->memory, from->ids[row]);
        if (from->flaws && to->flaws) to->flaws[i] = pool_text(&to->memory, from->flaws[row]);
    }
    owner->failed |= to->memory.failed;
    return to->memory.failed ? NULL : to;
}

loam_spectra *spectra_like(pool *owner, const loam_spectra *like, const spectral_grid *grid)
{
    return copy_labels(owner, spectra_new(owner, grid, like->count), like, NULL);
}

loam_spectra *spectra_rows(pool *owner, const loam_spectra *from, const size_t *rows, size_t count)
{
    loam_spectra *chosen = copy_labels(owner, spectra_new(owner, &from->grid, count), from, rows);
    for (size_t i = 0; chosen && i < count; i++)
        memcpy(spectrum_at(chosen, i), spectrum_at(from, rows ? rows[i] : i),
               from->grid.bands * sizeof(double));
    return chosen;
}

loam_spectra *spectra_pick(pool *owner, const loam_spectra *from, const size_t *rows, size_t count)
{
    loam_spectra view = {.grid = from->grid,
                         .count = count,
                         .picked = POOL_NEW(owner, double *, count),
                         .ids = from->ids ? POOL_NEW(owner, const char *, count) : NULL,
                         .flaws = from->flaws ? POOL_NEW(owner, const char *, count) : NULL};
    if (owner->failed) return NULL;
    for (size_t i = 0; i < count; i++) {
        view.picked[i] = spectrum_at(from, rows[i]);
        if (view.ids) view.ids[i] = from->ids[rows[i]];
        if (view.flaws) view.flaws[i] = from->flaws[rows[i]];
    }
    return pool_copy(owner, &view, 1, sizeof view);
}

loam_spectra spectra_slice(const loam_spectra *from, size_t first, size_t count)
{
    return (loam_spectra){.grid = from->grid,
                          .count = count,
                          .values = from->picked ? NULL : spectrum_at(from, first),
                          .picked = from->picked ? from->picked + first : NULL,
                          .ids = from->ids ? from->ids + first : NULL,
                          .flaws = from->flaws ? from->flaws + first : NULL};
}

size_t rows_for_threads(const loam_context *ctx, size_t count, size_t bands)
{
    enum { ROWS_PER_THREAD = 256, MOST_BLOCK_VALUES = 1 << 22 };
    if (ctx->threads == 1 || count <= ROWS_PER_THREAD) return 0;
    return min_size(min_size(count, ROWS_PER_THREAD * ctx->threads), 1 + MOST_BLOCK_VALUES / bands);
}

void spectra_drop_empty_flaws(loam_spectra *spectra)
{
    for (size_t row = 0; spectra->flaws && row < spectra->count; row++)
        if (spectra->flaws[row]) return;
    spectra->flaws = NULL;
}

const char *axis_unit_name(loam_axis_unit unit)
{
    static const char *const names[] = {"unknown", "cm-1", "nm"};
    return names[unit];
}

const char *signal_name(loam_signal signal)
{
    static const char *const names[] = {"unknown",       "absorbance",
                                        "reflectance",   "reflectance-percent",
                                        "transmittance", "transmittance-percent"};
    return names[signal];
}

void loam_spectra_free(loam_spectra *spectra)
{
    pool_object_free(spectra);
}

size_t loam_spectra_count(const loam_spectra *spectra)
{
    return spectra->count;
}

size_t loam_spectra_bands(const loam_spectra *spectra)
{
    return spectra->grid.bands;
}

const double *loam_spectra_axis(const loam_spectra *spectra)
{
    return spectra->grid.axis;
}

loam_axis_unit loam_spectra_unit(const loam_spectra *spectra)
{
    return spectra->grid.unit;
}

loam_signal loam_spectra_signal(const loam_spectra *spectra)
{
    return spectra->grid.signal;
}

const double *loam_spectra_values(const loam_spectra *spectra)
{
    return spectra->values;
}

const char *const *loam_spectra_ids(const loam_spectra *spectra)
{
    return spectra->ids;
}
