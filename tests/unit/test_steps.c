#include "kernels/treat.h"
#include "spectra/steps.h"
#include "support.h"

static const char *const chains[] = {"resample:9990:9500:7",
                                     "savgol:1:2:9",
                                     "savgol:2:3:17,msc",
                                     "moving-average:5,snv",
                                     "gap-segment:3:3:1",
                                     "detrend:6",
                                     "continuum",
                                     "splice:9600:9700:9902",
                                     "crop:9600:9900,msc,snv,msc",
                                     "cut:9700:9750,savgol:1:2:5,msc"};

static loam_spectra *random_spectra(pool *owner, size_t count, size_t bands, bool falling)
{
    random_stream random = random_start(bands, 0);
    double *axis = POOL_NEW(owner, double, bands);
    for (size_t j = 0; j < bands; j++) axis[j] = 10000 - 2 * (double)(falling ? j : bands - 1 - j);
    loam_spectra *spectra = spectra_new(
        owner, &(spectral_grid){bands, axis, LOAM_AXIS_WAVENUMBER, LOAM_SIGNAL_ABSORBANCE}, count);
    for (size_t i = 0; i < count; i++) {
        spectra->ids[i] = "sample";
        for (size_t j = 0; j < bands; j++)
            spectrum_at(spectra, i)[falling ? j : bands - 1 - j] =
                2 + sin((double)j / 5) + 0.1 * random_uniform(&random);
    }
    return spectra;
}

/* Learns from `library` and treats `spectra`, or gives the treated library if that is NULL. */
static loam_spectra *treated(loam_context *ctx, pool *owner, const char *text, const loam_spectra *library,
                             const loam_spectra *spectra)
{
    const steps *chain;
    loam_spectra *out;
    shelf learned = {.store = store_new(owner)};
    assert_ok(ctx, steps_parse(ctx, owner, text, &chain));
    assert_ok(ctx, steps_fit(ctx, owner, chain, &learned, library, &out));
    if (spectra) assert_ok(ctx, steps_apply(ctx, owner, chain, &learned, spectra, &out));
    return out;
}

static double plain_filter(const filter *taps, const double *centre)
{
    double sum = taps->symmetry == FILTER_SMOOTH ? *centre : 0;
    for (ptrdiff_t k = 1; k <= (ptrdiff_t)taps->reach; k++)
        sum += taps->weights[k - 1] *
               (taps->symmetry == FILTER_ODD ? centre[k] - centre[-k] : centre[k] + centre[-k] - 2 * *centre);
    return sum;
}

TEST(kernels_match_plain_loops)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(1, 0);
    for (size_t count = 1; count < 80; count++) {
        filter taps = {(filter_symmetry)(count % 3), 1 + count % 7, random_values(&memory, &random, 7)};
        double *values = random_values(&memory, &random, count + 2 * taps.reach);
        double *out = POOL_NEW(&memory, double, count), mean = mean_of(values, count);
        FOR_EACH_ISA (ctx) {
            KERNELS(ctx, treat)->filter(&taps, values, count, out);
            for (size_t i = 0; i < count; i++)
                assert_close(out[i], plain_filter(&taps, values + taps.reach + i), 1e-13);
            assert_close(KERNELS(ctx, treat)->centre(values, count, out), mean, 1e-14);
            KERNELS(ctx, treat)->rescale(out, count, 3, 5, out);
            for (size_t i = 0; i < count; i++) assert_close(out[i], (values[i] - mean) * 3 + 5, 1e-13);
        }
    }
}

TEST(a_row_is_the_same_alone_in_a_batch_and_in_the_library)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    loam_spectra *library = random_spectra(&memory, 403, 261, true);
    for (size_t c = 0; c < COUNT_OF(chains); c++)
        FOR_EACH_ISA (ctx) {
            SCOPED_POOL(round);
            ctx->threads = 2;
            loam_spectra *all = treated(ctx, &round, chains[c], library, NULL);
            ctx->threads = 1;
            for (size_t first = 3, count = 1; count < 100; first += 131, count += 43) {
                loam_spectra part = spectra_slice(library, first, count);
                assert_memory_equal(treated(ctx, &round, chains[c], library, &part)->values,
                                    spectrum_at(all, first), count * all->grid.bands * sizeof(double));
            }
            assert_null(all->flaws);
        }
}

TEST(rising_and_falling_axes_agree)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    for (size_t c = 0; c < COUNT_OF(chains); c++) {
        loam_spectra *a = treated(ctx, &memory, chains[c], random_spectra(&memory, 3, 261, true), NULL);
        loam_spectra *b = treated(ctx, &memory, chains[c], random_spectra(&memory, 3, 261, false), NULL);
        size_t bands = a->grid.bands;
        assert_int_equal(b->grid.bands, bands);
        for (size_t j = 0; j < bands; j++) {
            size_t same = a->grid.axis[0] == b->grid.axis[0] ? j : bands - 1 - j;
            assert_close(a->grid.axis[j], b->grid.axis[same], 0);
            assert_close(spectrum_at(a, 2)[j], spectrum_at(b, 2)[same], 1e-11);
        }
    }
}

