/* The passes over single vectors that a PLS component needs besides its product with X'X (linear/pls.c). */
#ifndef LOAM_KERNELS_PLS_H
#define LOAM_KERNELS_PLS_H

#include "kernels/dispatch.h"

/* The vectors of one fit, each of a padded() width. X is centred but not scaled; all but `input` and `output`
 * live in the scaled space. */
typedef struct {
    size_t width;
    double *scale;          /* Of X's columns; 0 leaves a band out. */
    double *input, *output; /* output = X'X * input */
    double *gradient;       /* E'f, for what is left of X and y. */
    double *direction;      /* Gives the component's scores from the undeflated X. */
    double *coefficients;
    double *query, *query_left; /* A new spectrum, and what is left of it so far. */
} pls_vectors;

/* Products of a vector. */
typedef struct {
    double with_query, with_gradient, with_itself;
} pls_products;

typedef struct {
    double inverse_squares; /* 1 / t't */
    double gradient_step, query_score, coefficient_step;
} pls_deflation;

typedef struct {
    /* With d = row - mean: mean += share * d, out = weight * d, squares += out^2. No padding is touched. */
    void (*take_row)(const double *row, size_t bands, double share, double weight, double *mean, double *out,
                     double *squares);

    /* Standard PLS. gradient = factor * previous - scale * output; returns its product with `current`. */
    double (*begin_gradient)(const pls_vectors *fit, const double *previous, double factor,
                             const double *current);
    /* gradient += factor * current; returns its products with `query_left` and itself. */
    pls_products (*end_gradient)(const pls_vectors *fit, const double *current, double factor);
    /* next = stretch * gradient, and the input for it; query_left -= coordinate * next. Returns the squared
     * length of `query_left`. */
    double (*extend_basis)(const pls_vectors *fit, double stretch, double coordinate, double *next);

    /* Modified PLS. Takes `squares` * loading^2 from each column's sum of squares, and sets the direction to
     * the gradient over their roots. A column at or below its `floor` is used up. */
    void (*correlate)(const pls_vectors *fit, double squares, double *column_squares, const double *floor);
    /* Stretches the gradient and the direction, sets the input for the latter, and returns its products. */
    pls_products (*aim)(const pls_vectors *fit, double stretch);
    /* Takes the component out, and turns `output` into its loading. `norms` gets the squared lengths of
     * `query_left` and `coefficients`. */
    void (*deflate)(const pls_vectors *fit, const pls_deflation *step, double norms[2]);
} pls_kernels;

DECLARE_KERNELS(pls);

#endif
