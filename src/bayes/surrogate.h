/* A Gaussian linear model that stands in for the likelihood of one part's coefficients:
 *
 *     precision^power * exp(-precision / 2 * (|target - A coefficients|^2 + misfit))
 *
 * It matches the likelihood's slope and curvature around an anchor, and a Gaussian likelihood everywhere.
 * Under it the coefficients can be integrated out, which leaves the target normal with the covariance
 * M = A diag(variances) A' + I / precision. A has the lesser of the data's rows and the coefficients as its
 * number of rows, so M is small whichever way the data are long. */
#ifndef LOAM_BAYES_SURROGATE_H
#define LOAM_BAYES_SURROGATE_H

#include "bayes/likelihood.h"
#include "kernels/dense.h"
#include "kernels/triangular.h"

/* The coefficients are the slopes and then the intercept. */
typedef struct {
    likelihood model;
    size_t coefficients;
    const double *columns; /* [coefficient][row], `model.step` apart: centred predictors, then ones. */
    const dense_kernels *dense;
    const triangular_kernels *triangular;
} design;

typedef struct {
    const design *data;
    size_t part, size, step; /* The rows of A, and that padded. */
    double *anchor, *spread; /* [row]: the linear predictor, and how far it strays. */
    double *weights;         /* [row]: the curvature there over the precision. */
    double anchor_precision;
    double *columns; /* [coefficient][size]: A by columns. */
    double *root;    /* With more rows than coefficients: A by rows, as a Cholesky factor. Else NULL. */
    double *target;
    double power, misfit;
    double *row_work, *work, *coefficient_work, *block_work;
} surrogate;

/* The covariance M, as `gram` and a factor of it make it. */
typedef struct {
    double *upper;       /* Its Cholesky factor. */
    double log_evidence; /* The surrogate, with the coefficients integrated out. */
} marginal;

/* How many rows of A the first `count` columns fill: fewer than all where A is a triangle. */
static inline size_t surrogate_reach(const surrogate *model, size_t count)
{
    return model->root ? count : model->size;
}

/* These two leave failure in `owner`. */
surrogate surrogate_new(pool *owner, const design *data, size_t part);
double *surrogate_square(pool *owner, const surrogate *model);

/* Moves the anchor. `linear` and its `spread` are [part][row]. */
loam_status surrogate_anchor(loam_context *ctx, surrogate *model, const double *linear, const double *spread,
                             double precision);

/* Follows a change in the other parts' linear predictors. This part's own is not read. */
void surrogate_aim(surrogate *model, const double *linear);

double surrogate_log_likelihood(surrogate *model, const double *coefficients, double precision);

/* The upper triangle of A diag(variances) A', over the slopes alone. */
void surrogate_gram(surrogate *model, const double *variances, double *gram);

/* For slopes whose variances are `factor` times those of `gram`. False if M cannot be factored. */
bool surrogate_marginal(surrogate *model, const double *gram, double factor, double precision, marginal *out);

/* Turns `coefficients + size` standard normal numbers into a draw of the coefficients from the surrogate's
 * posterior (Bhattacharya, Chakraborty and Mallick 2016). `variances` ends with the intercept's. */
void surrogate_draw(surrogate *model, const marginal *covariance, const double *variances, double precision,
                    const double *noise, double *coefficients);

/* Turns standard normal `noise` into a random one of those that surrogate_draw takes to `coefficients`. */
void surrogate_explain(surrogate *model, const marginal *covariance, const double *variances,
                       double precision, const double *coefficients, double *noise);

/* The kernel walks down `b`, which for a matrix beyond the cache is quick only a few rows at a time. */
void multiply_in_strips(const dense_kernels *dense, product job);

/* out = the sum of `count` rows of `step` values, each times its weight. */
void combine_rows(const dense_kernels *dense, const double *weights, const double *rows, size_t count,
                  size_t step, double *out);

#endif
