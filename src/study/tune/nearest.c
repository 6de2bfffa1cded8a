/* The mean of Pearson's r over the windows is a dot product of two long vectors of length 1: each spectrum's
 * windows, centred and normalised, end to end. A sketch is such a vector's projection on a few dozen
 * directions, one per segment of the axis, and the length of what is left. The product of two sketches is
 * never below the true one and seldom much above it, so only a few pairs per sample need comparing. With
 * like spectra side by side, those pairs lie in a few tiles, which are compared whole. */
#include "study/tune/nearest.h"

#include <math.h>

#include "base/parallel.h"
#include "kernels/dense.h"
#include "kernels/pairs.h"
#include "study/compact_order.h"

enum { MOST_SEGMENTS = 46, BLOCK_ROWS = 32, COLUMNS_AT_ONCE = 3 * WIDEST_VECTOR };

/* A sketch ends in one of these. The square of the first allows for rounding. The second is for a spectrum
 * with a window too flat to sketch, and makes every one of its products too large to rule the pair out. */
static const double margin = 1e-3, unbounded = 1e4;
static const double flat_share = 1e-7;

typedef struct {
    size_t *order; /* The row at each place. All below is by place, but `scaled` and `out`. */
    size_t *groups;
    size_t rows, bands; /* Of `scaled`, which lacks the constant bands. */
    double *scaled;
    size_t segment, width;     /* Bands per segment, and values per sketch. */
    double *sketches, *across; /* As rows, and as columns in panels of COLUMNS_AT_ONCE. */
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
        sketch_row(job, job->scaled + job->order[row] * job->bands, job->scratch + worker * job->scratch_size,
                   sketch);
        double *column = job->across + (row - row % COLUMNS_AT_ONCE) * job->width + row % COLUMNS_AT_ONCE;
        for (size_t s = 0; s < job->width; s++) column[s * COLUMNS_AT_ONCE] = sketch[s];
    }
    return LOAM_OK;
}

/* A few neighbouring places, and their search so far. */
typedef struct {
    size_t first, count;
    const double *bounds; /* A padded row each. */
    double to_beat[WIDEST_VECTOR];
} seekers;

static size_t tile_side(const loam_context *ctx)
{
    return max_size(BUNDLE, KERNELS(ctx, dense)->lanes);
}

static loam_status try_tile(loam_context *ctx, const search *job, seekers *own, size_t first)
{
    size_t side = tile_side(ctx);
    double found[WIDEST_VECTOR * WIDEST_VECTOR];
    TRY(points_compare_range(ctx, job->set, own->first, own->count, job->set, first, side, found));
    for (size_t i = 0; i < own->count; i++) {
        neighbour *best = &job->out[job->order[own->first + i]];
        for (size_t j = first; j < min_size(first + side, job->rows); j++) {
            neighbour other = {found[i * side + j - first], job->order[j]};
            if (other.dissimilarity > best->dissimilarity || job->groups[j] == job->groups[own->first + i])
                continue;
            if (other.dissimilarity < best->dissimilarity || other.row < best->row) *best = other;
        }
        own->to_beat[i] = 1 - 2 * best->dissimilarity;
    }
    return LOAM_OK;
}

/* The place outside its group with the highest bound. */
static size_t likeliest_place(const search *job, size_t place, const double *bounds)
{
    size_t likeliest = 0;
    double highest = -INFINITY;
    for (size_t j = 0; j < job->rows; j++) {
        if (__builtin_expect(bounds[j] <= highest, true) || job->groups[j] == job->groups[place]) continue;
        highest = bounds[j];
        likeliest = j;
    }
    return likeliest;
}

static loam_status start_seeking(loam_context *ctx, const search *job, seekers *own)
{
    size_t side = tile_side(ctx);
    for (size_t i = 0; i < own->count; i++) job->out[job->order[own->first + i]] = (neighbour){INFINITY, 0};
    for (size_t i = 0; i < own->count; i++) {
        size_t likeliest = likeliest_place(job, own->first + i, own->bounds + i * padded(job->rows));
        TRY(try_tile(ctx, job, own, likeliest - likeliest % side));
    }
    return LOAM_OK;
}

