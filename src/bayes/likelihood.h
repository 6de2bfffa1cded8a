/* The likelihoods, as functions of the linear predictors and the precision. */
#ifndef LOAM_BAYES_LIKELIHOOD_H
#define LOAM_BAYES_LIKELIHOOD_H

#include "bayes/regression.h"
#include "kernels/shares.h"

/* Linear predictors are passed as [part][row], with `step` values a part. */
typedef struct {
    likelihood_kind kind;
    size_t rows, parts, step;
    const double *observed; /* Gaussian values, or the logarithms of the shares and of the remainder. */
    const shares_kernels *kernels;
} likelihood;

/* Check `owner` for failure. */
likelihood likelihood_of(const loam_context *ctx, pool *owner, const regression *data);

/* The sum of the rows' log densities, which are left in `pointwise` (`step` values). */
double log_likelihood(const likelihood *model, const double *linear, double precision, double *pointwise);

/* The linear predictor that fits a row exactly. */
double likelihood_link(const likelihood *model, size_t part, size_t row);

/* The mean of each part and then of the remainder, from one row's linear predictors.
 * `out` may be `linear`. */
void mean_shares(const double *linear, size_t parts, double *out);

/* The derivatives of one row's log density. `linear` has that row's predictor of each part. */
typedef struct {
    double linear, precision;
} likelihood_score;

likelihood_score likelihood_row_score(const likelihood *model, size_t row, const double *linear,
                                      double precision, size_t part);

/* The same, averaged over two points `spread` either side in the part's linear predictor. `curvature` gets
 * minus the second derivative between them, raised where it is too small for a Newton step to be safe. */
likelihood_score likelihood_row_average(const likelihood *model, size_t row, const double *linear,
                                        double spread, double precision, size_t part, double *curvature);

#endif
