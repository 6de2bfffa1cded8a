#include "linear/pca.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/headroom.h"
#include "base/statistics.h"
#include "kernels/dense.h"
#include "linear/matrix.h"
#include "linear/scatter.h"

/* Scores are made from centred copies of this many rows at a time. */
enum { SCORE_ROWS = 768 };

static void subtract_mean(const double *values, size_t rows, size_t columns, const double *mean, double *out)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) out[i * columns + j] = values[i * columns + j] - mean[j];
}

/* The `count` largest eigenvalues, falling, and a row per eigenvector. Reads the upper half of `matrix`, and
 * spoils it. */
static loam_status largest_eigenpairs(loam_context *ctx, double *matrix, size_t size, size_t count,
                                      double *values, double *vectors)
{
    SCOPED_POOL(scratch);
    double *rising = POOL_NEW(&scratch, double, size), *found = POOL_MATRIX(&scratch, double, count, size);
    lapack_int *support = POOL_NEW(&scratch, lapack_int, 2 * size), n = (lapack_int)size, got = 0;
    if (scratch.failed || !has_room_for_lapack(size)) return OUT_OF_MEMORY(ctx);
    lapack_int info = LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', n, matrix, n, 0, 0,
                                     n - (lapack_int)count + 1, n, 0, &got, rising, found, n, support);
    if (info == LAPACK_WORK_MEMORY_ERROR) return OUT_OF_MEMORY(ctx);
    if (info != 0 || (size_t)got != count)
        return FAIL(ctx, LOAM_ERROR_INPUT, "the principal components of these spectra cannot be computed");
    for (size_t c = 0; c < count; c++) {
        values[c] = rising[count - 1 - c];
        memcpy(vectors + c * size, found + (count - 1 - c) * size, size * sizeof *vectors);
    }
    return LOAM_OK;
}

/* Gives a loading length 1, and a sign that does not depend on the solver: its largest value is positive. */
static void settle_loading(loam_context *ctx, double *loading, size_t columns)
{
    double largest = 0;
    for (size_t j = 0; j < columns; j++)
        if (fabs(loading[j]) > fabs(largest)) largest = loading[j];
    double length = copysign(sqrt(KERNELS(ctx, dense)->dot(loading, loading, columns)), largest);
    for (size_t j = 0; j < columns; j++) loading[j] /= length;
}

loam_status pca_fit(loam_context *ctx, pool *owner, const double *values, size_t rows, size_t columns,
                    size_t most, pca *out)
{
    SCOPED_POOL(scratch);
    /* The products of the rows have the same eigenvalues as those of the columns; take the fewer. */
    size_t size = min_size(rows, columns), count = min_size(most, min_size(rows ? rows - 1 : 0, columns));
    double *mean = POOL_NEW(owner, double, columns), *sd = POOL_NEW(owner, double, count);
    double *loadings = POOL_MATRIX(owner, double, count, columns);
    double *centred = rows < columns ? POOL_MATRIX(&scratch, double, rows, columns) : NULL;
    double *gram = rows < columns ? POOL_MATRIX(&scratch, double, size, size) : NULL;
    double *vectors = rows < columns ? POOL_MATRIX(&scratch, double, count, size) : loadings;
    if (!mean || !sd || !loadings || scratch.failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(values, rows, columns, mean, NULL);
    *out = (pca){.columns = columns, .mean = mean, .loadings = loadings, .sd = sd};
    if (rows < 2) return LOAM_OK;

    matrix_view x = matrix_of(centred, rows, columns);
    if (rows < columns) {
        subtract_mean(values, rows, columns, mean, centred);
        TRY(matrix_gram(ctx, x, gram));
    } else {
        TRY(scatter_matrix(ctx, &scratch, values, rows, columns, mean, &gram));
    }
    for (size_t i = 0; i < size; i++) out->total_variance += gram[i * size + i] / (double)(rows - 1);
    double level = sqrt(KERNELS(ctx, dense)->dot(mean, mean, columns));
    if (!count || is_rounding_noise(sqrt(out->total_variance), level)) return LOAM_OK;

    TRY(largest_eigenpairs(ctx, gram, size, count, sd, vectors));
    double noise = sd[0] * DBL_EPSILON * (double)max_size(size, 32);
    while (count && sd[count - 1] <= noise) count--;
    if (rows < columns) TRY(matrix_multiply(ctx, matrix_of(vectors, count, rows), x, loadings));
    for (size_t c = 0; c < count; c++) {
        sd[c] = sqrt(sd[c] / (double)(rows - 1));
        settle_loading(ctx, loadings + c * columns, columns);
    }
    out->components = count;
    return LOAM_OK;
}

loam_status pca_scores(loam_context *ctx, const pca *model, const double *values, size_t rows, double *scores)
{
    SCOPED_POOL(scratch);
    size_t columns = model->columns;
    double *centred = POOL_NEW(&scratch, double, min_size(rows, SCORE_ROWS) * columns);
    if (!centred) return OUT_OF_MEMORY(ctx);
    matrix_view loadings = transposed(matrix_of(model->loadings, model->components, columns));
    for (size_t first = 0; first < rows; first += SCORE_ROWS) {
        size_t count = min_size(SCORE_ROWS, rows - first);
        subtract_mean(values + first * columns, count, columns, model->mean, centred);
        TRY(matrix_multiply(ctx, matrix_of(centred, count, columns), loadings,
                            scores + first * model->components));
    }
    return LOAM_OK;
}
