/* Continuum removal (Clark and Roush 1984): a spectrum over its upper convex hull. */
#include <string.h>

#include "spectra/hull.h"
#include "spectra/steps/step.h"

static bool treats_absorbance(const stage *ready)
{
    const char *word = ready->step->word;
    return *word ? strcmp(word, "absorbance") == 0 : ready->from.signal == LOAM_SIGNAL_ABSORBANCE;
}

static loam_status prepare_continuum(loam_context *ctx, pool *owner, stage *ready)
{
    (void)owner;
    if (!*ready->step->word && ready->from.signal == LOAM_SIGNAL_UNKNOWN)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the files do not say whether they hold absorbance or reflectance; "
                    "give --signal");
    ready->scratch_bytes = ready->from.bands * (sizeof(double) + sizeof(size_t));
    return LOAM_OK;
}

/* Where the hull is not above 0, as in very dark first bands, there is no feature to measure. */
static void divide_by_hull(const spectral_grid *grid, const double *values, size_t *corners, double *out)
{
    const double *x = grid->axis;
    size_t count = hull_corners(grid, values, HULL_UPPER, corners);
    for (size_t c = 0; c + 1 < count; c++) {
        size_t a = corners[c], b = corners[c + 1];
        double start = x[a], height = values[a], slope = (values[b] - height) / (x[b] - start);
        for (size_t i = a + 1; i < b; i++) out[i] = values[i] / (height + slope * (x[i] - start));
        for (size_t i = a + 1; (height <= 0 || values[b] <= 0) && i < b; i++)
            if (values[i] <= 0) out[i] = height + slope * (x[i] - start) > 0 ? 0 : 1;
    }
    for (size_t c = 0; c < count; c++) out[corners[c]] = 1;
}

/* Peaks of absorbance are dips of its reciprocal. The result is 0 on the continuum, and positive in a peak.
 */
static bool remove_from_absorbance(const spectral_grid *grid, const double *values, double *reciprocal,
                                   size_t *corners, double *out)
{
    size_t positive = 0;
    for (size_t i = 0; i < grid->bands; i++) positive += values[i] > 0;
    if (positive < grid->bands) {
        memset(out, 0, grid->bands * sizeof *out);
        return false;
    }
    for (size_t i = 0; i < grid->bands; i++) reciprocal[i] = 1 / values[i];
    divide_by_hull(grid, reciprocal, corners, out);
    for (size_t i = 0; i < grid->bands; i++) out[i] = 1 / out[i] - 1;
    return true;
}

static loam_status apply_continuum(loam_context *ctx, const stage *ready, const row_block *rows)
{
    (void)ctx;
    size_t bands = ready->from.bands;
    double *reciprocal = rows->scratch;
    size_t *corners = (size_t *)(reciprocal + bands);
    for (size_t r = 0; r < rows->count; r++) {
        const double *values = rows->values + r * bands;
        if (!treats_absorbance(ready))
            divide_by_hull(&ready->from, values, corners, rows->out + r * bands);
        else if (!remove_from_absorbance(&ready->from, values, reciprocal, corners, rows->out + r * bands))
            flag_row(rows, r, "continuum removal needs absorbance above 0 in every band");
    }
    return LOAM_OK;
}

const step_kind continuum_step = {.name = "continuum",
                                  .usage = "continuum[:reflectance|absorbance]",
                                  .words = "reflectance|absorbance",
                                  .prepare = prepare_continuum,
                                  .apply = apply_continuum};
