#include "spectra/hull.h"

/* Andrew's monotone chain. */
size_t hull_corners(const spectral_grid *grid, const double *values, hull_side side, size_t *corners)
{
    const double *x = grid->axis, *y = values;
    double turn = x[grid->bands - 1] < x[0] ? -side : side;
    size_t count = 0;
    for (size_t i = 0; i < grid->bands; i++) {
        for (; count >= 2; count--) {
            size_t a = corners[count - 2], b = corners[count - 1];
            if (turn * ((x[b] - x[a]) * (y[i] - y[a]) - (y[b] - y[a]) * (x[i] - x[a])) > 0) break;
        }
        corners[count++] = i;
    }
    return count;
}
