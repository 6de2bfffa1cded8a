#include "bayes/diagnostics.h"
#include "bayes/likelihood.h"
#include "bayes/predictive.h"
#include "bayes/prior.h"
#include "kernels/triangular.h"
#include "support.h"

static double plain_dirichlet(const double *linear, const double *shares, size_t parts, double precision)
{
    double total = 1, remainder = 1, sum = lgamma(precision);
    for (size_t k = 0; k < parts; k++) total += exp(linear[k]), remainder -= shares[k];
    for (size_t k = 0; k <= parts; k++) {
        double shape = precision * (k < parts ? exp(linear[k]) : 1) / total;
        sum += (shape - 1) * log(k < parts ? shares[k] : remainder) - lgamma(shape);
    }
    return sum;
}

static void check_shares(loam_context *ctx, random_stream *random, size_t rows, size_t parts)
{
    SCOPED_POOL(memory);
    double *y = POOL_MATRIX(&memory, double, parts, rows), precision = exp(3 + 2 * random_normal(random));
    for (size_t i = 0; i < parts * rows; i++) y[i] = random_uniform(random) / (double)parts;
    regression data = {.likelihood = LIKELIHOOD_SHARES, .rows = rows, .parts = parts, .y = y};
    likelihood model = likelihood_of(ctx, &memory, &data);
    double *linear = random_values(&memory, random, parts * model.step);
    double *pointwise = POOL_NEW(&memory, double, model.step), nudge = 1e-5;
    log_likelihood(&model, linear, precision, pointwise);
    for (size_t row = 0; row < rows; row++) {
        double at[MOST_PARTS] = {0}, shares[MOST_PARTS] = {0};
        for (size_t k = 0; k < parts; k++)
            at[k] = linear[k * model.step + row], shares[k] = y[k * rows + row];
        assert_close(pointwise[row], plain_dirichlet(at, shares, parts, precision), 1e-10);
        likelihood_score score = likelihood_row_score(&model, row, at, precision, parts - 1);
        double rise = plain_dirichlet(at, shares, parts, precision * (1 + nudge)) -
                      plain_dirichlet(at, shares, parts, precision * (1 - nudge));
        assert_close(score.precision * precision, rise / (2 * nudge), 1e-5);
        at[parts - 1] += nudge;
        rise = plain_dirichlet(at, shares, parts, precision);
        at[parts - 1] -= 2 * nudge;
        assert_close(score.linear, (rise - plain_dirichlet(at, shares, parts, precision)) / (2 * nudge),
                     1e-5);
    }
}

TEST(the_density_of_shares_and_its_slopes_match_a_plain_twin)
{
    TEST_CONTEXT(ctx);
    random_stream random = random_start(1, 0);
    FOR_EACH_ISA (ctx)
        for (size_t rows = 1; rows < 30; rows++) check_shares(ctx, &random, rows, 1 + rows % MOST_PARTS);
}

static void check_factor(const triangular_kernels *kernels, random_stream *random, size_t size)
{
    SCOPED_POOL(memory);
    size_t step = padded(size);
    double *root = random_values(&memory, random, size * size), *b = random_values(&memory, random, size);
    double *matrix = POOL_MATRIX(&memory, double, size, step),
           *inverse = POOL_MATRIX(&memory, double, size, step);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++) {
            matrix[i * step + j] = i == j;
            for (size_t l = 0; l < size; l++) matrix[i * step + j] += root[i * size + l] * root[j * size + l];
        }
    double *upper = pool_copy(&memory, matrix, size * step, sizeof *upper),
           *x = pool_copy(&memory, b, size, sizeof *b);
    assert_true(kernels->factor(upper, size));
    kernels->solve_transposed(upper, size, x);
    kernels->solve(upper, size, x);
    kernels->invert_transposed(upper, size, inverse);
    for (size_t i = 0; i < size; i++) {
        double back = 0;
        for (size_t j = 0; j < size; j++) {
            double identity = 0;
            for (size_t l = 0; l <= i; l++) identity += upper[l * step + i] * inverse[l * step + j];
            assert_close(identity, i == j, 1e-11);
            back += matrix[i * step + j] * x[j];
        }
        assert_close(back, b[i], 1e-10);
    }
    matrix[(size - 1) * (step + 1)] = -1;
    assert_false(kernels->factor(matrix, size));
}

TEST(cholesky_factors_solve_their_systems)
{
    TEST_CONTEXT(ctx);
    random_stream random = random_start(2, 0);
    FOR_EACH_ISA (ctx)
        for (size_t size = 1; size < 90; size += 1 + size / 8)
            check_factor(KERNELS(ctx, triangular), &random, size);
}

