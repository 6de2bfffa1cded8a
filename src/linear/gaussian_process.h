/* Regression by a Gaussian process with mean 0 and a Matérn 3/2 covariance (Rasmussen and Williams 2006).
 * Points are known by their distances alone: `size` rows of padded(size) values. */
#ifndef LOAM_LINEAR_GAUSSIAN_PROCESS_H
#define LOAM_LINEAR_GAUSSIAN_PROCESS_H

#include "base/context.h"

typedef struct {
    double length;
    /* Variances, as shares of the process's own: of each point's noise, and of an offset common to all. */
    double noise, offset;
} process_settings;

/* The length and noise with the greatest marginal likelihood for each of `count` centred responses, which
 * share all the cubic work. Calls LAPACK, so not from a worker. */
loam_status process_tune(loam_context *ctx, const double *distances, size_t size,
                         const double *const *responses, size_t count, process_settings *out);

typedef struct {
    process_settings settings;
    size_t size;
    double *weights; /* The caller's: room for `size`. */
    double *factor;  /* Likewise for `size` rows of padded(size). Only fitting and holding out need it. */
} process;

loam_status process_fit(loam_context *ctx, const double *distances, const double *response, process *fit);

/* Fits another response with the same settings, which saves the cubic work. */
void process_refit(loam_context *ctx, const double *response, process *fit);

/* From a point's padded(size) distances to those of the fit. `scratch` has as much room. */
double process_predict(loam_context *ctx, const process *fit, const double *distances, double *scratch);

/* Each point's response less its prediction from the other groups, without fitting again.
 * Groups are numbered from 0 and below the size; NULL makes each point its own. */
loam_status process_held_out_errors(loam_context *ctx, const process *fit, const size_t *groups, double *out);

#endif
