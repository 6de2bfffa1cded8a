/* Simulation-based calibration (Talts and others 2018): if parameters come from the prior and data from the
 * likelihood, each true value has a uniform rank among an exact sampler's draws. */
#include "bayes/leave_one_out.h"
#include "bayes/likelihood.h"
#include "bayes/prior.h"
#include "support.h"

enum { MOST_ROWS = 16, MOST_SLOPES = 10, MOST_VARIABLES = 2 * (MOST_SLOPES + 3) + 1 };
enum { SIMULATIONS = 400, RANKS = 20, RANK_BINS = 5 };

typedef struct {
    regression data;
    double x[MOST_ROWS * MOST_SLOPES], y[2 * MOST_ROWS], truth[MOST_VARIABLES];
} simulation;

static const double slope_sd[MOST_SLOPES] = {0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5};

static double random_gamma(random_stream *random, double shape)
{
    double boost = pow(random_uniform(random), 1 / shape), d = shape + 2.0 / 3;
    for (;;) {
        double z = random_normal(random), v = pow(1 + z / sqrt(9 * d), 3);
        if (v > 0 && log(random_uniform(random)) < z * z / 2 + d - d * v + d * log(v)) return boost * d * v;
    }
}

static double half_cauchy(random_stream *random)
{
    return tan(M_PI_2 * random_uniform(random));
}

/* Returns the end of what it wrote. */
static double *draw_coefficients(random_stream *random, const regression *data, double *out)
{
    double global = data->global_scale * half_cauchy(random), slab = sqrt(8 / random_gamma(random, 2));
    for (size_t j = 0; j < data->predictors; j++) {
        double local = global * half_cauchy(random);
        *out++ =
            random_normal(random) * (data->slope_sd ? data->slope_sd[j] : local / hypot(1, local / slab));
    }
    *out++ = 2.5 * random_normal(random);
    if (!data->slope_sd) *out++ = global, *out++ = slab;
    return out;
}

/* False for shares that a double cannot tell from 0 or 1. Choosing by the data alone keeps ranks uniform. */
static bool draw_row(random_stream *random, simulation *run, size_t row, size_t per_part)
{
    const regression *data = &run->data;
    double linear[2] = {0}, shares[3], total = 0, precision = run->truth[data->parts * per_part];
    for (size_t k = 0; k < data->parts; k++) {
        linear[k] = run->truth[k * per_part + data->predictors];
        for (size_t j = 0; j < data->predictors; j++)
            linear[k] += run->truth[k * per_part + j] * run->x[row * data->predictors + j];
    }
    if (data->likelihood == LIKELIHOOD_GAUSSIAN) {
        run->y[row] = linear[0] + random_normal(random) / sqrt(precision);
        return true;
    }
    mean_shares(linear, data->parts, shares);
    for (size_t k = 0; k <= data->parts; k++)
        total += shares[k] = random_gamma(random, precision * shares[k]);
    for (size_t k = 0; k <= data->parts; k++) {
        if (!(shares[k] / total > 1e-6)) return false;
        if (k < data->parts) run->y[k * data->rows + row] = shares[k] / total;
    }
    return true;
}

/* The predictors are centred, and correlated so that slopes compete. */
static void simulate(random_stream *random, regression shape, simulation *run)
{
    size_t slopes = shape.predictors, half = shape.rows / 2 * slopes;
    *run = (simulation){.data = shape};
    run->data.x = run->x;
    run->data.y = run->y;
    for (size_t i = 0; i < half; i++) {
        run->x[i] = i % slopes ? 0.8 * run->x[i - 1] + 0.6 * random_normal(random) : random_normal(random);
        run->x[half + i] = -run->x[i];
    }
    for (bool usable = false; !usable;) {
        double *end = run->truth;
        for (size_t k = 0; k < shape.parts; k++) end = draw_coefficients(random, &shape, end);
        *end = shape.likelihood == LIKELIHOOD_SHARES ? 100 * random_gamma(random, 0.01)
                                                     : pow(log(random_uniform(random)), -2);
        usable = true;
        for (size_t row = 0; usable && row < shape.rows; row++)
            usable = draw_row(random, run, row, (size_t)(end - run->truth) / shape.parts);
    }
}

