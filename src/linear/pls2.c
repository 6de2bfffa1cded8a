/* The fit to all rows and the fit without each fold are columns of the same two products with x: one for the
 * scores and one for the loadings. A fit's own centring and scaling are folded into its column. */
#include "linear/pls2.h"

#include <math.h>
#include <string.h>

#include "kernels/dense.h"
#include "linear/matrix.h"

/* A block of x is still in cache for the second product. */
enum { BLOCK_ROWS = 16, MOST_SQUARINGS = 60 };

/* Less than this share of a sum of squares is rounding. */
static const double negligible = 1e-13;

typedef struct {
    /* These lie in one array, from `rows` on, and start as sums: of ones, values, squares and products. */
    double *rows, *x_mean, *x_factor, *y_mean, *y_sd;
    double *cross; /* [response][column]: what is left of y'x. */
    double *rotations, *loadings;
    double *slopes; /* [response]: on the current scores, in y's units. */
    double first_cross;
} one_fit;

typedef struct {
    const pls2_problem *problem;
    const dense_kernels *dense;
    size_t count, stride, sum_count; /* Fit f leaves out fold f; the last leaves out nothing. */
    one_fit *fits;
    double *x, *centre;        /* The rows less their mean, and that mean. */
    double *across, *sums;     /* [column][fit]: into the first product, and out of the second. */
    double *offsets, *squares; /* [fit]: of the current scores. */
    double *block;             /* [row of the block][fit] */
    double *held_out_scores;   /* [row], from the fit without that row. */
    double *errors;            /* [row][response], likewise. */
    double *weights, *small, *spare;
} fit_batch;

static one_fit fit_new(pool *owner, const pls2_problem *problem, size_t sum_count)
{
    size_t d = problem->columns, m = problem->responses, size = problem->components * d;
    double *space = POOL_NEW(owner, double, sum_count + 2 * size + m);
    if (!space) return (one_fit){0};
    one_fit fit = {.rows = space, .x_mean = space + 1, .rotations = space + sum_count};
    fit.x_factor = fit.x_mean + d;
    fit.y_mean = fit.x_factor + d;
    fit.y_sd = fit.y_mean + m;
    fit.cross = fit.y_sd + m;
    fit.loadings = fit.rotations + size;
    fit.slopes = fit.loadings + size;
    return fit;
}

