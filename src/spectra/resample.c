#include "spectra/resample.h"

#include <math.h>
#include <string.h>

#include "kernels/spline.h"
#include "spectra/stretches.h"
#include "spectra/units.h"

/* A knot's pull on a spline fades at least twofold with each knot, and nearly fourfold on an even axis. */
enum { SPLINE_REACH = 40 };

/* A wider gap is a range that the scans lack. The CO2 and water bands that people cut out are narrower. */
static const double widest_bridge = 250;

struct resampler {
    bool is_copy; /* Of the bands from `first`. */
    size_t first;
    spline_plan spline;
};

static double allowed_overhang(const spectral_grid *grid)
{
    return grid->unit == LOAM_AXIS_WAVENUMBER ? 8 : 4;
}

static const char *unit_suffix(const spectral_grid *grid)
{
    return grid->unit == LOAM_AXIS_WAVENUMBER ? " cm-1" : grid->unit == LOAM_AXIS_NANOMETRE ? " nm" : "";
}

static loam_status check_range(loam_context *ctx, const spectral_grid *from, const spectral_grid *to)
{
    double low = axis_low(from), high = axis_high(from), least = axis_low(to), most = axis_high(to);
    bool lacks_low = least < low - allowed_overhang(from);
    bool lacks_high = most > high + allowed_overhang(from);
    if (lacks_low && lacks_high)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the scans cover %g to %g%s, but %g to %g is needed: %g to %g and %g to %g are missing",
                    low, high, unit_suffix(from), least, most, least, low, high, most);
    if (lacks_low || lacks_high)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the scans cover %g to %g%s, but %g to %g is needed: %g to %g is missing", low, high,
                    unit_suffix(from), least, most, lacks_low ? least : fmax(high, least),
                    lacks_low ? fmin(low, most) : most);
    return LOAM_OK;
}

/* The straight line between the bands on either side of x, or the one band that is at or nearest to it. */
static spline_point locate(const spectral_grid *from, double x)
{
    const double *axis = from->axis;
    size_t left = 0, right = from->bands - 1;
    double sign = axis[right] < axis[0] ? -1 : 1;
    if (sign * x <= sign * axis[left]) return (spline_point){.left = left, .right = left};
    if (sign * x >= sign * axis[right]) return (spline_point){.left = right, .right = right};
    while (right - left > 1) {
        size_t middle = (left + right) / 2;
        *(sign * axis[middle] <= sign * x ? &left : &right) = middle;
    }
    if (x == axis[left]) return (spline_point){.left = left, .right = left};
    return (spline_point){
        .left = left, .right = right, .share = (x - axis[left]) / (axis[right] - axis[left])};
}

static loam_status check_gaps(loam_context *ctx, const spectral_grid *from, const spline_point *points,
                              size_t count)
{
    size_t gaps = 0, latest = from->bands;
    double low = 0, high = 0;
    for (const spline_point *point = points; point < points + count; point++) {
        if (point->left == point->right || point->left == latest || !gap_follows(from, point->left)) continue;
        double a = from->axis[point->left], b = from->axis[point->right], width = fabs(b - a);
        if (width * fmin(point->share, 1 - point->share) <= allowed_overhang(from)) continue;
        latest = point->left;
        gaps++;
        if (width <= high - low) continue;
        low = fmin(a, b);
        high = fmax(a, b);
    }
    if (high - low > widest_bridge)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the scans have no bands from %g to %g%s, which are needed; a gap wider than %g is not "
                    "bridged",
                    low, high, unit_suffix(from), widest_bridge);
    if (gaps)
        note(ctx, "the scans have no bands from %g to %g%s%s; a straight line stands in", low, high,
             unit_suffix(from), gaps > 1 ? ", nor in some narrower gaps" : "");
    return LOAM_OK;
}

/* Weights on the three slopes among x[0..3] that give the third derivative of the cubic through them. */
static void third_derivative_weights(const double *x, double *weights)
{
    double span = 6 / (x[3] - x[0]);
    weights[0] = span / (x[2] - x[0]);
    weights[2] = span / (x[3] - x[1]);
    weights[1] = -weights[0] - weights[2];
}

/* The ends are those of Forsythe, Malcolm and Moler (1977): the third derivative is that of the cubic through
 * the last four knots. */
