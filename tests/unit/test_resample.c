#include "spectra/resample.h"
#include "spectra/stretches.h"
#include "support.h"

static spectral_grid even_grid(pool *owner, double first, double step, size_t bands)
{
    double *axis = POOL_NEW(owner, double, bands);
    for (size_t i = 0; i < bands; i++) axis[i] = first + (double)i * step;
    return (spectral_grid){.bands = bands, .axis = axis, .unit = LOAM_AXIS_WAVENUMBER};
}

static double *moved(loam_context *ctx, pool *owner, spectral_grid from, spectral_grid to,
                     interpolation method, const double *values, size_t count)
{
    const resampler *plan;
    double *out = POOL_MATRIX(owner, double, count, to.bands);
    assert_ok(ctx, resampler_new(ctx, owner, &from, &to, method, &plan));
    assert_ok(ctx, resampler_apply(ctx, plan, values, count, out));
    return out;
}

static double cubic(double x)
{
    double t = (x - 1000) / 50;
    return 1 + t * (2 - t * (0.5 + 0.3 * t));
}

TEST(a_spline_keeps_a_cubic_on_any_axis)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(1, 0);
    for (size_t bands = 4; bands < 200; bands += 13) {
        double *axis = POOL_NEW(&memory, double, bands), *values = POOL_NEW(&memory, double, bands);
        for (size_t i = 0; i < bands; i++) {
            axis[i] = 1000 + (bands % 2 ? 1 : -1) * ((double)i + 0.2 * random_uniform(&random));
            values[i] = cubic(axis[i]);
        }
        spectral_grid from = {.bands = bands, .axis = axis};
        spectral_grid to = even_grid(&memory, axis[bands - 1], (axis[0] - axis[bands - 1]) / 36, 37);
        FOR_EACH_ISA (ctx) {
            double *out = moved(ctx, &memory, from, to, INTERPOLATE_SPLINE, values, 1);
            for (size_t j = 0; j < to.bands; j++) assert_close(out[j], cubic(to.axis[j]), 1e-12);
        }
    }
}

TEST(a_row_is_the_same_in_any_batch)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(2, 0);
    spectral_grid from = even_grid(&memory, 4000, -1.93, 300), to = even_grid(&memory, 3600, 7, 41);
    double *values = random_values(&memory, &random, 19 * from.bands);
    FOR_EACH_ISA (ctx) {
        double *all = moved(ctx, &memory, from, to, INTERPOLATE_SPLINE, values, 19);
        for (size_t row = 0; row < 19; row++)
            assert_memory_equal(moved(ctx, &memory, from, to, INTERPOLATE_SPLINE, values + row * 300, 1),
                                all + row * to.bands, to.bands * sizeof *all);
    }
}

TEST(a_gap_is_bridged_by_a_straight_line)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    double axis[] = {0, 1, 2, 3, 4, 44, 45, 46, 47, 48}, values[] = {0, 9, -9, 9, 0, 4, -9, 9, -9, 0};
    spectral_grid from = {.bands = 10, .axis = axis}, to = even_grid(&memory, 4, 10, 5);
    double *out = moved(ctx, &memory, from, to, INTERPOLATE_SPLINE, values, 1);
    for (size_t j = 0; j < 5; j++) assert_close(out[j], (double)j, 1e-15);

    const resampler *plan;
    for (size_t i = 5; i < 10; i++) axis[i] += 500;
    assert_fails(ctx, resampler_new(ctx, &memory, &from, &to, INTERPOLATE_SPLINE, &plan), LOAM_ERROR_INPUT,
                 "no bands from 4 to 544");
}

TEST(ends_reach_a_little_and_no_further)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    double values[] = {1, 2, 4};
    spectral_grid from = even_grid(&memory, 3997, -2, 3), to = even_grid(&memory, 4000, -4, 3);
    double *out = moved(ctx, &memory, from, to, INTERPOLATE_LINEAR, values, 1);
    assert_memory_equal(out, ((double[]){1, 1.5, 4}), sizeof values);

    const resampler *plan;
    to = even_grid(&memory, 4006, -4, 3);
    assert_fails(ctx, resampler_new(ctx, &memory, &from, &to, INTERPOLATE_LINEAR, &plan), LOAM_ERROR_INPUT,
                 "3998 to 4006 is missing");
}

TEST(rounded_labels_are_even_and_a_missing_band_is_a_gap)
{
    double axis[200];
    spectral_grid grid = {.bands = 200, .axis = axis};
    for (size_t i = 0; i < 200; i++) axis[i] = round(4001.6 - 1.9285 * (double)i);
    assert_true(evenly_spaced(axis, 200));
    assert_int_equal(stretch_end(&grid, 0), 200);
    for (size_t i = 0; i < 200; i++) axis[i] = 1e7 / (4000 + 13.6 * (double)i);
    assert_false(evenly_spaced(axis, 200));
    assert_int_equal(stretch_end(&grid, 0), 200);
    for (size_t i = 0; i < 200; i++) axis[i] = (double)(350 + i + (i >= 70));
    assert_int_equal(stretch_end(&grid, 0), 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spline_keeps_a_cubic_on_any_axis),
        cmocka_unit_test(a_row_is_the_same_in_any_batch),
        cmocka_unit_test(a_gap_is_bridged_by_a_straight_line),
        cmocka_unit_test(ends_reach_a_little_and_no_further),
        cmocka_unit_test(rounded_labels_are_even_and_a_missing_band_is_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