/* Each variable's histogram of ranks must pass a chi-squared test at 1 in 20,000. */
static void calibrate(regression shape, size_t seed)
{
    TEST_CONTEXT(ctx);
    FOR_EACH_ISA (ctx) {
    }
    random_stream random = random_start(seed, 99);
    size_t counts[MOST_VARIABLES][RANK_BINS] = {{0}}, variables = 0;
    for (size_t turn = 0; turn < SIMULATIONS; turn++) {
        SCOPED_POOL(memory);
        simulation run;
        posterior fit;
        simulate(&random, shape, &run);
        sampling_plan plan = {1, 120, RANKS - 1, 6, seed, 100 + turn};
        assert_ok(ctx, sample_posterior(ctx, &memory, &run.data, &plan, &fit));
        variables = posterior_variables(&fit);
        for (size_t v = 0; v < variables; v++) {
            size_t rank = 0;
            for (size_t i = 0; i < fit.draws; i++) rank += fit.values[v * fit.draws + i] < run.truth[v];
            counts[v][rank * RANK_BINS / RANKS]++;
        }
    }
    for (size_t v = 0; v < variables; v++) {
        double expected = (double)SIMULATIONS / RANK_BINS, statistic = 0;
        for (size_t b = 0; b < RANK_BINS; b++)
            statistic += pow((double)counts[v][b] - expected, 2) / expected;
        if (statistic > 25) fail_msg("variable %zu has a chi-squared of %g", v, statistic);
    }
}

static const regression wide_beta = {LIKELIHOOD_SHARES, 8, 10, 1, .global_scale = 0.1};

TEST(a_beta_horseshoe_with_more_slopes_than_rows_is_calibrated)
{
    calibrate(wide_beta, 1);
}

TEST(a_beta_model_with_a_normal_prior_is_calibrated)
{
    calibrate((regression){LIKELIHOOD_SHARES, 16, 2, 1, .slope_sd = slope_sd}, 2);
}

/* With this global scale many slopes reach the slab. */
TEST(a_gaussian_horseshoe_is_calibrated)
{
    calibrate((regression){LIKELIHOOD_GAUSSIAN, 14, 5, 1, .global_scale = 1}, 3);
}

TEST(a_dirichlet_horseshoe_is_calibrated)
{
    calibrate((regression){LIKELIHOOD_SHARES, 10, 3, 2, .global_scale = 0.1}, 4);
}

TEST(draws_depend_on_the_seed_and_not_on_the_threads)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    random_stream random = random_start(5, 0);
    simulation run;
    simulate(&random, wide_beta, &run);
    FOR_EACH_ISA (ctx) {
        posterior fits[3];
        for (size_t i = 0; i < 3; i++) {
            ctx->threads = i + 1;
            assert_ok(ctx, sample_posterior(ctx, &memory, &run.data, &(sampling_plan){3, 20, 20, 1, i / 2, 0},
                                            fits + i));
        }
        size_t bytes = posterior_variables(fits) * fits->draws * sizeof(double);
        assert_memory_equal(fits[0].values, fits[1].values, bytes);
        assert_memory_not_equal(fits[0].values, fits[2].values, bytes);
    }
}

static void compare_with_refits(regression shape, size_t group_count, size_t seed)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    size_t of_row[MOST_ROWS];
    for (size_t row = 0; row < MOST_ROWS; row++) of_row[row] = row % group_count;
    row_groups groups = {group_count, of_row};
    random_stream random = random_start(seed, 0);
    simulation run;
    simulate(&random, shape, &run);
    sampling_plan plan = {2, 100, 1000, 1, 1, 0};
    posterior fit;
    loo_record estimated[2 * MOST_ROWS], exact[2 * MOST_ROWS];
    assert_ok(ctx, sample_posterior(ctx, &memory, &run.data, &plan, &fit));
    assert_ok(ctx, loo_estimate(ctx, &run.data, groups, &fit, estimated));
    for (size_t i = 0; i < COUNT_OF(exact); i++) exact[i] = (loo_record){.pareto_k = 1};
    assert_ok(ctx, loo_refit(ctx, &run.data, groups, plan, exact));
    for (size_t i = 0; i < shape.rows * shape.parts; i++) {
        assert_true(exact[i].refitted == 1);
        assert_close(estimated[i].elpd, exact[i].elpd, 0.1);
        assert_close(estimated[i].mean, exact[i].mean, 0.05);
    }
}

TEST(importance_sampling_agrees_with_refitting)
{
    compare_with_refits((regression){LIKELIHOOD_GAUSSIAN, 16, 1, 1, .slope_sd = slope_sd}, 16, 6);
    compare_with_refits((regression){LIKELIHOOD_GAUSSIAN, 16, 1, 1, .slope_sd = slope_sd}, 7, 6);
    compare_with_refits((regression){LIKELIHOOD_SHARES, 16, 1, 2, .slope_sd = slope_sd}, 16, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_beta_horseshoe_with_more_slopes_than_rows_is_calibrated),
        cmocka_unit_test(a_beta_model_with_a_normal_prior_is_calibrated),
        cmocka_unit_test(a_gaussian_horseshoe_is_calibrated),
        cmocka_unit_test(a_dirichlet_horseshoe_is_calibrated),
        cmocka_unit_test(draws_depend_on_the_seed_and_not_on_the_threads),
        cmocka_unit_test(importance_sampling_agrees_with_refitting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
