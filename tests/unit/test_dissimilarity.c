/* Dissimilarities and neighbours against their definitions. */
#include "base/statistics.h"
#include "local/dissimilarity.h"
#include "local/neighbours.h"
#include "support.h"

enum { ROWS = 27, BANDS = 45, NEW = 19, FLAT_BAND = 7 };

static loam_spectra *simulate(pool *owner, size_t count, uint64_t seed)
{
    double axis[BANDS];
    for (size_t j = 0; j < BANDS; j++) axis[j] = (double)j;
    loam_spectra *spectra = spectra_new(owner, &(spectral_grid){.bands = BANDS, .axis = axis}, count);
    random_stream random = random_start(seed, 0);
    for (size_t i = 0; i < count * BANDS; i++)
        spectra->values[i] = i % BANDS == FLAT_BAND ? 0.3 : 5 + random_normal(&random);
    return spectra;
}

static double pearson(const double *a, const double *b, size_t count)
{
    double mean_a = mean_of(a, count), mean_b = mean_of(b, count), spread = sd_of(a, count) * sd_of(b, count),
           sum = 0;
    for (size_t j = 0; j < count; j++) sum += (a[j] - mean_a) * (b[j] - mean_b);
    return spread > 0 ? sum / (double)(count - 1) / spread : 0;
}

static double plain_dissimilarity(distance measure, const loam_spectra *library, const double *x,
                                  const double *y)
{
    double mean[BANDS], sd[BANDS], a[BANDS], b[BANDS], aa = 0, ab = 0, bb = 0, sum = 0;
    matrix_column_moments(library->values, library->count, BANDS, mean, sd);
    size_t kept = 0;
    for (size_t j = 0; j < BANDS; j++) {
        aa += (x[j] - mean[j]) * (x[j] - mean[j]);
        ab += (x[j] - mean[j]) * (y[j] - mean[j]);
        bb += (y[j] - mean[j]) * (y[j] - mean[j]);
        if (j == FLAT_BAND) continue;
        a[kept] = (x[j] - mean[j]) / sd[j];
        b[kept++] = (y[j] - mean[j]) / sd[j];
    }
    if (measure.kind == DISTANCE_EUCLIDEAN) return sqrt(aa + bb - 2 * ab);
    if (measure.kind == DISTANCE_COSINE) return aa > 0 ? acos(ab / sqrt(aa * bb)) : M_PI / 2;
    size_t window = measure.size && measure.size < kept ? measure.size : kept;
    for (size_t first = 0; first + window <= kept; first++) sum += pearson(a + first, b + first, window);
    return (1 - sum / (double)(kept - window + 1)) / 2;
}

static void check_distance(loam_context *ctx, const char *name)
{
    SCOPED_POOL(memory);
    loam_spectra *library = simulate(&memory, ROWS, 1), *samples = simulate(&memory, NEW, 2);
    /* One sample is the library's mean, and one is so over a stretch: its windows there are constant. */
    matrix_column_moments(library->values, ROWS, BANDS, spectrum_at(samples, 3), NULL);
    memcpy(spectrum_at(samples, 4) + 15, spectrum_at(samples, 3) + 15, 16 * sizeof(double));
    distance measure;
    shelf learned = {.store = store_new(&memory)};
    const points *known, *unknown;
    assert_ok(ctx, distance_parse(ctx, name, &measure));
    assert_ok(ctx, distance_fit(ctx, measure, &(distance_library){.spectra = library}, &learned));
    assert_ok(ctx, points_new(ctx, &memory, measure, &learned, library, &known));
    assert_ok(ctx, points_new(ctx, &memory, measure, &learned, samples, &unknown));

    size_t stride = points_stride(known);
    double *all = POOL_MATRIX(&memory, double, NEW, stride), *alone = POOL_NEW(&memory, double, stride);
    assert_ok(ctx, points_compare(ctx, unknown, 0, NEW, known, all));
    for (size_t i = 0; i < NEW; i++) {
        for (size_t row = 0; row < ROWS; row++)
            assert_close(
                all[i * stride + row],
                plain_dissimilarity(measure, library, spectrum_at(samples, i), spectrum_at(library, row)),
                1e-11);
        assert_ok(ctx, points_compare(ctx, unknown, i, 1, known, alone));
        assert_memory_equal(alone, all + i * stride, ROWS * sizeof *alone);
    }
}

TEST(distances_match_their_definitions_alone_and_in_a_batch)
{
    TEST_CONTEXT(ctx);
    static const char *const names[] = {"moving-correlation:5",
                                        "moving-correlation:11",
                                        "moving-correlation:71",
                                        "correlation",
                                        "euclidean",
                                        "cosine"};
    FOR_EACH_ISA (ctx)
        for (size_t i = 0; i < COUNT_OF(names); i++) check_distance(ctx, names[i]);
}

TEST(wrong_distances_are_refused)
{
    TEST_CONTEXT(ctx);
    distance measure;
    assert_fails(ctx, distance_parse(ctx, "euclidian", &measure), LOAM_ERROR_USAGE,
                 "did you mean 'euclidean'");
    assert_fails(ctx, distance_parse(ctx, "moving-correlation:70", &measure), LOAM_ERROR_USAGE, "odd window");
    assert_fails(ctx, distance_parse(ctx, "pca:0", &measure), LOAM_ERROR_USAGE, "number of components");
    assert_fails(ctx, distance_parse(ctx, "cosine:3", &measure), LOAM_ERROR_USAGE, "no number");
}

TEST(selection_is_a_stable_sort)
{
    random_stream random = random_start(3, 0);
    for (int round = 0; round < 300; round++) {
        SCOPED_POOL(memory);
        size_t count = 1 + random_below(&random, 300),
               wanted = 1 + random_below(&random, round % 2 ? count : (count + 9) / 10);
        double *values = POOL_NEW(&memory, double, count);
        for (size_t i = 0; i < count; i++) values[i] = (double)random_below(&random, 1 + round % 50);
        neighbour *found = POOL_NEW(&memory, neighbour, 2 * wanted);
        neighbours_select(values, count, wanted, found);
        for (size_t rank = 0; rank < wanted; rank++) {
            size_t least = 0;
            for (size_t i = 0; i < count; i++)
                if (values[i] < values[least]) least = i;
            assert_int_equal(found[rank].row, least);
            values[least] = INFINITY;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_match_their_definitions_alone_and_in_a_batch),
        cmocka_unit_test(wrong_distances_are_refused),
        cmocka_unit_test(selection_is_a_stable_sort),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
