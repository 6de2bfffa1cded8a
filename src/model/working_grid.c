#include "model/working_grid.h"

#include <math.h>

enum { MOST_BANDS = 600, FEWEST_FOR_DERIVATIVE = 40 };

typedef struct {
    double low, high, spacing;
} working_range;

/* Outside these ranges common detectors are noisy, or other instruments have no bands. */
static const working_range mid_infrared = {600, 4000, 8}, visible_and_near = {400, 2500, 4},
                           mid_infrared_in_nm = {2500, 16666, 24};

bool has_room_for_steps(const spectral_grid *grid)
{
    return grid->bands >= FEWEST_FOR_DERIVATIVE;
}

static bool covers_much_of(working_range scan, working_range range)
{
    return fmin(scan.high, range.high) - fmax(scan.low, range.low) > (range.high - range.low) / 4;
}

/* Whole numbers where they leave enough bands; else the scan's own number of bands, evenly. */
static working_range choose_range(const spectral_grid *scan)
{
    double first = scan->axis[0], last = scan->axis[scan->bands - 1];
    working_range own = {fmin(first, last), fmax(first, last),
                         fabs(last - first) / (double)(scan->bands - 1)};
    working_range usual = scan->unit != LOAM_AXIS_NANOMETRE         ? mid_infrared
                          : covers_much_of(own, mid_infrared_in_nm) ? mid_infrared_in_nm
                                                                    : visible_and_near;
    if (covers_much_of(own, usual)) {
        own.low = fmax(own.low, usual.low);
        own.high = fmin(own.high, usual.high);
    }
    own.spacing = fmax(own.spacing, (own.high - own.low) / MOST_BANDS);
    double spacing = ceil(fmax(own.spacing, usual.spacing) - 1e-9), low = ceil(own.low / spacing) * spacing;
    return own.high - low < FEWEST_FOR_DERIVATIVE * spacing ? own : (working_range){low, own.high, spacing};
}

loam_status working_grid(loam_context *ctx, pool *owner, const spectral_grid *scan, spectral_grid *out)
{
    *out = *scan;
    if (!has_room_for_steps(scan)) return LOAM_OK;
    working_range range = choose_range(scan);
    out->bands = (size_t)((range.high - range.low) / range.spacing + 1e-9) + 1;
    double *axis = POOL_NEW(owner, double, out->bands);
    if (!axis) return OUT_OF_MEMORY(ctx);
    for (size_t j = 0; j < out->bands; j++) axis[j] = range.low + range.spacing * (double)j;
    out->axis = axis;
    return LOAM_OK;
}

const char *default_steps(const spectral_grid *grid)
{
    return has_room_for_steps(grid) ? "snv,savgol:1:2:7" : "none";
}
