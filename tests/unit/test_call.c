/* The calls that bindings make, and what they need: matrices of any layout, learned steps, models as bytes.
 */
#include "support.h"

#include "loamspec/loamspec.h"

enum { SCANS = 40, BANDS = 21 };

typedef struct {
    double by_row[SCANS * BANDS], by_column[SCANS * BANDS], axis[BANDS], y[SCANS];
} simulated;

static const simulated *soils(void)
{
    static simulated made;
    for (size_t i = 0; i < SCANS; i++) {
        made.y[i] = 2 + sin((double)i);
        for (size_t b = 0; b < BANDS; b++) {
            made.axis[b] = 4000 - 100 * (double)b;
            made.by_row[i * BANDS + b] = made.by_column[b * SCANS + i] =
                1 + 0.1 * made.y[i] * sin((double)b / 3) + 0.01 * cos((double)(i * b));
        }
    }
    return &made;
}

static loam_matrix matrix_of_soils(bool by_column)
{
    return (loam_matrix){.values = by_column ? soils()->by_column : soils()->by_row,
                         .count = SCANS,
                         .bands = BANDS,
                         .scan_step = by_column ? 1 : BANDS,
                         .band_step = by_column ? SCANS : 1,
                         .axis = soils()->axis,
                         .signal = LOAM_SIGNAL_ABSORBANCE};
}

