/* The Gaussian process, the trees, the contrast kernel and the model of errors, against plain twins. */
#include "support.h"

#include "kernels/contrast.h"
#include "kernels/splits.h"
#include "linear/gaussian_process.h"
#include "model/trust/error_size.h"
#include "trees/forest.h"

enum { POINTS = 45, STEP = 48, GROUPS = 7 };

typedef struct {
    double at[POINTS], y[POINTS], distances[POINTS * STEP];
    size_t groups[POINTS];
} curve;

static curve noisy_curve(double noise)
{
    random_stream random = random_start(3, 0);
    curve data = {0};
    for (size_t i = 0; i < POINTS; i++) {
        data.at[i] = 2 * random_normal(&random);
        data.y[i] = sin(data.at[i]) + noise * random_normal(&random);
        data.groups[i] = random_below(&random, GROUPS);
    }
    for (size_t i = 0; i < POINTS; i++)
        for (size_t j = 0; j < POINTS; j++) data.distances[i * STEP + j] = fabs(data.at[i] - data.at[j]);
    return data;
}

static double plain_covariance(process_settings settings, double a, double b)
{
    double d = sqrt(3) * fabs(a - b) / settings.length;
    return settings.offset + (1 + d) * exp(-d);
}

/* By Gauss-Jordan elimination on the points outside the group. `deviance` may be NULL. */
static double plain_prediction(const curve *data, process_settings settings, size_t left_out, double at,
                               double *deviance)
{
    double system[POINTS][POINTS + 1], prediction = 0, squares = 0, log_determinant = 0;
    size_t rows[POINTS], n = 0;
    for (size_t i = 0; i < POINTS; i++)
        if (data->groups[i] != left_out) rows[n++] = i;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            system[i][j] = plain_covariance(settings, data->at[rows[i]], data->at[rows[j]]) +
                           (i == j ? settings.noise : 0);
        system[i][n] = data->y[rows[i]];
    }
    for (size_t pivot = 0; pivot < n; pivot++)
        for (size_t i = 0; i < n; i++) {
            double factor = i == pivot ? 0 : system[i][pivot] / system[pivot][pivot];
            for (size_t j = pivot; j <= n; j++) system[i][j] -= factor * system[pivot][j];
        }
    for (size_t i = 0; i < n; i++) {
        double weight = system[i][n] / system[i][i];
        prediction += weight * plain_covariance(settings, at, data->at[rows[i]]);
        squares += weight * data->y[rows[i]];
        log_determinant += log(system[i][i]);
    }
    if (deviance) *deviance = (double)n * log(squares) + log_determinant;
    return prediction;
}

TEST(a_process_predicts_and_holds_groups_out_as_refitting_does)
{
    TEST_CONTEXT(ctx);
    curve data = noisy_curve(0.1);
    double weights[POINTS], factor[POINTS * STEP], errors[POINTS], distances[STEP] = {0}, scratch[STEP];
    for (size_t i = 0; i < POINTS; i++) distances[i] = fabs(0.3 - data.at[i]);
    FOR_EACH_ISA (ctx) {
        process fit = {{1.5, 0.02, 0.4}, POINTS, weights, factor};
        assert_ok(ctx, process_fit(ctx, data.distances, data.y, &fit));
        assert_close(process_predict(ctx, &fit, distances, scratch),
                     plain_prediction(&data, fit.settings, GROUPS, 0.3, NULL), 1e-10);
        assert_ok(ctx, process_held_out_errors(ctx, &fit, data.groups, errors));
        for (size_t i = 0; i < POINTS; i++)
            assert_close(data.y[i] - errors[i],
                         plain_prediction(&data, fit.settings, data.groups[i], data.at[i], NULL), 1e-10);
    }
}

