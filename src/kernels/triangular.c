#include "kernels/triangular.h"

#include <math.h>

#include "kernels/vector.h"

/* Rows lose the earlier ones a tile at a time, so that those are read once for several. */
enum { TILE_ROWS = 4, TILE_VECTORS = REGISTERS * 3 / 16, MOST_VECTORS = 8 };

/* Row `row` + r of `rows` loses each row l, from `first` to before `end`, times weights[l * step + r]. */
typedef struct {
    double *rows;
    const double *weights;
    size_t step, row, first, end;
} elimination;

INLINE void eliminate_tile(const elimination *job, size_t first, size_t column, int rows, int vectors)
{
    const size_t step = job->step;
    double *target = job->rows + job->row * step + column;
    vec sum[TILE_ROWS][MOST_VECTORS];
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++) sum[r][v] = -vec_load(target + r * step + v * LANES);
    }
    for (size_t l = first; l < job->end; l++) {
        UNROLL
        for (int r = 0; r < rows; r++) {
            vec weight = vec_splat(job->weights[l * step + r]);
            UNROLL
            for (int v = 0; v < vectors; v++)
                sum[r][v] = vec_fma(weight, vec_load(job->rows + l * step + column + v * LANES), sum[r][v]);
        }
    }
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++) vec_store(target + r * step + v * LANES, -sum[r][v]);
    }
}

/* In lower triangular rows, those above a column are zero there. */
INLINE void eliminate(const elimination *job, int rows, size_t column, size_t end, bool lower)
{
    UNROLL
    for (int vectors = rows > 1 ? TILE_VECTORS : MOST_VECTORS; vectors > 0; vectors--)
        for (; column + vectors * LANES <= end; column += vectors * LANES)
            eliminate_tile(job, lower ? max_size(job->first, column) : job->first, column, rows, vectors);
}

/* The first row that row `i` has yet to lose, once its tile has lost those above. Rows past the last whole
 * tile have none. */
INLINE size_t tile_start(size_t i, size_t size)
{
    size_t start = i / TILE_ROWS * TILE_ROWS;
    return start + TILE_ROWS <= size ? start : 0;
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
        size_t from = i / LANES * LANES, first = tile_start(i, size);
        if (i > 0 && i == first)
            eliminate(&(elimination){matrix, matrix + i, step, i, 0, i}, TILE_ROWS, from, step, false);
        else
            eliminate(&(elimination){matrix, matrix + i, step, i, first, i}, 1, from, step, false);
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
        size_t end = round_up(i + 1, LANES), first = tile_start(i, size);
        if (i > 0 && i == first)
            eliminate(&(elimination){out, upper + i, step, i, 0, i}, TILE_ROWS, 0, end, true);
        else
            eliminate(&(elimination){out, upper + i, step, i, first, i}, 1, 0, end, true);
        out[i * step + i] = 1;
        scale(out + i * step, 0, end, 1 / upper[i * step + i]);
    }
}

DEFINE_KERNELS(triangular) = {factor, solve_transposed, solve, invert_transposed};
