#include "kernels/survey.h"

#include <math.h>

#include "kernels/vector.h"

/* The lanes from `first` on, which an overlapping last vector has not seen yet. */
INLINE vec_mask lanes_from(size_t first)
{
    vec numbers;
    UNROLL
    for (int lane = 0; lane < LANES; lane++) numbers[lane] = lane;
    return numbers >= (double)first;
}

INLINE vec bend_at(const double *at, size_t lag)
{
    vec bend = (vec_load(at - 2 * lag) + vec_load(at + 2 * lag)) -
               4 * (vec_load(at - lag) + vec_load(at + lag)) + 6 * vec_load(at);
    return (vec)((vec_mask)bend & INT64_MAX);
}

INLINE void sum_run(const double *values, size_t count, size_t lag, double *sum, double *bends)
{
    *sum = *bends = 0;
    if (count < LANES) {
        for (const double *at = values; at < values + count; at++) {
            *sum += *at;
            *bends += fabs((*(at - 2 * lag) + at[2 * lag]) - 4 * (*(at - lag) + at[lag]) + 6 * *at);
        }
        return;
    }
    vec sums = {0}, bend_sums = {0};
    size_t i = 0;
    for (; i + LANES < count; i += LANES) {
        sums += vec_load(values + i);
        bend_sums += bend_at(values + i, lag);
    }
    vec_mask fresh = lanes_from(i + LANES - count);
    *sum = vec_sum(sums + vec_select(fresh, vec_load(values + count - LANES), (vec){0}));
    *bends = vec_sum(bend_sums + vec_select(fresh, bend_at(values + count - LANES, lag), (vec){0}));
}

static void survey_runs(const double *values, const band_run *runs, size_t count, size_t lag, double *means,
                        double *roughness)
{
    for (size_t r = 0; r < count; r++) {
        double sum, bends, share = runs[r].count ? 1 / (double)runs[r].count : NAN;
        sum_run(values + runs[r].first, runs[r].count, lag, &sum, &bends);
        means[r] = sum * share;
        roughness[r] = bends * share;
    }
}

/* Adding masks counts downwards. */
INLINE size_t counted(vec_mask masks)
{
    int64_t total = 0;
    UNROLL
    for (int lane = 0; lane < LANES; lane++) total -= masks[lane];
    return (size_t)total;
}

static void find_range(const double *values, size_t count, double *lowest, double *highest)
{
    enum { TILE = 4 };
    vec low[TILE], high[TILE];
    for (int v = 0; v < TILE; v++) low[v] = high[v] = vec_splat(values[0]);
    size_t i = 0;
    for (; i + TILE * LANES <= count; i += TILE * LANES) {
        UNROLL
        for (int v = 0; v < TILE; v++) {
            vec next = vec_load(values + i + v * LANES);
            low[v] = vec_select(next < low[v], next, low[v]);
            high[v] = vec_select(next > high[v], next, high[v]);
        }
    }
    double least = values[0], most = values[0];
    for (int v = 0; v < TILE; v++)
        for (int lane = 0; lane < LANES; lane++) {
            least = low[v][lane] < least ? low[v][lane] : least;
            most = high[v][lane] > most ? high[v][lane] : most;
        }
    for (; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    *lowest = least;
    *highest = most;
}

static extreme_counts count_extremes(const double *values, size_t count, double ceiling)
{
    double lowest, highest;
    find_range(values, count, &lowest, &highest);
    vec_mask top = {0}, bottom = {0}, over = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        vec next = vec_load(values + i);
        top += next == highest;
        bottom += next == lowest;
        over += next > ceiling;
    }
    extreme_counts found = {counted(top), counted(bottom), counted(over), lowest};
    for (; i < count; i++) {
        found.at_highest += values[i] == highest;
        found.at_lowest += values[i] == lowest;
        found.over_ceiling += values[i] > ceiling;
    }
    return found;
}

static double lower_median(const double *values, size_t count)
{
    /* The median is the largest value with at most (count - 1) / 2 below it. */
    double best = -INFINITY, too_high = INFINITY;
    for (size_t c = 0; c < count; c++) {
        double candidate = values[c];
        if (candidate <= best || candidate >= too_high) continue;
        vec_mask masks = {0};
        size_t i = 0;
        for (; i + LANES <= count; i += LANES) masks += vec_load(values + i) < candidate;
        size_t below = counted(masks);
        for (; i < count; i++) below += values[i] < candidate;
        *(below <= (count - 1) / 2 ? &best : &too_high) = candidate;
    }
    return best;
}

DEFINE_KERNELS(survey) = {survey_runs, count_extremes, lower_median};
