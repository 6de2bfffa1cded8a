/* Principal components and PLS2. */
#include "base/statistics.h"
#include "linear/matrix.h"
#include "linear/pca.h"
#include "linear/pls2.h"
#include "support.h"

TEST(principal_components_rebuild_the_rows_whichever_side_is_longer)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(1, 0);
    enum { RANK = 5 };
    for (size_t rows = 8, columns = 41; rows <= 41; rows += 11, columns -= 11) {
        double *x = POOL_MATRIX(&memory, double, rows, columns),
               *scores = POOL_MATRIX(&memory, double, rows, RANK);
        assert_ok(ctx, matrix_multiply(
                           ctx, matrix_of(random_values(&memory, &random, rows * RANK), rows, RANK),
                           matrix_of(random_values(&memory, &random, RANK * columns), RANK, columns), x));
        for (size_t i = 0; i < rows * columns; i++) x[i] += 100;
        pca model;
        assert_ok(ctx, pca_fit(ctx, &memory, x, rows, columns, 30, &model));
        assert_int_equal(model.components, RANK);
        assert_ok(ctx, pca_scores(ctx, &model, x, rows, scores));
        double mean[RANK], sd[RANK], variance = 0;
        matrix_column_moments(scores, rows, RANK, mean, sd);
        for (size_t c = 0; c < RANK; c++) {
            assert_close(sd[c], model.sd[c], 1e-10);
            assert_true(c == 0 || sd[c] < sd[c - 1]);
            variance += sd[c] * sd[c];
        }
        assert_close(variance, model.total_variance, 1e-10);
        for (size_t i = 0; i < rows * columns; i++) {
            double value = model.mean[i % columns];
            for (size_t c = 0; c < RANK; c++)
                value += scores[i / columns * RANK + c] * model.loadings[c * columns + i % columns];
            assert_close(value, x[i], 1e-10);
        }
    }
}

TEST(equal_rows_have_no_components)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    pca model;
    for (size_t rows = 1; rows <= 3; rows++) {
        assert_ok(ctx, pca_fit(ctx, &memory, (double[]){0.1, 0.7, 0.1, 0.7, 0.1, 0.7}, rows, 2, 5, &model));
        assert_int_equal(model.components, 0);
    }
}

enum { ROWS = 37, COLUMNS = 9, RESPONSES = 3, FOLDS = 4, COMPONENTS = 5 };

/* Standardises with the moments of the rows outside the fold, and gives the sd. */
static void standardise_without(double *values, size_t columns, size_t fold, double *sd)
{
    for (size_t j = 0; j < columns; j++) {
        double kept[ROWS];
        size_t count = 0;
        for (size_t i = 0; i < ROWS; i++)
            if (i % FOLDS != fold) kept[count++] = values[i * columns + j];
        double mean = mean_of(kept, count);
        sd[j] = sd_of(kept, count);
        for (size_t i = 0; i < ROWS; i++)
            values[i * columns + j] = sd[j] > 0 ? (values[i * columns + j] - mean) / sd[j] : 0;
    }
}

static void project(const double *values, size_t columns, const double *weights, double *scores)
{
    for (size_t i = 0; i < ROWS; i++) {
        scores[i] = 0;
        for (size_t j = 0; j < columns; j++) scores[i] += values[i * columns + j] * weights[j];
    }
}

static void regress(const double *values, size_t columns, const double *scores, size_t fold, double *slopes)
{
    for (size_t j = 0; j < columns; j++) {
        double cross = 0, squares = 0;
        for (size_t i = 0; i < ROWS; i++) {
            cross += i % FOLDS == fold ? 0 : values[i * columns + j] * scores[i];
            squares += i % FOLDS == fold ? 0 : scores[i] * scores[i];
        }
        slopes[j] = cross / squares;
    }
}

/* NIPALS, deflating both sides. Adds the fold's squared errors. */
static void plain_pls2(double *x, double *y, size_t fold, double *squares)
{
    double x_sd[COLUMNS], y_sd[RESPONSES], w[COLUMNS], p[COLUMNS], t[ROWS], u[ROWS];
    standardise_without(x, COLUMNS, fold, x_sd);
    standardise_without(y, RESPONSES, fold, y_sd);
    for (size_t c = 0; c < COMPONENTS; c++) {
        double q[RESPONSES] = {1, 1, 1};
        for (size_t round = 0; round < 500; round++) {
            project(y, RESPONSES, q, u);
            regress(x, COLUMNS, u, fold, w);
            double length = sd_of(w, COLUMNS);
            for (size_t j = 0; j < COLUMNS; j++) w[j] /= length;
            project(x, COLUMNS, w, t);
            regress(y, RESPONSES, t, fold, q);
        }
        regress(x, COLUMNS, t, fold, p);
        for (size_t i = 0; i < ROWS * COLUMNS; i++) x[i] -= t[i / COLUMNS] * p[i % COLUMNS];
        for (size_t i = 0; i < ROWS * RESPONSES; i++) {
            y[i] -= t[i / RESPONSES] * q[i % RESPONSES];
            if (i / RESPONSES % FOLDS == fold)
                squares[c * RESPONSES + i % RESPONSES] += pow(y[i] * y_sd[i % RESPONSES], 2);
        }
    }
}

TEST(pls2_has_the_held_out_errors_of_plain_nipals)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(2, 0);
    double *x = random_values(&memory, &random, ROWS * COLUMNS),
           *y = random_values(&memory, &random, ROWS * RESPONSES);
    double expected[COMPONENTS * RESPONSES] = {0};
    size_t folds[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        folds[i] = i % FOLDS;
        x[i * COLUMNS + 2] = 0.1;
        x[i * COLUMNS + 3] = i == 5; /* Constant without one fold. */
        y[i * RESPONSES] += 40 + 3 * x[i * COLUMNS];
    }
    for (size_t fold = 0; fold < FOLDS; fold++)
        plain_pls2(pool_copy(&memory, x, ROWS * COLUMNS, sizeof *x),
                   pool_copy(&memory, y, ROWS * RESPONSES, sizeof *y), fold, expected);
    FOR_EACH_ISA (ctx) {
        pls2_model model;
        pls2_problem problem = {ROWS, COLUMNS, RESPONSES, 12, x, y, folds, FOLDS};
        assert_ok(ctx, pls2_fit(ctx, &memory, &problem, &model));
        for (size_t i = 0; i < COUNT_OF(expected); i++)
            assert_close(model.held_out_squares[i], expected[i], 1e-8);
        /* Beyond the rank of 8, nothing changes. */
        assert_close(model.held_out_squares[11 * RESPONSES], model.held_out_squares[7 * RESPONSES], 1e-10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(principal_components_rebuild_the_rows_whichever_side_is_longer),
        cmocka_unit_test(equal_rows_have_no_components),
        cmocka_unit_test(pls2_has_the_held_out_errors_of_plain_nipals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
