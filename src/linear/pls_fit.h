/* One PLS1 fit under way. pls.c prepares it and multiplies its input by X'X; a recurrence does the rest. */
#ifndef LOAM_LINEAR_PLS_FIT_H
#define LOAM_LINEAR_PLS_FIT_H

#include "kernels/pls.h"
#include "linear/pls.h"

/* A component whose variance is this share of the total is rounding error: the rank is reached. */
static const double pls_rank_share = 2e-15;

/* A gradient that shrinks this much in one step has vanished: y is fitted as well as it can be. */
static const double pls_vanished = 1e-10;

/* What standard PLS carries from one component to the next. */
typedef struct {
    double coupling; /* The length of the last gradient, as its recurrence gave it. */
    double shrink;   /* The true gradient's length, over that of the one before. */
    double query_score, direction_squares, direction_with_coefficients;
    double matrix_norm; /* An estimate, of the scaled X'X. */
    /* Bounds on how far the last two gradients are from right angles with those before. */
    double drift, drift_before;
    bool half_restored; /* The last gradient had its right angles restored, but not the one before. */
} lanczos_state;

typedef struct {
    const pls_problem *problem;
    const pls_kernels *pls;
    const cross_product *product;
    pls_vectors vectors;
    pls_component state;
    size_t most;            /* Components. */
    double gradient_length; /* The recurrences keep the vector itself at another length. */
    double least_squares;   /* t't of a real component whose direction has length 1. */
    double *earlier;        /* Room for the recurrence's `kept` * (most + 1) vectors. */
    double *column_squares, *column_floor;
    union {
        lanczos_state lanczos;
        pls_products aim; /* Modified PLS: of the direction. */
    };
    bool running;
} pls_fit;

typedef struct {
    size_t kept; /* Vectors per component. */
    /* Sets the first input, from the gradient X'y. */
    void (*start)(pls_fit *fit);
    /* Reports the component whose product has arrived, and sets the next input if there will be one. */
    bool (*advance)(pls_fit *fit);
} pls_recurrence;

extern const pls_recurrence pls_standard, pls_modified;

#endif
