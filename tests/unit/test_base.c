#include "base/name_index.h"
#include "base/options.h"
#include "base/parallel.h"
#include "base/table.h"
#include "support.h"

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

static loam_status count_until(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    ((int *)shared)[index]++;
    return index >= 500 ? FAIL(ctx, LOAM_ERROR_INPUT, "item %zu.", index) : LOAM_OK;
}

TEST(the_loop_runs_each_item_once_and_reports_the_first_failure)
{
    TEST_CONTEXT(ctx);
    ctx->threads = 5;
    int counts[1000] = {0};
    assert_ok(ctx, parallel_for(ctx, NULL, 500, count_until, counts));
    for (size_t i = 0; i < COUNT_OF(counts); i++) assert_int_equal(counts[i], i < 500);
    assert_fails(ctx, parallel_for(ctx, NULL, 1000, count_until, counts), LOAM_ERROR_INPUT, "item 500.");
}

static bool stop_at_ten(const char *task, size_t done, size_t total, void *user)
{
    (void)task, (void)total, (void)user;
    return done < 10;
}

TEST(a_callback_or_a_flag_cancels_the_loop)
{
    TEST_CONTEXT(ctx);
    ctx->threads = 1;
    int counts[100] = {0};
    loam_context_set_callbacks(ctx, NULL, stop_at_ten, NULL);
    assert_int_equal(parallel_for(ctx, "Counting", 100, count_until, counts), LOAM_CANCELLED);
    assert_true(counts[9] == 1 && counts[10] == 0);
    assert_ok(ctx, parallel_for(ctx, NULL, 100, count_until, counts));
    loam_context_cancel(ctx);
    assert_int_equal(parallel_for(ctx, NULL, 100, count_until, counts), LOAM_CANCELLED);
}

TEST(lists_of_counts_are_sorted_and_bounded)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    size_t *values = NULL, count = 0, expected[] = {5, 10, 20, 30};
    assert_ok(ctx, option_counts(ctx, &memory, OPTIONS("k=1", "k=20, 10:35:10,5"), "k", &values, &count));
    assert_int_equal(count, COUNT_OF(expected));
    assert_memory_equal(values, expected, sizeof expected);
    static const char *const wrong[] = {"k=0", "k=5:1", "k=1:9:0", "k=1.5", "k=1,", "k=1:1e15", "k=ten"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_fails(ctx, option_counts(ctx, &memory, OPTIONS(wrong[i]), "k", &values, &count),
                     LOAM_ERROR_USAGE, "--k");
}

TEST(unknown_and_empty_options_are_refused)
{
    TEST_CONTEXT(ctx);
    static const loam_option_info known[] = {{"steps", "S", ""}, {"scale", NULL, ""}, {NULL, NULL, NULL}};
    assert_ok(ctx, options_check(ctx, OPTIONS("scale", "steps=snv"), OPTION_GROUPS(known)));
    assert_fails(ctx, options_check(ctx, OPTIONS("setps=snv"), OPTION_GROUPS(known)), LOAM_ERROR_USAGE,
                 "did you mean --steps?");
    assert_fails(ctx, options_check(ctx, OPTIONS("steps"), OPTION_GROUPS(known)), LOAM_ERROR_USAGE,
                 "needs a value");
}

TEST(names_are_numbered_in_order_of_appearance)
{
    SCOPED_POOL(memory);
    name_index index = {.owner = &memory};
    assert_true(name_index_find(&index, "0") == NOT_FOUND);
    for (size_t i = 0; i < 3000; i++)
        assert_int_equal(name_index_add(&index, pool_printf(&memory, "%zu", i % 1000)), i % 1000);
    assert_true(name_index_find(&index, "007") == NOT_FOUND);
    assert_string_equal(index.names[name_index_find(&index, "7")], "7");
}

TEST(cells_that_were_never_set_are_missing)
{
    SCOPED_POOL(memory);
    loam_table *table = table_new(&memory, "grown");
    table_put_text(table, 2, "id", "a");
    table_put_number(table, 100, "value", 1.5);
    assert_int_equal(loam_table_rows(table), 101);
    assert_true(!loam_table_texts(table, 0)[100] && isnan(loam_table_numbers(table, 1)[2]));
    assert_string_equal(loam_table_texts(table, 0)[2], "a");
    assert_null(loam_table_numbers(table, loam_table_find(table, "absent")));
}

TEST(a_size_that_overflows_fails_and_is_remembered)
{
    SCOPED_POOL(memory);
    assert_null(POOL_NEW(&memory, double, SIZE_MAX / 4));
    assert_true(memory.failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_loop_runs_each_item_once_and_reports_the_first_failure),
        cmocka_unit_test(a_callback_or_a_flag_cancels_the_loop),
        cmocka_unit_test(lists_of_counts_are_sorted_and_bounded),
        cmocka_unit_test(unknown_and_empty_options_are_refused),
        cmocka_unit_test(names_are_numbered_in_order_of_appearance),
        cmocka_unit_test(cells_that_were_never_set_are_missing),
        cmocka_unit_test(a_size_that_overflows_fails_and_is_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
