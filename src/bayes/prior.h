/* The priors. Each log density has all its constants, and is that of the parameter's logarithm. */
#ifndef LOAM_BAYES_PRIOR_H
#define LOAM_BAYES_PRIOR_H

#include "bayes/regression.h"

#define INTERCEPT_SD 2.5

/* Gamma(0.01, 0.01) for shares; in a Gaussian model sigma is Exponential(1). */
double log_prior_precision(likelihood_kind kind, double precision);

/* The regularised horseshoe (Piironen and Vehtari 2017). A slope is normal, with the variance
 * 1 / (1 / local^2 + 1 / slab^2), where `local` is half-Cauchy of scale `global`. */
typedef struct {
    double global, slab;
} horseshoe;

static inline double horseshoe_variance(double local, double slab)
{
    return 1 / (1 / (local * local) + 1 / (slab * slab));
}

static inline double horseshoe_local_squared(double variance, double slab)
{
    return variance / (1 - variance / (slab * slab));
}

/* Whether the variance is far enough below the slab's for its local scale to be recovered. */
static inline bool is_below_slab(double variance, double slab)
{
    return variance > 0 && variance < slab * slab * (1 - 1e-14);
}

/* The scale of `global`'s own half-Cauchy prior, from a guess at the number of relevant predictors. */
double horseshoe_global_scale(double relevant, size_t predictors, size_t rows);

/* Of `global` and `slab`. */
double log_prior_horseshoe(horseshoe shape, double global_scale);

/* Of the slopes' variances, each multiplied by `factor`; minus infinity if one reaches slab^2. */
double log_prior_variances(horseshoe shape, const double *variances, size_t count, double factor);

#endif
