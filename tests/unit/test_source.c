/* Sources over arrays, and gathering from them. */
#include "loamspec/files.h"
#include "spectra/pretreatment.h"
#include "spectra/quality/means.h"
#include "support.h"

enum { SCANS = 900, BANDS = 700, SAMPLES = 7 };

static double *even_axis(pool *owner)
{
    double *axis = POOL_NEW(owner, double, BANDS);
    for (size_t b = 0; b < BANDS; b++) axis[b] = 4000 - 4 * (double)b;
    return axis;
}

static loam_spectra *load_means(loam_context *ctx, pool *owner, loam_source *source)
{
    loam_spectra *means;
    assert_ok(ctx, loam_source_load(ctx, source, (const char *[]){"average", NULL}, &means));
    return pool_adopt(owner, means, pool_object_free);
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
        loam_spectra *means = load_means(ctx, &memory, source);
        assert_int_equal(means->count, SAMPLES);
        assert_int_equal(means->grid.unit, LOAM_AXIS_WAVENUMBER);
        for (size_t i = 0; i < SAMPLES * BANDS; i++) {
            double sum = 0, count = 0;
            for (size_t at = i; at < SCANS * BANDS; at += SAMPLES * BANDS) sum += values[at], count++;
            assert_true(means->values[i] == sum / count);
        }
    }
}

/* Most ids once, and some again far away. */
static loam_source *scattered_source(loam_context *ctx, pool *owner)
{
    random_stream random = random_start(2, 0);
    const char *ids[SCANS];
    for (size_t row = 0; row < SCANS; row++)
        ids[row] = pool_printf(owner, "s%zu", row % 4 ? row : random_below(&random, SCANS));
    double *values = random_values(owner, &random, SCANS * BANDS);
    loam_source *source;
    assert_ok(ctx, loam_source_from_arrays(ctx, values, SCANS, BANDS, even_axis(owner), ids, NULL, &source));
    return pool_adopt(owner, source, pool_object_free);
}

static void assert_same_spectra(const loam_spectra *found, const loam_spectra *wanted)
{
    assert_int_equal(found->count, wanted->count);
    assert_int_equal(found->grid.bands, wanted->grid.bands);
    assert_memory_equal(found->values, wanted->values, wanted->count * wanted->grid.bands * sizeof(double));
    assert_int_equal(!found->flaws, !wanted->flaws);
    for (size_t row = 0; row < wanted->count; row++) {
        assert_string_equal(found->ids[row], wanted->ids[row]);
        if (wanted->flaws && found->flaws) assert_int_equal(!found->flaws[row], !wanted->flaws[row]);
    }
}

TEST(means_do_not_depend_on_how_many_scans_are_held)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    loam_source *source = scattered_source(ctx, &memory);
    loam_spectra *wanted, *found;
    wanted = load_means(ctx, &memory, source);
    const size_t rows_held[] = {0, 1, 300, SCANS};
    for (size_t i = 0; i < COUNT_OF(rows_held); i++) {
        scan_set *set;
        holding hold = {.bytes = rows_held[i] * BANDS * sizeof(double)};
        assert_ok(ctx, scan_set_hold(ctx, &memory, source, &(gather_request){0}, hold, &set));
        assert_ok(ctx, means_collect(ctx, &memory, set, NULL, set->tally.ids.count, NULL, &found));
        assert_same_spectra(found, wanted);
    }
}

TEST(treating_in_blocks_gives_what_treating_all_at_once_does)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    loam_source *source = scattered_source(ctx, &memory);
    const char *const chains[] = {"none", "savgol:1:2:11,msc,bin:40,msc", "snv,resample:3900:1300:3"};
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        const steps *chain;
        pretreatment treatment;
        loam_spectra *means, *wanted, *found;
        assert_ok(ctx, steps_parse(ctx, &memory, chains[i], &chain));
        means = load_means(ctx, &memory, source);
        assert_ok(ctx, steps_fit(ctx, &memory, chain, &(shelf){.store = store_new(&memory)}, means, &wanted));
        assert_ok(ctx, pretreatment_new(ctx, &memory, chain, &treatment));
        for (int turn = 0; turn < 2; turn++) {
            assert_ok(ctx, pretreat(ctx, &memory, &treatment, source, &found));
            assert_same_spectra(found, wanted);
        }
    }
}

TEST(scans_without_replicates_get_the_same_values_when_treated_on_arrival)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(3, 0);
    double *values = random_values(&memory, &random, SCANS * BANDS);
    for (size_t b = 0; b < BANDS; b++) values[(SCANS - 2) * BANDS + b] = 1; /* Flat, so it gets a flaw. */
    loam_source *source;
    assert_ok(ctx,
              loam_source_from_arrays(ctx, values, SCANS, BANDS, even_axis(&memory), NULL, NULL, &source));
    pool_adopt(&memory, source, pool_object_free);
    assert_int_equal(source->lone_scans, SCANS);
    assert_int_equal(scattered_source(ctx, &memory)->lone_scans, 0);
    const loam_spectra *scans = load_means(ctx, &memory, source);
    const char *const chains[] = {"none", "crop:2000:3000,snv", "msc", "savgol:1:2:11,msc,bin:40,msc",
                                  "snv,resample:3900:1300:3"};
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        const steps *chain;
        loam_spectra *wanted, *found;
        assert_ok(ctx, steps_parse(ctx, &memory, chains[i], &chain));
        assert_ok(ctx, steps_fit(ctx, &memory, chain, &(shelf){.store = store_new(&memory)}, scans, &wanted));
        for (ctx->threads = 1; ctx->threads <= 3; ctx->threads += 2)
            for (int learns_first = 0; learns_first < 2; learns_first++) {
                assert_ok(ctx, loam_preprocess(ctx, source, chains[i], learns_first ? source : NULL, &found));
                assert_same_spectra(pool_adopt(&memory, found, pool_object_free), wanted);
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
        cmocka_unit_test(means_do_not_depend_on_how_many_scans_are_held),
        cmocka_unit_test(treating_in_blocks_gives_what_treating_all_at_once_does),
        cmocka_unit_test(scans_without_replicates_get_the_same_values_when_treated_on_arrival),
        cmocka_unit_test(arrays_are_converted_as_their_options_say),
        cmocka_unit_test(bad_arrays_name_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
