/* How well a regression predicts each of its rows without it. */
#ifndef LOAM_BAYES_LEAVE_ONE_OUT_H
#define LOAM_BAYES_LEAVE_ONE_OUT_H

#include "bayes/sampler.h"

#define TRUSTED_PARETO_K 0.7

/* The columns of a row's record. Each part's predicted mean follows them. */
enum { LOO_ELPD, LOO_PARAMETERS, LOO_PARETO_K, LOO_REFITTED, LOO_MEANS };

/* Estimates the records by importance sampling, into `out`: [row][LOO_MEANS + parts]. */
loam_status loo_estimate(loam_context *ctx, const regression *data, const posterior *fit, double *out);

/* Makes the records with a Pareto k that is not trusted exact, by sampling without their rows.
 * Each refit has the plan's chains, on random streams that no other fit uses. */
loam_status loo_refit(loam_context *ctx, const regression *data, const sampling_plan *plan, double *records);

#endif
