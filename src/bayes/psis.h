/* Pareto-smoothed importance sampling (Vehtari and others 2024), to leave one observation out. */
#ifndef LOAM_BAYES_PSIS_H
#define LOAM_BAYES_PSIS_H

#include "base/context.h"

typedef struct {
    double elpd;           /* The log density of the observation, had it been left out. */
    double parameters;     /* Its share of the effective number of parameters. */
    double pareto_k;       /* Above 0.7 the estimate is not to be trusted. */
    double effective_size; /* Of the weighted draws. */
} psis_estimate;

/* The effective size of the likelihoods over their number. `work` has room for `draws` values. */
double psis_efficiency(const loam_context *ctx, const double *log_likelihoods, size_t chains, size_t draws,
                       double *work);

/* From an observation's log likelihood in each draw. `weights` gets the draws' weights, which sum to 1. */
loam_status psis_leave_out(loam_context *ctx, const double *log_likelihoods, size_t draws, double efficiency,
                           double *weights, psis_estimate *out);

double log_mean_exp(const double *values, size_t count);

/* The standard error of the sum of pointwise values. */
double error_of_sum(const double *values, size_t count);

#endif
