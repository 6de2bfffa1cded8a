/* The search for neighbours, with and without landmarks, against comparing every pair. */
#include "local/landmarks.h"
#include "local/search.h"
#include "support.h"

enum { ROWS = 8003, BANDS = 33, SAMPLES = 19, WANTED = 40, SHAPES = 6, GROUPS = 7 };

/* Mixtures of a few shapes. Some rows repeat others, one is a million times too large, and one is flat. */
static loam_spectra *simulate(pool *owner, size_t count, uint64_t seed, double noise)
{
    double axis[BANDS];
    for (size_t j = 0; j < BANDS; j++) axis[j] = (double)j;
    loam_spectra *spectra = spectra_new(owner, &(spectral_grid){.bands = BANDS, .axis = axis}, count);
    random_stream fixed = random_start(0, 0), random = random_start(seed, 0);
    const double *shapes = random_values(owner, &fixed, (size_t)SHAPES * BANDS);
    for (size_t row = 0; row < count; row++) {
        double *values = spectrum_at(spectra, row), size = row == 11 ? 1e6 : row == 12 ? 0 : 1;
        spectra->ids[row] = "soil";
        for (size_t s = 0; s < SHAPES; s++) {
            double share = size * random_normal(&random);
            for (size_t j = 0; j < BANDS; j++)
                values[j] += share * shapes[s * BANDS + j] + size * noise * random_normal(&random);
        }
        if (row % 5 == 4) memcpy(values, spectrum_at(spectra, row / 2), BANDS * sizeof *values);
    }
    return spectra;
}

static neighbour *every_pair(loam_context *ctx, pool *owner, const search_library *library,
                             const loam_spectra *treated, search_samples samples)
{
    const points *known, *asked;
    assert_ok(ctx, points_new(ctx, owner, library->measure, library->learned, treated, &known));
    assert_ok(ctx, points_new(ctx, owner, library->measure, library->learned, samples.rows, &asked));
    neighbour *lists = POOL_MATRIX(owner, neighbour, (SAMPLES + 1), WANTED);
    double *all = POOL_NEW(owner, double, points_stride(known));
    for (size_t i = 0; i < samples.rows->count; i++) {
        assert_ok(ctx, points_compare(ctx, asked, i, 1, known, all));
        for (size_t row = 0; row < ROWS; row++)
            if (library->groups[row] == samples.groups[i]) all[row] = INFINITY;
        neighbours_select(all, ROWS, WANTED, lists + i * WANTED);
    }
    return lists;
}

static void check_search(loam_context *ctx, const char *name, double noise)
{
    SCOPED_POOL(memory);
    shelf learned = {.store = store_new(&memory)};
    size_t *groups = POOL_NEW(&memory, size_t, ROWS);
    for (size_t row = 0; row < ROWS; row++) groups[row] = row % GROUPS;
    search_library library = {
        .rows = {simulate(&memory, ROWS, 1, noise), NULL, learned}, .learned = &learned, .groups = groups};
    loam_spectra *treated, *asked;
    assert_ok(ctx, distance_parse(ctx, name, &library.measure));
    assert_ok(ctx, steps_parse(ctx, &memory, "savgol:1:2:5", &library.rows.pending));
    assert_ok(ctx, steps_fit(ctx, &memory, library.rows.pending, &learned, library.rows.spectra, &treated));
    assert_ok(ctx, steps_apply(ctx, &memory, library.rows.pending, &learned,
                               simulate(&memory, SAMPLES, 2, noise), &asked));
    memcpy(spectrum_at(asked, 1), spectrum_at(treated, 0), asked->grid.bands * sizeof(double));
    /* The scaling is learned without the huge row, which would hide all others. */
    loam_spectra usual = spectra_slice(treated, 7000, 100);
    assert_ok(ctx, distance_fit(ctx, library.measure, &(distance_library){.spectra = &usual}, &learned));
    assert_ok(ctx, landmarks_fit(ctx, library.measure, treated, &learned));
    assert_true(has_landmarks(&learned));

    const neighbour *expected = every_pair(ctx, &memory, &library, treated, (search_samples){asked, groups});
    neighbour found[SAMPLES * WANTED];
    for (int way = 0; way < 8; way++) {
        loam_spectra some = spectra_slice(asked, 0, way & 1 ? SAMPLES : 2);
        library.has_landmarks = way & 2;
        ctx->threads = way & 4 ? 9 : 1; /* Nine both share out the library and split the samples. */
        assert_ok(ctx, search_nearest(ctx, &library, (search_samples){&some, groups}, WANTED, found));
        assert_memory_equal(found, expected, some.count * WANTED * sizeof *found);
    }
}

