#include "linear/cross_product.h"

#include <math.h>
#include <string.h>

/* Vectors of similar size go through a product together, at the size of their largest. */
enum { GROUP = 4 };

double *buffer_reserve(pool *owner, buffer *space, size_t size)
{
    if (size > space->size) {
        /* Outgrown blocks stay in the pool, so grow by enough to keep their sum in proportion. */
        size_t grown = max_size(size, space->size + space->size / 2);
        double *values = POOL_NEW(owner, double, grown);
        if (!values) return NULL;
        *space = (buffer){values, grown};
    }
    return space->values;
}

/* How many times longer than its arithmetic a pass takes, by the cache that this many values fit in. */
static double streaming_cost(double values)
{
    double megabytes = values * sizeof(double) / 1e6;
    return megabytes < 0.45 ? 1.25 : megabytes < 24 ? 2.1 : 5;
}

static product_way cheapest_way(const product_plan *plan)
{
    double width = (double)plan->width, most = (double)plan->sizes[plan->size_count - 1], all_rows = 0;
    for (size_t s = 0; s < plan->size_count; s++) all_rows += (double)plan->sizes[s];
    double vectors = (double)(plan->size_count * plan->vectors_per_size), repeats = (double)plan->repeats;
    double through_rows = 2 * width * all_rows * (double)plan->vectors_per_size * repeats;

    /* Vectors that share a pass over the triangle find it in L1. */
    double shared_pass = fmax(1.15, streaming_cost(width * width / 2) / (double)plan->vectors_per_size);
    double triangle = width * width * (0.6 * most + vectors * repeats * shared_pass);
    double rows = through_rows * streaming_cost(most * width);
    double panels = through_rows * 1.2 * ceil(vectors / GROUP) * GROUP / vectors + 16 * most * width;
    if (triangle <= rows && triangle <= panels) return BY_TRIANGLE;
    return rows <= panels ? BY_ROWS : BY_PANELS;
}

loam_status cross_product_start(loam_context *ctx, pool *owner, const product_plan *plan, cross_product *x)
{
    const dense_kernels *dense = KERNELS(ctx, dense);
    product_way way = plan->way == BY_CHEAPEST ? cheapest_way(plan) : plan->way;
    size_t width = plan->width, capacity = round_up(plan->sizes[plan->size_count - 1], 3 * WIDEST_VECTOR);
    size_t kept = way == BY_TRIANGLE ? triangle_size(width) : capacity * round_up(width, 3 * WIDEST_VECTOR);
    size_t transposed = way == BY_PANELS ? capacity * width : 0;
    size_t scores = way == BY_PANELS ? capacity * VECTORS_AT_ONCE : 0;

    buffer space = x->space;
    double *values = buffer_reserve(owner, &space, kept + transposed + scores + ROWS_AT_ONCE * width);
    if (!values) return OUT_OF_MEMORY(ctx);
    *x = (cross_product){.dense = dense,
                         .symmetric = KERNELS(ctx, symmetric),
                         .way = way,
                         .width = width,
                         .capacity = capacity,
                         .kept = values,
                         .transposed = values + kept,
                         .scores = values + kept + transposed,
                         .incoming = values + kept + transposed + scores,
                         .space = space};
    if (way == BY_TRIANGLE) memset(x->kept, 0, kept * sizeof(double));
    return LOAM_OK;
}

double *cross_product_next_rows(const cross_product *x)
{
    return x->way == BY_ROWS ? x->kept + x->rows * x->width : x->incoming;
}

/* `kept` has panels of X's columns and `transposed` has panels of its rows, each `tile` wide. */
static void pack_rows(const cross_product *x, size_t count)
{
    size_t tile = x->dense->tile_columns, width = x->width;
    for (size_t i = 0; i < count; i++) {
        size_t row = x->rows + i;
        const double *values = x->incoming + i * width;
        double *panel = x->transposed + row / tile * tile * width;
        if (row % tile == 0) memset(panel, 0, tile * width * sizeof *panel);
        for (size_t j = 0; j < width; j++) panel[j * tile + row % tile] = values[j];
        for (size_t j = 0; j < width; j += tile)
            memcpy(x->kept + j * x->capacity + row * tile, values + j,
                   min_size(tile, width - j) * sizeof *values);
    }
}

void cross_product_add_rows(cross_product *x, size_t count)
{
    if (x->way == BY_TRIANGLE) x->symmetric->add_rows(x->kept, x->width, x->incoming, count);
    if (x->way == BY_PANELS) pack_rows(x, count);
    x->rows += count;
}

/* Groups are counted from the last vector, so that an incomplete one has the fewest rows. */
static size_t group_end(size_t first, size_t count)
{
    return first + (count - first - 1) % GROUP + 1;
}

/* scores[v] = X in[v], cut off at sizes[v]. */
static void score_panels(const cross_product *x, const size_t *sizes, const double *in, size_t count)
{
    size_t tile = x->dense->tile_columns, most = sizes[count - 1];
    for (size_t row = 0, first = 0; row < most; row += tile) {
        while (sizes[group_end(first, count) - 1] <= row) first = group_end(first, count);
        x->dense->multiply(&(product){count - first, tile, x->width, in + first * x->width, x->width, 1,
                                      x->transposed + row * x->width, tile,
                                      x->scores + first * x->capacity + row, x->capacity, false});
    }
    for (size_t v = 0; v < count; v++)
        memset(x->scores + v * x->capacity + sizes[v], 0,
               (sizes[group_end(v, count) - 1] - sizes[v]) * sizeof(double));
}

static void apply_panels(const cross_product *x, const size_t *sizes, const double *in, double *out,
                         size_t count)
{
    score_panels(x, sizes, in, count);
    size_t tile = x->dense->tile_columns;
    for (size_t band = 0; band < x->width; band += tile)
        for (size_t first = 0, end; first < count; first = end) {
            end = group_end(first, count);
            x->dense->multiply(&(product){end - first, min_size(tile, x->width - band), sizes[end - 1],
                                          x->scores + first * x->capacity, x->capacity, 1,
                                          x->kept + band * x->capacity, tile, out + first * x->width + band,
                                          x->width, false});
        }
}

void cross_product_apply(const cross_product *x, const size_t *sizes, const double *in, double *out,
                         size_t count)
{
    if (x->way == BY_TRIANGLE) {
        x->symmetric->apply(x->kept, x->width, in, out, count);
    } else if (x->way == BY_PANELS) {
        apply_panels(x, sizes, in, out, count);
    } else {
        memset(out, 0, count * x->width * sizeof *out);
        for (size_t v = 0; v < count; v++)
            x->symmetric->project(x->kept, x->kept, sizes[v], x->width, in + v * x->width, 1,
                                  out + v * x->width);
    }
}
