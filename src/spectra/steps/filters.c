/* Moving windows: Savitzky-Golay, the moving average and gap-segment derivatives. */
#include <math.h>
#include <string.h>

#include "kernels/treat.h"
#include "spectra/steps/step.h"
#include "spectra/stretches.h"

enum { MOST_DEGREE = 10, MOST_DERIVATIVE = 4, WIDEST_WINDOW = 1001 };

typedef struct {
    size_t first, results;
} filtered_run;

typedef struct {
    filter taps;
    size_t run_count;
    filtered_run *runs;
} filter_plan;

/* Lays the window over each stretch of the axis. `weights` are those towards rising x. */
static loam_status prepare_filter(loam_context *ctx, pool *owner, stage *ready, size_t derivative,
                                  size_t reach, double *weights)
{
    const spectral_grid *from = &ready->from;
    filter_plan *plan = POOL_NEW(owner, filter_plan, 1);
    filtered_run *runs = POOL_NEW(owner, filtered_run, from->bands);
    double *axis = POOL_NEW(owner, double, from->bands);
    if (!plan || !runs || !axis) return OUT_OF_MEMORY(ctx);
    filter_symmetry symmetry = derivative % 2 ? FILTER_ODD : derivative ? FILTER_EVEN : FILTER_SMOOTH;
    if (symmetry == FILTER_ODD && from->axis[from->bands - 1] < from->axis[0])
        for (size_t k = 0; k < reach; k++) weights[k] = -weights[k];
    *plan = (filter_plan){.taps = {symmetry, reach, weights}, .runs = runs};

    size_t bands = 0, longest = 0, stranded = 0;
    for (size_t first = 0, count; first < from->bands; first += count) {
        count = stretch_end(from, first) - first;
        longest = max_size(longest, count);
        if (count <= 2 * reach) {
            stranded += count;
            continue;
        }
        if (!evenly_spaced(from->axis + first, count))
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "the bands from %g to %g are not evenly spaced; put a resample step before this one",
                        from->axis[first], from->axis[first + count - 1]);
        runs[plan->run_count++] = (filtered_run){first, count - 2 * reach};
        memcpy(axis + bands, from->axis + first + reach, (count - 2 * reach) * sizeof *axis);
        bands += count - 2 * reach;
    }
    if (!bands)
        return FAIL(ctx, LOAM_ERROR_INPUT, "its window needs %zu bands in a row, but the spectra have %zu",
                    2 * reach + 1, longest);
    if (stranded)
        note(ctx, "step '%s' drops %zu band%s in stretches shorter than its window", ready->step->text,
             stranded, plural(stranded));
    ready->to.bands = bands;
    ready->to.axis = axis;
    ready->plan = plan;
    return LOAM_OK;
}

static loam_status apply_filter(loam_context *ctx, const stage *ready, const row_block *rows)
{
    const filter_plan *plan = ready->plan;
    double *out = rows->out;
    for (size_t r = 0; r < rows->count; r++)
        for (const filtered_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
            KERNELS(ctx, treat)
                ->filter(&plan->taps, rows->values + r * ready->from.bands + run->first, run->results, out);
            out += run->results;
        }
    return LOAM_OK;
}

static loam_status check_odd(loam_context *ctx, const step *written, size_t index, const char *what,
                             size_t least)
{
    TRY(step_check_whole(ctx, written, index, what, least, WIDEST_WINDOW));
    size_t width = (size_t)written->numbers[index];
    if (width % 2) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "%s must be an odd number of bands, such as %zu", what, width + 1);
}

static loam_status check_savgol(loam_context *ctx, pool *owner, step *written)
{
    (void)owner;
    TRY(step_check_whole(ctx, written, 0, "the derivative", 0, MOST_DERIVATIVE));
    TRY(step_check_whole(ctx, written, 1, "the degree", (size_t)written->numbers[0], MOST_DEGREE));
    return check_odd(ctx, written, 2, "the window", max_size(3, (size_t)written->numbers[1] + 1));
}

/* The polynomials that are orthogonal over a window obey p[k+1](t) = t p[k](t) - this * p[k-1](t). */
static double recurrence_factor(size_t order, size_t window)
{
    double k = (double)order, w = (double)window;
    return k * k * (w * w - k * k) / (4 * (4 * k * k - 1));
}

