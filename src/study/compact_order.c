#include "study/compact_order.h"

#include <stdlib.h>

#include "base/parallel.h"

enum { ROWS_MEASURED = 64 };

typedef struct {
    double value;
    size_t row;
} keyed_row;

typedef struct {
    matrix_view rows;
    size_t parts, *order;
    keyed_row *keyed;
} halving;

static double value_at(const halving *job, size_t place, size_t column)
{
    return job->rows.values[job->order[place] * job->rows.row_step + column * job->rows.column_step];
}

static size_t widest_column(const halving *job, size_t first, size_t end)
{
    size_t widest = 0;
    double most = 0;
    for (size_t column = 0; column < job->rows.columns; column++) {
        double count = 0, sum = 0, squares = 0;
        for (size_t i = first; i < end; i += 1 + (end - first) / ROWS_MEASURED, count++) {
            double value = value_at(job, i, column);
            sum += value;
            squares += value * value;
        }
        double spread = count * squares - sum * sum;
        if (spread > most) most = spread, widest = column;
    }
    return widest;
}

static int by_value(const void *left, const void *right)
{
    const keyed_row *a = left, *b = right;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : (a->row > b->row) - (a->row < b->row);
}

static loam_status sort_part(loam_context *ctx, void *shared, size_t part, size_t worker)
{
    (void)ctx, (void)worker;
    const halving *job = shared;
    size_t first = part * job->rows.rows / job->parts, end = (part + 1) * job->rows.rows / job->parts;
    size_t column = widest_column(job, first, end);
    for (size_t i = first; i < end; i++) job->keyed[i] = (keyed_row){value_at(job, i, column), job->order[i]};
    qsort(job->keyed + first, end - first, sizeof *job->keyed, by_value);
    for (size_t i = first; i < end; i++) job->order[i] = job->keyed[i].row;
    return LOAM_OK;
}

loam_status compact_order(loam_context *ctx, matrix_view rows, size_t parts, size_t *order)
{
    SCOPED_POOL(scratch);
    keyed_row *keyed = POOL_NEW(&scratch, keyed_row, rows.rows);
    if (!keyed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < rows.rows; i++) order[i] = i;
    for (halving job = {rows, 1, order, keyed}; job.parts < parts; job.parts *= 2)
        TRY(parallel_for(ctx, NULL, job.parts, sort_part, &job));
    return LOAM_OK;
}