TEST(sorting_and_selecting_agree_with_qsort)
{
    SCOPED_POOL(memory);
    random_stream random = random_start(3, 0);
    for (size_t count = 1; count < 300; count += 1 + count / 5) {
        double *values = random_values(&memory, &random, count);
        for (size_t i = 0; count % 2 && i < count; i++) values[i] = round(values[i]);
        double *sorted = pool_copy(&memory, values, count, sizeof *values);
        ranked *order = POOL_NEW(&memory, ranked, 2 * count);
        sort_numbers(sorted, count);
        sort_ranked(values, count, order);
        for (size_t i = 0; i < count; i++)
            assert_true(order[i].value == sorted[i] && values[order[i].index] == sorted[i]);
        for (int tenth = 0; tenth <= 10; tenth++)
            assert_close(select_quantile(values, count, tenth / 10.0),
                         quantile_of_sorted(sorted, count, tenth / 10.0), 0);
    }
}

TEST(diagnostics_know_mixing_from_sticking)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    enum { DRAWS = 4 * 2001 };
    random_stream random = random_start(4, 0);
    double *values = random_values(&memory, &random, 4 * DRAWS);
    for (size_t i = 1; i < DRAWS; i++) values[DRAWS + i] += 0.8 * values[DRAWS + i - 1];
    for (size_t i = 0; i < DRAWS / 4; i++) values[2 * DRAWS + i] += 1;
    memset(values + 3 * DRAWS, 0, DRAWS * sizeof *values);
    convergence found[4];
    assert_ok(ctx, diagnose(ctx, values, 4, 4, DRAWS, found));
    assert_close(found[0].ess_bulk, DRAWS, 0.1);
    assert_close(found[0].rhat, 1, 0.002);
    assert_close(found[1].ess_bulk, DRAWS * 0.2 / 1.8, 0.2);
    assert_true(worst_convergence(found, 3).rhat > 1.08);
    assert_true(isnan(worst_convergence(found, 4).rhat));
}

TEST(the_prior_of_a_variance_integrates_to_one)
{
    horseshoe shape = {0.3, 2};
    double sum = 0;
    for (int i = -3000; i < 3000; i++) {
        double local = exp(i / 100.0), variance = horseshoe_variance(local, shape.slab);
        double density = exp(log_prior_variances(shape, &variance, 1, 1));
        sum += density * 2 * variance / (local * local) / 100;
    }
    assert_close(sum, 1, 1e-3);
}

enum { SHARE_DRAWS = 40000 };

static void keep_draws(void *user, size_t row, double *draws)
{
    (void)row;
    memcpy(user, draws, sizeof *draws * 2 * SHARE_DRAWS);
}

TEST(predicted_shares_are_dirichlet_however_small_the_shapes)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    const double precisions[] = {1e-3, 1.5, 6, 200}, means[] = {0.5, 0.2}, x = 0;
    posterior fit = {LIKELIHOOD_SHARES, 1,     2,  1,
                     SHARE_DRAWS,       false, &x, POOL_NEW(&memory, double, 5 * SHARE_DRAWS)};
    double *shares = POOL_NEW(&memory, double, 2 * SHARE_DRAWS);
    for (size_t p = 0; p < COUNT_OF(precisions); p++) {
        for (size_t i = 0; i < SHARE_DRAWS; i++) {
            for (size_t k = 0; k < 2; k++) posterior_of(&fit, k, 1)[i] = log(means[k] / 0.3);
            posterior_precision(&fit)[i] = precisions[p];
        }
        assert_ok(ctx, predictive_draws(ctx, &fit, 1, &x, 1, keep_draws, shares));
        for (size_t i = 0; i < SHARE_DRAWS; i++)
            assert_true(shares[i] >= 0 && shares[SHARE_DRAWS + i] >= 0 &&
                        shares[i] + shares[SHARE_DRAWS + i] <= 1 + 1e-15);
        for (size_t k = 0; k < 2; k++) {
            double sd = sqrt(means[k] * (1 - means[k]) / (precisions[p] + 1));
            assert_close(mean_of(shares + k * SHARE_DRAWS, SHARE_DRAWS), means[k], 0.02 * sd);
            assert_close(sd_of(shares + k * SHARE_DRAWS, SHARE_DRAWS), sd, 0.02 * sd);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_density_of_shares_and_its_slopes_match_a_plain_twin),
        cmocka_unit_test(cholesky_factors_solve_their_systems),
        cmocka_unit_test(sorting_and_selecting_agree_with_qsort),
        cmocka_unit_test(diagnostics_know_mixing_from_sticking),
        cmocka_unit_test(the_prior_of_a_variance_integrates_to_one),
        cmocka_unit_test(predicted_shares_are_dirichlet_however_small_the_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