TEST(every_way_finds_the_same_neighbours)
{
    TEST_CONTEXT(ctx);
    const char *names[] = {"moving-correlation:9", "correlation", "euclidean", "cosine", "pca:4"};
    for (size_t i = 0; i < COUNT_OF(names); i++) check_search(ctx, names[i], 0.02);
    /* Without noise the landmarks span everything, and with much they rule nothing out. */
    FOR_EACH_ISA (ctx) check_search(ctx, "euclidean", 0);
    check_search(ctx, "moving-correlation:5", 3);
}

TEST(bounds_never_exceed_the_reach_and_rule_out_most_rows)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    shelf learned = {.store = store_new(&memory)};
    distance measure = {.kind = DISTANCE_MOVING_CORRELATION, .size = 21};
    const loam_spectra *library = simulate(&memory, ROWS, 1, 0.02);
    loam_spectra usual = spectra_slice(library, 7000, 100);
    const landmarks *marks;
    const points *known, *asked;
    assert_ok(ctx, distance_fit(ctx, measure, &(distance_library){.spectra = &usual}, &learned));
    assert_ok(ctx, landmarks_fit(ctx, measure, library, &learned));
    assert_ok(ctx, landmarks_open(ctx, &memory, measure, &learned, ROWS, BANDS, &marks));
    assert_ok(ctx, points_new(ctx, &memory, measure, &learned, library, &known));
    assert_ok(ctx, points_new(ctx, &memory, measure, &learned, simulate(&memory, SAMPLES, 2, 0.02), &asked));
    size_t stride = points_stride(known), loose = 0;
    double *bounds = POOL_MATRIX(&memory, double, SAMPLES, stride);
    double *exact = POOL_MATRIX(&memory, double, SAMPLES, stride);
    assert_ok(ctx, landmarks_bound(ctx, marks, asked, bounds));
    assert_ok(ctx, points_compare(ctx, asked, 0, SAMPLES, known, exact));
    for (size_t cell = 0; cell < SAMPLES * stride; cell++) {
        if (cell % stride >= ROWS) continue;
        assert_true(bounds[cell] <= landmarks_reach(marks, exact[cell]));
        loose += bounds[cell] < 0.7 * landmarks_reach(marks, exact[cell]);
    }
    assert_true(loose < SAMPLES * ROWS / 10);
}

TEST(a_list_ends_where_the_other_groups_do)
{
    TEST_CONTEXT(ctx);
    const size_t groups[] = {0, 0, 1, 0, 2};
    loam_spectra line = spectra_of((double[]){0, 1, 2, 3, 10}, 5, 1), asked = spectra_slice(&line, 1, 2);
    search_library library = {.rows.spectra = &line, .measure = euclidean_distance(NULL), .groups = groups};
    neighbour lists[2][3];
    assert_ok(ctx, search_nearest(ctx, &library, (search_samples){&asked, groups + 1}, 3, *lists));
    assert_int_equal(neighbours_found(lists[0], 3), 2);
    assert_true(lists[0][0].row == 2 && lists[0][1].row == 4);
    assert_int_equal(neighbours_found(lists[1], 3), 3);
    assert_true(lists[1][0].row == 1 && lists[1][1].row == 3 && lists[1][2].row == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_finds_the_same_neighbours),
        cmocka_unit_test(bounds_never_exceed_the_reach_and_rule_out_most_rows),
        cmocka_unit_test(a_list_ends_where_the_other_groups_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
