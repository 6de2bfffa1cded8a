#include "kernels/treat.h"

#include "kernels/vector.h"

enum { TILE = 4 };

/* `vectors` vectors of results around `centre`. */
INLINE void filter_tile(const filter *taps, filter_symmetry symmetry, const double *centre, int vectors,
                        double *out)
{
    vec sum[TILE], twice[TILE];
    UNROLL
    for (int v = 0; v < vectors; v++) {
        vec middle = vec_load(centre + v * LANES);
        twice[v] = middle + middle;
        sum[v] = symmetry == FILTER_SMOOTH ? middle : (vec){0};
    }
    for (size_t k = 1; k <= taps->reach; k++) {
        vec weight = vec_splat(taps->weights[k - 1]);
        UNROLL
        for (int v = 0; v < vectors; v++) {
            vec after = vec_load(centre + v * LANES + k), before = vec_load(centre + v * LANES - k);
            sum[v] = vec_fma(weight, symmetry == FILTER_ODD ? after - before : (after + before) - twice[v],
                             sum[v]);
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++) vec_store(out + v * LANES, sum[v]);
}

INLINE void filter_row(const filter *taps, filter_symmetry symmetry, const double *centre, size_t count,
                       double *out)
{
    size_t i = 0;
    for (; i + TILE * LANES <= count; i += TILE * LANES)
        filter_tile(taps, symmetry, centre + i, TILE, out + i);
    /* The last vector overlaps the one before. */
    for (; i < count; i += LANES) {
        size_t at = min_size(i, count - LANES);
        filter_tile(taps, symmetry, centre + at, 1, out + at);
    }
}

/* For fewer results than a vector holds. */
static double filter_one(const filter *taps, const double *centre)
{
    double sum = taps->symmetry == FILTER_SMOOTH ? *centre : 0;
    for (size_t k = 1; k <= taps->reach; k++) {
        double after = centre[k], before = *(centre - k);
        sum += taps->weights[k - 1] *
               (taps->symmetry == FILTER_ODD ? after - before : (after + before) - 2 * *centre);
    }
    return sum;
}

static void apply_filter(const filter *taps, const double *values, size_t count, double *out)
{
    const double *centre = values + taps->reach;
    if (count < LANES)
        for (size_t i = 0; i < count; i++) out[i] = filter_one(taps, centre + i);
    else if (taps->symmetry == FILTER_ODD)
        filter_row(taps, FILTER_ODD, centre, count, out);
    else if (taps->symmetry == FILTER_EVEN)
        filter_row(taps, FILTER_EVEN, centre, count, out);
    else
        filter_row(taps, FILTER_SMOOTH, centre, count, out);
}

static void rescale(const double *values, size_t count, double factor, double offset, double *out)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) vec_store(out + i, vec_load(values + i) * factor + offset);
    for (; i < count; i++) out[i] = values[i] * factor + offset;
}

static double centre_values(const double *values, size_t count, double *out)
{
    double first = values[0];
    vec sum[TILE] = {{0}};
    size_t i = 0;
    for (; i + TILE * LANES <= count; i += TILE * LANES) {
        UNROLL
        for (int v = 0; v < TILE; v++) sum[v] += vec_load(values + i + v * LANES) - first;
    }
    double total = vec_sum((sum[0] + sum[1]) + (sum[2] + sum[3]));
    for (; i < count; i++) total += values[i] - first;
    double mean = first + total / (double)count;
    rescale(values, count, 1, -mean, out);
    return mean;
}

DEFINE_KERNELS(treat) = {apply_filter, centre_values, rescale};
