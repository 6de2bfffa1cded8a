/* Multiplies vectors by X'X while X gains rows, in whichever of three ways is cheapest for the job. */
#ifndef LOAM_LINEAR_CROSS_PRODUCT_H
#define LOAM_LINEAR_CROSS_PRODUCT_H

#include "kernels/dense.h"
#include "kernels/symmetric.h"

typedef enum {
    BY_CHEAPEST,
    BY_TRIANGLE, /* Keep X'X. For few bands and many products; only the newest X can be used. */
    BY_ROWS,     /* Keep X and pass over it for each vector. For one or two fits. */
    BY_PANELS    /* Keep X packed for matrix products with all vectors at once. For many bands and fits. */
} product_way;

/* Memory that is reused from job to job and grows as needed. */
typedef struct {
    double *values;
    size_t size;
} buffer;

/* Room for `size` values, not zeroed; NULL if memory runs out. */
double *buffer_reserve(pool *owner, buffer *space, size_t size);

enum { ROWS_AT_ONCE = 16, VECTORS_AT_ONCE = 16 };

typedef struct {
    size_t width;        /* padded() */
    const size_t *sizes; /* The numbers of rows at which X is used, never falling. */
    size_t size_count;
    size_t vectors_per_size, repeats; /* How much will be asked at each size. */
    product_way way;
} product_plan;

typedef struct {
    const dense_kernels *dense;
    const symmetric_kernels *symmetric;
    product_way way;
    size_t width, rows, capacity;
    double *kept, *transposed, *incoming, *scores;
    buffer space;
} cross_product;

/* Starts with no rows. `x` is zeroed, or left from an earlier job with the same owner. */
loam_status cross_product_start(loam_context *ctx, pool *owner, const product_plan *plan, cross_product *x);

/* Write up to ROWS_AT_ONCE rows, padding and all, where the first says; then call the second. */
double *cross_product_next_rows(const cross_product *x);
void cross_product_add_rows(cross_product *x, size_t count);

/* out[v] = X'X in[v] for the first sizes[v] rows of X, for up to VECTORS_AT_ONCE vectors. Sizes never fall.
 */
void cross_product_apply(const cross_product *x, const size_t *sizes, const double *in, double *out,
                         size_t count);

#endif
