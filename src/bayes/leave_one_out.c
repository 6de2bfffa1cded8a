#include "bayes/leave_one_out.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "bayes/likelihood.h"
#include "bayes/psis.h"

enum { BLOCK = 16 };

/* Some rows under each draw. */
typedef struct {
    size_t count;
    double *joint;            /* [row][draw]: the log likelihood. */
    double *marginal, *means; /* [part][row][draw] */
} scored_rows;

/* `linear` is [part][row][draw], and `out` [row][draw]. */
static loam_status log_likelihoods(loam_context *ctx, const regression *data, const posterior *fit,
                                   size_t first, size_t count, const double *linear, double *out)
{
    SCOPED_POOL(memory);
    likelihood model = likelihood_of(ctx, &memory, data, first, count);
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    double own[MOST_PARTS * BLOCK] = {0}, pointwise[BLOCK];
    for (size_t draw = 0; draw < fit->draws; draw++) {
        for (size_t part = 0; part < data->parts; part++)
            for (size_t row = 0; row < count; row++)
                own[part * model.step + row] = linear[(part * count + row) * fit->draws + draw];
        log_likelihood(&model, own, posterior_precision(fit)[draw], pointwise);
        for (size_t row = 0; row < count; row++) out[row * fit->draws + draw] = pointwise[row];
    }
    return LOAM_OK;
}

static loam_status score_rows(loam_context *ctx, pool *owner, const regression *data, const posterior *fit,
                              size_t first, size_t count, scored_rows *out)
{
    size_t cells = count * fit->draws, parts = data->parts;
    double *linear = POOL_MATRIX(owner, double, parts, cells), *joint = POOL_NEW(owner, double, cells);
    double *means = fit->likelihood == LIKELIHOOD_SHARES ? POOL_MATRIX(owner, double, parts, cells) : linear;
    *out = (scored_rows){count, joint, parts > 1 ? POOL_MATRIX(owner, double, parts, cells) : joint, means};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(posterior_linear(ctx, fit, data->x + first * data->predictors, count, linear));
    TRY(log_likelihoods(ctx, data, fit, first, count, linear, joint));
    for (size_t cell = 0; means != linear && cell < cells; cell++) {
        double own[MOST_PARTS + 1] = {0};
        for (size_t part = 0; part < parts; part++) own[part] = linear[part * cells + cell];
        mean_shares(own, parts, own);
        for (size_t part = 0; part < parts; part++) means[part * cells + cell] = own[part];
    }
    /* A part of a Dirichlet distribution is beta distributed, with the same precision. */
    for (size_t part = 0; parts > 1 && part < parts; part++) {
        regression alone = {data->likelihood, data->rows, .parts = 1, .y = data->y + part * data->rows};
        for (size_t cell = 0; cell < cells; cell++)
            linear[cell] = log(means[part * cells + cell]) - log1p(-means[part * cells + cell]);
        TRY(log_likelihoods(ctx, &alone, fit, first, count, linear, out->marginal + part * cells));
    }
    return LOAM_OK;
}

/* Sets the density and mean of each part of a row. `weights` is NULL for equal ones. */
static void average_draws(const posterior *fit, const scored_rows *scored, size_t row, const double *weights,
                          loo_record *out)
{
    for (size_t part = 0; part < fit->parts; part++) {
        size_t start = (part * scored->count + row) * fit->draws;
        double level = log_mean_exp(scored->marginal + start, fit->draws), density = 0, mean = 0;
        for (size_t draw = 0; draw < fit->draws; draw++) {
            double weight = weights ? weights[draw] : 1 / (double)fit->draws;
            density += weight * exp(scored->marginal[start + draw] - level);
            mean += weight * scored->means[start + draw];
        }
        out[part].elpd = level + log(density);
        out[part].mean = mean;
    }
}

typedef struct {
    const regression *data;
    const posterior *fit;
    const sampling_plan *plan;
    const size_t *doubtful;
    loo_record *records;
} loo_job;

static loam_status estimate_block(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(memory);
    const loo_job *job = shared;
    size_t first = index * BLOCK, draws = job->fit->draws, parts = job->fit->parts;
    double *weights = POOL_NEW(&memory, double, draws);
    scored_rows scored;
    TRY(score_rows(ctx, &memory, job->data, job->fit, first, min_size(BLOCK, job->data->rows - first),
                   &scored));
    for (size_t row = 0; row < scored.count; row++) {
        const double *joint = scored.joint + row * draws;
        double efficiency = psis_efficiency(ctx, joint, job->fit->chains, draws, weights);
        psis_estimate estimate;
        TRY(psis_leave_out(ctx, joint, draws, efficiency, weights, &estimate));
        loo_record *records = job->records + (first + row) * parts;
        for (size_t part = 0; part < parts; part++)
            records[part] = (loo_record){.parameters = estimate.parameters, .pareto_k = estimate.pareto_k};
        average_draws(job->fit, &scored, row, weights, records);
    }
    return LOAM_OK;
}

loam_status loo_estimate(loam_context *ctx, const regression *data, const posterior *fit, loo_record *out)
{
    loo_job job = {.data = data, .fit = fit, .records = out};
    return parallel_for(ctx, "Leaving one out", (data->rows + BLOCK - 1) / BLOCK, estimate_block, &job);
}

static void copy_without(const double *from, size_t rows, size_t width, size_t row, double *to)
{
    memcpy(to, from, row * width * sizeof *to);
    memcpy(to + row * width, from + (row + 1) * width, (rows - row - 1) * width * sizeof *to);
}

static loam_status refit_row(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(memory);
    const loo_job *job = shared;
    const regression *all = job->data;
    size_t row = job->doubtful[index], kept = all->rows - 1;
    double *x = POOL_NEW(&memory, double, kept * all->predictors),
           *y = POOL_NEW(&memory, double, kept * all->parts);
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    copy_without(all->x, all->rows, all->predictors, row, x);
    for (size_t part = 0; part < all->parts; part++)
        copy_without(all->y + part * all->rows, all->rows, 1, row, y + part * kept);
    regression others = *all;
    others.rows = kept;
    others.x = x;
    others.y = y;
    sampling_plan plan = *job->plan;
    plan.first_stream += (row + 1) << 16;
    posterior fit;
    scored_rows scored;
    TRY(sample_posterior(ctx, &memory, &others, &plan, &fit, NULL));
    TRY(score_rows(ctx, &memory, all, &fit, row, 1, &scored));
    loo_record *records = job->records + row * all->parts;
    for (size_t part = 0; part < all->parts; part++) records[part].refitted = 1;
    average_draws(&fit, &scored, 0, NULL, records);
    return LOAM_OK;
}

loam_status loo_refit(loam_context *ctx, const regression *data, const sampling_plan *plan,
                      loo_record *records)
{
    SCOPED_POOL(memory);
    size_t *doubtful = POOL_NEW(&memory, size_t, data->rows), count = 0;
    if (!doubtful) return OUT_OF_MEMORY(ctx);
    loo_job job = {.data = data, .plan = plan, .doubtful = doubtful, .records = records};
    for (size_t row = 0; row < data->rows; row++)
        if (records[row * data->parts].pareto_k > TRUSTED_PARETO_K) doubtful[count++] = row;
    return parallel_for(ctx, "Refitting", count, refit_row, &job);
}
