#include "bayes/sampler.h"

#include <math.h>

#include "base/parallel.h"
#include "bayes/chain.h"
#include "linear/matrix.h"

typedef struct {
    pool memory;
    chain *walk;
} running_chain;

typedef struct {
    const regression *prior;
    const sampling_plan *plan;
    design data;
    posterior fit;
    running_chain **chains;
    size_t kept; /* The draws that each chain has already; with none it starts afresh. */
} sampling;

static loam_status run_chain(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    const sampling *job = shared;
    const sampling_plan *plan = job->plan;
    running_chain *own = job->chains[index];
    if (job->kept == 0) {
        pool_free(&own->memory);
        TRY(chain_start(ctx, &own->memory, job->prior, &job->data,
                        random_start(plan->seed, plan->first_stream + index), plan->warmup, &own->walk));
    }
    for (size_t draw = job->kept; draw < plan->draws; draw++) {
        for (size_t i = 0; i < plan->thinning; i++) {
            TRY(checkpoint(ctx, NULL, 0, 0));
            chain_step(own->walk);
        }
        chain_record(own->walk, &job->fit, index * plan->draws + draw);
    }
    return LOAM_OK;
}

/* The posterior goes into `owner`, and the rest of the job into `scratch`. */
static loam_status prepare(loam_context *ctx, pool *owner, pool *scratch, const regression *data,
                           const sampling_plan *plan, sampling *job)
{
    size_t predictors = data->predictors, step = padded(data->rows);
    double *centre = POOL_NEW(owner, double, predictors);
    double *columns = POOL_MATRIX(scratch, double, predictors + 1, step);
    *job = (sampling){
        .prior = data,
        .plan = plan,
        .data = {likelihood_of(ctx, scratch, data), predictors + 1, columns, KERNELS(ctx, dense),
                 KERNELS(ctx, triangular)},
        .fit = {data->likelihood, predictors, data->parts, plan->chains, plan->chains * plan->draws,
                !data->slope_sd, centre, NULL},
        .chains = POOL_NEW(scratch, running_chain *, plan->chains),
    };
    job->fit.values = POOL_MATRIX(owner, double, posterior_variables(&job->fit), job->fit.draws);
    for (size_t c = 0; job->chains && c < plan->chains; c++)
        job->chains[c] = pool_object(scratch, sizeof(running_chain));
    if (scratch->failed || owner->failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(data->x, data->rows, predictors, centre, NULL);
    for (size_t row = 0; row < data->rows; row++) {
        for (size_t j = 0; j < predictors; j++)
            columns[j * step + row] = data->x[row * predictors + j] - centre[j];
        columns[predictors * step + row] = 1;
    }
    return LOAM_OK;
}

loam_status sample_posterior(loam_context *ctx, pool *owner, const regression *data,
                             const sampling_plan *plan, posterior *out)
{
    SCOPED_POOL(scratch);
    sampling job;
    TRY(prepare(ctx, owner, &scratch, data, plan, &job));
    *out = job.fit;
    return parallel_for(ctx, "Sampling", plan->chains, run_chain, &job);
}

/* Makes room for the chains to run as long again. */
static void keep_every_second_draw(sampling *job)
{
    size_t length = job->plan->draws, runs = posterior_variables(&job->fit) * job->fit.chains;
    job->kept = length / 2;
    for (double *run = job->fit.values; run < job->fit.values + runs * length; run += length)
        for (size_t i = 0; i < job->kept; i++) run[i] = run[2 * i + 1 + length % 2];
}

loam_status sample_until_converged(loam_context *ctx, pool *owner, const regression *data, size_t longest,
                                   sampling_plan *plan, checked_posterior *out)
{
    /* Chains that disagree by more may be badly tuned, which only a longer warm-up mends. */
    const double nearly_agreed = 1.05;
    SCOPED_POOL(scratch);
    sampling job;
    TRY(prepare(ctx, owner, &scratch, data, plan, &job));
    size_t variables = posterior_variables(&job.fit);
    *out = (checked_posterior){.draws = job.fit, .each = POOL_NEW(owner, convergence, variables)};
    if (!out->each) return OUT_OF_MEMORY(ctx);
    for (size_t length = 1;;) {
        TRY(parallel_for(ctx, "Sampling", plan->chains, run_chain, &job));
        TRY(diagnose(ctx, job.fit.values, variables, plan->chains, job.fit.draws, out->each));
        convergence worst = worst_convergence(out->each, variables);
        if (has_converged(worst) || 2 * length > longest) break;
        bool restarts = !(worst.rhat < nearly_agreed) && 4 * length <= longest;
        note(ctx, "R-hat is %.3f and the least effective sample size %.0f; sampling %s", worst.rhat,
             fmin(worst.ess_bulk, worst.ess_tail),
             restarts ? "again for four times as long" : "on for as long again");
        if (restarts)
            job.kept = 0, plan->warmup *= 4;
        else
            keep_every_second_draw(&job);
        length *= restarts ? 4 : 2;
        plan->thinning *= restarts ? 4 : 2;
    }
    for (size_t c = 0; c < plan->chains; c++)
        out->acceptance += chain_acceptance(job.chains[c]->walk) / (double)plan->chains;
    return LOAM_OK;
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
