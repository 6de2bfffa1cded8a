/* Sources over arrays, and gathering from them. */
#include "loamspec/files.h"
#include "spectra/gather.h"
#include "support.h"

enum { SCANS = 900, BANDS = 700, SAMPLES = 7 };

static double *even_axis(pool *owner)
{
    double *axis = POOL_NEW(owner, double, BANDS);
    for (size_t b = 0; b < BANDS; b++) axis[b] = 4000 - 4 * (double)b;
    return axis;
}

TEST(replicates_are_averaged_across_batches_each_time_a_source_is_read)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(1, 0);
    double *values = random_values(&memory, &random, SCANS * BANDS);
    const char *ids[SCANS];
    for (size_t row = 0; row < SCANS; row++) ids[row] = pool_printf(&memory, "s%zu", row % SAMPLES);
    loam_source *source;
    assert_ok(ctx,
              loam_source_from_arrays(ctx, values, SCANS, BANDS, even_axis(&memory), ids, NULL, &source));
    pool_adopt(&memory, source, pool_object_free);
    for (ctx->threads = 1; ctx->threads <= 3; ctx->threads += 2) {
        loam_spectra *means;
        assert_ok(ctx, spectra_gather(ctx, &memory, source, &(gather_request){0}, &means));
        assert_int_equal(means->count, SAMPLES);
        assert_int_equal(means->grid.unit, LOAM_AXIS_WAVENUMBER);
        for (size_t i = 0; i < SAMPLES * BANDS; i++) {
            double sum = 0, count = 0;
            for (size_t at = i; at < SCANS * BANDS; at += SAMPLES * BANDS) sum += values[at], count++;
            assert_true(means->values[i] == sum / count);
        }
    }
}

TEST(arrays_are_converted_as_their_options_say)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    loam_source *source;
    loam_spectra *spectra;
    const char *stated[] = {"axis=nm", "signal=reflectance", NULL},
               *asked[] = {"to-axis=cm-1", "to-signal=absorbance", NULL};
    double values[] = {0.1, 0.01, 1}, axis[] = {1000, 2000, 2500};
    assert_ok(ctx, loam_source_from_arrays(ctx, values, 1, 3, axis, NULL, stated, &source));
    pool_adopt(&memory, source, pool_object_free);
    assert_ok(ctx, loam_source_load(ctx, source, asked, &spectra));
    pool_adopt(&memory, spectra, pool_object_free);
    assert_string_equal(spectra->ids[0], "1");
    assert_close(spectra->grid.axis[1], 5000, 1e-15);
    assert_close(spectra->values[1], 2, 1e-15);

    loam_context_cancel(ctx);
    assert_int_equal(loam_source_load(ctx, source, asked, &spectra), LOAM_CANCELLED);
    assert_null(spectra);
}

TEST(bad_arrays_name_the_cause)
{
    TEST_CONTEXT(ctx);
    loam_source *source;
    double values[] = {1, 2, 3, 4, NAN, 6}, axis[] = {400, 402, 404}, folded[] = {400, 402, 401};
    assert_fails(ctx, loam_source_from_arrays(ctx, values, 2, 3, axis, NULL, NULL, &source), LOAM_ERROR_INPUT,
                 "spectrum 2 (2) has no finite value at 402");
    assert_fails(ctx, loam_source_from_arrays(ctx, values, 1, 3, folded, NULL, NULL, &source),
                 LOAM_ERROR_INPUT, "band 3 is at 401");
    assert_null(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replicates_are_averaged_across_batches_each_time_a_source_is_read),
        cmocka_unit_test(arrays_are_converted_as_their_options_say),
        cmocka_unit_test(bad_arrays_name_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