static loam_status batch_new(loam_context *ctx, pool *owner, const pls2_problem *problem, fit_batch *out)
{
    size_t n = problem->rows, d = problem->columns, m = problem->responses, count = problem->fold_count + 1;
    size_t stride = round_up(count, KERNELS(ctx, dense)->lanes);
    *out = (fit_batch){.problem = problem,
                       .dense = KERNELS(ctx, dense),
                       .count = count,
                       .stride = stride,
                       .sum_count = 1 + 2 * d + 2 * m + m * d,
                       .fits = POOL_NEW(owner, one_fit, count),
                       .x = pool_resize(owner, NULL, n, d * sizeof(double)),
                       .centre = POOL_NEW(owner, double, d),
                       .across = POOL_MATRIX(owner, double, d, stride),
                       .sums = POOL_MATRIX(owner, double, d, stride),
                       .offsets = POOL_NEW(owner, double, stride),
                       .squares = POOL_NEW(owner, double, stride),
                       .block = POOL_MATRIX(owner, double, BLOCK_ROWS, stride),
                       .held_out_scores = POOL_NEW(owner, double, n),
                       .errors = POOL_MATRIX(owner, double, n, m),
                       .weights = POOL_NEW(owner, double, d),
                       .small = POOL_MATRIX(owner, double, m, m),
                       .spare = POOL_MATRIX(owner, double, m, m)};
    for (size_t f = 0; out->fits && f < count; f++) out->fits[f] = fit_new(owner, problem, out->sum_count);
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

/* Centres the rows, and gives each fit the sums over its own. `errors` is left with the centred y. */
static void sum_rows(const fit_batch *batch)
{
    const pls2_problem *problem = batch->problem;
    size_t d = problem->columns, m = problem->responses;
    double *y_centre = batch->small;
    matrix_column_moments(problem->x, problem->rows, d, batch->centre, NULL);
    matrix_column_moments(problem->y, problem->rows, m, y_centre, NULL);
    for (size_t i = 0; i < problem->rows; i++) {
        const one_fit *fold = &batch->fits[problem->folds[i]];
        double *x = batch->x + i * d;
        for (size_t j = 0; j < d; j++) x[j] = problem->x[i * d + j] - batch->centre[j];
        for (size_t j = 0; j < d; j++) fold->x_factor[j] += x[j] * x[j];
        batch->dense->add_scaled(fold->x_mean, 1, x, d);
        *fold->rows += 1;
        for (size_t r = 0; r < m; r++) {
            double y = batch->errors[i * m + r] = problem->y[i * m + r] - y_centre[r];
            fold->y_mean[r] += y;
            fold->y_sd[r] += y * y;
            batch->dense->add_scaled(fold->cross + r * d, y, x, d);
        }
    }
    double *total = batch->fits[problem->fold_count].rows;
    for (size_t f = 0; f < problem->fold_count; f++)
        batch->dense->add_scaled(total, 1, batch->fits[f].rows, batch->sum_count);
    for (size_t f = 0; f < problem->fold_count; f++)
        for (size_t j = 0; j < batch->sum_count; j++)
            batch->fits[f].rows[j] = total[j] - batch->fits[f].rows[j];
}

static double sd_from_sums(double rows, double mean, double squares, double all_squares)
{
    double about_mean = squares - rows * mean * mean;
    return about_mean > negligible * all_squares ? sqrt(about_mean / (rows - 1)) : 0;
}

/* From sums to means, scales and standardised products. `all` must still hold sums, or be this fit. */
static void standardise(const fit_batch *batch, const one_fit *all, one_fit *fit)
{
    size_t d = batch->problem->columns, m = batch->problem->responses;
    double rows = *fit->rows;
    for (size_t j = 0; j < d; j++) {
        fit->x_mean[j] /= rows;
        double sd = sd_from_sums(rows, fit->x_mean[j], fit->x_factor[j], all->x_factor[j]);
        fit->x_factor[j] = is_rounding_noise(sd, batch->centre[j]) ? 0 : 1 / sd;
    }
    for (size_t r = 0; r < m; r++) {
        fit->y_mean[r] /= rows;
        fit->y_sd[r] = sd_from_sums(rows, fit->y_mean[r], fit->y_sd[r], all->y_sd[r]);
        double factor = fit->y_sd[r] > 0 ? 1 / fit->y_sd[r] : 0, *cross = fit->cross + r * d;
        for (size_t j = 0; j < d; j++)
            cross[j] = (cross[j] - rows * fit->y_mean[r] * fit->x_mean[j]) * factor * fit->x_factor[j];
    }
    fit->first_cross = batch->dense->dot(fit->cross, fit->cross, m * d);
}

/* A multiple of the leading eigenvector of `matrix`, whose trace is 1. Squaring it again and again leaves
 * only that direction; LAPACK is closed to workers. */
static const double *leading_vector(const dense_kernels *dense, double *matrix, double *spare, size_t size)
{
    for (size_t round = 0; round < MOST_SQUARINGS; round++) {
        double trace = dense->dot(matrix, matrix, size * size);
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j < size; j++)
                spare[i * size + j] = dense->dot(matrix + i * size, matrix + j * size, size) / trace;
        memcpy(matrix, spare, size * size * sizeof *matrix);
        if (trace > 1 - 1e-9) break;
    }
    size_t largest = 0;
    for (size_t i = 0; i < size; i++)
        if (matrix[i * size + i] > matrix[largest * size + largest]) largest = i;
    return matrix + largest * size;
}

/* The component's rotation, which stays zero if nothing is left to explain. */
static void find_rotation(const fit_batch *batch, const one_fit *fit, size_t component)
{
    const dense_kernels *dense = batch->dense;
    size_t d = batch->problem->columns, m = batch->problem->responses;
    double left = dense->dot(fit->cross, fit->cross, m * d);
    if (left <= negligible * negligible * fit->first_cross) return;
    for (size_t a = 0; a < m; a++)
        for (size_t b = 0; b <= a; b++)
            batch->small[a * m + b] = batch->small[b * m + a] =
                dense->dot(fit->cross + a * d, fit->cross + b * d, d) / left;
    const double *mix = leading_vector(dense, batch->small, batch->spare, m);

    double *weights = memset(batch->weights, 0, d * sizeof(double)),
           *rotation = fit->rotations + component * d;
    for (size_t r = 0; r < m; r++) dense->add_scaled(weights, mix[r], fit->cross + r * d, d);
    dense->add_scaled(rotation, 1 / sqrt(dense->dot(weights, weights, d)), weights, d);
    for (size_t c = 0; c < component; c++)
        dense->add_scaled(rotation, -dense->dot(fit->loadings + c * d, rotation, d), fit->rotations + c * d,
                          d);
}

