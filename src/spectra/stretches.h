/* An axis as stretches of bands with gaps between them, as where the CO2 bands were cut out. */
#ifndef LOAM_SPECTRA_STRETCHES_H
#define LOAM_SPECTRA_STRETCHES_H

#include "spectra/spectra.h"

bool same_axis(const spectral_grid *a, const spectral_grid *b);

/* Whether the step from `band` to the next is much wider than the steps around it. */
bool gap_follows(const spectral_grid *grid, size_t band);

/* One past the last band of the stretch that starts at `first`. */
size_t stretch_end(const spectral_grid *grid, size_t first);

/* Whether these positions are evenly spaced, allowing for labels that were rounded. */
bool evenly_spaced(const double *axis, size_t count);

#endif
