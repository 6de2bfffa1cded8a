#include "linear/gaussian_process.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/headroom.h"
#include "kernels/covariance.h"
#include "kernels/dense.h"
#include "kernels/triangular.h"

/* In root mean square distances. The likelihood is flat in the length, so a coarse grid does. */
static const double lengths[] = {1, 2, 6, 18};

/* The noise is sought from 1e-7 to 10, in steps of a quarter of a decade. */
enum { LEAST_NOISE_STEP = -28, GREATEST_NOISE_STEP = 4 };

static void covariances(loam_context *ctx, process_settings settings, const double *distances, size_t count,
                        double *out)
{
    KERNELS(ctx, covariance)->matern(distances, count, sqrt(3) / settings.length, settings.offset, out);
}

static loam_status not_computable(loam_context *ctx)
{
    return FAIL(ctx, LOAM_ERROR_INPUT, "a Gaussian process cannot be fitted to these spectra");
}

static loam_status lapack_status(loam_context *ctx, lapack_int info)
{
    if (info == LAPACK_WORK_MEMORY_ERROR) return OUT_OF_MEMORY(ctx);
    return info == 0 ? LOAM_OK : not_computable(ctx);
}

typedef struct {
    size_t size;
    double *diagonal, *beside;
} tridiagonal;

/* -2 log likelihood of a rotated response, but for a constant, with the process's variance at its best. */
static double deviance(tridiagonal covariance, double noise, const double *rotated)
{
    double squares = 0, log_determinant = 0, pivot = 1, solved = 0;
    for (size_t i = 0; i < covariance.size; i++) {
        double beside = i ? covariance.beside[i - 1] : 0, multiplier = beside / pivot;
        pivot = covariance.diagonal[i] + noise - multiplier * beside;
        solved = rotated[i] - multiplier * solved;
        squares += solved * solved / pivot;
        log_determinant += log(pivot);
    }
    return (double)covariance.size * log(squares) + log_determinant;
}

/* Rotating the covariance to a tridiagonal matrix once makes each trial of a noise linear in the size. */
static loam_status try_length(loam_context *ctx, const double *distances, size_t size,
                              const double *const *responses, size_t count, double length, double *least,
                              process_settings *best)
{
    SCOPED_POOL(scratch);
    double *matrix = POOL_MATRIX(&scratch, double, size, padded(size));
    double *rotated = POOL_NEW(&scratch, double, size), *reflectors = POOL_NEW(&scratch, double, size);
    tridiagonal covariance = {size, POOL_NEW(&scratch, double, size), POOL_NEW(&scratch, double, size)};
    if (scratch.failed || !has_room_for_lapack(size)) return OUT_OF_MEMORY(ctx);
    covariances(ctx, (process_settings){.length = length}, distances, size * padded(size), matrix);
    lapack_int n = (lapack_int)size, step = (lapack_int)padded(size);
    TRY(lapack_status(ctx, LAPACKE_dsytrd(LAPACK_COL_MAJOR, 'L', n, matrix, step, covariance.diagonal,
                                          covariance.beside, reflectors)));
    for (size_t r = 0; r < count; r++) {
        memcpy(rotated, responses[r], size * sizeof *rotated);
        TRY(lapack_status(ctx, LAPACKE_dormtr(LAPACK_COL_MAJOR, 'L', 'L', 'T', n, 1, matrix, step, reflectors,
                                              rotated, n)));
        for (int quarter = GREATEST_NOISE_STEP; quarter >= LEAST_NOISE_STEP; quarter--) {
            double noise = pow(10, quarter / 4.0), found = deviance(covariance, noise, rotated);
            if (!(found < least[r])) continue;
            least[r] = found;
            best[r] = (process_settings){.length = length, .noise = noise};
        }
    }
    return checkpoint(ctx, NULL, 0, 0);
}

