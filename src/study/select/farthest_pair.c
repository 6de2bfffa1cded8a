/* The exact farthest pair without trying every pair. Two points lie at most their distances from the mean
 * apart, so only those far from the mean can beat a good first guess. */
#include <math.h>

#include "base/parallel.h"
#include "kernels/dispatch.h"
#include "linear/matrix.h"
#include "local/neighbours.h"
#include "study/select/space.h"

enum { GUESSES = 3 };

typedef struct {
    double dissimilarity;
    size_t a, b;
} row_pair;

typedef struct {
    const sample_space *space;
    size_t count;
    size_t *rows;  /* The free rows, the farthest from the mean first. */
    double *radii; /* Their lengths from the mean. */
    const points *set;
    double to_beat; /* As a length. */
    double *scratch;
    row_pair *best; /* Per worker. */
} pair_search;

/* The measures of correlation obey the triangle inequality only as square roots. */
static double as_length(const sample_space *space, double dissimilarity)
{
    return space->measure.kind == DISTANCE_EUCLIDEAN ? dissimilarity : sqrt(fmax(dissimilarity, 0));
}

static void keep_better(row_pair *best, row_pair other)
{
    if (other.a > other.b) other = (row_pair){other.dissimilarity, other.b, other.a};
    bool earlier = other.a < best->a || (other.a == best->a && other.b < best->b);
    if (other.dissimilarity > best->dissimilarity || (other.dissimilarity == best->dissimilarity && earlier))
        *best = other;
}

/* Tries `count` points from `first` with those from `begin` up to `end`. */
static loam_status try_pairs(loam_context *ctx, const pair_search *job, size_t first, size_t count,
                             size_t begin, size_t end, size_t worker)
{
    size_t stride = padded(end - begin);
    double *values = job->scratch + worker * POINTS_AT_ONCE * padded(job->count);
    TRY(points_compare_range(ctx, job->set, first, count, job->set, begin, stride, values));
    row_pair best = job->best[worker];
    for (size_t i = first; i < first + count; i++, values += stride)
        for (size_t j = begin; j < end; j++) {
            if (values[j - begin] < best.dissimilarity) continue;
            size_t a = job->rows[i], b = job->rows[j];
            if (job->space->groups[a] != job->space->groups[b])
                keep_better(&best, (row_pair){values[j - begin], a, b});
        }
    job->best[worker] = best;
    return LOAM_OK;
}

static loam_status search_block(loam_context *ctx, void *shared, size_t block, size_t worker)
{
    const pair_search *job = shared;
    size_t first = block * POINTS_AT_ONCE, end = first;
    while (end < job->count && job->radii[first] + job->radii[end] >= job->to_beat) end++;
    if (end == first) return LOAM_OK;
    return try_pairs(ctx, job, first, min_size(POINTS_AT_ONCE, end - first), first, end, worker);
}

/* Fills `radii` and puts both lists in their order. */
static loam_status order_by_radius(loam_context *ctx, pair_search *job)
{
    SCOPED_POOL(scratch);
    const sample_space *space = job->space;
    loam_spectra *mean = spectra_rows(&scratch, space->rows, &(size_t){0}, 1);
    neighbour *inner_first = POOL_NEW(&scratch, neighbour, 2 * job->count);
    size_t *rows = pool_copy(&scratch, job->rows, job->count, sizeof *rows);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(space->rows->values, space->rows->count, mean->grid.bands, mean->values, NULL);
    const points *centre, *set;
    TRY(points_new(ctx, &scratch, space->measure, &space->learned, mean, &centre));
    TRY(space_points(ctx, &scratch, space, rows, job->count, &set));
    TRY(points_compare(ctx, centre, 0, 1, set, job->radii));
    neighbours_select(job->radii, job->count, job->count, inner_first);
    for (size_t i = 0; i < job->count; i++) {
        neighbour point = inner_first[job->count - 1 - i];
        job->rows[i] = rows[point.row];
        job->radii[i] = as_length(space, point.dissimilarity);
    }
    return LOAM_OK;
}

/* From the outermost point to the one farthest from it, and on from there. */
static loam_status guess_pair(loam_context *ctx, const pair_search *job)
{
    row_pair *best = job->best;
    *best = (row_pair){-INFINITY, job->rows[0], job->rows[0]};
    for (size_t guess = 0, place = 0; guess < GUESSES; guess++) {
        TRY(try_pairs(ctx, job, place, 1, 0, job->count, 0));
        size_t other = best->a == job->rows[place] ? best->b : best->a;
        for (place = 0; job->rows[place] != other;) place++;
    }
    return LOAM_OK;
}

loam_status farthest_pair(loam_context *ctx, const sample_space *space, const bool *taken, size_t pair[2])
{
    SCOPED_POOL(scratch);
    size_t total = space->rows->count, blocks = (total + POINTS_AT_ONCE - 1) / POINTS_AT_ONCE;
    size_t workers = parallel_workers(ctx, blocks);
    pair_search job = {.space = space,
                       .rows = POOL_NEW(&scratch, size_t, total),
                       .radii = POOL_NEW(&scratch, double, padded(total)),
                       .scratch = POOL_MATRIX(&scratch, double, (workers * POINTS_AT_ONCE), padded(total)),
                       .best = POOL_NEW(&scratch, row_pair, workers)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++)
        if (!taken[row]) job.rows[job.count++] = row;
    TRY(order_by_radius(ctx, &job));
    TRY(space_points(ctx, &scratch, space, job.rows, job.count, &job.set));
    TRY(guess_pair(ctx, &job));

    if (job.best->a != job.best->b) {
        job.to_beat = as_length(space, job.best->dissimilarity) * (1 - 1e-6);
        for (size_t w = 1; w < workers; w++) job.best[w] = *job.best;
        TRY(parallel_for(ctx, "Finding the farthest pair", blocks, search_block, &job));
        for (size_t w = 1; w < workers; w++) keep_better(job.best, job.best[w]);
    }
    pair[0] = job.best->a;
    pair[1] = job.best->b;
    return LOAM_OK;
}
