/* The exact farthest pair without trying every pair. Two points lie at most their distances from the mean
 * apart, so only those far from the mean can beat a good first guess. */
#include <math.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "linear/matrix.h"
#include "study/select/space.h"

enum { GUESSES = 3 };

typedef struct {
    double dissimilarity;
    size_t a, b;
} row_pair;

typedef struct {
    const sample_space *space;
    const size_t *from_rows, *to_rows;
    const points *from, *to;
    double *scratch;
    row_pair *best; /* Per worker. */
} pair_search;

/* The measures of correlation and angle obey the triangle inequality only as square roots. */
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

static loam_status search_block(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    const pair_search *job = shared;
    size_t first = index * POINTS_AT_ONCE, count = min_size(POINTS_AT_ONCE, points_count(job->from) - first);
    size_t stride = points_stride(job->to), others = points_count(job->to);
    double *values = job->scratch + worker * POINTS_AT_ONCE * stride;
    TRY(points_compare(ctx, job->from, first, count, job->to, values));
    row_pair best = job->best[worker];
    for (size_t i = 0; i < count; i++, values += stride)
        for (size_t j = 0; j < others; j++) {
            if (values[j] < best.dissimilarity) continue;
            size_t a = job->from_rows[first + i], b = job->to_rows[j];
            if (job->space->groups[a] != job->space->groups[b])
                keep_better(&best, (row_pair){values[j], a, b});
        }
    job->best[worker] = best;
    return LOAM_OK;
}

/* Improves `best` with the pairs of `from` and the rows of `job.to`. */
static loam_status search(loam_context *ctx, pair_search job, const size_t *from, size_t count,
                          row_pair *best)
{
    SCOPED_POOL(scratch);
    size_t blocks = (count + POINTS_AT_ONCE - 1) / POINTS_AT_ONCE, workers = parallel_workers(ctx, blocks);
    job.from_rows = from;
    TRY(space_points(ctx, &scratch, job.space, from, count, &job.from));
    job.scratch = POOL_NEW(&scratch, double, workers *POINTS_AT_ONCE *points_stride(job.to));
    job.best = POOL_NEW(&scratch, row_pair, workers);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t w = 0; w < workers; w++) job.best[w] = *best;
    TRY(parallel_for(ctx, "Finding the farthest pair", blocks, search_block, &job));
    for (size_t w = 0; w < workers; w++) keep_better(best, job.best[w]);
    return LOAM_OK;
}

/* Each point's length from the mean of the space. */
static loam_status measure_radii(loam_context *ctx, const sample_space *space, const points *set,
                                 double *radii)
{
    SCOPED_POOL(scratch);
    loam_spectra *mean = spectra_rows(&scratch, space->rows, &(size_t){0}, 1);
    if (!mean) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(space->rows->values, space->rows->count, mean->grid.bands, mean->values, NULL);
    const points *centre;
    TRY(points_new(ctx, &scratch, space->measure, &space->learned, mean, &centre));
    TRY(points_compare(ctx, centre, 0, 1, set, radii));
    for (size_t i = 0; i < points_count(set); i++) radii[i] = as_length(space, radii[i]);
    return LOAM_OK;
}

static size_t rows_beyond(const size_t *rows, const double *radii, size_t count, double radius, size_t *out)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (radii[i] >= radius) out[found++] = rows[i];
    return found;
}

loam_status farthest_pair(loam_context *ctx, const sample_space *space, const bool *taken, size_t pair[2])
{
    SCOPED_POOL(scratch);
    size_t total = space->rows->count, count = 0, outermost = 0;
    size_t *rows = POOL_NEW(&scratch, size_t, total), *outer = POOL_NEW(&scratch, size_t, total);
    size_t *partners = POOL_NEW(&scratch, size_t, total);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++)
        if (!taken[row]) rows[count++] = row;
    pair_search job = {.space = space, .to_rows = rows};
    TRY(space_points(ctx, &scratch, space, rows, count, &job.to));
    double *radii = POOL_NEW(&scratch, double, points_stride(job.to));
    if (!radii) return OUT_OF_MEMORY(ctx);
    TRY(measure_radii(ctx, space, job.to, radii));
    for (size_t i = 0; i < count; i++)
        if (radii[i] > radii[outermost]) outermost = i;

    size_t end = rows[outermost];
    row_pair best = {-INFINITY, end, end};
    for (size_t guess = 0; guess < GUESSES; guess++) {
        TRY(search(ctx, job, &end, 1, &best));
        end = best.a == end ? best.b : best.a;
    }
    if (best.a != best.b) {
        double to_beat = as_length(space, best.dissimilarity) * (1 - 1e-6);
        size_t outer_count = rows_beyond(rows, radii, count, to_beat / 2, outer);
        size_t partner_count = rows_beyond(rows, radii, count, to_beat - radii[outermost], partners);
        job.to_rows = partners;
        if (outer_count) TRY(space_points(ctx, &scratch, space, partners, partner_count, &job.to));
        if (outer_count) TRY(search(ctx, job, outer, outer_count, &best));
    }
    pair[0] = best.a;
    pair[1] = best.b;
    return LOAM_OK;
}
