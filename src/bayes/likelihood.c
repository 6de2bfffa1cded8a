#include "bayes/likelihood.h"

#include <math.h>
#include <string.h>

likelihood likelihood_of(const loam_context *ctx, pool *owner, const regression *data)
{
    size_t count = data->rows, step = padded(count), parts = data->parts;
    double *observed = POOL_NEW(owner, double, (parts + 1) * step);
    for (size_t row = 0; observed && row < count; row++) {
        double sum = 0;
        for (size_t part = 0; part < parts; part++) {
            double value = data->y[part * count + row];
            observed[part * step + row] = data->likelihood == LIKELIHOOD_SHARES ? log(value) : value;
            sum += value;
        }
        if (data->likelihood == LIKELIHOOD_SHARES) observed[parts * step + row] = log1p(-sum);
    }
    return (likelihood){data->likelihood, count, parts, step, observed, KERNELS(ctx, shares)};
}

double log_likelihood(const likelihood *model, const double *linear, double precision, double *pointwise)
{
    if (model->kind == LIKELIHOOD_SHARES) {
        shares_job job = {model->rows,     model->parts, linear,   model->step,
                          model->observed, model->step,  precision};
        model->kernels->log_density(&job, pointwise);
    } else {
        double constant = 0.5 * log(precision / (2 * M_PI));
        for (size_t row = 0; row < model->rows; row++) {
            double error = model->observed[row] - linear[row];
            pointwise[row] = constant - 0.5 * precision * error * error;
        }
    }
    double sum = 0;
    for (size_t row = 0; row < model->rows; row++) sum += pointwise[row];
    return sum;
}

double likelihood_link(const likelihood *model, size_t part, size_t row)
{
    return model->observed[part * model->step + row] - model->observed[model->parts * model->step + row];
}

void mean_shares(const double *linear, size_t parts, double *out)
{
    double greatest = 0, total = 0;
    for (size_t part = 0; part < parts; part++)
        if (linear[part] > greatest) greatest = linear[part];
    for (size_t part = 0; part <= parts; part++)
        total += out[part] = exp((part < parts ? linear[part] : 0) - greatest);
    for (size_t part = 0; part <= parts; part++) out[part] /= total;
}

static double digamma(double x)
{
    double shift = 0;
    while (x < 8) shift += 1 / x++;
    double s = 1 / (x * x);
    double series = s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * (1.0 / 240 - s * (1.0 / 132)))));
    return log(x) - 0.5 / x - series - shift;
}

likelihood_score likelihood_row_score(const likelihood *model, size_t row, const double *linear,
                                      double precision, size_t part)
{
    if (model->kind == LIKELIHOOD_GAUSSIAN) {
        double error = model->observed[row] - linear[0];
        return (likelihood_score){precision * error, 0.5 / precision - 0.5 * error * error};
    }
    double mean[MOST_PARTS + 1] = {0}, own = 0, average = 0;
    mean_shares(linear, model->parts, mean);
    for (size_t other = 0; other <= model->parts; other++) {
        double surprise = model->observed[other * model->step + row] - digamma(precision * mean[other]);
        average += mean[other] * surprise;
        if (other == part) own = surprise;
    }
    return (likelihood_score){precision * mean[part] * (own - average), digamma(precision) + average};
}

likelihood_score likelihood_row_average(const likelihood *model, size_t row, const double *linear,
                                        double spread, double precision, size_t part, double *curvature)
{
    const double longest_step = 2;
    double moved[MOST_PARTS + 1] = {0};
    memcpy(moved, linear, model->parts * sizeof *linear);
    moved[part] = linear[part] - spread;
    likelihood_score below = likelihood_row_score(model, row, moved, precision, part);
    moved[part] = linear[part] + spread;
    likelihood_score above = likelihood_row_score(model, row, moved, precision, part);
    likelihood_score mean = {(below.linear + above.linear) / 2, (below.precision + above.precision) / 2};
    *curvature = precision;
    if (model->kind == LIKELIHOOD_GAUSSIAN) return mean;
    mean_shares(linear, model->parts, moved);
    double usual = precision * moved[part] * (1 - moved[part]),
           observed = (below.linear - above.linear) / (2 * spread);
    *curvature = fmax(observed, fmax(0.25 * usual, fabs(mean.linear) / longest_step));
    return mean;
}
