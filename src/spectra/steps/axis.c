/* Steps that only change the axis: resample, crop and cut. */
#include <math.h>
#include <string.h>

#include "spectra/steps/step.h"
#include "spectra/stretches.h"

static loam_status check_resample(loam_context *ctx, pool *owner, step *written)
{
    double first = written->numbers[0], last = written->numbers[1], spacing = fabs(written->numbers[2]);
    if (spacing == 0) return FAIL(ctx, LOAM_ERROR_USAGE, "the spacing must be above 0");
    /* The allowance keeps the last point of 0:0.3:0.1. */
    double points = floor(fabs(last - first) / spacing + 1e-9) + 1;
    if (points < 2 || points > MOST_STEP_BANDS)
        return FAIL(ctx, LOAM_ERROR_USAGE, "that makes %.10g point%s; a grid has from 2 to %d", points,
                    points == 1 ? "" : "s", MOST_STEP_BANDS);
    if (spacing < 1e-9 * fmax(fabs(first), fabs(last)))
        return FAIL(ctx, LOAM_ERROR_USAGE, "the spacing is too fine to tell the points apart");

    size_t bands = (size_t)points;
    double *axis = POOL_NEW(owner, double, bands);
    if (!axis) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < bands; i++) axis[i] = first + (double)i * copysign(spacing, last - first);
    written->grid = (spectral_grid){.bands = bands, .axis = axis};
    return LOAM_OK;
}

interpolation resample_method(const step *written)
{
    return strcmp(written->word, "linear") == 0 ? INTERPOLATE_LINEAR : INTERPOLATE_SPLINE;
}

static loam_status prepare_resample(loam_context *ctx, pool *owner, stage *ready)
{
    ready->to.bands = ready->step->grid.bands;
    ready->to.axis = ready->step->grid.axis;
    ready->does_nothing = same_axis(&ready->from, &ready->to);
    const resampler *plan;
    TRY(resampler_new(ctx, owner, &ready->from, &ready->to, resample_method(ready->step), &plan));
    ready->plan = plan;
    return LOAM_OK;
}

static loam_status apply_resample(loam_context *ctx, const stage *ready, const row_block *rows)
{
    return resampler_apply(ctx, ready->plan, rows->values, rows->count, rows->out);
}

const step_kind resample_step = {.name = "resample",
                                 .usage = "resample:FROM:TO:SPACING[:linear]",
                                 .least_numbers = 3,
                                 .most_numbers = 3,
                                 .words = "spline|linear",
                                 .check = check_resample,
                                 .prepare = prepare_resample,
                                 .apply = apply_resample};

/* Two runs of bands to keep; either may be empty. */
typedef struct {
    size_t first[2], count[2];
} kept_bands;

static void copy_kept(const kept_bands *kept, const double *from, double *to)
{
    memcpy(to, from + kept->first[0], kept->count[0] * sizeof *to);
    memcpy(to + kept->count[0], from + kept->first[1], kept->count[1] * sizeof *to);
}

static loam_status prepare_range(loam_context *ctx, pool *owner, stage *ready)
{
    const double *axis = ready->from.axis, *ends = ready->step->numbers;
    double low = fmin(ends[0], ends[1]), high = fmax(ends[0], ends[1]);
    size_t bands = ready->from.bands, first = 0, inside = 0;
    for (size_t i = bands; i-- > 0;) {
        if (axis[i] < low || axis[i] > high) continue;
        first = i;
        inside++;
    }
    bool cropping = ready->step->kind == &crop_step;
    ready->to.bands = cropping ? inside : bands - inside;
    if (ready->to.bands < 2)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it leaves %zu band%s of an axis from %g to %g, and 2 are needed",
                    ready->to.bands, plural(ready->to.bands), axis[0], axis[bands - 1]);
    if (!inside) note(ctx, "step '%s' removes nothing: no band lies in that range", ready->step->text);

    kept_bands *kept = POOL_NEW(owner, kept_bands, 1);
    double *kept_axis = POOL_NEW(owner, double, ready->to.bands);
    if (!kept || !kept_axis) return OUT_OF_MEMORY(ctx);
    *kept = cropping ? (kept_bands){{first, 0}, {inside, 0}}
                     : (kept_bands){{0, first + inside}, {first, bands - first - inside}};
    copy_kept(kept, axis, kept_axis);
    ready->to.axis = kept_axis;
    ready->plan = kept;
    return LOAM_OK;
}

static loam_status apply_range(loam_context *ctx, const stage *ready, const row_block *rows)
{
    (void)ctx;
    for (size_t r = 0; r < rows->count; r++)
        copy_kept(ready->plan, rows->values + r * ready->from.bands, rows->out + r * ready->to.bands);
    return LOAM_OK;
}

const step_kind crop_step = {.name = "crop",
                             .usage = "crop:FROM:TO",
                             .least_numbers = 2,
                             .most_numbers = 2,
                             .prepare = prepare_range,
                             .apply = apply_range};

const step_kind cut_step = {.name = "cut",
                            .usage = "cut:FROM:TO",
                            .least_numbers = 2,
                            .most_numbers = 2,
                            .prepare = prepare_range,
                            .apply = apply_range};
