/* k-means on the groups' mean rows: k-means++ starts (Arthur and Vassilvitskii 2007), then Lloyd's steps.
 * Analysed samples are centres that never move. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "kernels/dense.h"
#include "linear/matrix.h"
#include "study/select/space.h"

enum { BLOCK_ROWS = 64, MOST_STARTS = 25, MOST_ROUNDS = 100 };

/* Multiplications a round, over all starts. A large set is stable enough with one start. */
static const double round_budget = 5e7;
static const double least_gain = 1e-4;

/* Centred rows, with their squared lengths. */
typedef struct {
    size_t count, width;
    double *values, *squares;
} cloud;

/* Each item's cluster, or the number of centres where an analysed sample is nearer, and its squared distance.
 */
typedef struct {
    size_t *cluster;
    double *cost;
} assignment;

typedef struct {
    const cloud *items, *centres;
    const double *ceiling; /* [item]: the squared distance to the nearest analysed sample. */
    assignment out;
    double *across, *scratch; /* The centres as columns; a block's products per worker. */
} assigning;

static cloud cloud_new(pool *owner, size_t count, size_t width)
{
    return (cloud){count, width, POOL_MATRIX(owner, double, count, width), POOL_NEW(owner, double, count)};
}

static double *row_of(const cloud *set, size_t row)
{
    return set->values + row * set->width;
}

static void measure_rows(loam_context *ctx, cloud *set)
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

static loam_status assign(loam_context *ctx, const cloud *items, cloud *centres, const double *ceiling,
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
    measure_rows(ctx, centres);
    for (size_t c = 0; c < centres->count; c++)
        for (size_t j = 0; j < items->width; j++) job.across[j * stride + c] = row_of(centres, c)[j];
    return adopt_status(ctx, &inner, parallel_for(&inner, NULL, blocks, assign_block, &job));
}

static double squared_distance(loam_context *ctx, const cloud *a, size_t i, const cloud *b, size_t j)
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
            double next = squared_distance(ctx, items, i, items, drawn);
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

typedef struct {
    cloud centres;
    assignment members;
    size_t *sizes;
    double cost;
} clustering;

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
        TRY(assign(ctx, items, &out->centres, ceiling, out->members));
        move_centres(items, out->members.cluster, out->sizes, &out->centres);
        double before = out->cost;
        out->cost = mean_of(out->members.cost, items->count);
        if (out->cost >= before * (1 - least_gain)) break;
        TRY(checkpoint(ctx, "Clustering", round, MOST_ROUNDS));
    }
    measure_rows(ctx, &out->centres);
    return checkpoint(ctx, "Clustering", 1, 1);
}

typedef struct {
    size_t cluster, size, item;
    double cost;
} representative;

static int larger_first(const void *a, const void *b)
{
    const representative *left = a, *right = b;
    if (left->size != right->size) return left->size > right->size ? -1 : 1;
    return (left->cluster > right->cluster) - (left->cluster < right->cluster);
}

/* `first_rows` has a free row of each item's group. */
static loam_status take_representatives(loam_context *ctx, const sample_space *space, const cloud *items,
                                        const clustering *best, const size_t *first_rows, bool *taken,
                                        selection *chosen)
{
    SCOPED_POOL(scratch);
    size_t count = best->centres.count, spare = 0;
    representative *picks = POOL_NEW(&scratch, representative, count);
    if (!picks) return OUT_OF_MEMORY(ctx);
    for (size_t c = 0; c < count; c++) picks[c] = (representative){c, best->sizes[c], 0, INFINITY};
    for (size_t i = 0; i < items->count; i++) {
        size_t c = best->members.cluster[i];
        double cost = c < count ? squared_distance(ctx, items, i, &best->centres, c) : INFINITY;
        if (c < count && cost < picks[c].cost) picks[c] = (representative){c, best->sizes[c], i, cost};
    }
    qsort(picks, count, sizeof *picks, larger_first);
    for (const representative *pick = picks; pick < picks + count; pick++) {
        /* A cluster stays empty where samples are identical, and then any will do. */
        while (!pick->size && taken[first_rows[spare]]) spare++;
        selection_take(space, first_rows[pick->size ? pick->item : spare], taken, chosen);
    }
    return LOAM_OK;
}

/* An item per group with free rows: their mean, less `mean`. Returns how many rows are free. */
static size_t average_groups(const sample_space *space, const bool *taken, const double *mean, cloud *items,
                             size_t *first_rows)
{
    size_t free_rows = 0;
    items->count = 0;
    for (size_t g = 0; g < space->group_count; g++) {
        double *item = row_of(items, items->count);
        size_t members = 0;
        for (size_t m = space->member_start[g]; m < space->member_start[g + 1]; m++) {
            size_t row = space->members[m];
            if (taken[row]) continue;
            if (!members++) first_rows[items->count++] = row;
            for (size_t j = 0; j < items->width; j++)
                item[j] += (spectrum_at(space->rows, row)[j] - mean[j] - item[j]) / (double)members;
        }
        free_rows += members;
    }
    return free_rows;
}

static loam_status measure_ceiling(loam_context *ctx, const sample_space *space, const selection *analysed,
                                   const double *mean, const cloud *items, double *ceiling)
{
    SCOPED_POOL(scratch);
    for (size_t i = 0; i < items->count; i++) ceiling[i] = DBL_MAX;
    if (!analysed->count) return LOAM_OK;
    cloud fixed = cloud_new(&scratch, analysed->count, items->width);
    assignment nearest = {POOL_NEW(&scratch, size_t, items->count), ceiling};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < fixed.count; i++)
        for (size_t j = 0; j < fixed.width; j++)
            row_of(&fixed, i)[j] = spectrum_at(space->rows, analysed->rows[i])[j] - mean[j];
    return assign(ctx, items, &fixed, ceiling, nearest);
}

loam_status select_k_means(loam_context *ctx, const sample_space *space, const selection_request *request,
                           selection *chosen)
{
    SCOPED_POOL(scratch);
    size_t width = space->rows->grid.bands;
    cloud items = cloud_new(&scratch, space->group_count, width);
    size_t *first_rows = POOL_NEW(&scratch, size_t, space->group_count);
    double *mean = POOL_NEW(&scratch, double, width),
           *ceiling = POOL_NEW(&scratch, double, space->group_count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(space->rows->values, space->rows->count, width, mean, NULL);
    size_t free_rows = average_groups(space, request->taken, mean, &items, first_rows);
    if (!free_rows) return LOAM_OK;
    measure_rows(ctx, &items);
    TRY(measure_ceiling(ctx, space, &request->analysed, mean, &items, ceiling));

    size_t count = min_size(items.count, (request->wanted * items.count + free_rows - 1) / free_rows);
    clustering best = clustering_new(&scratch, &items, count),
               trial = clustering_new(&scratch, &items, count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    double starts = fmin(MOST_STARTS, round_budget / (double)(items.count * count * width));
    for (size_t start = 0; start == 0 || (double)start < starts; start++) {
        TRY(run_start(ctx, &items, ceiling, random_start(request->seed, start + 1), &trial));
        if (trial.cost >= best.cost) continue;
        clustering beaten = best;
        best = trial;
        trial = beaten;
    }
    return take_representatives(ctx, space, &items, &best, first_rows, request->taken, chosen);
}
