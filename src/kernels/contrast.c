#include "kernels/contrast.h"

#include "kernels/vector.h"

/* A moving mean in place, over a window that is cut short at the ends. Returns the mean of all bands. */
static vec moving_mean(double *values, size_t bands, size_t reach, double *totals)
{
    vec total = {0};
    vec_store(totals, total);
    for (size_t j = 0; j < bands; j++)
        vec_store(totals + (j + 1) * LANES, total += vec_load(values + j * LANES));
    double whole = 1 / (double)(2 * reach + 1);
    for (size_t j = 0; j < bands; j++) {
        size_t first = j - min_size(j, reach), end = min_size(bands, j + reach + 1);
        vec sum = vec_load(totals + end * LANES) - vec_load(totals + first * LANES);
        vec_store(values + j * LANES, sum * (end - first > 2 * reach ? whole : 1 / (double)(end - first)));
    }
    return total / (double)bands;
}

static void apply(const contrast_plan *plan, const double *values, size_t count, double *scratch, double *out)
{
    size_t bands = plan->bands, size = bands * LANES;
    double *own = scratch, *squares = own + size, *totals = squares + size;
    for (size_t first = 0; first < count; first += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            const double *row = values + min_size(first + lane, count - 1) * bands;
            for (size_t j = 0; j < bands; j++) own[j * LANES + lane] = row[j];
        }
        for (size_t i = 0; i < size; i += LANES)
            vec_store(squares + i, vec_load(own + i) * vec_load(own + i));
        vec floor = plan->floor * moving_mean(squares, bands, plan->reach, totals) + 1e-300;
        moving_mean(squares, bands, plan->reach, totals);
        for (size_t i = 0; i < size; i += LANES)
            vec_store(own + i, vec_load(own + i) / vec_sqrt(vec_load(squares + i) + floor));
        for (size_t lane = 0; lane < min_size(LANES, count - first); lane++)
            for (size_t j = 0; j < bands; j++) out[(first + lane) * bands + j] = own[j * LANES + lane];
    }
}

DEFINE_KERNELS(contrast) = {apply};