static spline_piece factor_piece(const double *axis, size_t first, size_t last, spline_knot *knots)
{
    spline_piece piece = {.first = first, .count = last - first + 1};
    third_derivative_weights(axis + first, piece.first_weights);
    third_derivative_weights(axis + last - 3, piece.last_weights);

    double before = axis[first + 1] - axis[first];
    knots[first] = (spline_knot){.inverse_step = 1 / before, .scale = -before, .upper = -1};
    for (size_t i = first + 1; i < last; i++) {
        double after = axis[i + 1] - axis[i];
        double inverse_pivot = 1 / (2 * (before + after) - before * knots[i - 1].upper);
        knots[i] = (spline_knot){1 / after, 6 * inverse_pivot, before * inverse_pivot, after * inverse_pivot};
        before = after;
    }
    double pivot = 1 + knots[last - 1].upper;
    knots[last] = (spline_knot){.scale = before / pivot, .lower = -1 / pivot};
    return piece;
}

/* Fits a spline to each stretch near the points. Gaps and very short stretches keep their straight lines. */
static loam_status bend_points(loam_context *ctx, pool *owner, const spectral_grid *from,
                               spline_point *points, spline_plan *plan)
{
    size_t low = from->bands, high = 0;
    for (size_t j = 0; j < plan->point_count; j++) {
        if (points[j].left == points[j].right) continue;
        low = min_size(low, points[j].left);
        high = max_size(high, points[j].right);
    }
    if (low > high) return LOAM_OK;
    low -= min_size(low, SPLINE_REACH);
    high = min_size(high + SPLINE_REACH, from->bands - 1);

    spline_knot *knots = POOL_NEW(owner, spline_knot, from->bands);
    spline_piece *pieces = POOL_NEW(owner, spline_piece, from->bands / 4);
    if (!knots || !pieces) return OUT_OF_MEMORY(ctx);
    for (size_t first = low, last; first < high; first = last + 1) {
        last = min_size(stretch_end(from, first) - 1, high);
        if (last - first >= 3) pieces[plan->piece_count++] = factor_piece(from->axis, first, last, knots);
    }
    plan->knots = knots;
    plan->pieces = pieces;

    for (spline_point *point = points; point < points + plan->point_count; point++) {
        if (knots[point->left].inverse_step == 0) continue;
        double step = from->axis[point->right] - from->axis[point->left], t = point->share;
        double bend = -step * step / 6 * t * (1 - t);
        point->left_bend = bend * (2 - t);
        point->right_bend = bend * (1 + t);
    }
    return LOAM_OK;
}

loam_status resampler_new(loam_context *ctx, pool *owner, const spectral_grid *from, const spectral_grid *to,
                          interpolation method, const resampler **out)
{
    if (!from->bands || !to->bands) return FAIL(ctx, LOAM_ERROR_INPUT, "there are no bands to resample");
    resampler *plan = POOL_NEW(owner, resampler, 1);
    if (!plan) return OUT_OF_MEMORY(ctx);
    *out = plan;
    plan->spline = (spline_plan){.bands = from->bands, .point_count = to->bands};
    plan->first = locate(from, to->axis[0]).left;
    spectral_grid run = {.bands = min_size(to->bands, from->bands - plan->first),
                         .axis = from->axis + plan->first};
    plan->is_copy = same_axis(&run, to);
    if (plan->is_copy) return LOAM_OK;

    TRY(check_range(ctx, from, to));
    spline_point *points = POOL_NEW(owner, spline_point, to->bands);
    if (!points) return OUT_OF_MEMORY(ctx);
    for (size_t j = 0; j < to->bands; j++) points[j] = locate(from, to->axis[j]);
    plan->spline.points = points;
    TRY(check_gaps(ctx, from, points, to->bands));
    return method == INTERPOLATE_SPLINE ? bend_points(ctx, owner, from, points, &plan->spline) : LOAM_OK;
}

loam_status resampler_apply(loam_context *ctx, const resampler *plan, const double *values, size_t count,
                            double *out)
{
    const spline_plan *spline = &plan->spline;
    if (plan->is_copy) {
        for (size_t row = 0; row < count; row++)
            memcpy(out + row * spline->point_count, values + row * spline->bands + plan->first,
                   spline->point_count * sizeof *out);
        return LOAM_OK;
    }
    SCOPED_POOL(scratch);
    double *bends =
        pool_resize(&scratch, NULL, spline->piece_count ? spline->bands : 0, SPLINE_ROWS * sizeof *bends);
    if (!bends) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row += SPLINE_ROWS)
        KERNELS(ctx, spline)
            ->interpolate(spline, values + row * spline->bands, min_size(SPLINE_ROWS, count - row), bends,
                          out + row * spline->point_count);
    return LOAM_OK;
}
