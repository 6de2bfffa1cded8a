/* Weighted-average PLS (Shenk, Westerhaus and Berzaghi 1997): the predictions with each number of
 * components, weighted by how well they rebuild the spectrum and how small their coefficients are. */
#ifndef LOAM_LOCAL_WEIGHTED_PLS_H
#define LOAM_LOCAL_WEIGHTED_PLS_H

#include "linear/pls.h"

typedef struct {
    pls_settings pls;
    size_t fewest_components; /* A fit that stops short of this gives its last prediction. */
} weighted_settings;

/* Predicts the problem's query; its listener is not used. `out` is [size][response]. */
loam_status weighted_pls(loam_context *ctx, pls_workspace *work, const weighted_settings *settings,
                         const pls_problem *problem, double *out);

#endif
