#include "study/compact_order.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"

typedef struct {
    matrix_view rows;
    size_t parts, *order;
} halving;

static double value_at(const matrix_view *rows, size_t row, size_t column)
{
    return rows->values[row * rows->row_step + column * rows->column_step];
}

static int by_first_column(const void *left, const void *right, void *rows)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    double x = value_at(rows, a, 0), y = value_at(rows, b, 0);
    return x != y ? (x > y) - (x < y) : (a > b) - (a < b);
}

static loam_status sort_part(loam_context *ctx, void *shared, size_t part, size_t worker)
{
    (void)ctx, (void)worker;
    enum { ROWS_MEASURED = 64 };
    const halving *job = shared;
    size_t first = part * job->rows.rows / job->parts, end = (part + 1) * job->rows.rows / job->parts;
    matrix_view widest = job->rows;
    double most = 0;
    for (size_t column = 0; column < job->rows.columns; column++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = first; i < end; i += 1 + (end - first) / ROWS_MEASURED) {
            double value = value_at(&job->rows, job->order[i], column);
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        if (high - low <= most) continue;
        most = high - low;
        widest.values = job->rows.values + column * job->rows.column_step;
    }
    qsort_r(job->order + first, end - first, sizeof *job->order, by_first_column, &widest);
    return LOAM_OK;
}

loam_status compact_order(loam_context *ctx, matrix_view rows, size_t parts, size_t *order)
{
    for (size_t i = 0; i < rows.rows; i++) order[i] = i;
    for (halving job = {rows, 1, order}; job.parts < parts; job.parts *= 2)
        TRY(parallel_for(ctx, NULL, job.parts, sort_part, &job));
    return LOAM_OK;
}
