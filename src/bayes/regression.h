/* A Bayesian linear regression, and draws from its posterior. docs/peat.md states the models. */
#ifndef LOAM_BAYES_REGRESSION_H
#define LOAM_BAYES_REGRESSION_H

#include "base/context.h"

/* Shares of a whole are beta distributed for one part, and Dirichlet for several. */
typedef enum { LIKELIHOOD_GAUSSIAN, LIKELIHOOD_SHARES } likelihood_kind;

typedef struct {
    likelihood_kind likelihood;
    size_t rows, predictors, parts; /* Each part has a linear predictor. A Gaussian model has one part. */
    const double *x;                /* [row][predictor], standardised. */
    /* [part][row]. Shares lie strictly between 0 and 1, as does their sum; Gaussian values are standardised.
     */
    const double *y;
    const double *slope_sd; /* [predictor] for a normal prior; NULL for the regularised horseshoe. */
    double global_scale;    /* Of the horseshoe. */
} regression;

/* The variables of a draw: for each part its slopes and these, and last of all the precision. */
enum { AFTER_SLOPES_INTERCEPT, AFTER_SLOPES_GLOBAL, AFTER_SLOPES_SLAB };

typedef struct {
    likelihood_kind likelihood;
    size_t predictors, parts, chains, draws; /* `draws` counts those of all chains, chain after chain. */
    bool horseshoe;                          /* Without it a part ends with its intercept. */
    const double *centre;                    /* [predictor]: where the linear predictor is the intercept. */
    double *values;                          /* [variable][draw] */
} posterior;

static inline size_t variables_per_part(const posterior *fit)
{
    return fit->predictors + (fit->horseshoe ? 3 : 1);
}

static inline size_t posterior_variables(const posterior *fit)
{
    return fit->parts * variables_per_part(fit) + 1;
}

/* The draws of one of a part's variables. */
static inline double *posterior_of(const posterior *fit, size_t part, size_t variable)
{
    return fit->values + (part * variables_per_part(fit) + variable) * fit->draws;
}

/* Phi for shares, and 1 / sigma^2 in a Gaussian model. */
static inline double *posterior_precision(const posterior *fit)
{
    return posterior_of(fit, fit->parts, 0);
}

#endif
