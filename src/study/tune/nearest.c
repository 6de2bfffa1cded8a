/* The mean of Pearson's r over the windows is a dot product of two long vectors of length 1: each spectrum's
 * windows, centred and normalised, end to end. A sketch is such a vector's projection on a few dozen
 * directions, one per segment of the axis, and the length of what is left. The product of two sketches is
 * never below the true one and seldom much above it, so only a few pairs per sample need comparing. */
#include "study/tune/nearest.h"

#include <math.h>

#include "base/parallel.h"
#include "kernels/dense.h"
#include "kernels/pairs.h"

enum { MOST_SEGMENTS = 46, BLOCK_ROWS = 16 };

/* A sketch ends in one of these. The square of the first allows for rounding. The second is for a spectrum
 * with a window too flat to sketch, and makes every one of its products too large to rule the pair out. */
static const double margin = 1e-3, unbounded = 1e4;
static const double flat_share = 1e-7;

typedef struct {
    const size_t *groups;
    size_t rows, bands; /* Of `scaled`, which lacks the constant bands. */
    double *scaled;
    size_t segment, width;     /* Bands per segment, and values per sketch. */
    double *sketches, *across; /* As rows, and as padded columns. */
    double *scratch;
    size_t scratch_size; /* Per worker. */
    size_t window;
    const points *set;
    neighbour *out;
} search;

/* Running sums over the windows of 1 / length, and of mean / length. False if a window is flat. */
static bool sum_windows(const double *x, size_t bands, size_t window, double *scales, double *shifts)
{
    size_t count = bands - window + 1;
    double sum = 0, squares = 0, all_squares = 0, share = 1 / (double)window;
    for (size_t j = 0; j < bands; j++) {
        double leaving = j < window ? 0 : x[j - window];
        sum += x[j] - leaving;
        squares += (x[j] - leaving) * (x[j] + leaving);
        all_squares += x[j] * x[j];
        if (j + 1 < window) continue;
        shifts[j + 2 - window] = sum * share;
        scales[j + 2 - window] = squares - sum * sum * share;
    }
    for (size_t w = 1; w <= count; w++)
        if (scales[w] <= flat_share * all_squares) return false;
    for (size_t w = 1; w <= count; w++) scales[w] = 1 / sqrt(scales[w]);
    double scale = scales[0] = 0, shift = shifts[0] = 0;
    for (size_t w = 1; w <= count; w++) {
        shifts[w] = shift += shifts[w] * scales[w];
        scales[w] = scale += scales[w];
    }
    return true;
}

static void sketch_row(const search *job, const double *x, double *scratch, double *sketch)
{
    size_t bands = job->bands, window = job->window, count = bands - window + 1;
    double *scales = scratch, *shifts = scratch + count + 1, left = 1;
    if (!sum_windows(x, bands, window, scales, shifts)) {
        for (size_t s = 0; s < job->width; s++) sketch[s] = s + 1 < job->width ? 0 : unbounded;
        return;
    }
    for (size_t first = 0; first < bands; first += job->segment) {
        double sum = 0;
        size_t terms = 0;
        for (size_t j = first; j < min_size(first + job->segment, bands); j++) {
            size_t from = j < window ? 0 : j + 1 - window, to = min_size(j + 1, count);
            sum += x[j] * (scales[to] - scales[from]) - (shifts[to] - shifts[from]);
            terms += to - from;
        }
        *sketch = sum / sqrt((double)(terms * count));
        left -= *sketch * *sketch;
        sketch++;
    }
    sketch[0] = sqrt(fmax(left, 0) + margin * margin);
    sketch[1] = margin;
}

static loam_status sketch_block(loam_context *ctx, void *shared, size_t block, size_t worker)
{
    (void)ctx;
    const search *job = shared;
    for (size_t row = block * BLOCK_ROWS; row < min_size((block + 1) * BLOCK_ROWS, job->rows); row++) {
        double *sketch = job->sketches + row * job->width;
        sketch_row(job, job->scaled + row * job->bands, job->scratch + worker * job->scratch_size, sketch);
        for (size_t s = 0; s < job->width; s++) job->across[s * padded(job->rows) + row] = sketch[s];
    }
    return LOAM_OK;
}

/* Compares `row` with `other` and the points that are stored beside it, and strikes those off `bounds`. */
static loam_status try_around(loam_context *ctx, const search *job, size_t row, size_t other, double *bounds)
{
    size_t count = max_size(BUNDLE, KERNELS(ctx, dense)->lanes), first = other - other % count;
    double found[WIDEST_VECTOR];
    neighbour *best = &job->out[row];
    TRY(points_compare_range(ctx, job->set, row, 1, job->set, first, count, found));
    for (size_t j = first; j < min_size(first + count, job->rows); j++) {
        double dissimilarity = found[j - first];
        bounds[j] = -INFINITY;
        if (job->groups[j] == job->groups[row]) continue;
        if (dissimilarity < best->dissimilarity || (dissimilarity == best->dissimilarity && j < best->row))
            *best = (neighbour){dissimilarity, j};
    }
    return LOAM_OK;
}