TEST(polynomials_have_their_exact_derivatives_and_trends)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    loam_spectra *spectra = random_spectra(&memory, 1, 101, true);
    for (size_t j = 0; j < 101; j++) spectra->values[j] = pow((spectra->grid.axis[j] - 9900) / 2, 4);
    static const struct {
        const char *chain;
        double factor, power;
    } cases[] = {{"savgol:0:4:9", 1, 4},  {"savgol:1:4:21", 4, 3},      {"savgol:2:10:51", 12, 2},
                 {"savgol:3:4:5", 24, 1}, {"gap-segment:4:3:5", 24, 0}, {"detrend:4", 0, 0}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        loam_spectra *out = treated(ctx, &memory, cases[c].chain, spectra, NULL);
        for (size_t j = 0; j < out->grid.bands; j++)
            assert_close(out->values[j],
                         cases[c].factor * pow((out->grid.axis[j] - 9900) / 2, cases[c].power), 1e-7);
    }
}

TEST(a_window_never_runs_across_a_gap)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    loam_spectra *spectra = random_spectra(&memory, 1, 100, false);
    for (size_t j = 0; j < 100; j++) spectra->values[j] = spectra->grid.axis[j] < 9900 ? 1 : 50;
    loam_spectra *out = treated(ctx, &memory, "cut:9890:9910,savgol:1:2:11", spectra, NULL);
    assert_int_equal(out->grid.bands, 100 - 11 - 20);
    for (size_t j = 0; j < out->grid.bands; j++) assert_close(out->values[j], 0, 0);
}

TEST(odd_spectra_are_flagged_alone_and_stay_finite)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    static const char *const flagging[] = {"snv", "msc", "resample:9990:9900:3,savgol:2:2:7,snv",
                                           "detrend,msc"};
    loam_spectra *library = random_spectra(&memory, 9, 60, true), *odd = random_spectra(&memory, 4, 60, true);
    for (size_t j = 0; j < 60; j++) {
        spectrum_at(odd, 0)[j] = 0.3;
        spectrum_at(odd, 1)[j] *= -1;
        spectrum_at(odd, 2)[j] *= j % 2 ? 5e307 : -5e307;
    }
    for (size_t c = 0; c < COUNT_OF(flagging); c++) {
        loam_spectra *out = treated(ctx, &memory, flagging[c], library, odd);
        assert_string_equal(out->flaws[0], "the spectrum is flat");
        assert_int_equal(out->flaws[1] != NULL, strstr(flagging[c], "msc") != NULL);
        assert_non_null(out->flaws[2]);
        assert_null(out->flaws[3]);
        for (size_t i = 0; i < 4 * out->grid.bands; i++) assert_true(isfinite(out->values[i]));
    }
}

TEST(dark_first_bands_and_any_joins_give_the_right_values)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    loam_spectra *spectra = random_spectra(&memory, 1, 7, false);
    memcpy(spectra->values, (double[]){0, -0.01, 0.4, 0.2, 0.4, 0.1, 0}, 7 * sizeof(double));
    loam_spectra *out = treated(ctx, &memory, "continuum:reflectance", spectra, NULL);
    for (size_t j = 0; j < 7; j++)
        assert_close(out->values[j], ((double[]){1, 0, 1, 0.5, 1, 0.5, 1})[j], 1e-15);

    memcpy(spectra->values, (double[]){9, 2, 2, 5, 7, 7, 1}, 7 * sizeof(double));
    out = treated(ctx, &memory, "splice:9998:9988:9993:9994", spectra, NULL);
    for (size_t j = 0; j < 7; j++) assert_close(out->values[j], 2, 1e-15);
}

TEST(wrong_steps_are_named)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    static const char *const cases[][2] = {{"snv,savgl:1:2:3", "did you mean 'savgol'"},
                                           {"savgol:1:2", "write it as savgol:DERIVATIVE"},
                                           {"savgol:1:2:10", "odd number"},
                                           {"savgol:3:2:11", "the degree must be a whole number from 3"},
                                           {"savgol:1:5:5", "the window must be a whole number from 6"},
                                           {"resample:0:1e9:1", "1000000001 points"},
                                           {"resample:1:2:0", "above 0"},
                                           {"resample:1:9:1:cubic", "write it as"},
                                           {"snv,,msc", "empty"},
                                           {"detrend:2.5", "whole number"}};
    const steps *chain;
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_fails(ctx, steps_parse(ctx, &memory, cases[c][0], &chain), LOAM_ERROR_USAGE, cases[c][1]);

    loam_spectra *out, *narrow = random_spectra(&memory, 1, 9, true);
    shelf learned = {.store = store_new(&memory)};
    assert_ok(ctx, steps_parse(ctx, &memory, "savgol:0:0:5,savgol:1:1:7", &chain));
    assert_fails(ctx, steps_fit(ctx, &memory, chain, &learned, narrow, &out), LOAM_ERROR_INPUT,
                 "step 'savgol:1:1:7': its window needs 7 bands in a row, but the spectra have 5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_match_plain_loops),
        cmocka_unit_test(a_row_is_the_same_alone_in_a_batch_and_in_the_library),
        cmocka_unit_test(rising_and_falling_axes_agree),
        cmocka_unit_test(polynomials_have_their_exact_derivatives_and_trends),
        cmocka_unit_test(a_window_never_runs_across_a_gap),
        cmocka_unit_test(odd_spectra_are_flagged_alone_and_stay_finite),
        cmocka_unit_test(dark_first_bands_and_any_joins_give_the_right_values),
        cmocka_unit_test(wrong_steps_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
