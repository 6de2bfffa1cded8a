/* Draws from a regression's posterior, a chain to a thread. The draws do not depend on the threads. */
#ifndef LOAM_BAYES_SAMPLER_H
#define LOAM_BAYES_SAMPLER_H

#include "bayes/diagnostics.h"
#include "bayes/regression.h"

typedef struct {
    size_t chains, warmup, draws; /* The last two for each chain. */
    size_t thinning;              /* Iterations for each draw. */
    size_t seed, first_stream;    /* Chain i uses random stream `first_stream` + i. */
} sampling_plan;

loam_status sample_posterior(loam_context *ctx, pool *owner, const regression *data,
                             const sampling_plan *plan, posterior *out);

typedef struct {
    posterior draws;
    convergence *each; /* [variable] */
    double acceptance; /* The share of the surrogate's proposals that were accepted. */
} checked_posterior;

/* The same, with diagnostics. Chains that have not converged are run longer, up to `longest` times the plan's
 * iterations; `plan` is left as it was last used. */
loam_status sample_until_converged(loam_context *ctx, pool *owner, const regression *data, size_t longest,
                                   sampling_plan *plan, checked_posterior *out);

/* The linear predictors of `count` rows of standardised predictors, as [part][row][draw]. */
loam_status posterior_linear(loam_context *ctx, const posterior *fit, const double *x, size_t count,
                             double *out);

#endif
