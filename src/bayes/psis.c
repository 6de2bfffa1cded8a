#include "bayes/psis.h"

#include <math.h>

#include "base/statistics.h"
#include "bayes/diagnostics.h"

static double greatest_of(const double *values, size_t count)
{
    double greatest = -INFINITY;
    for (size_t i = 0; i < count; i++)
        if (values[i] > greatest) greatest = values[i];
    return greatest;
}

double log_mean_exp(const double *values, size_t count)
{
    double greatest = greatest_of(values, count), sum = 0;
    for (size_t i = 0; i < count; i++) sum += exp(values[i] - greatest);
    return greatest + log(sum / (double)count);
}

double error_of_sum(const double *values, size_t count)
{
    return sqrt((double)count) * sd_of(values, count);
}

double psis_efficiency(const loam_context *ctx, const double *log_likelihoods, size_t chains, size_t draws,
                       double *work)
{
    double greatest = greatest_of(log_likelihoods, draws);
    for (size_t i = 0; i < draws; i++) work[i] = exp(log_likelihoods[i] - greatest);
    double size = effective_size(ctx, work, chains, draws);
    return size > 0 ? size / (double)draws : 1;
}

static double pareto_shape(const double *excess, size_t count, double theta)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += log1p(-theta * excess[i]);
    return sum / (double)count;
}

/* Zhang and Stephens's (2009) estimate of minus the shape over the scale, from sorted excesses. */
static double pareto_theta(const double *excess, size_t count)
{
    size_t points = 30 + (size_t)sqrt((double)count);
    double quartile = excess[(count + 2) / 4 - 1], best = -INFINITY, weights = 0, weighted = 0;
    for (size_t j = 0; j < points; j++) {
        double theta =
            1 / excess[count - 1] + (1 - sqrt((double)points / ((double)j + 0.5))) / (3 * quartile);
        double shape = pareto_shape(excess, count, theta);
        double profile = (double)count * (log(-theta / shape) - shape - 1), top = fmax(best, profile);
        weights = weights * exp(best - top) + exp(profile - top);
        weighted = weighted * exp(best - top) + theta * exp(profile - top);
        best = top;
    }
    return weighted / weights;
}

/* Replaces the `count` greatest log weights, in `tail`, by the fitted quantiles, and returns Pareto k. */
static double smooth_tail(const ranked *tail, size_t count, double cutoff, double *excess,
                          double *log_weights)
{
    if (count < 5 || tail[0].value == tail[count - 1].value) return INFINITY;
    for (size_t i = 0; i < count; i++) excess[i] = exp(tail[i].value) - cutoff;
    double theta = pareto_theta(excess, count), shape = pareto_shape(excess, count, theta);
    double k = ((double)count * shape + 5) / ((double)count + 10), scale = -shape / theta;
    if (!isfinite(k)) return INFINITY;
    for (size_t i = 0; i < count; i++) {
        double quantile = scale * expm1(-k * log1p(-((double)i + 0.5) / (double)count)) / k;
        log_weights[tail[i].index] = fmin(0, log(cutoff + quantile));
    }
    return k;
}

loam_status psis_leave_out(loam_context *ctx, const double *log_likelihoods, size_t draws, double efficiency,
                           double *weights, psis_estimate *out)
{
    SCOPED_POOL(memory);
    ranked *sorted = POOL_NEW(&memory, ranked, 2 * draws);
    double *work = POOL_NEW(&memory, double, draws);
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < draws; i++) weights[i] = -log_likelihoods[i];
    double greatest = greatest_of(weights, draws);
    for (size_t i = 0; i < draws; i++) weights[i] -= greatest;
    sort_ranked(weights, draws, sorted);
    size_t count = (size_t)ceil(fmin(0.2 * (double)draws, 3 * sqrt((double)draws / efficiency)));
    const ranked *tail = sorted + draws - count;
    out->pareto_k = smooth_tail(tail, count, exp(tail[-1].value), work, weights);

    for (size_t i = 0; i < draws; i++) work[i] = weights[i] + log_likelihoods[i];
    double log_mean = log_mean_exp(weights, draws), squares = 0;
    out->elpd = log_mean_exp(work, draws) - log_mean;
    out->parameters = log_mean_exp(log_likelihoods, draws) - out->elpd;
    for (size_t i = 0; i < draws; i++) {
        weights[i] = exp(weights[i] - log_mean) / (double)draws;
        squares += weights[i] * weights[i];
    }
    out->effective_size = efficiency / squares;
    return LOAM_OK;
}
