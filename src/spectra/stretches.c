#include "spectra/stretches.h"

#include <math.h>

/* One missing band doubles a step. */
static const double gap_ratio = 1.75;

bool same_axis(const spectral_grid *a, const spectral_grid *b)
{
    if (a->bands != b->bands) return false;
    for (size_t i = 0; i < a->bands; i++)
        if (a->axis[i] != b->axis[i]) return false;
    return true;
}

static double step_at(const spectral_grid *grid, size_t band)
{
    return fabs(grid->axis[band + 1] - grid->axis[band]);
}

static double median_of_three_steps(const spectral_grid *grid, size_t first)
{
    double a = step_at(grid, first), b = step_at(grid, first + 1), c = step_at(grid, first + 2);
    double low = a < b ? a : b, high = a < b ? b : a;
    return c < low ? low : c > high ? high : c;
}

bool gap_follows(const spectral_grid *grid, size_t band)
{
    /* Both sides must agree, so that a change from fine to coarse steps is no gap. */
    bool has_before = band >= 3, has_after = band + 4 < grid->bands;
    double limit = step_at(grid, band) / gap_ratio;
    if (has_before && median_of_three_steps(grid, band - 3) >= limit) return false;
    if (has_after && median_of_three_steps(grid, band + 1) >= limit) return false;
    return has_before || has_after;
}

size_t stretch_end(const spectral_grid *grid, size_t first)
{
    while (first + 1 < grid->bands && !gap_follows(grid, first)) first++;
    return first + 1;
}

static bool all_multiples(const double *axis, size_t count, double unit)
{
    for (size_t i = 0; i < count; i++)
        if (fabs(axis[i] / unit - nearbyint(axis[i] / unit)) > 1e-6) return false;
    return true;
}

bool evenly_spaced(const double *axis, size_t count)
{
    if (count < 3) return true;
    double step = (axis[count - 1] - axis[0]) / (double)(count - 1), worst = 0;
    for (size_t i = 0; i < count; i++) {
        double off = fabs(axis[i] - (axis[0] + (double)i * step));
        if (off > worst) worst = off;
    }
    if (worst <= 0.05 * fabs(step)) return true;

    /* Rounding moves a label by half a unit, and the line through the two ends by another half. */
    static const double units[] = {1, 0.1, 0.01};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (units[i] < 0.6 * fabs(step) && worst <= units[i] && all_multiples(axis, count, units[i]))
            return true;
    return false;
}
