/* PLS1 on nested sets of rows: the first 150 neighbours, the first 160, and so on.
 *
 * X is never deflated. A component needs one product with X'X (Dayal and MacGregor 1997), which grows with
 * the rows instead of starting afresh; scaling is applied around that product. */
#ifndef LOAM_LINEAR_PLS_H
#define LOAM_LINEAR_PLS_H

#include "linear/cross_product.h"

typedef struct {
    size_t components; /* At most; a fit stops at the rank of its rows. */
    bool scale;        /* Divide each band by its sd among the rows. */
    bool modified;     /* Weights are correlations with y, not covariances. */
} pls_settings;

/* A fit after `number` components. Every fit is reported with 0 first. */
typedef struct {
    size_t size_index, response, number;
    /* For the query: its prediction, which starts at the response's mean, and the sums of squares of what is
     * left of it and of the coefficients, in the centred and scaled space. */
    double prediction, left_squares, coefficient_squares;
    double score_squares; /* t't */
    /* Per band, valid during the call: `mean` only at number 0, and the last two only without a query. */
    const double *mean, *scale, *direction, *coefficients;
} pls_component;

typedef struct {
    size_t bands;
    const double *const *rows;
    const size_t *sizes; /* At least 1, and never falling. */
    size_t size_count;
    const double *const *responses; /* [response][position in `rows`] */
    size_t response_count;
    const double *query; /* May be NULL. */
    void (*on_component)(void *user, const pls_component *component);
    void *user;
    product_way way; /* Left at BY_CHEAPEST but in tests. */
} pls_problem;

/* Scratch space for one thread; it allocates from a pool of its own. NULL if memory runs out. */
typedef struct pls_workspace pls_workspace;
pls_workspace *pls_workspace_new(pool *owner);

/* Fits every response at every size. */
loam_status pls_solve(loam_context *ctx, pls_workspace *work, const pls_settings *settings,
                      const pls_problem *problem);

#endif
