/* The grid and the steps of a model for which the user has named none. */
#ifndef LOAM_MODEL_WORKING_GRID_H
#define LOAM_MODEL_WORKING_GRID_H

#include "spectra/spectra.h"

/* An even grid, at about the resolution that soil spectra have, over the useful part of a scan's range. */
loam_status working_grid(loam_context *ctx, pool *owner, const spectral_grid *scan, spectral_grid *out);

/* Whether these are spectra to smooth and differentiate, and not a few separate bands. */
bool has_room_for_steps(const spectral_grid *grid);

/* What follows that resampling. */
const char *default_steps(const spectral_grid *grid);

#endif
