/* Against Stan's log density, R's loo and R's posterior. */
#include <stdio.h>
#include <unistd.h>

#include "bayes/diagnostics.h"
#include "bayes/likelihood.h"
#include "bayes/prior.h"
#include "bayes/psis.h"
#include "support.h"

#define EXPECTED "../shared/expected/peat/"

/* The numbers below a file's header, as [column][row]. Text reads as 0. */
static double *read_columns(pool *owner, const char *path, size_t rows, size_t columns)
{
    enum { LONGEST_LINE = 8192 };
    double *values = POOL_MATRIX(owner, double, rows, columns);
    char line[LONGEST_LINE];
    FILE *file = fopen(path, "r");
    if (!file) abort();
    assert_non_null(fgets(line, sizeof line, file));
    for (size_t row = 0; row < rows; row++) {
        char *rest = fgets(line, sizeof line, file);
        for (size_t column = 0; rest && column < columns; column++)
            values[column * rows + row] = strtod(strsep(&rest, ","), NULL);
    }
    fclose(file);
    return values;
}

TEST(diagnostics_match_posterior)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    enum { DRAWS = 1000, VARIABLES = 9, RHAT = 6 };
    double *draws = read_columns(&memory, EXPECTED "diag_draws.csv", DRAWS, 2 + VARIABLES) + 2 * DRAWS;
    double *summary = read_columns(&memory, EXPECTED "diag_summary.csv", VARIABLES, 11) + RHAT * VARIABLES;
    convergence found[VARIABLES];
    FOR_EACH_ISA (ctx) {
        assert_ok(ctx, diagnose(ctx, draws, VARIABLES, 4, DRAWS, found));
        for (size_t v = 0; v < VARIABLES; v++) {
            assert_close(found[v].rhat, summary[v], 1e-9);
            assert_close(found[v].ess_bulk, summary[VARIABLES + v], 1e-9);
            assert_close(found[v].ess_tail, summary[2 * VARIABLES + v], 1e-9);
        }
    }
    for (size_t v = 0; v < VARIABLES; v++)
        assert_close(effective_size(ctx, draws + v * DRAWS, 8, DRAWS), summary[4 * VARIABLES + v], 1e-9);
}

TEST(importance_sampling_matches_loo)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    enum { DRAWS = 1000, ROWS = 12, BOTH = 2 * ROWS };
    double *draws = read_columns(&memory, EXPECTED "psis_loglik.csv", DRAWS, 2 + ROWS) + 2 * DRAWS;
    double *each = read_columns(&memory, EXPECTED "psis_pointwise.csv", BOTH, 8);
    double *totals = read_columns(&memory, EXPECTED "psis_totals.csv", 2, 3), weights[DRAWS], elpd[BOTH];
    for (size_t i = 0; i < BOTH; i++) {
        const double *own = draws + i % ROWS * DRAWS;
        double efficiency = i < ROWS ? 1 : psis_efficiency(ctx, own, 4, DRAWS, weights);
        psis_estimate found;
        assert_ok(ctx, psis_leave_out(ctx, own, DRAWS, efficiency, weights, &found));
        assert_close(efficiency, each[2 * BOTH + i], 1e-9);
        assert_close(elpd[i] = found.elpd, each[4 * BOTH + i], 1e-9);
        assert_close(found.parameters, each[5 * BOTH + i], 1e-9);
        assert_close(found.pareto_k, each[6 * BOTH + i], 1e-9);
        assert_close(found.effective_size, each[7 * BOTH + i], 1e-9);
    }
    for (size_t mode = 0; mode < 2; mode++) {
        assert_close(exact_sum(elpd + mode * ROWS, ROWS), totals[2 + mode], 1e-9);
        assert_close(error_of_sum(elpd + mode * ROWS, ROWS), totals[4 + mode], 1e-9);
    }
}

/* Stan's parameters: z and log lambda for each bin, and then these. */
enum { SAMPLES = 58, FITTED = 54, BINS = 168 };
enum { INTERCEPT = 2 * BINS, LOG_TAU, LOG_S, LOG_PHI, PARAMETERS };

static double log_normal(double value, double sd)
{
    return -0.5 * (pow(value / sd, 2) + log(2 * M_PI * sd * sd));
}

/* The sampler's own densities, with the Jacobians that take its variables to Stan's. */
static double log_posterior(const likelihood *model, const double *x, const double *point)
{
    horseshoe shape = {exp(point[LOG_TAU]), 2 * exp(0.5 * point[LOG_S])};
    double linear[SAMPLES] = {0}, pointwise[SAMPLES], variances[BINS], precision = exp(point[LOG_PHI]);
    double sum = log_normal(point[INTERCEPT], INTERCEPT_SD) + log_prior_precision(model->kind, precision) +
                 log_prior_horseshoe(shape, horseshoe_global_scale(8, BINS, FITTED)) - log(2);
    for (size_t row = 0; row < FITTED; row++) linear[row] = point[INTERCEPT];
    for (size_t j = 0; j < BINS; j++) {
        double local = shape.global * exp(point[BINS + j]);
        variances[j] = horseshoe_variance(local, shape.slab);
        sum += log_normal(point[j], 1) + log(2 * variances[j] / (local * local));
        for (size_t row = 0; row < FITTED; row++)
            linear[row] += point[j] * sqrt(variances[j]) * x[j * SAMPLES + row];
    }
    return sum + log_prior_variances(shape, variances, BINS, 1) +
           log_likelihood(model, linear, precision, pointwise);
}

/* The sampler needs no gradient, so Stan's is compared with differences of the density. */
TEST(the_log_density_and_its_gradient_match_stan)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    double *x = read_columns(&memory, EXPECTED "binned20_training.csv", SAMPLES, 1 + BINS) + SAMPLES;
    double *y = read_columns(&memory, "../shared/data/peat/training/samples.csv", FITTED, 4) + 3 * FITTED;
    double *expected = read_columns(&memory, EXPECTED "log_density.csv", 1 + PARAMETERS, 3) + 1 + PARAMETERS;
    double *point = expected + 1, *gradient = point + 1 + PARAMETERS;
    for (double *bin = x; bin < x + BINS * SAMPLES; bin += SAMPLES) {
        double centre = mean_of(bin, FITTED), sd = sd_of(bin, SAMPLES);
        for (size_t row = 0; row < FITTED; row++) bin[row] = (bin[row] - centre) / sd;
    }
    for (size_t row = 0; row < FITTED; row++) y[row] /= 100;
    FOR_EACH_ISA (ctx) {
        likelihood model =
            likelihood_of(ctx, &memory, &(regression){LIKELIHOOD_SHARES, FITTED, BINS, 1, .y = y});
        assert_close(log_posterior(&model, x, point), expected[0], 1e-10);
        for (size_t i = 0; i < PARAMETERS; i++) {
            double kept = point[i], nudge = 3e-5;
            point[i] = kept + nudge;
            double above = log_posterior(&model, x, point);
            point[i] = kept - nudge;
            assert_close((above - log_posterior(&model, x, point)) / (2 * nudge), gradient[i], 1e-6);
            point[i] = kept;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(diagnostics_match_posterior),
        cmocka_unit_test(importance_sampling_matches_loo),
        cmocka_unit_test(the_log_density_and_its_gradient_match_stan),
    };
    return access(EXPECTED, R_OK) == 0 ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
}
