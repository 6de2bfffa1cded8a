#include "bayes/surrogate.h"

#include <math.h>
#include <string.h>

#include "bayes/prior.h"
#include "linear/matrix.h"

enum { GRAM_BLOCK = 64, STRIP = 16, MOST_CACHED_CELLS = 1 << 15 };

surrogate surrogate_new(pool *owner, const design *data, size_t part)
{
    size_t rows = data->model.rows, size = min_size(rows, data->coefficients), step = padded(size);
    return (surrogate){
        .data = data,
        .part = part,
        .size = size,
        .step = step,
        .anchor = POOL_NEW(owner, double, rows),
        .spread = POOL_NEW(owner, double, rows),
        .weights = POOL_NEW(owner, double, rows),
        .columns = POOL_MATRIX(owner, double, data->coefficients, step),
        .root = size < rows ? POOL_MATRIX(owner, double, size, step) : NULL,
        .target = POOL_NEW(owner, double, step),
        .power = 0.5 * (double)(rows * data->model.parts),
        .row_work = POOL_NEW(owner, double, rows),
        .work = POOL_NEW(owner, double, step),
        .coefficient_work = POOL_NEW(owner, double, data->coefficients),
        .block_work = POOL_MATRIX(owner, double, GRAM_BLOCK, step),
    };
}

double *surrogate_square(pool *owner, const surrogate *model)
{
    return POOL_NEW(owner, double, model->size * model->step);
}

void multiply_in_strips(const dense_kernels *dense, product job)
{
    size_t depth = job.depth, strip = depth * job.columns > MOST_CACHED_CELLS ? STRIP : depth;
    for (size_t done = 0; done < depth; done += strip) {
        job.depth = min_size(strip, depth - done);
        dense->multiply(&job);
        job.a += job.depth * job.a_step;
        job.b += job.depth * job.b_step;
        job.add = true;
    }
}

void combine_rows(const dense_kernels *dense, const double *weights, const double *rows, size_t count,
                  size_t step, double *out)
{
    multiply_in_strips(dense, (product){1, step, count, weights, 0, 1, rows, step, out, step, false});
}

/* A row's derivatives with this part at the anchor, and the others at `linear`. */
static likelihood_score anchored_score(const surrogate *model, const double *linear, size_t row,
                                       double *curvature)
{
    const likelihood *truth = &model->data->model;
    double at[MOST_PARTS];
    for (size_t part = 0; part < truth->parts; part++)
        at[part] = part == model->part ? model->anchor[row] : linear[part * truth->step + row];
    return likelihood_row_average(truth, row, at, model->spread[row], model->anchor_precision, model->part,
                                  curvature);
}

static void weigh_columns(const surrogate *model, size_t step, double *out)
{
    const design *data = model->data;
    for (size_t row = 0; row < data->model.rows; row++) model->row_work[row] = sqrt(model->weights[row]);
    for (size_t j = 0; j < data->coefficients; j++)
        for (size_t row = 0; row < data->model.rows; row++)
            out[j * step + row] = model->row_work[row] * data->columns[j * data->model.step + row];
}

/* Replaces many rows by a triangle with the same cross-products. The ridge that lets collinear predictors
 * be factored is part of the surrogate, so the sampler corrects for it. */
static loam_status condense(loam_context *ctx, surrogate *model)
{
    SCOPED_POOL(memory);
    size_t rows = model->data->model.rows, size = model->size, step = model->step;
    double *weighted = POOL_MATRIX(&memory, double, size, rows),
           *gram = POOL_MATRIX(&memory, double, size, size);
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    weigh_columns(model, rows, weighted);
    TRY(matrix_gram(ctx, matrix_of(weighted, size, rows), gram));
    for (size_t j = 0; j < size; j++) {
        memcpy(model->root + j * step, gram + j * size, size * sizeof *gram);
        model->root[j * step + j] += 1e-12 * (gram[j * size + j] + gram[size * size - 1]);
    }
    if (!model->data->triangular->factor(model->root, size))
        return FAIL(ctx, LOAM_ERROR_INPUT, "the sampler has left the range of the likelihood");
    for (size_t j = 0; j < size; j++)
        for (size_t i = 0; i <= j; i++) model->columns[j * step + i] = model->root[i * step + j];
    return LOAM_OK;
}

loam_status surrogate_anchor(loam_context *ctx, surrogate *model, const double *linear, const double *spread,
                             double precision)
{
    const likelihood *truth = &model->data->model;
    memcpy(model->anchor, linear + model->part * truth->step, truth->rows * sizeof *linear);
    model->anchor_precision = precision;
    for (size_t row = 0; row < truth->rows; row++) {
        model->spread[row] = fmax(1e-4, spread[model->part * truth->step + row]);
        anchored_score(model, linear, row, &model->weights[row]);
        model->weights[row] /= precision;
    }
    if (model->root)
        TRY(condense(ctx, model));
    else
        weigh_columns(model, model->step, model->columns);
    surrogate_aim(model, linear);
    return LOAM_OK;
}

