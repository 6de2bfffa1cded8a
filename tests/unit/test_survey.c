/* The kernels of the checks against plain twins, and the spool. */
#include "support.h"

#include "base/spool.h"
#include "kernels/survey.h"

TEST(runs_match_plain_sums)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(1, 0);
    const double *values = random_values(&memory, &random, 100);
    FOR_EACH_ISA (ctx)
        for (size_t count = 1; count < 40; count++) {
            size_t lag = 1 + count % 5;
            band_run runs[] = {{10 + count % 7, count}, {0, 0}};
            double means[2], roughness[2], sum = 0, bends = 0;
            KERNELS(ctx, survey)->runs(values, runs, 2, lag, means, roughness);
            for (size_t b = runs[0].first; b < runs[0].first + count; b++) {
                sum += values[b];
                bends += fabs(values[b - 2 * lag] - 4 * values[b - lag] + 6 * values[b] -
                              4 * values[b + lag] + values[b + 2 * lag]);
            }
            assert_close(means[0], sum / (double)count, 1e-13);
            assert_close(roughness[0], bends / (double)count, 1e-13);
            assert_true(isnan(means[1]) && isnan(roughness[1]));
        }
}

TEST(extremes_and_medians_match_a_sorted_list)
{
    TEST_CONTEXT(ctx);
    random_stream random = random_start(2, 0);
    FOR_EACH_ISA (ctx)
        for (size_t count = 1; count <= 100; count++) {
            double values[100], sorted[100];
            for (size_t i = 0; i < count; i++) values[i] = sorted[i] = round(3 * random_normal(&random));
            sort_numbers(sorted, count);
            extreme_counts plain = {.lowest = sorted[0]},
                           found = KERNELS(ctx, survey)->extremes(values, count, 2);
            for (size_t i = 0; i < count; i++) {
                plain.at_highest += values[i] == sorted[count - 1];
                plain.at_lowest += values[i] == sorted[0];
                plain.over_ceiling += values[i] > 2;
            }
            assert_int_equal(found.at_highest, plain.at_highest);
            assert_int_equal(found.at_lowest, plain.at_lowest);
            assert_int_equal(found.over_ceiling, plain.over_ceiling);
            assert_close(found.lowest, plain.lowest, 0);
            assert_close(KERNELS(ctx, survey)->median(values, count), sorted[(count - 1) / 2], 0);
        }
}

TEST(a_spool_gives_back_any_stretch)
{
    enum { COUNT = 1200000 };
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(3, 0);
    size_t *numbers = POOL_NEW(&memory, size_t, COUNT), *back = POOL_NEW(&memory, size_t, COUNT);
    spool *bytes = spool_new(&memory);
    for (size_t i = 0; i < COUNT; i++) numbers[i] = i;
    for (size_t first = 0; first < COUNT; first += 1000)
        assert_ok(ctx, spool_append(ctx, bytes, numbers + first, 1000 * sizeof *numbers));
    assert_int_equal(spool_size(bytes), COUNT * sizeof *numbers);
    for (int trial = 0; trial < 30; trial++) {
        size_t first = random_below(&random, COUNT), count = trial % 2 ? COUNT - first : 1;
        assert_ok(ctx, spool_read(ctx, bytes, first * sizeof *back, count * sizeof *back, back));
        assert_true(memcmp(back, numbers + first, count * sizeof *back) == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_match_plain_sums),
        cmocka_unit_test(extremes_and_medians_match_a_sorted_list),
        cmocka_unit_test(a_spool_gives_back_any_stretch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
