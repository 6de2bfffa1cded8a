/* The passes over single vectors that a PLS component needs besides its product with X'X (linear/pls.c). */
#ifndef LOAM_KERNELS_PLS_H
#define LOAM_KERNELS_PLS_H

#include "kernels/dispatch.h"

/* The vectors of one fit, each of a padded() width. X is shifted but neither centred nor scaled; all but
 * `mean`, `scale`, `input` and `output` live in the centred and scaled space. */
typedef struct {
    size_t width;
    double *mean, *scale;   /* Of X's columns; a scale of 0 leaves a band out. */
    double *gradient;       /* E'f, for what is left of X and y. */
    double *direction;      /* Gives the component's scores from the undeflated X. */
    double *input, *output; /* output = X'X * input; `deflate` turns it into the loading. */
    double *coefficients;
    double *query, *query_left; /* A new spectrum, and what the components so far leave of it. */
} pls_vectors;

/* Products of the new direction. */
typedef struct {
    double with_mean, with_query, with_gradient, with_itself;
} pls_aim;

typedef struct {
    double centring;        /* rows * with_mean */
    double inverse_squares; /* 1 / t't */
    double gradient_step, query_score, coefficient_step;
} pls_deflation;

typedef struct {
    /* out = row - shift; adds it to `sums` and its square to `squares`. No padding is touched. */
    void (*take_row)(const double *row, const double *shift, size_t bands, double *out, double *sums,
                     double *squares);
    /* gradient *= stretch; direction = kept * direction + added * gradient; and the input for it. */
    pls_aim (*aim)(const pls_vectors *fit, double stretch, double kept, double added);
    /* Takes the component out. `norms` gets the squared lengths of `query_left` and `coefficients`. */
    void (*deflate)(const pls_vectors *fit, const pls_deflation *step, double norms[2]);
    /* Modified PLS: takes `squares` * loading^2 from each column's sum of squares, and sets the direction to
     * the gradient over their roots. A column at or below its `floor` is used up. */
    void (*correlate)(const pls_vectors *fit, double squares, double *column_squares, const double *floor);
} pls_kernels;

DECLARE_KERNELS(pls);

#endif
