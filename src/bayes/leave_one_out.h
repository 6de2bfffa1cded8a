/* How well a regression predicts each of its rows without it. */
#ifndef LOAM_BAYES_LEAVE_ONE_OUT_H
#define LOAM_BAYES_LEAVE_ONE_OUT_H

#include "bayes/sampler.h"

#define TRUSTED_PARETO_K 0.7

/* One part of a row, as predicted from the other rows. The density is that of the part alone, so a Dirichlet
 * model can be compared with separate ones. A store holds these as rows of numbers. */
typedef struct {
    double elpd, mean;
    double parameters; /* The row's share of the effective number of parameters. */
    double pareto_k, refitted;
} loo_record;

/* Estimates the records by importance sampling, into `out`: [row][part]. */
loam_status loo_estimate(loam_context *ctx, const regression *data, const posterior *fit, loo_record *out);

/* Makes the records with a Pareto k that is not trusted exact, by sampling without their rows.
 * Each refit has the plan's chains, on random streams that no other fit uses. */
loam_status loo_refit(loam_context *ctx, const regression *data, const sampling_plan *plan,
                      loo_record *records);

#endif
