/* The convex hull of a spectrum, for baselines and continua. */
#ifndef LOAM_SPECTRA_HULL_H
#define LOAM_SPECTRA_HULL_H

#include "spectra/spectra.h"

typedef enum { HULL_LOWER = 1, HULL_UPPER = -1 } hull_side;

/* Lists the bands that are corners of that side of the hull, in the grid's order, and returns how many.
 * Both ends are corners; a band on a straight edge is not. `corners` has room for every band. */
size_t hull_corners(const spectral_grid *grid, const double *values, hull_side side, size_t *corners);

#endif