static bool may_gain(const search *job, const seekers *own, size_t first, size_t side)
{
    for (size_t i = 0; i < own->count; i++)
        for (size_t j = first; j < first + side; j++)
            if (own->bounds[i * padded(job->rows) + j] >= own->to_beat[i]) return true;
    return false;
}

static loam_status search_block(loam_context *ctx, void *shared, size_t block, size_t worker)
{
    const search *job = shared;
    size_t first = block * BLOCK_ROWS, count = min_size(BLOCK_ROWS, job->rows - first),
           stride = padded(job->rows);
    double *bounds = job->scratch + worker * job->scratch_size;
    for (size_t j = 0; j < stride; j += COLUMNS_AT_ONCE)
        KERNELS(ctx, dense)
            ->multiply(&(product){count, min_size(COLUMNS_AT_ONCE, stride - j), job->width,
                                  job->sketches + first * job->width, job->width, 1,
                                  job->across + j * job->width, COLUMNS_AT_ONCE, bounds + j, stride, false});
    seekers all[BLOCK_ROWS / BUNDLE], *end = all;
    size_t side = tile_side(ctx);
    for (size_t i = 0; i < count; i += side, end++) {
        *end = (seekers){first + i, min_size(side, count - i), bounds + i * stride, {0}};
        TRY(start_seeking(ctx, job, end));
    }
    /* In this order, points that have come from memory serve the whole block. */
    for (size_t other = 0; other < job->rows; other += side)
        for (seekers *own = all; own < end; own++)
            if (may_gain(job, own, other, side)) TRY(try_tile(ctx, job, own, other));
    return LOAM_OK;
}

/* Orders the rows by their sketches for the current window. */
static loam_status place_rows(loam_context *ctx, const size_t *groups, size_t blocks, search *job)
{
    size_t parts = 1;
    while (parts * BUNDLE < job->rows) parts *= 2;
    for (size_t row = 0; row < job->rows; row++) job->order[row] = row;
    TRY(parallel_for(ctx, NULL, blocks, sketch_block, job));
    TRY(compact_order(ctx, (matrix_view){job->sketches, job->rows, job->width - 2, job->width, 1}, parts,
                      job->order));
    for (size_t place = 0; place < job->rows; place++) job->groups[place] = groups[job->order[place]];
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
    search job = {.rows = spectra->count};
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
    job.across = POOL_MATRIX(&scratch, double, round_up(job.rows, COLUMNS_AT_ONCE), job.width);
    job.order = POOL_NEW(&scratch, size_t, job.rows);
    job.groups = POOL_NEW(&scratch, size_t, job.rows);
    job.scratch_size = max_size(BLOCK_ROWS * padded(job.rows), 2 * padded(job.bands + 1));
    job.scratch = POOL_NEW(&scratch, double, parallel_workers(ctx, blocks) * job.scratch_size);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    job.window = min_size(windows[window_count / 2], job.bands);
    TRY(place_rows(ctx, groups, blocks, &job));
    const loam_spectra *placed = spectra_pick(&scratch, spectra, job.order, job.rows);
    if (!placed) return OUT_OF_MEMORY(ctx);
    for (size_t w = 0; w < window_count; w++) {
        SCOPED_POOL(round);
        measure.size = job.window = min_size(windows[w], job.bands);
        job.out = out + w * job.rows;
        TRY(checkpoint(ctx, "Trying windows", w, window_count));
        TRY(points_new(ctx, &round, measure, &learned, placed, &job.set));
        TRY(parallel_for(ctx, NULL, blocks, sketch_block, &job));
        TRY(parallel_for(ctx, NULL, blocks, search_block, &job));
    }
    return checkpoint(ctx, "Trying windows", 1, 1);
}
