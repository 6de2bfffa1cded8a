#include "kernels/triangular.h"

#include <math.h>

#include "kernels/vector.h"

enum { MOST_VECTORS = 8 };

/* Row `row` of `rows` loses each earlier row l, from `first`, times weights[l * step]. */
typedef struct {
    double *rows;
    const double *weights;
    size_t step, row;
} elimination;

INLINE void eliminate_panel(const elimination *job, size_t first, size_t column, int vectors)
{
    double *target = job->rows + job->row * job->step + column;
    vec sum[MOST_VECTORS];
    UNROLL
    for (int v = 0; v < vectors; v++) sum[v] = -vec_load(target + v * LANES);
    for (size_t l = first; l < job->row; l++) {
        vec weight = vec_splat(job->weights[l * job->step]);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sum[v] = vec_fma(weight, vec_load(job->rows + l * job->step + column + v * LANES), sum[v]);
    }
    UNROLL
    for (int v = 0; v < vectors; v++) vec_store(target + v * LANES, -sum[v]);
}

/* In lower triangular rows, those above a column are zero there. */
INLINE void eliminate(const elimination *job, size_t column, size_t end, bool lower)
{
    UNROLL
    for (int vectors = MOST_VECTORS; vectors > 0; vectors--)
        for (; column + vectors * LANES <= end; column += vectors * LANES)
            eliminate_panel(job, lower ? column : 0, column, vectors);
}

INLINE void scale(double *row, size_t from, size_t end, double factor)
{
    for (size_t i = from; i < end; i += LANES) vec_store(row + i, vec_load(row + i) * factor);
}

static bool factor(double *matrix, size_t size)
{
    size_t step = padded(size);
    for (size_t i = 0; i < size; i++) {
        double *row = matrix + i * step;
        size_t from = i / LANES * LANES;
        eliminate(&(elimination){matrix, matrix + i, step, i}, from, step, false);
        if (!(row[i] > 0 && row[i] < INFINITY)) return false;
        scale(row, from, step, 1 / sqrt(row[i]));
    }
    return true;
}

static void solve_transposed(const double *upper, size_t size, double *x)
{
    size_t step = padded(size);
    for (size_t i = 0; i < size; i++) {
        const double *row = upper + i * step;
        double value = x[i] *= 1 / row[i];
        size_t j = i + 1;
        for (; j % LANES && j < size; j++) x[j] -= value * row[j];
        for (; j + LANES <= size; j += LANES) vec_store(x + j, vec_load(x + j) - value * vec_load(row + j));
        for (; j < size; j++) x[j] -= value * row[j];
    }
}

static void solve(const double *upper, size_t size, double *x)
{
    size_t step = padded(size);
    for (size_t i = size; i-- > 0;) {
        const double *row = upper + i * step;
        vec sum = {0};
        size_t j = size;
        for (; j > i + 2 * LANES; j -= LANES)
            sum = vec_fma(vec_load(row + j - LANES), vec_load(x + j - LANES), sum);
        double value = x[i] - vec_sum(sum);
        while (--j > i) value -= row[j] * x[j];
        x[i] = value * (1 / row[i]);
    }
}

static void invert_transposed(const double *upper, size_t size, double *out)
{
    size_t step = padded(size);
    memset(out, 0, size * step * sizeof *out);
    for (size_t i = 0; i < size; i++) {
        size_t end = round_up(i + 1, LANES);
        out[i * step + i] = 1;
        eliminate(&(elimination){out, upper + i, step, i}, 0, end, true);
        scale(out + i * step, 0, end, 1 / upper[i * step + i]);
    }
}

DEFINE_KERNELS(triangular) = {factor, solve_transposed, solve, invert_transposed};
