/* Each library sample's nearest other sample by moving correlation, without comparing most pairs. */
#ifndef LOAM_STUDY_TUNE_NEAREST_H
#define LOAM_STUDY_TUNE_NEAREST_H

#include "local/dissimilarity.h"
#include "local/neighbours.h"

/* Each row's nearest in another group, with a row of `out` per window. There are at least two groups. */
loam_status nearest_by_windows(loam_context *ctx, const loam_spectra *spectra, const size_t *groups,
                               const size_t *windows, size_t window_count, neighbour *out);

#endif