TEST(tuning_finds_the_noise_of_greatest_likelihood)
{
    TEST_CONTEXT(ctx);
    curve both[2] = {noisy_curve(0.02), noisy_curve(0.4)};
    process_settings best[2];
    assert_ok(
        ctx, process_tune(ctx, both[0].distances, POINTS, (const double *[]){both[0].y, both[1].y}, 2, best));
    assert_true(best[1].noise > 30 * best[0].noise);
    for (size_t r = 0; r < 2; r++) {
        double deviances[3];
        for (int step = 0; step < 3; step++)
            plain_prediction(&both[r],
                             (process_settings){best[r].length, best[r].noise * pow(10, (step - 1) / 4.0), 0},
                             GROUPS, 0, &deviances[step]);
        assert_true(deviances[1] < deviances[0] && deviances[1] < deviances[2]);
    }
}

TEST(splits_match_plain_counting)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(1, 0);
    const double *rows[13], *y = random_values(&memory, &random, COUNT_OF(rows));
    for (size_t i = 0; i < COUNT_OF(rows); i++) rows[i] = random_values(&memory, &random, 3 + SPLITS_AT_ONCE);
    FOR_EACH_ISA (ctx) {
        split_trial trial = {.rows = rows, .responses = y, .count = COUNT_OF(rows), .first_feature = 3};
        for (int f = 0; f < SPLITS_AT_ONCE; f++) trial.shares[f] = random_uniform(&random);
        KERNELS(ctx, splits)->try_splits(&trial);
        for (int f = 0; f < SPLITS_AT_ONCE; f++) {
            double least = INFINITY, greatest = -INFINITY, count = 0, sum = 0;
            for (size_t i = 0; i < COUNT_OF(rows); i++) {
                least = fmin(least, rows[i][3 + f]);
                greatest = fmax(greatest, rows[i][3 + f]);
                count += rows[i][3 + f] <= trial.thresholds[f];
                sum += rows[i][3 + f] <= trial.thresholds[f] ? y[i] : 0;
            }
            assert_close(trial.thresholds[f], least + trial.shares[f] * (greatest - least), 0);
            assert_close(trial.counts[f], count, 0);
            assert_close(trial.sums[f], sum, 0);
        }
    }
}

static void plain_moving_mean(const double *values, size_t bands, size_t reach, double *out)
{
    for (size_t j = 0; j < bands; j++) {
        size_t first = j < reach ? 0 : j - reach;
        out[j] = mean_of(values + first, min_size(bands, j + reach + 1) - first);
    }
}

TEST(contrast_matches_plain_windows)
{
    enum { BANDS = 37, ROWS = 11 };
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(2, 0);
    double *values = random_values(&memory, &random, (size_t)ROWS * BANDS), out[ROWS * BANDS];
    double *scratch = POOL_NEW(&memory, double, contrast_scratch(BANDS)), squares[BANDS], once[BANDS],
           twice[BANDS];
    memset(values, 0, BANDS * sizeof *values);
    FOR_EACH_ISA (ctx) {
        KERNELS(ctx, contrast)->apply(&(contrast_plan){BANDS, 3, 0.01}, values, ROWS, scratch, out);
        for (size_t first = 0; first < COUNT_OF(out); first += BANDS) {
            for (size_t j = 0; j < BANDS; j++) squares[j] = values[first + j] * values[first + j];
            plain_moving_mean(squares, BANDS, 3, once);
            plain_moving_mean(once, BANDS, 3, twice);
            for (size_t j = 0; j < BANDS; j++)
                assert_close(out[first + j],
                             first ? values[first + j] / sqrt(twice[j] + 0.01 * mean_of(squares, BANDS)) : 0,
                             1e-12);
        }
    }
}

enum { TREE_ROWS = 200 };

