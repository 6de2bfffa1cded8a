#include "kernels/dense.h"

#include "kernels/vector.h"

/* The sums of a tile fill three quarters of the registers. */
enum { TILE_VECTORS = 3, TILE_ROWS = REGISTERS / 4 };

INLINE void multiply_tile(const product *job, size_t row, size_t column, int rows, int vectors)
{
    const double *a = job->a + row * job->a_row, *b = job->b + column;
    double *c = job->c + row * job->c_row + column;
    const size_t a_row = job->a_row, a_step = job->a_step, b_step = job->b_step, c_row = job->c_row;
    vec sum[TILE_ROWS][TILE_VECTORS];
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[i][v] = job->add ? vec_load(c + i * c_row + v * LANES) : (vec){0};
    }
    for (size_t left = job->depth; left > 0; left--, a += a_step, b += b_step) {
        vec from_b[TILE_VECTORS];
        UNROLL
        for (int v = 0; v < vectors; v++) from_b[v] = vec_load(b + v * LANES);
        UNROLL
        for (int i = 0; i < rows; i++) {
            vec from_a = vec_splat(a[i * a_row]);
            UNROLL
            for (int v = 0; v < vectors; v++) sum[i][v] = vec_fma(from_a, from_b[v], sum[i][v]);
        }
    }
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++) vec_store(c + i * c_row + v * LANES, sum[i][v]);
    }
}

INLINE void multiply_panel(const product *job, size_t column, int vectors)
{
    size_t row = 0;
    UNROLL
    for (int rows = TILE_ROWS; rows > 0; rows /= 2)
        for (; row + rows <= job->rows; row += rows) multiply_tile(job, row, column, rows, vectors);
}

static void multiply(const product *job)
{
    size_t column = 0;
    UNROLL
    for (int vectors = TILE_VECTORS; vectors > 0; vectors--)
        for (; column + vectors * LANES <= job->columns; column += vectors * LANES)
            multiply_panel(job, column, vectors);
}

static double dot(const double *x, const double *y, size_t count)
{
    vec sum[4] = {{0}};
    size_t i = 0;
    for (; i + 4 * LANES <= count; i += 4 * LANES) {
        UNROLL
        for (int v = 0; v < 4; v++)
            sum[v] = vec_fma(vec_load(x + i + v * LANES), vec_load(y + i + v * LANES), sum[v]);
    }
    for (; i + LANES <= count; i += LANES) sum[0] = vec_fma(vec_load(x + i), vec_load(y + i), sum[0]);
    double total = vec_sum((sum[0] + sum[1]) + (sum[2] + sum[3]));
    for (; i < count; i++) total += x[i] * y[i];
    return total;
}

static void add_scaled(double *y, double factor, const double *x, size_t count)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vec_store(y + i, vec_fma(vec_splat(factor), vec_load(x + i), vec_load(y + i)));
    for (; i < count; i++) y[i] += factor * x[i];
}

DEFINE_KERNELS(dense) = {LANES, TILE_ROWS, TILE_VECTORS *LANES, multiply, dot, add_scaled};
