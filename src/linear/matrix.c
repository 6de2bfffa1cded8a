#include "linear/matrix.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "kernels/dense.h"

/* A task makes one block of the result, a slice of the depth at a time, so that its parts stay in L2. */
enum { BLOCK_ROWS = 96, BLOCK_COLUMNS = 240, SLICE = 128 };
enum { SCRATCH = BLOCK_ROWS * BLOCK_COLUMNS + SLICE * (BLOCK_ROWS + 3 * WIDEST_VECTOR) };

/* Below this many multiplications, starting a thread costs more than it saves. */
static const double worth_threads = 2e6;

typedef struct {
    matrix_view a, b;
    double *out, *scratch;
    bool lower_only;
    size_t blocks_across;
} multiplication;

/* Copies `rows` by `columns` of `m` from (row, column) to rows of `width`, zeroing the rest of each. */
static void pack(matrix_view m, size_t row, size_t column, size_t rows, size_t columns, size_t width,
                 double *out)
{
    for (size_t i = 0; i < rows; i++, out += width) {
        const double *from = m.values + (row + i) * m.row_step + column * m.column_step;
        if (m.column_step == 1)
            memcpy(out, from, columns * sizeof *out);
        else
            for (size_t j = 0; j < columns; j++) out[j] = from[j * m.column_step];
        for (size_t j = columns; j < width; j++) out[j] = 0;
    }
}

static loam_status multiply_block(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    const multiplication *job = shared;
    const dense_kernels *dense = KERNELS(ctx, dense);
    size_t row = index / job->blocks_across * BLOCK_ROWS, column = index % job->blocks_across * BLOCK_COLUMNS;
    size_t rows = min_size(BLOCK_ROWS, job->a.rows - row);
    size_t end = min_size(column + BLOCK_COLUMNS, job->lower_only ? row + rows : job->b.columns);
    if (end <= column) return LOAM_OK;

    double *block = job->scratch + worker * SCRATCH, *left = block + BLOCK_ROWS * BLOCK_COLUMNS;
    double *panel = left + SLICE * BLOCK_ROWS;
    for (size_t first = 0; first == 0 || first < job->a.columns; first += SLICE) {
        size_t depth = min_size(SLICE, job->a.columns - first);
        pack(job->a, row, first, rows, depth, depth, left);
        for (size_t j = column; j < end; j += dense->tile_columns) {
            size_t columns = min_size(dense->tile_columns, end - j), width = round_up(columns, dense->lanes);
            pack(job->b, first, j, depth, columns, width, panel);
            dense->multiply(&(product){rows, width, depth, left, depth, 1, panel, width, block + j - column,
                                       BLOCK_COLUMNS, first > 0});
        }
    }
    for (size_t i = 0; i < rows; i++)
        memcpy(job->out + (row + i) * job->b.columns + column, block + i * BLOCK_COLUMNS,
               (end - column) * sizeof *block);
    return LOAM_OK;
}

static loam_status multiply(loam_context *ctx, multiplication job)
{
    SCOPED_POOL(scratch);
    loam_context inner;
    context_quiet(ctx, &inner);
    if ((double)job.a.rows * (double)job.a.columns * (double)job.b.columns < worth_threads) inner.threads = 1;
    job.blocks_across = (job.b.columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
    size_t blocks = (job.a.rows + BLOCK_ROWS - 1) / BLOCK_ROWS * job.blocks_across;
    job.scratch = POOL_NEW(&scratch, double, parallel_workers(&inner, blocks) * SCRATCH);
    if (!job.scratch) return OUT_OF_MEMORY(ctx);
    return adopt_status(ctx, &inner, parallel_for(&inner, NULL, blocks, multiply_block, &job));
}

loam_status matrix_multiply(loam_context *ctx, matrix_view a, matrix_view b, double *out)
{
    return multiply(ctx, (multiplication){.a = a, .b = b, .out = out});
}

loam_status matrix_gram(loam_context *ctx, matrix_view a, double *out)
{
    TRY(multiply(ctx, (multiplication){.a = a, .b = transposed(a), .out = out, .lower_only = true}));
    for (size_t top = 0; top < a.rows; top += WIDEST_VECTOR)
        for (size_t j = top + 1; j < a.rows; j++)
            for (size_t i = top; i < min_size(top + WIDEST_VECTOR, j); i++)
                out[i * a.rows + j] = out[j * a.rows + i];
    return LOAM_OK;
}

void matrix_column_moments(const double *values, size_t rows, size_t columns, double *mean, double *sd)
{
    /* Summing differences from the first row keeps the mean of a constant column exact. */
    memset(mean, 0, columns * sizeof *mean);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) mean[j] += values[i * columns + j] - values[j];
    for (size_t j = 0; rows && j < columns; j++) mean[j] = values[j] + mean[j] / (double)rows;
    if (!sd) return;

    memset(sd, 0, columns * sizeof *sd);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) {
            double difference = values[i * columns + j] - mean[j];
            sd[j] += difference * difference;
        }
    for (size_t j = 0; j < columns; j++) {
        sd[j] = rows < 2 ? 0 : sqrt(sd[j] / (double)(rows - 1));
        if (is_rounding_noise(sd[j], mean[j])) sd[j] = 0;
    }
}
