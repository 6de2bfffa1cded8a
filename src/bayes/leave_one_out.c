#include "bayes/leave_one_out.h"

#include <string.h>

#include "base/parallel.h"
#include "bayes/likelihood.h"
#include "bayes/psis.h"

enum { BLOCK = 16 };

/* Some rows under each draw. */
typedef struct {
    size_t count;
    double *linear;          /* [part][row][draw] */
    double *log_likelihoods; /* [row][draw] */
} scored_rows;

static loam_status score_rows(loam_context *ctx, pool *owner, const regression *data, const posterior *fit,
                              size_t first, size_t count, scored_rows *out)
{
    size_t draws = fit->draws;
    likelihood model = likelihood_of(ctx, owner, data, first, count);
    *out = (scored_rows){count, POOL_NEW(owner, double, data->parts *count *draws),
                         POOL_NEW(owner, double, count *draws)};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(posterior_linear(ctx, fit, data->x + first * data->predictors, count, out->linear));
    double linear[MOST_PARTS * BLOCK] = {0}, pointwise[BLOCK];
    for (size_t draw = 0; draw < draws; draw++) {
        for (size_t part = 0; part < data->parts; part++)
            for (size_t row = 0; row < count; row++)
                linear[part * model.step + row] = out->linear[(part * count + row) * draws + draw];
        log_likelihood(&model, linear, posterior_precision(fit)[draw], pointwise);
        for (size_t row = 0; row < count; row++) out->log_likelihoods[row * draws + draw] = pointwise[row];
    }
    return LOAM_OK;
}

/* `weights` is NULL for equal ones. */
static void average_means(const posterior *fit, const scored_rows *scored, size_t row, const double *weights,
                          double *out)
{
    memset(out, 0, fit->parts * sizeof *out);
    for (size_t draw = 0; draw < fit->draws; draw++) {
        double means[MOST_PARTS], weight = weights ? weights[draw] : 1 / (double)fit->draws;
        for (size_t part = 0; part < fit->parts; part++)
            means[part] = scored->linear[(part * scored->count + row) * fit->draws + draw];
        likelihood_means(fit->likelihood, fit->parts, means);
        for (size_t part = 0; part < fit->parts; part++) out[part] += weight * means[part];
    }
}

typedef struct {
    const regression *data;
    const posterior *fit;
    const sampling_plan *plan;
    const size_t *doubtful;
    double *records;
} loo_job;

static double *record_of(const loo_job *job, size_t row)
{
    return job->records + row * (LOO_MEANS + job->data->parts);
}

static loam_status estimate_block(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(memory);
    const loo_job *job = shared;
    size_t first = index * BLOCK, draws = job->fit->draws;
    double *weights = POOL_NEW(&memory, double, draws);
    scored_rows scored;
    TRY(score_rows(ctx, &memory, job->data, job->fit, first, min_size(BLOCK, job->data->rows - first),
                   &scored));
    for (size_t row = 0; row < scored.count; row++) {
        const double *log_likelihoods = scored.log_likelihoods + row * draws;
        double efficiency = psis_efficiency(ctx, log_likelihoods, job->fit->chains, draws, weights);
        psis_estimate estimate;
        TRY(psis_leave_out(ctx, log_likelihoods, draws, efficiency, weights, &estimate));
        double *record = record_of(job, first + row);
        record[LOO_ELPD] = estimate.elpd;
        record[LOO_PARAMETERS] = estimate.parameters;
        record[LOO_PARETO_K] = estimate.pareto_k;
        record[LOO_REFITTED] = 0;
        average_means(job->fit, &scored, row, weights, record + LOO_MEANS);
    }
    return LOAM_OK;
}

loam_status loo_estimate(loam_context *ctx, const regression *data, const posterior *fit, double *out)
{
    loo_job job = {.data = data, .fit = fit, .records = out};
    return parallel_for(ctx, "leaving one out", (data->rows + BLOCK - 1) / BLOCK, estimate_block, &job);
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
    double *record = record_of(job, row), elpd = log_mean_exp(scored.log_likelihoods, fit.draws);
    record[LOO_PARAMETERS] += record[LOO_ELPD] - elpd;
    record[LOO_ELPD] = elpd;
    record[LOO_REFITTED] = 1;
    average_means(&fit, &scored, 0, NULL, record + LOO_MEANS);
    return LOAM_OK;
}

loam_status loo_refit(loam_context *ctx, const regression *data, const sampling_plan *plan, double *records)
{
    SCOPED_POOL(memory);
    size_t *doubtful = POOL_NEW(&memory, size_t, data->rows), count = 0;
    if (!doubtful) return OUT_OF_MEMORY(ctx);
    loo_job job = {.data = data, .plan = plan, .doubtful = doubtful, .records = records};
    for (size_t row = 0; row < data->rows; row++)
        if (record_of(&job, row)[LOO_PARETO_K] > TRUSTED_PARETO_K) doubtful[count++] = row;
    return parallel_for(ctx, "refitting", count, refit_row, &job);
}
