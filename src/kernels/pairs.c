/* As a window slides by one band, the centred cross-product of two spectra x and y changes by
 * step(x) * level(y) + level(x) * step(y), where `step` is half the entering less the leaving value and
 * `level` is the sum of both, each less its window's mean. So a pair costs four operations a window, and
 * no large sums are ever subtracted. */
#include "kernels/pairs.h"

#include <math.h>

#include "kernels/vector.h"

enum { STEP, LEVEL = BUNDLE, INVERSE_LENGTH = 2 * BUNDLE, PER_WINDOW = 3 * BUNDLE };

/* A tile compares one vector of `to` with this many points of `from`. */
enum { TILE = REGISTERS / 4, ABREAST = KERNEL_LANES == 8 ? 1 : 2 };

/* A window that varies this little, beside the largest before it, holds only rounding errors. */
static const double flat_share = 1e-13;

/* How many of a bundle's points are described at once. With eight lanes, half are idle. */
enum { DESCRIBED = KERNEL_LANES == 2 ? 2 : BUNDLE };

INLINE vec load_described(const double *from)
{
    vec value = {0};
    memcpy(&value, from, DESCRIBED * sizeof(double));
    return value;
}

INLINE void store_described(double *to, vec value)
{
    memcpy(to, &value, DESCRIBED * sizeof(double));
}

INLINE void describe_lanes(const double *spectra, size_t bands, size_t window, double *features)
{
    vec origin = load_described(spectra), mean = {0}, squares = {0}, largest = {0};
    for (size_t j = 0; j < window; j++) mean += load_described(spectra + j * BUNDLE) - origin;
    mean = origin + mean / (double)window;
    for (size_t j = 0; j < window; j++, features += BUNDLE) {
        vec centred = load_described(spectra + j * BUNDLE) - mean;
        store_described(features, centred);
        squares += centred * centred;
    }
    for (size_t first = 0; first + window <= bands; first++, features += PER_WINDOW) {
        vec entering = load_described(spectra + (first + window - 1) * BUNDLE);
        vec leaving = first ? load_described(spectra + (first - 1) * BUNDLE) : entering;
        vec change = entering - leaving, new_mean = mean + change / (double)window;
        vec level = (entering - new_mean) + (leaving - mean);
        mean = new_mean;
        squares += change * level;
        vec size = squares + mean * mean;
        largest = vec_select(size > largest, size, largest);
        store_described(features + STEP, change / 2);
        store_described(features + LEVEL, level);
        store_described(features + INVERSE_LENGTH,
                        vec_select(squares > flat_share * largest, 1 / vec_sqrt(squares), (vec){0}));
    }
}

static void describe_windows(const double *spectra, size_t bands, size_t window, double *features)
{
    for (int p = 0; p < BUNDLE; p += DESCRIBED) describe_lanes(spectra + p, bands, window, features + p);
}

/* One feature of LANES consecutive points. */
INLINE vec load_points(const double *first, size_t features)
{
#if KERNEL_LANES == 8
    typedef double half __attribute__((vector_size(BUNDLE * sizeof(double))));
    half low, high;
    memcpy(&low, first, sizeof low);
    memcpy(&high, first + BUNDLE * features, sizeof high);
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
#else
    (void)features;
    return vec_load(first);
#endif
}

INLINE void correlate_tile(const pairing *job, const double *from, const double *to, int count, vec *result)
{
    const size_t features = job->features, windows = (features - job->window) / 3;
    vec product[TILE] = {{0}}, sum[TILE] = {{0}};
    for (size_t left = job->window; left > 0; left--, from += BUNDLE, to += BUNDLE) {
        vec value = load_points(to, features);
        UNROLL
        for (int i = 0; i < count; i++)
            product[i] = vec_fma(value, vec_splat(from[bundle_offset(i, features)]), product[i]);
    }
    for (size_t left = windows; left > 0; left--, from += PER_WINDOW, to += PER_WINDOW) {
        vec step = load_points(to + STEP, features), level = load_points(to + LEVEL, features);
        vec inverse = load_points(to + INVERSE_LENGTH, features);
        UNROLL
        for (int i = 0; i < count; i++) {
            const double *other = from + bundle_offset(i, features);
            product[i] = vec_fma(step, vec_splat(other[LEVEL]), product[i]);
            product[i] = vec_fma(level, vec_splat(other[STEP]), product[i]);
            sum[i] = vec_fma(product[i], inverse * other[INVERSE_LENGTH], sum[i]);
        }
    }
    UNROLL
    for (int i = 0; i < count; i++) {
        vec dissimilarity = 0.5 - sum[i] * (0.5 / (double)windows);
        result[i] = vec_select(dissimilarity > 0, dissimilarity, (vec){0});
    }
}

INLINE void correlate_at(const pairing *job, size_t from, size_t to, int count)
{
    vec result[TILE];
    correlate_tile(job, job->from + bundle_offset(from, job->features),
                   job->to + bundle_offset(to, job->features), count, result);
    UNROLL
    for (int i = 0; i < count; i++) vec_store(job->out + (from + i) * job->to_count + to, result[i]);
}

/* A sum per pair would wait for the one before, so this tile is ABREAST vectors of `to` wide. */
INLINE void subtract_at(const pairing *job, size_t from, size_t to, int count)
{
    const size_t features = job->features;
    const double *a = job->from + bundle_offset(from, features), *b = job->to + bundle_offset(to, features);
    vec sum[TILE][ABREAST] = {{{0}}};
    for (size_t left = features; left > 0; left--, a += BUNDLE, b += BUNDLE) {
        vec values[ABREAST];
        UNROLL
        for (int v = 0; v < ABREAST; v++)
            values[v] = load_points(b + bundle_offset((size_t)v * LANES, features), features);
        UNROLL
        for (int i = 0; i < count; i++) {
            vec other = vec_splat(a[bundle_offset(i, features)]);
            UNROLL
            for (int v = 0; v < ABREAST; v++)
                sum[i][v] = vec_fma(values[v] - other, values[v] - other, sum[i][v]);
        }
    }
    UNROLL
    for (int i = 0; i < count; i++) {
        UNROLL
        for (int v = 0; v < ABREAST; v++)
            vec_store(job->out + (from + i) * job->to_count + to + (size_t)v * LANES, vec_sqrt(sum[i][v]));
    }
}

INLINE void compare_tile(const pairing *job, bool correlating, size_t from, size_t to, int count)
{
    if (correlating)
        correlate_at(job, from, to, count);
    else
        subtract_at(job, from, to, count);
}

INLINE void compare_all(const pairing *job, bool correlating)
{
    for (size_t to = 0; to < job->to_count; to += correlating ? LANES : ABREAST * LANES) {
        size_t from = 0;
        for (; from + TILE <= job->from_count; from += TILE) compare_tile(job, correlating, from, to, TILE);
        for (; from < job->from_count; from++) compare_tile(job, correlating, from, to, 1);
    }
}

static void moving_correlation(const pairing *job)
{
    compare_all(job, true);
}

static void euclidean(const pairing *job)
{
    compare_all(job, false);
}

DEFINE_KERNELS(pairs) = {describe_windows, moving_correlation, euclidean};
