#include "kernels/symmetric.h"

#include "kernels/vector.h"

/* A triangle is a run of panels of PANEL rows, each reaching to the end of its square on the diagonal.
 * A panel is a run of blocks of PANEL rows by one vector, so `apply` reads memory straight through. */
enum { PANEL = REGISTERS / 4, BLOCK = PANEL * LANES, ROW_BLOCK = 6, CACHE_LINE = 8, AHEAD = 16 * CACHE_LINE };

INLINE void add_to_blocks(double *blocks, int vectors, const double *down, const double *across, size_t count,
                          size_t width)
{
    vec sum[3][PANEL] = {{{0}}};
    UNROLL
    for (int i = 0; i < vectors * BLOCK; i += CACHE_LINE) __builtin_prefetch(blocks + i);
    for (; count > 0; count--, down += width, across += width) {
        vec columns[3];
        UNROLL
        for (int v = 0; v < vectors; v++) columns[v] = vec_load(across + v * LANES);
        UNROLL
        for (int i = 0; i < PANEL; i++) {
            UNROLL
            for (int v = 0; v < vectors; v++) sum[v][i] = vec_fma(vec_splat(down[i]), columns[v], sum[v][i]);
        }
    }
    UNROLL
    for (int i = 0; i < vectors * PANEL; i++)
        vec_store(blocks + i * LANES, vec_load(blocks + i * LANES) + sum[i / PANEL][i % PANEL]);
}

static void add_rows(double *triangle, size_t width, const double *rows, size_t count)
{
    for (size_t top = 0; top < width; top += PANEL) {
        size_t column = 0;
        UNROLL
        for (int vectors = 3; vectors > 0; vectors--)
            for (; column + vectors * LANES <= top + PANEL; column += vectors * LANES) {
                add_to_blocks(triangle, vectors, rows + top, rows + column, count, width);
                triangle += vectors * BLOCK;
            }
    }
}

/* Each value left of the diagonal square is used twice: for its row, and mirrored for its column. */
INLINE void apply_panel(const double *panel, size_t top, const double *in, double *out)
{
    vec row_sum[PANEL], factor[PANEL];
    UNROLL
    for (int i = 0; i < PANEL; i++) {
        row_sum[i] = (vec){0};
        factor[i] = vec_splat(in[top + i]);
    }
    for (size_t column = 0; column < top; column += LANES, panel += BLOCK) {
        vec input = vec_load(in + column), column_sum = vec_load(out + column);
        UNROLL
        for (int i = 0; i < PANEL; i++) {
            vec value = vec_load_once(panel + i * LANES);
            row_sum[i] = vec_fma(value, input, row_sum[i]);
            column_sum = vec_fma(value, factor[i], column_sum);
        }
        vec_store(out + column, column_sum);
        UNROLL
        for (int i = 0; i < BLOCK; i += CACHE_LINE) __builtin_prefetch(panel + AHEAD + i);
    }
    UNROLL
    for (int v = 0; v < PANEL / LANES; v++) {
        vec square = {0};
        UNROLL
        for (int i = 0; i < PANEL; i++)
            square = vec_fma(vec_load(panel + v * BLOCK + i * LANES), factor[i], square);
        vec_store(out + top + v * LANES, square + vec_sums(row_sum + v * LANES));
    }
}

static void apply(const double *triangle, size_t width, const double *in, double *out, size_t count)
{
    for (size_t top = 0; top < width; top += PANEL) {
        for (size_t v = 0; v < count; v++) apply_panel(triangle, top, in + v * width, out + v * width);
        triangle += (top + PANEL) * PANEL;
    }
}

typedef struct {
    size_t width;
    const double *in;
    double factor, *out;
} projection;

/* Adds `added` rows of `onto` with their weights, and finds the weights of the `weighed` rows of `along`. In
 * one loop, rows that are near by now fill the wait for those that are not. */
INLINE void project_rows(projection job, const double *onto, int added, const double *along, int weighed,
                         vec weights[ROW_BLOCK])
{
    vec products[ROW_BLOCK] = {{0}};
    for (size_t j = 0; j < job.width; j += LANES) {
        vec sum = vec_load(job.out + j);
        UNROLL
        for (int i = 0; i < added; i++) sum = vec_fma(vec_load(onto + i * job.width + j), weights[i], sum);
        if (added) vec_store(job.out + j, sum);
        vec input = weighed ? vec_load_once(job.in + j) : sum;
        UNROLL
        for (int i = 0; i < weighed; i++)
            products[i] = vec_fma(vec_load(along + i * job.width + j), input, products[i]);
    }
    UNROLL
    for (int i = 0; i < weighed; i++) weights[i] = vec_splat(job.factor * vec_sum(products[i]));
}

static void project(const double *along, const double *onto, size_t count, size_t width, const double *in,
                    double factor, double *out)
{
    projection job = {width, in, factor, out};
    vec weights[ROW_BLOCK] = {{0}};
    size_t step = ROW_BLOCK * width, blocks = count / ROW_BLOCK, rest = count % ROW_BLOCK;
    if (blocks) project_rows(job, onto, 0, along, ROW_BLOCK, weights);
    for (size_t b = 1; b < blocks; b++, onto += step)
        project_rows(job, onto, ROW_BLOCK, along += step, ROW_BLOCK, weights);
    UNROLL
    for (int rows = 0; rows < ROW_BLOCK; rows++) {
        if (rest != (size_t)rows) continue;
        if (blocks)
            project_rows(job, onto, ROW_BLOCK, along + step, rows, weights);
        else
            project_rows(job, onto, 0, along, rows, weights);
        if (rows) project_rows(job, blocks ? onto + step : onto, rows, along, 0, weights);
    }
}

DEFINE_KERNELS(symmetric) = {add_rows, apply, project};