static loam_status search_row(loam_context *ctx, const search *job, size_t row, double *bounds)
{
    const size_t *groups = job->groups;
    size_t likeliest = 0, rows = job->rows;
    double highest = -INFINITY;
    for (size_t j = 0; j < rows; j++) {
        if (__builtin_expect(bounds[j] <= highest, true) || groups[j] == groups[row]) continue;
        highest = bounds[j];
        likeliest = j;
    }
    job->out[row] = (neighbour){INFINITY, likeliest};
    TRY(try_around(ctx, job, row, likeliest, bounds));
    double to_beat = 1 - 2 * job->out[row].dissimilarity;
    for (size_t j = 0; j < rows; j++) {
        if (__builtin_expect(bounds[j] < to_beat, true) || groups[j] == groups[row]) continue;
        TRY(try_around(ctx, job, row, j, bounds));
        to_beat = 1 - 2 * job->out[row].dissimilarity;
    }
    return LOAM_OK;
}

static loam_status search_block(loam_context *ctx, void *shared, size_t block, size_t worker)
{
    const search *job = shared;
    size_t first = block * BLOCK_ROWS, count = min_size(BLOCK_ROWS, job->rows - first),
           stride = padded(job->rows);
    double *bounds = job->scratch + worker * job->scratch_size;
    KERNELS(ctx, dense)
        ->multiply(&(product){count, stride, job->width, job->sketches + first * job->width, job->width, 1,
                              job->across, stride, bounds, stride, false});
    for (size_t i = 0; i < count; i++) TRY(search_row(ctx, job, first + i, bounds + i * stride));
    return LOAM_OK;
}

/* The bands as the distance has learned to scale them. */
static loam_status scale_bands(loam_context *ctx, pool *owner, const loam_spectra *spectra,
                               const shelf *learned, search *job)
{
    stored_matrix mean, sd;
    size_t bands = spectra->grid.bands;
    TRY(shelf_get(ctx, learned, "mean", 1, bands, &mean));
    TRY(shelf_get(ctx, learned, "sd", 1, bands, &sd));
    double *next = job->scaled = POOL_MATRIX(owner, double, spectra->count, bands);
    if (!next) return OUT_OF_MEMORY(ctx);
    for (size_t j = 0; j < bands; j++) job->bands += sd.values[j] > 0;
    for (size_t row = 0; row < spectra->count; row++)
        for (size_t j = 0; j < bands; j++)
            if (sd.values[j] > 0) *next++ = (spectrum_at(spectra, row)[j] - mean.values[j]) / sd.values[j];
    return LOAM_OK;
}

loam_status nearest_by_windows(loam_context *ctx, const loam_spectra *spectra, const size_t *groups,
                               const size_t *windows, size_t window_count, neighbour *out)
{
    SCOPED_POOL(scratch);
    search job = {.groups = groups, .rows = spectra->count};
    shelf learned = {.store = store_new(&scratch)};
    if (!learned.store) return OUT_OF_MEMORY(ctx);
    distance measure = {.kind = DISTANCE_MOVING_CORRELATION, .size = windows[window_count - 1]};
    TRY(distance_fit(ctx, measure, &(distance_library){.spectra = spectra}, &learned));
    TRY(scale_bands(ctx, &scratch, spectra, &learned, &job));
    if (!job.bands) return FAIL(ctx, LOAM_ERROR_INPUT, "the treated spectra are all the same");

    size_t blocks = (job.rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    job.segment = (job.bands + MOST_SEGMENTS - 1) / MOST_SEGMENTS;
    job.width = (job.bands + job.segment - 1) / job.segment + 2;
    job.sketches = POOL_MATRIX(&scratch, double, job.rows, job.width);
    job.across = POOL_NEW(&scratch, double, padded(job.rows) * job.width);
    job.scratch_size = max_size(BLOCK_ROWS * padded(job.rows), 2 * padded(job.bands + 1));
    job.scratch = POOL_NEW(&scratch, double, parallel_workers(ctx, blocks) * job.scratch_size);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t w = 0; w < window_count; w++) {
        SCOPED_POOL(round);
        measure.size = job.window = min_size(windows[w], job.bands);
        job.out = out + w * job.rows;
        TRY(checkpoint(ctx, "Trying windows", w, window_count));
        TRY(points_new(ctx, &round, measure, &learned, spectra, &job.set));
        TRY(parallel_for(ctx, NULL, blocks, sketch_block, &job));
        TRY(parallel_for(ctx, NULL, blocks, search_block, &job));
    }
    return checkpoint(ctx, "Trying windows", 1, 1);
}
