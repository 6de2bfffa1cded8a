/* Steps that add up bands: normalise and bin. */
#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "spectra/steps/step.h"

static loam_status apply_normalise(loam_context *ctx, const stage *ready, const row_block *rows)
{
    (void)ctx;
    size_t bands = ready->from.bands;
    for (size_t r = 0; r < rows->count; r++) {
        const double *values = rows->values + r * bands;
        double *out = rows->out + r * bands, sum = exact_sum(values, bands);
        if (sum > 0 && isnormal(sum)) {
            for (size_t i = 0; i < bands; i++) out[i] = values[i] / sum;
        } else {
            memset(out, 0, bands * sizeof *out);
            flag_row(rows, r, "it cannot be normalised, as the sum of its values is not above 0");
        }
    }
    return LOAM_OK;
}

const step_kind normalise_step = {.name = "normalise", .usage = "normalise", .apply = apply_normalise};

typedef struct {
    size_t first, count;
} bin;

static loam_status check_bin(loam_context *ctx, pool *owner, step *written)
{
    (void)owner;
    return written->numbers[0] > 0 ? LOAM_OK : FAIL(ctx, LOAM_ERROR_USAGE, "the width must be above 0");
}

/* Bins rise from the lowest position and include both their edges. Those without a band are left out. */
static loam_status prepare_bin(loam_context *ctx, pool *owner, stage *ready)
{
    const double *axis = ready->from.axis;
    size_t last = ready->from.bands - 1;
    bool falling = axis[last] < axis[0];
    double width = ready->step->numbers[0], lowest = fmin(axis[0], axis[last]), allowance = 1e-9 * width;
    double most = floor((fabs(axis[last] - axis[0]) + allowance) / width) + 1;
    if (most > MOST_STEP_BANDS)
        return FAIL(ctx, LOAM_ERROR_INPUT, "that makes more than %d bins; use wider ones", MOST_STEP_BANDS);
    bin *bins = POOL_NEW(owner, bin, (size_t)most);
    double *edges = POOL_NEW(owner, double, (size_t)most);
    if (!bins || !edges) return OUT_OF_MEMORY(ctx);
    size_t count = 0;
    for (size_t j = 0, start = 0, end = 0; j < (size_t)most; j++) {
        double edge = lowest + (double)j * width;
        while (start <= last && axis[falling ? last - start : start] < edge - allowance) start++;
        while (end <= last && axis[falling ? last - end : end] <= edge + width + allowance) end++;
        if (end == start) continue;
        bins[count] = (bin){falling ? last + 1 - end : start, end - start};
        edges[count++] = edge;
    }
    ready->to.bands = count;
    ready->to.axis = edges;
    ready->plan = bins;
    return LOAM_OK;
}

static loam_status apply_bin(loam_context *ctx, const stage *ready, const row_block *rows)
{
    (void)ctx;
    const bin *bins = ready->plan;
    for (size_t r = 0; r < rows->count; r++)
        for (size_t j = 0; j < ready->to.bands; j++)
            rows->out[r * ready->to.bands + j] =
                mean_of(rows->values + r * ready->from.bands + bins[j].first, bins[j].count);
    return LOAM_OK;
}

const step_kind bin_step = {.name = "bin",
                            .usage = "bin:WIDTH",
                            .least_numbers = 1,
                            .most_numbers = 1,
                            .check = check_bin,
                            .prepare = prepare_bin,
                            .apply = apply_bin};