#define ADD_OPTION(call, name, ...)                                                                          \
    loam_call_add_option(call, name, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static loam_call *call_on_soils(const char *job, bool by_column)
{
    loam_call *call = loam_call_new(job);
    loam_matrix matrix = matrix_of_soils(by_column);
    loam_call_add_matrix(call, "spectra", NULL, &matrix);
    return call;
}

static void finish(loam_call *call)
{
    while (!loam_call_wait(call, 0.01)) continue;
    if (loam_call_status(call) != LOAM_OK) fail_msg("%s", loam_call_error(call));
}

static void assert_refused(loam_call *call, loam_status status, const char *words)
{
    while (!loam_call_wait(call, 0.01)) continue;
    assert_int_equal(loam_call_status(call), status);
    if (!strstr(loam_call_error(call), words)) fail_msg("'%s' is not in '%s'", words, loam_call_error(call));
    loam_call_free(call);
}

static loam_call *training(void)
{
    loam_call *call = call_on_soils("train", true);
    loam_call_add_numbers(call, "y", soils()->y, SCANS);
    ADD_OPTION(call, "property", "y");
    ADD_OPTION(call, "method", "pls");
    return call;
}

static void predict(const loam_model *model, bool by_column, double out[SCANS])
{
    loam_call *call = call_on_soils("predict", by_column);
    loam_call_add_model(call, "model", NULL, model);
    finish(call);
    const loam_table *table = loam_result_table(loam_call_result(call), 0);
    assert_int_equal(loam_table_rows(table), SCANS);
    memcpy(out, loam_table_numbers(table, loam_table_find(table, "prediction")), SCANS * sizeof *out);
    loam_call_free(call);
}

TEST(a_model_predicts_the_same_from_any_layout_and_from_its_bytes)
{
    TEST_CONTEXT(ctx);
    loam_call *call = training();
    ADD_OPTION(call, "components", "2", "3", "4", "5");
    finish(call);
    loam_model *model = loam_call_take_model(call), *copy;
    loam_call_free(call);

    void *bytes;
    size_t size;
    assert_ok(ctx, loam_model_to_bytes(ctx, model, &bytes, &size));
    assert_non_null(memmem(bytes, size, "components=2:5", strlen("components=2:5")));
    assert_fails(ctx, loam_model_from_bytes(ctx, bytes, size / 2, &copy), LOAM_ERROR_INPUT, "saved model");
    assert_ok(ctx, loam_model_from_bytes(ctx, bytes, size, &copy));
    free(bytes);

    double first[SCANS], second[SCANS];
    predict(model, false, first);
    predict(copy, true, second);
    assert_memory_equal(first, second, sizeof first);
    for (size_t i = 0; i < SCANS; i++) assert_close(first[i], soils()->y[i], 0.1);
    call = loam_call_new("library");
    loam_call_add_model(call, "model", NULL, copy);
    finish(call);
    loam_spectra *library = loam_call_take_spectra(call);
    loam_call_free(call);
    assert_memory_equal(loam_spectra_values(library), soils()->by_row, sizeof soils()->by_row);
    loam_spectra_free(library);
    loam_model_free(model);
    loam_model_free(copy);
}

TEST(learned_steps_give_what_preprocess_gives)
{
    TEST_CONTEXT(ctx);
    const char *chain = "savgol:1:2:5,msc";
    loam_matrix all = matrix_of_soils(false), few = matrix_of_soils(true);
    few.count = 3;
    loam_source *library, *source;
    loam_result *learned;
    loam_spectra *expected, *treated;
    assert_ok(ctx, loam_source_from_matrix(ctx, &all, NULL, &library));
    assert_ok(ctx, loam_source_from_matrix(ctx, &few, NULL, &source));
    assert_ok(ctx, loam_preprocess(ctx, source, chain, library, &expected));
    assert_ok(ctx, loam_steps_fit(ctx, library, chain, &learned));
    const loam_table *table = loam_result_table(learned, 0);
    assert_fails(ctx, loam_steps_apply(ctx, source, "msc", table, &treated), LOAM_ERROR_INPUT, "msc");
    assert_ok(ctx, loam_steps_apply(ctx, source, chain, table, &treated));
    assert_memory_equal(loam_spectra_values(treated), loam_spectra_values(expected),
                        3 * loam_spectra_bands(expected) * sizeof(double));
    loam_spectra_free(expected);
    loam_spectra_free(treated);
    loam_result_free(learned);
    loam_source_free(library);
    loam_source_free(source);
}

TEST(notes_wait_to_be_taken)
{
    loam_call *call = loam_call_new("preprocess");
    loam_matrix matrix = matrix_of_soils(true);
    matrix.count = 2;
    matrix.ids = (const char *[]){"a", "a"};
    loam_call_add_matrix(call, "spectra", NULL, &matrix);
    finish(call);
    assert_non_null(strstr(loam_call_next_note(call), "averaged 2 scans"));
    assert_null(loam_call_next_note(call));
    loam_call_free(call);
}

TEST(a_call_may_be_freed_at_any_moment)
{
    loam_call_free(training());
    loam_call *call = training();
    loam_call_wait(call, 0);
    loam_call_free(call);
}

TEST(mistakes_show_in_the_status)
{
    assert_refused(loam_call_new("trian"), LOAM_ERROR_USAGE, "did you mean 'train'");
    assert_refused(call_on_soils("predict", false), LOAM_ERROR_USAGE, "needs a model");
    assert_refused(call_on_soils("load", false), LOAM_ERROR_USAGE, "takes no spectra");
    loam_call *call = training();
    loam_call_add_numbers(call, "short", soils()->y, 3);
    assert_refused(call, LOAM_ERROR_INPUT, "3 values for 40 rows");
    call = training();
    ADD_OPTION(call, "id_pattern", "x");
    assert_refused(call, LOAM_ERROR_USAGE, "when files are read");

    call = loam_call_new("read");
    loam_matrix matrix = {.values = (double[]){1, 2, 3, NAN},
                          .count = 2,
                          .bands = 2,
                          .scan_step = 1,
                          .band_step = 2,
                          .axis = soils()->axis};
    loam_call_add_matrix(call, "spectra", NULL, &matrix);
    assert_refused(call, LOAM_ERROR_INPUT, "spectrum 2 (2) has no finite value at 3900");
}

TEST(bands_are_found_among_other_headings)
{
    TEST_CONTEXT(ctx);
    const char *headings[] = {"site", "mir.600_abs", "mir.602_abs", "mir.604_abs",
                              "SSN",  "nm400",       "nm402",       "nm404"};
    double positions[COUNT_OF(headings)];
    loam_layout layout;
    assert_ok(ctx, loam_find_bands(ctx, headings, 5, positions, &layout));
    assert_true(isnan(positions[0]) && positions[2] == 602 && layout.bands == 3 && layout.id_column == 4);
    assert_true(layout.unit == LOAM_AXIS_WAVENUMBER && layout.signal == LOAM_SIGNAL_ABSORBANCE);
    assert_fails(ctx, loam_find_bands(ctx, headings, 8, positions, &layout), LOAM_ERROR_INPUT,
                 "leave one set out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_predicts_the_same_from_any_layout_and_from_its_bytes),
        cmocka_unit_test(learned_steps_give_what_preprocess_gives),
        cmocka_unit_test(notes_wait_to_be_taken),
        cmocka_unit_test(a_call_may_be_freed_at_any_moment),
        cmocka_unit_test(mistakes_show_in_the_status),
        cmocka_unit_test(bands_are_found_among_other_headings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
