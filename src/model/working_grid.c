#include "model/working_grid.h"

#include <math.h>

enum { MOST_BANDS = 600, FEWEST_FOR_DERIVATIVE = 40 };

typedef struct {
    double low, high, spacing;
} working_range;

/* Outside these ranges common detectors are noisy, or other instruments have no bands. */
static const working_range mid_infrared = {600, 4000, 8}, visible_and_near = {400, 2500, 4};

loam_status working_grid(loam_context *ctx, pool *owner, const spectral_grid *scan, spectral_grid *out)
{
    double first = scan->axis[0], last = scan->axis[scan->bands - 1];
    double low = fmin(first, last), high = fmax(first, last);
    *out = *scan;
    if (scan->bands < FEWEST_FOR_DERIVATIVE) return LOAM_OK;

    working_range range = scan->unit == LOAM_AXIS_NANOMETRE ? visible_and_near : mid_infrared;
    double spacing = fmax(range.spacing, (high - low) / (double)(scan->bands - 1));
    if (fmin(high, range.high) - fmax(low, range.low) > (range.high - range.low) / 4) {
        low = fmax(low, range.low);
        high = fmin(high, range.high);
    }
    spacing = ceil(fmax(spacing, (high - low) / MOST_BANDS));
    low = ceil(low / spacing) * spacing;
    if (high - low < FEWEST_FOR_DERIVATIVE * spacing) return LOAM_OK;

    out->bands = (size_t)((high - low) / spacing) + 1;
    double *axis = POOL_NEW(owner, double, out->bands);
    if (!axis) return OUT_OF_MEMORY(ctx);
    for (size_t j = 0; j < out->bands; j++) axis[j] = low + spacing * (double)j;
    out->axis = axis;
    return LOAM_OK;
}

const char *default_steps(const spectral_grid *grid)
{
    return grid->bands < FEWEST_FOR_DERIVATIVE ? "none" : "snv,savgol:1:2:7";
}
