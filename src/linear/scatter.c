#include "linear/scatter.h"

#include <string.h>

#include "base/parallel.h"
#include "kernels/dense.h"

/* A slab of rows is centred once, into panels of a tile's width. A task keeps a few panels in L2. */
enum { SLAB_ROWS = 192, TASK_PANELS = 6 };

/* Below this many multiplications a slab, starting a thread costs more than it saves. */
static const double worth_threads = 4e6;

typedef struct {
    const double *values, *mean; /* The slab's rows. */
    size_t rows, columns, tile, panel_count;
    double *panels, *sums;
} slab;

static loam_status pack_panels(loam_context *ctx, void *shared, size_t task, size_t worker)
{
    (void)ctx, (void)worker;
    const slab *job = shared;
    size_t tile = job->tile, end = min_size((task + 1) * TASK_PANELS * tile, job->columns);
    for (size_t i = 0; i < job->rows; i++)
        for (size_t first = task * TASK_PANELS * tile; first < end; first += tile) {
            const double *from = job->values + i * job->columns + first;
            double *to = job->panels + first * SLAB_ROWS + i * tile;
            for (size_t j = 0; j < min_size(tile, end - first); j++) to[j] = from[j] - job->mean[first + j];
        }
    return LOAM_OK;
}

static loam_status add_products(loam_context *ctx, void *shared, size_t task, size_t worker)
{
    (void)worker;
    const slab *job = shared;
    size_t tile = job->tile, width = job->panel_count * tile, first = task * TASK_PANELS * tile;
    for (size_t j = first; j < width; j += tile)
        for (size_t i = first; i <= j && i < first + TASK_PANELS * tile; i += tile)
            KERNELS(ctx, dense)
                ->multiply(&(product){tile, tile, job->rows, job->panels + i * SLAB_ROWS, 1, tile,
                                      job->panels + j * SLAB_ROWS, tile, job->sums + i * width + j, width,
                                      true});
    return LOAM_OK;
}

loam_status scatter_matrix(loam_context *ctx, pool *owner, const double *values, size_t rows, size_t columns,
                           const double *mean, double **out)
{
    SCOPED_POOL(scratch);
    size_t tile = KERNELS(ctx, dense)->tile_columns, width = round_up(columns, tile);
    slab job = {.mean = mean,
                .columns = columns,
                .tile = tile,
                .panel_count = width / tile,
                .panels = POOL_MATRIX(&scratch, double, width, SLAB_ROWS),
                .sums = POOL_MATRIX(owner, double, width, width)};
    if (!job.panels || !job.sums) return OUT_OF_MEMORY(ctx);
    loam_context inner;
    context_quiet(ctx, &inner);
    if ((double)width * (double)width * SLAB_ROWS / 2 < worth_threads) inner.threads = 1;
    size_t tasks = (job.panel_count + TASK_PANELS - 1) / TASK_PANELS;
    for (size_t first = 0; first < rows; first += SLAB_ROWS) {
        job.values = values + first * columns;
        job.rows = min_size(SLAB_ROWS, rows - first);
        TRY(adopt_status(ctx, &inner, parallel_for(&inner, NULL, tasks, pack_panels, &job)));
        TRY(adopt_status(ctx, &inner, parallel_for(&inner, NULL, tasks, add_products, &job)));
    }
    for (size_t i = 1; i < columns; i++)
        memmove(job.sums + i * columns, job.sums + i * width, columns * sizeof(double));
    *out = job.sums;
    return LOAM_OK;
}