/* The target is a Newton step from the anchor, and the misfit gives the precision the likelihood's slope. */
void surrogate_aim(surrogate *model, const double *linear)
{
    const design *data = model->data;
    double precision = model->anchor_precision, squares = 0;
    model->misfit = 2 * model->power / precision;
    for (size_t row = 0; row < data->model.rows; row++) {
        double weight = model->weights[row], curvature;
        likelihood_score score = anchored_score(model, linear, row, &curvature);
        double step = score.linear / (precision * weight), goal = model->anchor[row] + step;
        model->misfit -=
            2 * score.precision + weight * (step * step + model->spread[row] * model->spread[row]);
        squares += weight * goal * goal;
        model->row_work[row] = weight * goal;
        if (!model->root) model->target[row] = sqrt(weight) * goal;
    }
    if (!model->root) return;
    for (size_t j = 0; j < model->size; j++)
        model->target[j] =
            data->dense->dot(data->columns + j * data->model.step, model->row_work, data->model.rows);
    data->triangular->solve_transposed(model->root, model->size, model->target);
    model->misfit += squares - data->dense->dot(model->target, model->target, model->size);
}

/* Leaves target - A coefficients in `work`. */
static void find_residual(surrogate *model, const double *coefficients)
{
    const design *data = model->data;
    combine_rows(data->dense, coefficients, model->columns, data->coefficients, model->step, model->work);
    for (size_t i = 0; i < model->size; i++) model->work[i] = model->target[i] - model->work[i];
}

double surrogate_log_likelihood(surrogate *model, const double *coefficients, double precision)
{
    find_residual(model, coefficients);
    double squares = model->data->dense->dot(model->work, model->work, model->step);
    return model->power * log(precision) - 0.5 * precision * (squares + model->misfit);
}

void surrogate_gram(surrogate *model, const double *variances, double *gram)
{
    size_t slopes = model->data->coefficients - 1, step = model->step;
    memset(gram, 0, model->size * step * sizeof *gram);
    for (size_t first = 0; first < slopes; first += GRAM_BLOCK) {
        size_t count = min_size(GRAM_BLOCK, slopes - first), reach = surrogate_reach(model, first + count);
        const double *block = model->columns + first * step;
        memset(model->block_work, 0, count * step * sizeof *block);
        for (size_t j = 0; j < count; j++)
            model->data->dense->add_scaled(model->block_work + j * step, variances[first + j],
                                           block + j * step, padded(reach));
        for (size_t i = 0; i < reach; i += WIDEST_VECTOR)
            model->data->dense->multiply(&(product){min_size(WIDEST_VECTOR, reach - i), padded(reach) - i,
                                                    count, model->block_work + i, 1, step, block + i, step,
                                                    gram + i * step + i, step, true});
    }
}

bool surrogate_marginal(surrogate *model, const double *gram, double factor, double precision, marginal *out)
{
    const design *data = model->data;
    size_t size = model->size, step = model->step;
    const double *ones = model->columns + (data->coefficients - 1) * step;
    for (size_t i = 0; i < size; i++) {
        double *row = out->upper + i * step, lift = INTERCEPT_SD * INTERCEPT_SD * ones[i];
        for (size_t j = i / WIDEST_VECTOR * WIDEST_VECTOR; j < step; j++)
            row[j] = factor * gram[i * step + j] + lift * ones[j];
        row[i] += 1 / precision;
    }
    if (!data->triangular->factor(out->upper, size)) return false;
    memcpy(model->work, model->target, step * sizeof *model->work);
    data->triangular->solve_transposed(out->upper, size, model->work);
    out->log_evidence = (model->power - 0.5 * (double)size) * log(precision) -
                        0.5 * (precision * model->misfit + data->dense->dot(model->work, model->work, step));
    for (size_t i = 0; i < size; i++) out->log_evidence -= log(out->upper[i * step + i]);
    return true;
}

void surrogate_draw(surrogate *model, const marginal *covariance, const double *variances, double precision,
                    const double *noise, double *coefficients)
{
    const design *data = model->data;
    for (size_t j = 0; j < data->coefficients; j++) coefficients[j] = sqrt(variances[j]) * noise[j];
    find_residual(model, coefficients);
    data->dense->add_scaled(model->work, -1 / sqrt(precision), noise + data->coefficients, model->size);
    data->triangular->solve_transposed(covariance->upper, model->size, model->work);
    data->triangular->solve(covariance->upper, model->size, model->work);
    for (size_t j = 0; j < data->coefficients; j++)
        coefficients[j] +=
            variances[j] * data->dense->dot(model->columns + j * model->step, model->work, model->step);
}

/* The draw is linear in the noise, so the shortest correction conditions the noise on it. */
void surrogate_explain(surrogate *model, const marginal *covariance, const double *variances,
                       double precision, const double *coefficients, double *noise)
{
    const design *data = model->data;
    double *gap = model->coefficient_work;
    surrogate_draw(model, covariance, variances, precision, noise, gap);
    for (size_t j = 0; j < data->coefficients; j++) {
        gap[j] = coefficients[j] - gap[j];
        noise[j] += gap[j] / sqrt(variances[j]);
    }
    combine_rows(data->dense, gap, model->columns, data->coefficients, model->step, model->work);
    data->dense->add_scaled(noise + data->coefficients, -sqrt(precision), model->work, model->size);
}
