#include "bayes/sampler.h"

#include <math.h>

#include "base/parallel.h"
#include "bayes/chain.h"
#include "linear/matrix.h"

typedef struct {
    const regression *prior;
    const sampling_plan *plan;
    design data;
    posterior fit;
    double *acceptance; /* [chain] */
} sampling;

static loam_status run_chain(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(memory);
    sampling *job = shared;
    const sampling_plan *plan = job->plan;
    chain *walk;
    TRY(chain_start(ctx, &memory, job->prior, &job->data,
                    random_start(plan->seed, plan->first_stream + index), plan->warmup, &walk));
    for (size_t draw = 0; draw < plan->draws; draw++) {
        TRY(checkpoint(ctx, NULL, 0, 0));
        for (size_t i = 0; i < plan->thinning; i++) chain_step(walk);
        chain_record(walk, &job->fit, index * plan->draws + draw);
    }
    job->acceptance[index] = chain_acceptance(walk);
    return LOAM_OK;
}

loam_status sample_posterior(loam_context *ctx, pool *owner, const regression *data,
                             const sampling_plan *plan, posterior *out, double *acceptance)
{
    SCOPED_POOL(memory);
    size_t predictors = data->predictors, step = padded(data->rows);
    double *centre = POOL_NEW(owner, double, predictors);
    double *columns = POOL_NEW(&memory, double, (predictors + 1) * step);
    sampling job = {
        .prior = data,
        .plan = plan,
        .data = {likelihood_of(ctx, &memory, data, 0, data->rows), predictors + 1, columns,
                 KERNELS(ctx, dense), KERNELS(ctx, triangular)},
        .fit = {data->likelihood, predictors, data->parts, plan->chains, plan->chains * plan->draws,
                !data->slope_sd, centre, NULL},
        .acceptance = POOL_NEW(&memory, double, plan->chains),
    };
    job.fit.values = POOL_NEW(owner, double, posterior_variables(&job.fit) * job.fit.draws);
    if (memory.failed || owner->failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(data->x, data->rows, predictors, centre, NULL);
    for (size_t row = 0; row < data->rows; row++) {
        for (size_t j = 0; j < predictors; j++)
            columns[j * step + row] = data->x[row * predictors + j] - centre[j];
        columns[predictors * step + row] = 1;
    }
    TRY(parallel_for(ctx, "Sampling", plan->chains, run_chain, &job));
    if (acceptance) *acceptance = mean_of(job.acceptance, plan->chains);
    *out = job.fit;
    return LOAM_OK;
}

loam_status sample_until_converged(loam_context *ctx, pool *owner, const regression *data, size_t retries,
                                   sampling_plan *plan, posterior *out, convergence **each,
                                   double *acceptance)
{
    for (;; retries--) {
        TRY(sample_posterior(ctx, owner, data, plan, out, acceptance));
        size_t variables = posterior_variables(out);
        if (!(*each = POOL_NEW(owner, convergence, variables))) return OUT_OF_MEMORY(ctx);
        TRY(diagnose(ctx, out->values, variables, out->chains, out->draws, *each));
        convergence worst = worst_convergence(*each, variables);
        if (retries == 0 || has_converged(worst)) return LOAM_OK;
        note(ctx,
             "R-hat is %.3f and the least effective sample size %.0f; sampling again for four times as long",
             worst.rhat, fmin(worst.ess_bulk, worst.ess_tail));
        plan->thinning *= 4;
        plan->warmup *= 4;
    }
}

loam_status posterior_linear(loam_context *ctx, const posterior *fit, const double *x, size_t count,
                             double *out)
{
    SCOPED_POOL(memory);
    size_t slopes = fit->predictors, width = slopes + 1;
    double *centred = POOL_MATRIX(&memory, double, count, width);
    if (!centred) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row++)
        for (size_t j = 0; j < width; j++)
            centred[row * width + j] = j < slopes ? x[row * slopes + j] - fit->centre[j] : 1;
    for (size_t part = 0; part < fit->parts; part++)
        TRY(matrix_multiply(ctx, matrix_of(centred, count, width),
                            matrix_of(posterior_of(fit, part, 0), width, fit->draws),
                            out + part * count * fit->draws));
    return LOAM_OK;
}
