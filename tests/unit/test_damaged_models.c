/* A model that is cut off or altered is refused, unless the change is to bytes that no result depends on. */
#include "../tiny_models.h"
#include "model/model.h"
#include "support.h"

enum { HEADER_BYTES = 100, CUTS = 200, FLIPS = 500 };

static tiny_models tiny;

static int train(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    assert_ok(ctx, tiny_train(ctx, &tiny));
    return 0;
}

TEST(every_cut_is_refused)
{
    TEST_CONTEXT(ctx);
    random_stream random = random_start(1, 0);
    for (size_t m = 0; m < COUNT_OF(tiny.files); m++)
        for (size_t trial = 0; trial < 2 * CUTS; trial++) {
            size_t whole = tiny.files[m].size;
            size_t size = trial < CUTS ? trial : trial == CUTS ? whole - 1 : random_below(&random, whole);
            loam_model *model;
            assert_fails(ctx, loam_model_from_bytes(ctx, tiny.files[m].bytes, size, &model), LOAM_ERROR_INPUT,
                         size < sizeof "SQLite format 3" ? "not a loamspec model" : "cut off");
        }
}

/* Whether the bytes were refused. If not, they must hold the very same model. */
static bool is_refused(loam_context *ctx, const unsigned char *bytes, size_t m)
{
    SCOPED_POOL(memory);
    loam_model *model;
    loam_status status = loam_model_from_bytes(ctx, bytes, tiny.files[m].size, &model);
    if (status != LOAM_OK) {
        assert_int_equal(status, LOAM_ERROR_INPUT);
        return true;
    }
    pool_adopt(&memory, model, pool_object_free);
    void *again;
    size_t size;
    assert_ok(ctx, loam_model_to_bytes(ctx, model, &again, &size));
    pool_adopt(&memory, again, free);
    assert_true(size == tiny.files[m].size && memcmp(again, tiny.files[m].bytes, size) == 0);
    return false;
}

/* The header in turn, and then bytes that are not zero, as most of a tiny file is. */
static size_t place_to_flip(random_stream *random, const unsigned char *bytes, size_t size, size_t trial)
{
    size_t at = trial < HEADER_BYTES ? trial : random_below(random, size);
    while (trial >= HEADER_BYTES && bytes[at] == 0) at = random_below(random, size);
    return at;
}

TEST(a_flipped_bit_is_never_used)
{
    TEST_CONTEXT(ctx);
    random_stream random = random_start(2, 0);
    for (size_t m = 0; m < COUNT_OF(tiny.files); m++) {
        SCOPED_POOL(memory);
        size_t size = tiny.files[m].size, refused = 0;
        unsigned char *bytes = pool_copy(&memory, tiny.files[m].bytes, size, 1);
        for (size_t trial = 0; trial < FLIPS; trial++) {
            size_t at = place_to_flip(&random, bytes, size, trial);
            unsigned char bit = (unsigned char)(1 << random_below(&random, 8));
            bytes[at] ^= bit;
            refused += is_refused(ctx, bytes, m);
            bytes[at] ^= bit;
        }
        assert_true(refused > FLIPS / 2);
    }
}

TEST(a_library_with_one_id_twice_is_not_compared)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    size_t refused = 0;
    for (size_t m = 0; m < COUNT_OF(tiny.files); m++) {
        loam_model *model;
        loam_result *result;
        assert_ok(ctx, loam_model_from_bytes(ctx, tiny.files[m].bytes, tiny.files[m].size, &model));
        pool_adopt(&memory, model, pool_object_free);
        if (strcmp(model->recipe.method->name, "bayes") != 0) continue;
        for (const model_part *part = model->parts; part < model->parts + model->part_count; part++)
            part->data.spectra->ids[1] = part->data.spectra->ids[2];
        assert_fails(ctx, loam_compare(ctx, (const loam_model *[]){model}, (const char *[]){"a"}, 1, &result),
                     LOAM_ERROR_INPUT, "one id");
        refused++;
    }
    assert_true(refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_cut_is_refused),
                                       cmocka_unit_test(a_flipped_bit_is_never_used),
                                       cmocka_unit_test(a_library_with_one_id_twice_is_not_compared)};
    return cmocka_run_group_tests(tests, train, NULL);
}
