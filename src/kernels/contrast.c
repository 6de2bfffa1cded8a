#include "kernels/contrast.h"

#include "kernels/vector.h"

/* A moving mean in place, over a window that is cut short at the ends. Returns the mean of all bands. */
static vec moving_mean(double *values, size_t bands, size_t reach, double *totals)
{
    vec total = {0};
    vec_store(totals, total);
    for (size_t j = 0; j < bands; j++)
        vec_store(totals + (j + 1) * LANES, total += vec_load(values + j * LANES));
    for (size_t j = 0; j < bands; j++) {
        size_t first = j - min_size(j, reach), end = min_size(bands, j + reach + 1);
        vec sum = vec_load(totals + end * LANES) - vec_load(totals + first * LANES);
        vec_store(values + j * LANES, sum * (1 / (double)(int64_t)(end - first)));
    }
    return total / (double)bands;
}

/* Twice makes the window a triangle. */
static vec smooth(double *values, size_t bands, size_t reach, double *totals)
{
    vec mean = moving_mean(values, bands, reach, totals);
    moving_mean(values, bands, reach, totals);
    return mean;
}

static void apply(const contrast_plan *plan, const double *values, size_t count, double *scratch, double *out)
{
    size_t bands = plan->bands, size = bands * LANES;
    double *detail = scratch, *smoothed = detail + size, *totals = smoothed + size;
    for (size_t first = 0; first < count; first += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            const double *row = values + min_size(first + lane, count - 1) * bands;
            for (size_t j = 0; j < bands; j++) detail[j * LANES + lane] = row[j] - row[0];
        }
        memcpy(smoothed, detail, size * sizeof *detail);
        smooth(smoothed, bands, plan->trend_reach, totals);
        for (size_t i = 0; i < size; i += LANES) {
            vec rest = vec_load(detail + i) - vec_load(smoothed + i);
            vec_store(detail + i, rest);
            vec_store(smoothed + i, rest * rest);
        }
        vec floor = plan->floor * smooth(smoothed, bands, plan->spread_reach, totals) + 1e-300;
        for (size_t i = 0; i < size; i += LANES)
            vec_store(detail + i, vec_load(detail + i) / vec_sqrt(vec_load(smoothed + i) + floor));
        for (size_t lane = 0; lane < min_size(LANES, count - first); lane++)
            for (size_t j = 0; j < bands; j++) out[(first + lane) * bands + j] = detail[j * LANES + lane];
    }
}

DEFINE_KERNELS(contrast) = {apply};
