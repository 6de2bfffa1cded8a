/* Weighted-average PLS against a twin that deflates X, as the method is defined. */
#include "linear/regression.h"
#include "local/weighted_pls.h"
#include "support.h"

enum { MOST_ROWS = 64, MOST_BANDS = 48 };

typedef struct {
    size_t rows, bands;
    double x[MOST_ROWS + 1][MOST_BANDS]; /* The last row is the query. */
    double y[2][MOST_ROWS];
} sample_data;

static void centre_and_scale(sample_data *data, bool scale)
{
    for (size_t j = 0; j < data->bands; j++) {
        double column[MOST_ROWS];
        for (size_t i = 0; i < data->rows; i++) column[i] = data->x[i][j];
        double mean = mean_of(column, data->rows), sd = sd_of(column, data->rows);
        for (size_t i = 0; i <= MOST_ROWS; i++)
            data->x[i][j] = sd > 0 ? (data->x[i][j] - mean) / (scale ? sd : 1) : 0;
    }
}

static double plain_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

static double plain_weighted_pls(sample_data data, size_t rows, size_t response,
                                 const weighted_settings *settings)
{
    data.rows = rows;
    centre_and_scale(&data, settings->pls.scale);
    double *f = data.y[response], prediction = mean_of(f, rows), sum = 0, weights = 0;
    for (size_t i = 0; i < rows; i++) f[i] -= prediction;
    double loadings[MOST_BANDS][MOST_BANDS], directions[MOST_BANDS][MOST_BANDS], b[MOST_BANDS] = {0};
    for (size_t c = 0; c < settings->pls.components; c++) {
        double w[MOST_BANDS] = {0}, t[MOST_ROWS + 1], *p = loadings[c], *r = directions[c];
        for (size_t j = 0; j < data.bands; j++) {
            double squares = 0;
            for (size_t i = 0; i < rows; i++) {
                w[j] += data.x[i][j] * f[i];
                squares += data.x[i][j] * data.x[i][j];
            }
            if (settings->pls.modified && squares > 0) w[j] /= sqrt(squares);
        }
        for (size_t i = 0; i <= MOST_ROWS; i++) t[i] = plain_dot(data.x[i], w, data.bands);
        double tt = plain_dot(t, t, rows), q = plain_dot(f, t, rows) / tt;
        for (size_t j = 0; j < data.bands; j++) {
            p[j] = 0;
            r[j] = w[j];
            for (size_t i = 0; i < rows; i++) p[j] += data.x[i][j] * t[i] / tt;
            for (size_t i = 0; i <= MOST_ROWS; i++) data.x[i][j] -= t[i] * p[j];
            for (size_t e = 0; e < c; e++) r[j] -= plain_dot(loadings[e], w, data.bands) * directions[e][j];
            b[j] += q * r[j];
        }
        for (size_t i = 0; i < rows; i++) f[i] -= q * t[i];
        prediction += q * t[MOST_ROWS];
        if (c + 1 < settings->fewest_components) continue;
        double weight = 1 / sqrt(plain_dot(data.x[MOST_ROWS], data.x[MOST_ROWS], data.bands) *
                                 plain_dot(b, b, data.bands));
        sum += weight * prediction;
        weights += weight;
    }
    return sum / weights;
}

/* Smooth, strongly correlated rows far from zero, like raw spectra. */
static sample_data simulate(size_t bands, uint64_t seed)
{
    random_stream random = random_start(seed, 0);
    sample_data data = {.rows = MOST_ROWS, .bands = bands};
    for (size_t i = 0; i <= MOST_ROWS; i++)
        for (size_t j = 0; j < bands; j++)
            data.x[i][j] =
                (j ? data.x[i][j - 1] : 100 + 3 * random_normal(&random)) + 0.3 * random_normal(&random);
    for (size_t i = 0; i < MOST_ROWS; i++) {
        data.y[0][i] = data.x[i][bands - 1] - data.x[i][bands / 2] + 0.2 * random_normal(&random);
        data.y[1][i] = 50 + random_normal(&random);
    }
    return data;
}

static void solve(loam_context *ctx, const sample_data *data, const weighted_settings *settings,
                  const size_t *sizes, size_t size_count, product_way way, double *out)
{
    SCOPED_POOL(memory);
    const double *rows[MOST_ROWS], *responses[] = {data->y[0], data->y[1]};
    for (size_t i = 0; i < MOST_ROWS; i++) rows[i] = data->x[i];
    pls_problem problem = {data->bands,        rows, sizes, size_count, responses, 2,
                           data->x[MOST_ROWS], NULL, NULL,  way};
    assert_ok(ctx, weighted_pls(ctx, pls_workspace_new(&memory), settings, &problem, out));
}

TEST(every_path_matches_the_plain_method)
{
    TEST_CONTEXT(ctx);
    enum { SIZES = 27 }; /* With two responses, more than one batch. */
    size_t sizes[SIZES];
    for (size_t s = 0; s < SIZES; s++) sizes[s] = 25 + 3 * s / 2;
    for (unsigned variant = 0; variant < 4; variant++) {
        weighted_settings settings = {{12, variant & 1, variant & 2}, 3};
        sample_data data = simulate(21 + 9 * variant, variant);
        double expected[SIZES][2], actual[SIZES][2];
        for (size_t i = 0; i < 2 * SIZES; i++)
            expected[i / 2][i % 2] = plain_weighted_pls(data, sizes[i / 2], i % 2, &settings);
        FOR_EACH_ISA (ctx)
            for (product_way way = BY_CHEAPEST; way <= BY_PANELS; way++) {
                solve(ctx, &data, &settings, sizes, SIZES, way, actual[0]);
                for (size_t i = 0; i < 2 * SIZES; i++)
                    assert_close(actual[i / 2][i % 2], expected[i / 2][i % 2], 1e-9);
            }
    }
}

