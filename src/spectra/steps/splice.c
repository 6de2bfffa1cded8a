/* Removing the jumps where one detector's range joins the next. */
#include "kernels/treat.h"
#include "spectra/steps/step.h"

/* A line through this many bands beside a join says where the other detector's edge belongs. */
enum { LINE_BANDS = 10 };

/* The bands of one detector, and how they meet a neighbour that is already corrected. */
typedef struct {
    size_t first, count, edge;
    size_t line_first, line_count;
    double line_weights[LINE_BANDS];
} detector;

/* Bands counted towards rising x: from `low` up to but not including `high`. */
typedef struct {
    size_t low, high;
} span;

static size_t first_band(const spectral_grid *grid, span bands)
{
    return grid->axis[0] < grid->axis[grid->bands - 1] ? bands.low : grid->bands - bands.high;
}

static size_t band_at(const spectral_grid *grid, size_t rank)
{
    return first_band(grid, (span){rank, rank + 1});
}

/* Weights that give the value at `x` of the least-squares line through these bands. */
static void fit_line(const spectral_grid *grid, span bands, double x, detector *out)
{
    out->line_first = first_band(grid, bands);
    out->line_count = bands.high - bands.low;
    const double *axis = grid->axis + out->line_first;
    double mean = mean_of(axis, out->line_count), squares = 0;
    for (size_t i = 0; i < out->line_count; i++) squares += (axis[i] - mean) * (axis[i] - mean);
    for (size_t i = 0; i < out->line_count; i++)
        out->line_weights[i] =
            1 / (double)out->line_count + (squares > 0 ? (axis[i] - mean) * (x - mean) / squares : 0);
}

static loam_status check_splice(loam_context *ctx, pool *owner, step *written)
{
    (void)ctx;
    (void)owner;
    sort_numbers(written->numbers, written->number_count);
    return LOAM_OK;
}

static loam_status prepare_splice(loam_context *ctx, pool *owner, stage *ready)
{
    const spectral_grid *grid = &ready->from;
    size_t joins = ready->step->number_count;
    span ranges[MOST_STEP_NUMBERS + 1] = {{0}};
    for (size_t j = 0; j < joins; j++) {
        double join = ready->step->numbers[j];
        size_t end = ranges[j].low;
        while (end < grid->bands && grid->axis[band_at(grid, end)] <= join) end++;
        if (end == ranges[j].low || end == grid->bands)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "the join at %g needs bands of its own on both sides; the axis runs from %g to %g",
                        join, grid->axis[0], grid->axis[grid->bands - 1]);
        ranges[j].high = end;
        ranges[j + 1] = (span){end, grid->bands};
    }

    /* The second detector stays as it is, so it comes first; then the first, the third and so on. */
    detector *detectors = POOL_NEW(owner, detector, joins + 1);
    if (!detectors) return OUT_OF_MEMORY(ctx);
    for (size_t d = 0; d <= joins; d++) {
        detector *next = &detectors[d < 2 ? 1 - d : d];
        *next = (detector){.first = first_band(grid, ranges[d]), .count = ranges[d].high - ranges[d].low};
        if (d == 1) continue;
        span beside = ranges[d ? d - 1 : 1];
        size_t width = min_size(LINE_BANDS, beside.high - beside.low), last = ranges[d ? d - 1 : 0].high - 1;
        next->edge = band_at(grid, d ? last + 1 : last);
        fit_line(grid, d ? (span){beside.high - width, beside.high} : (span){beside.low, beside.low + width},
                 grid->axis[band_at(grid, last)], next);
    }
    ready->plan = detectors;
    return LOAM_OK;
}

static loam_status apply_splice(loam_context *ctx, const stage *ready, const row_block *rows)
{
    const detector *detectors = ready->plan;
    for (size_t r = 0; r < rows->count; r++) {
        const double *values = rows->values + r * ready->from.bands;
        double *out = rows->out + r * ready->from.bands;
        for (const detector *part = detectors; part <= detectors + ready->step->number_count; part++) {
            double shift = 0;
            for (size_t i = 0; i < part->line_count; i++)
                shift += part->line_weights[i] * (out[part->line_first + i] - values[part->edge]);
            KERNELS(ctx, treat)->rescale(values + part->first, part->count, 1, shift, out + part->first);
        }
    }
    return LOAM_OK;
}

const step_kind splice_step = {.name = "splice",
                               .usage = "splice:JOIN[:JOIN...]",
                               .least_numbers = 1,
                               .most_numbers = MOST_STEP_NUMBERS,
                               .check = check_splice,
                               .prepare = prepare_splice,
                               .apply = apply_splice};