loam_status process_tune(loam_context *ctx, const double *distances, size_t size,
                         const double *const *responses, size_t count, process_settings *out)
{
    SCOPED_POOL(scratch);
    double *least = POOL_NEW(&scratch, double, count), squares = 0;
    if (!least) return OUT_OF_MEMORY(ctx);
    for (const double *row = distances; row < distances + size * padded(size); row += padded(size))
        squares += KERNELS(ctx, dense)->dot(row, row, size);
    double typical = squares > 0 ? sqrt(squares) / (double)size : 1;
    for (size_t r = 0; r < count; r++) {
        least[r] = INFINITY;
        out[r] = (process_settings){.length = typical, .noise = 1};
    }
    for (size_t l = 0; l < COUNT_OF(lengths); l++)
        TRY(try_length(ctx, distances, size, responses, count, typical * lengths[l], least, out));
    return LOAM_OK;
}

static void solve_factored(loam_context *ctx, const double *factor, size_t size, double *x)
{
    KERNELS(ctx, triangular)->solve_transposed(factor, size, x);
    KERNELS(ctx, triangular)->solve(factor, size, x);
}

static loam_status solve_in_place(loam_context *ctx, double *matrix, size_t size, double *x)
{
    if (!KERNELS(ctx, triangular)->factor(matrix, size)) return not_computable(ctx);
    solve_factored(ctx, matrix, size, x);
    return LOAM_OK;
}

loam_status process_fit(loam_context *ctx, const double *distances, const double *response, process *fit)
{
    size_t size = fit->size, step = padded(size);
    for (size_t i = 0; i < size; i++) {
        /* Only the upper triangle is read. */
        size_t skipped = i / WIDEST_VECTOR * WIDEST_VECTOR, start = i * step + skipped;
        memset(fit->factor + i * step, 0, skipped * sizeof(double));
        covariances(ctx, fit->settings, distances + start, step - skipped, fit->factor + start);
        fit->factor[i * step + i] += fit->settings.noise;
        memset(fit->factor + i * step + size, 0, (step - size) * sizeof(double));
    }
    memcpy(fit->weights, response, size * sizeof *response);
    return solve_in_place(ctx, fit->factor, size, fit->weights);
}

void process_refit(loam_context *ctx, const double *response, process *fit)
{
    memcpy(fit->weights, response, fit->size * sizeof *response);
    solve_factored(ctx, fit->factor, fit->size, fit->weights);
}

double process_predict(loam_context *ctx, const process *fit, const double *distances, double *scratch)
{
    covariances(ctx, fit->settings, distances, padded(fit->size), scratch);
    return KERNELS(ctx, dense)->dot(scratch, fit->weights, fit->size);
}

/* A group's errors solve its block of the inverse covariance, root' * root, for its weights. */
static loam_status group_errors(loam_context *ctx, const process *fit, const double *root,
                                const size_t *members, size_t count, double *out)
{
    SCOPED_POOL(scratch);
    size_t first = members[0], depth = fit->size - first, step = padded(fit->size);
    double *columns = POOL_MATRIX(&scratch, double, count, depth),
           *errors = POOL_NEW(&scratch, double, count);
    double *block = POOL_MATRIX(&scratch, double, count, padded(count));
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t l = 0; l < depth; l++)
        for (size_t i = 0; i < count; i++) columns[i * depth + l] = root[(first + l) * step + members[i]];
    for (size_t i = 0; i < count; i++) {
        errors[i] = fit->weights[members[i]];
        for (size_t j = i; j < count; j++)
            block[i * padded(count) + j] =
                KERNELS(ctx, dense)->dot(columns + i * depth, columns + j * depth, depth);
    }
    TRY(solve_in_place(ctx, block, count, errors));
    for (size_t i = 0; i < count; i++) out[members[i]] = errors[i];
    return checkpoint(ctx, NULL, 0, 0);
}

loam_status process_held_out_errors(loam_context *ctx, const process *fit, const size_t *groups, double *out)
{
    SCOPED_POOL(scratch);
    double *root = POOL_MATRIX(&scratch, double, fit->size, padded(fit->size));
    size_t *members = POOL_NEW(&scratch, size_t, fit->size);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    KERNELS(ctx, triangular)->invert_transposed(fit->factor, fit->size, root);
    for (size_t group = 0; group < fit->size; group++) {
        size_t count = 0;
        for (size_t row = 0; row < fit->size; row++)
            if ((groups ? groups[row] : row) == group) members[count++] = row;
        if (count) TRY(group_errors(ctx, fit, root, members, count, out));
    }
    return LOAM_OK;
}