/* The weight of the value `offset` from the centre (Gorry 1990), with no system to solve. */
static double savgol_weight(size_t derivative, size_t degree, size_t window, double offset)
{
    /* The current and the previous polynomial: at the offset, and their derivatives at the centre. */
    double value = 1, last_value = 0, slopes[MOST_DERIVATIVE + 1] = {1},
           last_slopes[MOST_DERIVATIVE + 1] = {0};
    double norm = (double)window, weight = 0;
    for (size_t k = 0; k <= degree; k++) {
        double factor = recurrence_factor(k, window), next_value = offset * value - factor * last_value;
        if (k) norm *= factor;
        weight += value * slopes[derivative] / norm;
        last_value = value;
        value = next_value;
        for (size_t m = derivative + 1; m-- > 0;) {
            double next = (m ? (double)m * slopes[m - 1] : 0) - factor * last_slopes[m];
            last_slopes[m] = slopes[m];
            slopes[m] = next;
        }
    }
    return weight;
}

static loam_status prepare_polynomial(loam_context *ctx, pool *owner, stage *ready, size_t derivative,
                                      size_t degree, size_t window)
{
    double *weights = POOL_NEW(owner, double, window / 2);
    if (!weights) return OUT_OF_MEMORY(ctx);
    for (size_t k = 1; k <= window / 2; k++)
        weights[k - 1] = savgol_weight(derivative, degree, window, (double)k);
    return prepare_filter(ctx, owner, ready, derivative, window / 2, weights);
}

static loam_status prepare_savgol(loam_context *ctx, pool *owner, stage *ready)
{
    const double *numbers = ready->step->numbers;
    return prepare_polynomial(ctx, owner, ready, (size_t)numbers[0], (size_t)numbers[1], (size_t)numbers[2]);
}

const step_kind savgol_step = {.name = "savgol",
                               .usage = "savgol:DERIVATIVE:DEGREE:WINDOW",
                               .least_numbers = 3,
                               .most_numbers = 3,
                               .check = check_savgol,
                               .prepare = prepare_savgol,
                               .apply = apply_filter};

static loam_status check_average(loam_context *ctx, pool *owner, step *written)
{
    (void)owner;
    return check_odd(ctx, written, 0, "the window", 3);
}

static loam_status prepare_average(loam_context *ctx, pool *owner, stage *ready)
{
    return prepare_polynomial(ctx, owner, ready, 0, 0, (size_t)ready->step->numbers[0]);
}

const step_kind average_step = {.name = "moving-average",
                                .usage = "moving-average:WINDOW",
                                .least_numbers = 1,
                                .most_numbers = 1,
                                .check = check_average,
                                .prepare = prepare_average,
                                .apply = apply_filter};

static loam_status check_gap_segment(loam_context *ctx, pool *owner, step *written)
{
    (void)owner;
    TRY(step_check_whole(ctx, written, 0, "the derivative", 1, MOST_DERIVATIVE));
    TRY(check_odd(ctx, written, 1, "the gap", 1));
    return check_odd(ctx, written, 2, "the segment", 1);
}

/* Repeated differences between the means of segments, with a gap between each and the next. */
static loam_status prepare_gap_segment(loam_context *ctx, pool *owner, stage *ready)
{
    size_t derivative = (size_t)ready->step->numbers[0], segment = (size_t)ready->step->numbers[2];
    size_t period = (size_t)ready->step->numbers[1] + segment, reach = (derivative * period + segment) / 2;
    double *window = POOL_NEW(owner, double, 2 * reach + 1);
    if (!window) return OUT_OF_MEMORY(ctx);
    double weight = pow(-1 / (double)period, (double)derivative) / (double)segment;
    for (size_t s = 0; s <= derivative; s++) {
        for (size_t i = 0; i < segment; i++) window[s * period + i] = weight;
        weight *= -(double)(derivative - s) / (double)(s + 1);
    }
    return prepare_filter(ctx, owner, ready, derivative, reach, window + reach + 1);
}

const step_kind gap_segment_step = {.name = "gap-segment",
                                    .usage = "gap-segment:DERIVATIVE:GAP:SEGMENT",
                                    .least_numbers = 3,
                                    .most_numbers = 3,
                                    .check = check_gap_segment,
                                    .prepare = prepare_gap_segment,
                                    .apply = apply_filter};
