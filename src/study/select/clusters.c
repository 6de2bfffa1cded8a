#include "study/select/clusters.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "kernels/dense.h"

enum { BLOCK_ROWS = 64, MOST_STARTS = 25, MOST_ROUNDS = 100 };

/* Multiplications a round, over all starts. A large set is stable enough with one start. */
static const double round_budget = 5e7;
static const double least_gain = 1e-4;

typedef struct {
    const cloud *items, *centres;
    const double *ceiling; /* [item]: the squared distance to the nearest analysed sample. */
    assignment out;
    double *across, *scratch; /* The centres as columns; a block's products per worker. */
} assigning;

cloud cloud_new(pool *owner, size_t count, size_t width)
{
    return (cloud){count, width, POOL_MATRIX(owner, double, count, width), POOL_NEW(owner, double, count)};
}

void cloud_measure(loam_context *ctx, cloud *set)
{
    for (size_t i = 0; i < set->count; i++)
        set->squares[i] = KERNELS(ctx, dense)->dot(row_of(set, i), row_of(set, i), set->width);
}

static loam_status assign_block(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    const assigning *job = shared;
    size_t first = index * BLOCK_ROWS, rows = min_size(BLOCK_ROWS, job->items->count - first);
    size_t count = job->centres->count, stride = padded(count), width = job->items->width;
    double *products = job->scratch + worker * BLOCK_ROWS * stride;
    KERNELS(ctx, dense)
        ->multiply(&(product){rows, stride, width, row_of(job->items, first), width, 1, job->across, stride,
                              products, stride, false});
    for (size_t i = first; i < first + rows; i++, products += stride) {
        size_t best = 0;
        double least = DBL_MAX;
        for (size_t c = 0; c < count; c++) {
            double cost = job->centres->squares[c] - 2 * products[c];
            if (__builtin_expect(cost >= least, true)) continue;
            least = cost;
            best = c;
        }
        least = fmax(least + job->items->squares[i], 0);
        job->out.cluster[i] = least <= job->ceiling[i] ? best : count;
        job->out.cost[i] = fmin(least, job->ceiling[i]);
    }
    return LOAM_OK;
}

loam_status clusters_assign(loam_context *ctx, const cloud *items, cloud *centres, const double *ceiling,
                            assignment out)
{
    SCOPED_POOL(scratch);
    loam_context inner;
    context_quiet(ctx, &inner);
    size_t stride = padded(centres->count), blocks = (items->count + BLOCK_ROWS - 1) / BLOCK_ROWS;
    if (items->count * stride * items->width < 1000000) inner.threads = 1;
    assigning job = {items,
                     centres,
                     ceiling,
                     out,
                     POOL_MATRIX(&scratch, double, items->width, stride),
                     POOL_NEW(&scratch, double, parallel_workers(&inner, blocks) * BLOCK_ROWS * stride)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    cloud_measure(ctx, centres);
    for (size_t c = 0; c < centres->count; c++)
        for (size_t j = 0; j < items->width; j++) job.across[j * stride + c] = row_of(centres, c)[j];
    return adopt_status(ctx, &inner, parallel_for(&inner, NULL, blocks, assign_block, &job));
}

double cloud_distance(loam_context *ctx, const cloud *a, size_t i, const cloud *b, size_t j)
{
    double cost =
        a->squares[i] + b->squares[j] - 2 * KERNELS(ctx, dense)->dot(row_of(a, i), row_of(b, j), a->width);
    return cost > 0 ? cost : 0;
}

/* Draws each centre from the items, with a chance in proportion to the squared distance from earlier ones. */
static loam_status seed_centres(loam_context *ctx, const cloud *items, const double *ceiling,
                                random_stream *random, cloud *centres, double *cost)
{
    memcpy(cost, ceiling, items->count * sizeof *cost);
    for (size_t c = 0; c < centres->count; c++) {
        size_t drawn = 0;
        if (cost[0] == DBL_MAX) {
            drawn = random_below(random, items->count);
        } else {
            double target = mean_of(cost, items->count) * (double)items->count * random_uniform(random);
            for (; drawn + 1 < items->count && target > cost[drawn]; drawn++) target -= cost[drawn];
        }
        memcpy(row_of(centres, c), row_of(items, drawn), items->width * sizeof(double));
        for (size_t i = 0; i < items->count; i++) {
            double next = cloud_distance(ctx, items, i, items, drawn);
            if (next < cost[i]) cost[i] = next;
        }
        TRY(checkpoint(ctx, NULL, 0, 0));
    }
    return LOAM_OK;
}

/* A centre without members stays where it is. */
static void move_centres(const cloud *items, const size_t *cluster, size_t *sizes, cloud *centres)
{
    memset(sizes, 0, centres->count * sizeof *sizes);
    for (size_t i = 0; i < items->count; i++) {
        if (cluster[i] == centres->count) continue;
        double *centre = row_of(centres, cluster[i]), share = 1 / (double)++sizes[cluster[i]];
        const double *item = row_of(items, i);
        for (size_t j = 0; j < items->width; j++) centre[j] += (item[j] - centre[j]) * share;
    }
}

static clustering clustering_new(pool *owner, const cloud *items, size_t count)
{
    return (clustering){cloud_new(owner, count, items->width),
                        {POOL_NEW(owner, size_t, items->count), POOL_NEW(owner, double, items->count)},
                        POOL_NEW(owner, size_t, count),
                        INFINITY};
}

static loam_status run_start(loam_context *ctx, const cloud *items, const double *ceiling,
                             random_stream random, clustering *out)
{
    TRY(seed_centres(ctx, items, ceiling, &random, &out->centres, out->members.cost));
    out->cost = INFINITY;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        TRY(clusters_assign(ctx, items, &out->centres, ceiling, out->members));
        move_centres(items, out->members.cluster, out->sizes, &out->centres);
        double before = out->cost;
        out->cost = mean_of(out->members.cost, items->count);
        if (out->cost >= before * (1 - least_gain)) break;
        TRY(checkpoint(ctx, "Clustering", round, MOST_ROUNDS));
    }
    cloud_measure(ctx, &out->centres);
    return checkpoint(ctx, "Clustering", 1, 1);
}

loam_status clusters_find(loam_context *ctx, pool *owner, const cloud *items, const double *ceiling,
                          size_t count, size_t seed, clustering *out)
{
    *out = clustering_new(owner, items, count);
    clustering trial = clustering_new(owner, items, count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    double starts = fmin(MOST_STARTS, round_budget / (double)(items->count * count * items->width));
    for (size_t start = 0; start == 0 || (double)start < starts; start++) {
        TRY(run_start(ctx, items, ceiling, random_start(seed, start + 1), &trial));
        if (trial.cost >= out->cost) continue;
        clustering beaten = *out;
        *out = trial;
        trial = beaten;
    }
    return LOAM_OK;
}
