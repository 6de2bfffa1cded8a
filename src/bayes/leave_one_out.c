#include "bayes/leave_one_out.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "bayes/likelihood.h"
#include "bayes/psis.h"
#include "kernels/dense.h"

enum { BLOCK = 16 };

/* Up to SMALL rows, each doubtful group has a refit of its own. More rows make refits slow, and a few of them
 * missed less, so the groups then share MOST_REFITS of one short chain each. */
enum { SMALL = 100, MOST_REFITS = 10 };

/* Some rows under each draw. */
typedef struct {
    size_t count;
    double *joint;            /* [row][draw]: the log likelihood. */
    double *marginal, *means; /* [part][row][draw] */
} scored_rows;

static loam_status choose_rows(loam_context *ctx, pool *owner, const regression *all, const size_t *rows,
                               size_t count, regression *out)
{
    size_t width = all->predictors;
    double *x = POOL_MATRIX(owner, double, count, width), *y = POOL_MATRIX(owner, double, all->parts, count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++) {
        memcpy(x + i * width, all->x + rows[i] * width, width * sizeof *x);
        for (size_t part = 0; part < all->parts; part++)
            y[part * count + i] = all->y[part * all->rows + rows[i]];
    }
    *out = *all;
    out->rows = count;
    out->x = x;
    out->y = y;
    return LOAM_OK;
}