/* One pass over x: every fit's scores, their squares, and their products with the columns. */
static void score_rows(const fit_batch *batch)
{
    size_t n = batch->problem->rows, d = batch->problem->columns, stride = batch->stride;
    memset(batch->squares, 0, stride * sizeof(double));
    for (size_t first = 0; first < n; first += BLOCK_ROWS) {
        size_t rows = min_size(BLOCK_ROWS, n - first);
        const double *x = batch->x + first * d;
        batch->dense->multiply(
            &(product){rows, stride, d, x, d, 1, batch->across, stride, batch->block, stride, false});
        for (size_t i = 0; i < rows; i++) {
            double *scores = batch->block + i * stride, *own = scores + batch->problem->folds[first + i];
            for (size_t f = 0; f < stride; f++) scores[f] -= batch->offsets[f];
            batch->held_out_scores[first + i] = *own;
            *own = 0;
            for (size_t f = 0; f < stride; f++) batch->squares[f] += scores[f] * scores[f];
        }
        batch->dense->multiply(
            &(product){d, stride, rows, x, 1, d, batch->block, stride, batch->sums, stride, first > 0});
    }
}

static void deflate(const fit_batch *batch, size_t index, size_t component)
{
    const one_fit *fit = &batch->fits[index];
    size_t d = batch->problem->columns, m = batch->problem->responses;
    double *rotation = fit->rotations + component * d, *loading = fit->loadings + component * d;
    double squares = batch->squares[index];
    if (squares <= negligible * *fit->rows) {
        memset(rotation, 0, d * sizeof *rotation);
        memset(fit->slopes, 0, m * sizeof *fit->slopes);
        return;
    }
    for (size_t j = 0; j < d; j++)
        loading[j] = batch->sums[j * batch->stride + index] * fit->x_factor[j] / squares;
    for (size_t r = 0; r < m; r++) {
        double explained = batch->dense->dot(fit->cross + r * d, rotation, d);
        fit->slopes[r] = explained / squares * fit->y_sd[r];
        batch->dense->add_scaled(fit->cross + r * d, -explained, loading, d);
    }
}

static void add_component(const fit_batch *batch, size_t component, double *held_out_squares)
{
    const pls2_problem *problem = batch->problem;
    size_t d = problem->columns, m = problem->responses;
    for (size_t f = 0; f < batch->count; f++) {
        const one_fit *fit = &batch->fits[f];
        find_rotation(batch, fit, component);
        for (size_t j = 0; j < d; j++)
            batch->weights[j] = fit->rotations[component * d + j] * fit->x_factor[j];
        for (size_t j = 0; j < d; j++) batch->across[j * batch->stride + f] = batch->weights[j];
        batch->offsets[f] = batch->dense->dot(batch->weights, fit->x_mean, d);
    }
    score_rows(batch);
    for (size_t f = 0; f < batch->count; f++) deflate(batch, f, component);
    for (size_t i = 0; i < problem->rows; i++) {
        const one_fit *fit = &batch->fits[problem->folds[i]];
        for (size_t r = 0; r < m; r++) {
            double error =
                (batch->errors[i * m + r] -= batch->held_out_scores[i] * fit->slopes[r]) - fit->y_mean[r];
            held_out_squares[r] += error * error;
        }
    }
}

loam_status pls2_fit(loam_context *ctx, pool *owner, const pls2_problem *problem, pls2_model *out)
{
    SCOPED_POOL(scratch);
    fit_batch batch;
    TRY(batch_new(ctx, &scratch, problem, &batch));
    size_t d = problem->columns, size = problem->components * d;
    double *squares = POOL_NEW(owner, double, problem->components * problem->responses);
    if (!squares) return OUT_OF_MEMORY(ctx);

    const one_fit *all = &batch.fits[problem->fold_count];
    sum_rows(&batch);
    for (size_t f = 0; f < batch.count; f++) standardise(&batch, all, &batch.fits[f]);
    for (size_t c = 0; c < problem->components; c++) {
        add_component(&batch, c, squares + c * problem->responses);
        TRY(checkpoint(ctx, NULL, 0, 0));
    }
    *out = (pls2_model){.mean = pool_copy(owner, batch.centre, d, sizeof(double)),
                        .factor = pool_copy(owner, all->x_factor, d, sizeof(double)),
                        .rotations = pool_copy(owner, all->rotations, size, sizeof(double)),
                        .loadings = pool_copy(owner, all->loadings, size, sizeof(double)),
                        .held_out_squares = squares};
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}