/* The more the first component outweighs the last, the sooner gradients drift from their right angles. */
TEST(many_components_stay_right_however_fast_the_variances_fall)
{
    TEST_CONTEXT(ctx);
    for (uint64_t seed = 0; seed < 24; seed++) {
        weighted_settings settings = {{30, false, false}, 5 + 25 * (seed % 2)};
        sample_data data = simulate(MOST_BANDS, seed);
        double fall = 1 - 0.01 * (double)seed, out[2];
        for (size_t i = 0; i <= MOST_ROWS; i++)
            for (size_t j = 0; j < MOST_BANDS; j++) data.x[i][j] *= pow(fall, (double)j);
        FOR_EACH_ISA (ctx) {
            solve(ctx, &data, &settings, (size_t[]){MOST_ROWS}, 1, BY_CHEAPEST, out);
            for (size_t r = 0; r < 2; r++)
                assert_close(out[r], plain_weighted_pls(data, MOST_ROWS, r, &settings), 1e-9);
        }
    }
}

TEST(a_constant_band_changes_nothing_and_a_constant_response_is_predicted)
{
    TEST_CONTEXT(ctx);
    sample_data without = simulate(16, 5), with = without;
    with.bands++;
    for (size_t i = 0; i < MOST_ROWS; i++) {
        with.x[i][16] = 0.1;
        with.y[1][i] = 0.7;
    }
    with.x[MOST_ROWS][16] = 9;
    for (unsigned variant = 0; variant < 4; variant++)
        for (product_way way = BY_TRIANGLE; way <= BY_PANELS; way++) {
            weighted_settings settings = {{8, variant & 1, variant & 2}, 2};
            double out[2];
            solve(ctx, &with, &settings, (size_t[]){37}, 1, way, out);
            assert_close(out[0], plain_weighted_pls(without, 37, 0, &settings), 1e-10);
            assert_true(out[1] == 0.7);
        }
}

TEST(components_stop_at_the_rank)
{
    TEST_CONTEXT(ctx);
    sample_data data = simulate(40, 6), repeated = data;
    for (size_t i = 0; i < MOST_ROWS; i++) {
        memcpy(repeated.x[i], data.x[i % 8], sizeof data.x[i]);
        repeated.y[0][i] = data.y[0][i % 8];
    }
    for (unsigned variant = 0; variant < 4; variant++)
        for (product_way way = BY_TRIANGLE; way <= BY_PANELS; way++) {
            weighted_settings asked = {{30, variant & 1, variant & 2}, 5}, possible = asked;
            double out[3][2];
            solve(ctx, &data, &asked, (size_t[]){1, 3, 8}, 3, way, out[0]);
            assert_true(out[0][0] == data.y[0][0]);
            possible.fewest_components = possible.pls.components = 2;
            assert_close(out[1][0], plain_weighted_pls(data, 3, 0, &possible), 1e-9);
            possible.fewest_components = 5;
            possible.pls.components = 7;
            assert_close(out[2][0], plain_weighted_pls(data, 8, 0, &possible), 1e-9);
            solve(ctx, &repeated, &asked, (size_t[]){MOST_ROWS}, 1, way, out[0]);
            assert_close(out[0][0], plain_weighted_pls(data, 8, 0, &possible), 1e-8);
        }
}

TEST(a_regression_predicts_from_its_coefficients_and_has_unit_scores)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    sample_data data = simulate(30, 7);
    weighted_settings settings = {{6, true, false}, 6};
    pls_regression model;
    assert_ok(
        ctx,
        pls_regress(
            ctx, &memory, &settings.pls,
            (regression_data){
                {data.x[0], MOST_ROWS, 30, MOST_BANDS, 1}, (const double *[]){data.y[0]}, 1, NULL, MOST_ROWS},
            &model));
    const double *coefficients = model.coefficients + 6 * 30;
    assert_close(model.response_mean + plain_dot(data.x[MOST_ROWS], coefficients, 30) -
                     plain_dot(model.centre, coefficients, 30),
                 plain_weighted_pls(data, MOST_ROWS, 0, &settings), 1e-10);
    double scores[MOST_ROWS];
    for (size_t i = 0; i < MOST_ROWS; i++) scores[i] = plain_dot(data.x[i], model.directions + 5 * 30, 30);
    assert_close(sd_of(scores, MOST_ROWS), 1, 1e-10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_matches_the_plain_method),
        cmocka_unit_test(many_components_stay_right_however_fast_the_variances_fall),
        cmocka_unit_test(a_constant_band_changes_nothing_and_a_constant_response_is_predicted),
        cmocka_unit_test(components_stop_at_the_rank),
        cmocka_unit_test(a_regression_predicts_from_its_coefficients_and_has_unit_scores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