/* `linear` is [part][row][draw], and `out` [row][draw]. */
static loam_status log_likelihoods(loam_context *ctx, const regression *data, const posterior *fit,
                                   const double *linear, double *out)
{
    SCOPED_POOL(memory);
    size_t count = data->rows;
    likelihood model = likelihood_of(ctx, &memory, data);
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

/* Scores the first BLOCK of `count` rows, in place of those that `owner` held. */
static loam_status score_rows(loam_context *ctx, pool *owner, const regression *all, const posterior *fit,
                              const size_t *rows, size_t count, scored_rows *out)
{
    pool_free(owner);
    count = min_size(count, BLOCK);
    regression data;
    TRY(choose_rows(ctx, owner, all, rows, count, &data));
    size_t cells = count * fit->draws, parts = data.parts;
    double *linear = POOL_MATRIX(owner, double, parts, cells), *joint = POOL_NEW(owner, double, cells);
    double *means = fit->likelihood == LIKELIHOOD_SHARES ? POOL_MATRIX(owner, double, parts, cells) : linear;
    *out = (scored_rows){count, joint, parts > 1 ? POOL_MATRIX(owner, double, parts, cells) : joint, means};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(posterior_linear(ctx, fit, data.x, count, linear));
    TRY(log_likelihoods(ctx, &data, fit, linear, joint));
    for (size_t cell = 0; means != linear && cell < cells; cell++) {
        double own[MOST_PARTS + 1] = {0};
        for (size_t part = 0; part < parts; part++) own[part] = linear[part * cells + cell];
        mean_shares(own, parts, own);
        for (size_t part = 0; part < parts; part++) means[part * cells + cell] = own[part];
    }
    /* A part of a Dirichlet distribution is beta distributed, with the same precision. */
    for (size_t part = 0; parts > 1 && part < parts; part++) {
        regression alone = {data.likelihood, count, .parts = 1, .y = data.y + part * count};
        for (size_t cell = 0; cell < cells; cell++)
            linear[cell] = log(means[part * cells + cell]) - log1p(-means[part * cells + cell]);
        TRY(log_likelihoods(ctx, &alone, fit, linear, out->marginal + part * cells));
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
    const size_t *group_of;
    size_t *rows;   /* Group after group. */
    size_t *starts; /* [task + 1], in `rows`: each has one group, or as many as fit in a block. */
    loo_record *records;
} estimation;

/* The groups of one task, under each draw. */
typedef struct {
    size_t first, sizes[BLOCK];
    double *joint, *weights; /* [group][draw] */
    psis_estimate estimates[BLOCK];
} weighed_groups;

static loam_status weigh_groups(loam_context *ctx, const posterior *fit, weighed_groups *groups)
{
    for (size_t g = 0; g < BLOCK && groups->sizes[g]; g++) {
        const double *joint = groups->joint + g * fit->draws;
        double *weights = groups->weights + g * fit->draws;
        double efficiency = psis_efficiency(ctx, joint, fit->chains, fit->draws, weights);
        TRY(psis_leave_out(ctx, joint, fit->draws, efficiency, weights, &groups->estimates[g]));
    }
    return LOAM_OK;
}

/* A large group is scored twice, for its weights and then for its rows' averages, rather than held whole. */
static loam_status estimate_groups(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(memory);
    SCOPED_POOL(block);
    const estimation *job = shared;
    const size_t *rows = job->rows + job->starts[index];
    size_t count = job->starts[index + 1] - job->starts[index], draws = job->fit->draws,
           parts = job->fit->parts;
    weighed_groups groups = {.first = job->group_of[rows[0]],
                             .joint = POOL_MATRIX(&memory, double, BLOCK, draws),
                             .weights = POOL_MATRIX(&memory, double, BLOCK, draws)};
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    scored_rows scored = {0};
    for (size_t i = 0; i < count; i++) {
        if (i % BLOCK == 0) TRY(score_rows(ctx, &block, job->data, job->fit, rows + i, count - i, &scored));
        size_t g = job->group_of[rows[i]] - groups.first;
        groups.sizes[g]++;
        KERNELS(ctx, dense)->add_scaled(groups.joint + g * draws, 1, scored.joint + i % BLOCK * draws, draws);
    }
    TRY(weigh_groups(ctx, job->fit, &groups));
    for (size_t i = 0; i < count; i++) {
        if (i % BLOCK == 0 && count > BLOCK)
            TRY(score_rows(ctx, &block, job->data, job->fit, rows + i, count - i, &scored));
        size_t g = job->group_of[rows[i]] - groups.first;
        loo_record *records = job->records + rows[i] * parts;
        for (size_t part = 0; part < parts; part++)
            records[part] =
                (loo_record){.parameters = groups.estimates[g].parameters / (double)groups.sizes[g],
                             .pareto_k = groups.estimates[g].pareto_k};
        average_draws(job->fit, &scored, i % BLOCK, groups.weights + g * draws, records);
    }
    return LOAM_OK;
}

loam_status loo_estimate(loam_context *ctx, const regression *data, row_groups groups, const posterior *fit,
                         loo_record *out)
{
    SCOPED_POOL(memory);
    size_t *places = POOL_NEW(&memory, size_t, groups.count), tasks = 0;
    estimation job = {data,
                      fit,
                      groups.of_row,
                      POOL_NEW(&memory, size_t, data->rows),
                      POOL_NEW(&memory, size_t, groups.count + 1),
                      out};
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < data->rows; row++) places[groups.of_row[row]]++;
    for (size_t g = 0, start = 0; g < groups.count; g++) {
        size_t end = start + places[g];
        if (tasks == 0 || end - job.starts[tasks - 1] > BLOCK) job.starts[tasks++] = start;
        places[g] = start;
        start = end;
    }
    job.starts[tasks] = data->rows;
    for (size_t row = 0; row < data->rows; row++) job.rows[places[groups.of_row[row]]++] = row;
    return parallel_for(ctx, "Leaving one out", tasks, estimate_groups, &job);
}

typedef struct {
    const regression *data;
    sampling_plan plan;
    const size_t *group_of;
    size_t *refit_of; /* [group]: the refit that leaves it out, from 1; 0 if it is trusted. */
    loo_record *records;
} refitting;

static loam_status refit(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(memory);
    SCOPED_POOL(block);
    const refitting *job = shared;
    const regression *all = job->data;
    size_t *kept = POOL_NEW(&memory, size_t, all->rows), *held = POOL_NEW(&memory, size_t, all->rows),
           count = 0;
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < all->rows; row++)
        if (job->refit_of[job->group_of[row]] == index + 1)
            held[count++] = row;
        else
            kept[row - count] = row;
    regression others;
    posterior fit;
    sampling_plan plan = job->plan;
    plan.first_stream += (held[0] + 1) << 16;
    TRY(choose_rows(ctx, &memory, all, kept, all->rows - count, &others));
    TRY(sample_posterior(ctx, &memory, &others, &plan, &fit));
    scored_rows scored = {0};
    for (size_t i = 0; i < count; i++) {
        if (i % BLOCK == 0) TRY(score_rows(ctx, &block, all, &fit, held + i, count - i, &scored));
        loo_record *records = job->records + held[i] * all->parts;
        for (size_t part = 0; part < all->parts; part++) records[part].refitted = 1;
        average_draws(&fit, &scored, i % BLOCK, NULL, records);
    }
    return LOAM_OK;
}

loam_status loo_refit(loam_context *ctx, const regression *data, row_groups groups, sampling_plan plan,
                      loo_record *records)
{
    SCOPED_POOL(memory);
    bool is_small = data->rows <= SMALL;
    /* One density needs fewer draws than all the coefficients do. */
    plan.chains = is_small ? 2 : 1;
    plan.thinning = is_small ? (plan.thinning + 1) / 2 : (plan.thinning + 7) / 8;
    refitting job = {data, plan, groups.of_row, POOL_NEW(&memory, size_t, groups.count), records};
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    size_t most = is_small ? SMALL : MOST_REFITS, doubtful = 0;
    for (size_t row = 0; row < data->rows; row++) {
        size_t *own = &job.refit_of[groups.of_row[row]];
        if (records[row * data->parts].pareto_k > TRUSTED_PARETO_K && !*own) *own = 1 + doubtful++ % most;
    }
    return parallel_for(ctx, "Refitting", min_size(doubtful, most), refit, &job);
}
