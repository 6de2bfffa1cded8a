#include "kernels/pls.h"

#include "kernels/vector.h"

/* Sums run in this many independent vectors, so that they do not wait for each other. */
enum { CHAINS = WIDEST_VECTOR / LANES };

INLINE double total(const vec chains[CHAINS])
{
    vec sum = chains[0];
    UNROLL
    for (int c = 1; c < CHAINS; c++) sum += chains[c];
    return vec_sum(sum);
}

static void take_row(const double *restrict row, size_t bands, double share, double weight,
                     double *restrict mean, double *restrict out, double *restrict squares)
{
    for (size_t j = 0; j < bands; j++) {
        double difference = row[j] - mean[j];
        mean[j] += share * difference;
        out[j] = weight * difference;
        squares[j] += out[j] * out[j];
    }
}

static double begin_gradient(const pls_vectors *vectors, const double *previous, double factor,
                             const double *current)
{
    const pls_vectors fit = *vectors;
    vec along[CHAINS] = {{0}};
    for (size_t start = 0; start < fit.width; start += WIDEST_VECTOR) {
        UNROLL
        for (int c = 0; c < CHAINS; c++) {
            size_t j = start + c * LANES;
            vec gradient =
                vec_fma(-vec_load(fit.scale + j), vec_load(fit.output + j), vec_load(previous + j) * factor);
            vec_store(fit.gradient + j, gradient);
            along[c] = vec_fma(gradient, vec_load(current + j), along[c]);
        }
    }
    return total(along);
}

static pls_products end_gradient(const pls_vectors *vectors, const double *current, double factor)
{
    const pls_vectors fit = *vectors;
    vec query[CHAINS] = {{0}}, itself[CHAINS] = {{0}};
    for (size_t start = 0; start < fit.width; start += WIDEST_VECTOR) {
        UNROLL
        for (int c = 0; c < CHAINS; c++) {
            size_t j = start + c * LANES;
            vec gradient = vec_fma(vec_load(current + j), vec_splat(factor), vec_load(fit.gradient + j));
            vec_store(fit.gradient + j, gradient);
            query[c] = vec_fma(gradient, vec_load(fit.query_left + j), query[c]);
            itself[c] = vec_fma(gradient, gradient, itself[c]);
        }
    }
    return (pls_products){.with_query = total(query), .with_itself = total(itself)};
}

static double extend_basis(const pls_vectors *vectors, double stretch, double coordinate, double *next)
{
    const pls_vectors fit = *vectors;
    vec squares[CHAINS] = {{0}};
    for (size_t start = 0; start < fit.width; start += WIDEST_VECTOR) {
        UNROLL
        for (int c = 0; c < CHAINS; c++) {
            size_t j = start + c * LANES;
            vec unit = vec_load(fit.gradient + j) * stretch;
            vec left = vec_fma(unit, vec_splat(-coordinate), vec_load(fit.query_left + j));
            vec_store(fit.input + j, unit * vec_load(fit.scale + j));
            vec_store(next + j, unit);
            vec_store(fit.query_left + j, left);
            squares[c] = vec_fma(left, left, squares[c]);
        }
    }
    return total(squares);
}

static pls_products aim(const pls_vectors *vectors, double stretch)
{
    const pls_vectors fit = *vectors;
    vec query[CHAINS] = {{0}}, along[CHAINS] = {{0}}, itself[CHAINS] = {{0}};
    for (size_t start = 0; start < fit.width; start += WIDEST_VECTOR) {
        UNROLL
        for (int c = 0; c < CHAINS; c++) {
            size_t j = start + c * LANES;
            vec gradient = vec_load(fit.gradient + j) * stretch;
            vec direction = vec_load(fit.direction + j) * stretch;
            vec_store(fit.gradient + j, gradient);
            vec_store(fit.direction + j, direction);
            vec_store(fit.input + j, direction * vec_load(fit.scale + j));
            query[c] = vec_fma(direction, vec_load(fit.query + j), query[c]);
            along[c] = vec_fma(direction, gradient, along[c]);
            itself[c] = vec_fma(direction, direction, itself[c]);
        }
    }
    return (pls_products){total(query), total(along), total(itself)};
}

static void deflate(const pls_vectors *vectors, const pls_deflation *deflation, double norms[2])
{
    const pls_vectors fit = *vectors;
    const pls_deflation step = *deflation;
    vec left_squares[CHAINS] = {{0}}, coefficient_squares[CHAINS] = {{0}};
    for (size_t start = 0; start < fit.width; start += WIDEST_VECTOR) {
        UNROLL
        for (int c = 0; c < CHAINS; c++) {
            size_t j = start + c * LANES;
            vec loading = vec_load(fit.output + j) * (vec_load(fit.scale + j) * step.inverse_squares);
            vec left = vec_fma(loading, vec_splat(-step.query_score), vec_load(fit.query_left + j));
            vec coefficients = vec_fma(vec_load(fit.direction + j), vec_splat(step.coefficient_step),
                                       vec_load(fit.coefficients + j));
            vec_store(fit.gradient + j,
                      vec_fma(loading, vec_splat(-step.gradient_step), vec_load(fit.gradient + j)));
            vec_store(fit.output + j, loading);
            vec_store(fit.query_left + j, left);
            vec_store(fit.coefficients + j, coefficients);
            left_squares[c] = vec_fma(left, left, left_squares[c]);
            coefficient_squares[c] = vec_fma(coefficients, coefficients, coefficient_squares[c]);
        }
    }
    norms[0] = total(left_squares);
    norms[1] = total(coefficient_squares);
}

static void correlate(const pls_vectors *vectors, double squares, double *column_squares, const double *floor)
{
    const pls_vectors fit = *vectors;
    for (size_t j = 0; j < fit.width; j += LANES) {
        vec loading = vec_load(fit.output + j);
        vec left = vec_fma(loading * -squares, loading, vec_load(column_squares + j));
        vec_mask alive = left > vec_load(floor + j);
        vec weight = vec_load(fit.gradient + j) / vec_sqrt(vec_select(alive, left, vec_splat(1)));
        vec_store(column_squares + j, left);
        vec_store(fit.direction + j, vec_select(alive, weight, (vec){0}));
    }
}

DEFINE_KERNELS(pls) = {take_row, begin_gradient, end_gradient, extend_basis, correlate, aim, deflate};