/* The response is a step in the last feature, plus a large offset for group 0 that a marker gives away. */
static shelf grow_forest(loam_context *ctx, pool *memory, size_t features, loam_spectra *x, double *held)
{
    random_stream random = random_start(4, 0);
    double *values = random_values(memory, &random, TREE_ROWS * features), y[TREE_ROWS];
    size_t groups[TREE_ROWS], rows[TREE_ROWS];
    for (size_t i = 0; i < TREE_ROWS; i++) {
        rows[i] = i;
        groups[i] = i % 10;
        values[i * features] = groups[i] == 0;
        y[i] = (values[(i + 1) * features - 1] > 0) + (groups[i] == 0 ? 5 : 0);
    }
    shelf learned = {.store = store_new(memory)};
    *x = spectra_of(values, TREE_ROWS, features);
    assert_ok(ctx, forest_grow(ctx, &(forest_problem){x, y, groups, 10, 1, rows, TREE_ROWS}, &learned, held));
    return learned;
}

TEST(trees_learn_a_step_and_never_see_the_group_that_they_predict)
{
    TEST_CONTEXT(ctx);
    for (size_t features = 3; features < 15; features += 8) {
        SCOPED_POOL(memory);
        loam_spectra x;
        double held[TREE_ROWS], fitted[TREE_ROWS], again[TREE_ROWS], error = 0;
        ctx->threads = 2;
        shelf learned = grow_forest(ctx, &memory, features, &x, held);
        assert_ok(ctx, forest_predict(ctx, &learned, &x, fitted));
        for (size_t i = 0; i < TREE_ROWS; i++) {
            error += fabs(held[i] - (x.values[(i + 1) * features - 1] > 0)) / TREE_ROWS;
            if (i % 10 == 0) assert_true(held[i] <= 1 && fitted[i] > 3);
        }
        assert_true(error < 0.2);
        ctx->threads = 1;
        FOR_EACH_ISA (ctx) {
            grow_forest(ctx, &memory, features, &x, again);
            assert_memory_equal(held, again, sizeof held);
        }
    }
}

TEST(a_damaged_tree_is_refused)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    loam_spectra x;
    double out[TREE_ROWS];
    shelf learned = grow_forest(ctx, &memory, 9, &x, out);
    stored_matrix nodes;
    assert_ok(ctx, shelf_get(ctx, &learned, "nodes", ANY_SIZE, 2, &nodes));
    const double links[] = {-1, 0.5, 3, 0x1p33 + 9, 0x1p52, 1e300};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        nodes.values[1] = links[i];
        assert_fails(ctx, forest_predict(ctx, &learned, &x, out), LOAM_ERROR_INPUT, "damaged");
    }
}

TEST(the_model_of_errors_finds_their_trend_despite_a_wrong_value)
{
    enum { CASES = 1500 };
    TEST_CONTEXT(ctx);
    random_stream random = random_start(5, 0);
    difficulty cases[CASES];
    double errors[CASES], scores[CASES];
    for (size_t i = 0; i < CASES; i++) {
        cases[i] = (difficulty){-random_uniform(&random), 2 * random_uniform(&random) - 1, 0};
        errors[i] = fabs(random_normal(&random)) * exp(0.5 * cases[i].novelty + cases[i].rank);
    }
    errors[0] = 1e6;
    error_size model;
    error_size_fit(ctx, cases, errors, CASES, &model, scores);
    for (int rank = -1; rank <= 1; rank++)
        assert_close(error_size_of(&model, (difficulty){-0.5, 0.8 * rank, 0}) / exp(0.8 * rank - 0.25),
                     sqrt(M_2_PI), 0.08);
    assert_true(error_size_of(&model, (difficulty){2, 0, 0}) >
                2 * error_size_of(&model, (difficulty){0, 0, 0}));
    assert_true(scores[0] > 1e5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_predicts_and_holds_groups_out_as_refitting_does),
        cmocka_unit_test(tuning_finds_the_noise_of_greatest_likelihood),
        cmocka_unit_test(splits_match_plain_counting),
        cmocka_unit_test(contrast_matches_plain_windows),
        cmocka_unit_test(trees_learn_a_step_and_never_see_the_group_that_they_predict),
        cmocka_unit_test(a_damaged_tree_is_refused),

        cmocka_unit_test(the_model_of_errors_finds_their_trend_despite_a_wrong_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
