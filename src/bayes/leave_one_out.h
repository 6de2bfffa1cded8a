/* How well a regression predicts each of its rows without that row's group. */
#ifndef LOAM_BAYES_LEAVE_ONE_OUT_H
#define LOAM_BAYES_LEAVE_ONE_OUT_H

#include "bayes/sampler.h"

#define TRUSTED_PARETO_K 0.7

/* One part of a row, as predicted from the other groups. The density is that of the part alone, so a
 * Dirichlet model can be compared with separate ones. A store holds these as rows of numbers. */
typedef struct {
    double elpd, mean;
    double parameters; /* The row's share of the effective number of parameters. */
    double pareto_k, refitted;
} loo_record;

/* Rows that are left out together, numbered from 0 without gaps. */
typedef struct {
    size_t count, *of_row;
} row_groups;

/* Estimates the records by importance sampling, into `out`: [row][part]. */
loam_status loo_estimate(loam_context *ctx, const regression *data, row_groups groups, const posterior *fit,
                         loo_record *out);

/* Replaces the records with a Pareto k that is not trusted, by sampling without their groups. `plan` is that
 * of the whole fit; refits are shorter, and use random streams of their own. */
loam_status loo_refit(loam_context *ctx, const regression *data, row_groups groups, sampling_plan plan,
                      loo_record *records);

#endif
