#include "bayes/predictive.h"

#include <math.h>

#include "base/parallel.h"
#include "base/random.h"
#include "bayes/likelihood.h"
#include "bayes/sampler.h"

enum { BLOCK = 12 };

/* Apart from the streams of chains and refits. */
#define PREDICTIVE_STREAM ((uint64_t)1 << 62)

/* The random numbers of one attempt at a gamma variate. */
typedef struct {
    double normal, log_uniform, log_boost;
} attempt;

typedef struct {
    const posterior *fit;
    const double *x;
    size_t count, seed;
    attempt *attempts; /* [draw][part and remainder] */
    predictive_sink sink;
    void *user;
} predictive_job;

static attempt random_attempt(random_stream *random)
{
    double normal = random_normal(random), log_uniform = log(random_uniform(random));
    return (attempt){normal, log_uniform, log(random_uniform(random))};
}

/* Marsaglia and Tsang (2000), for a shape of at least 1. The first attempt nearly always succeeds. */
static double gamma_variate(double shape, attempt next, random_stream *spare)
{
    double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;; next = random_attempt(spare)) {
        double root = 1 + c * next.normal, cube = root * root * root, square = next.normal * next.normal;
        if (root <= 0) continue;
        double margin = 0.0331 * square * square; /* The paper's squeeze, below log(1 - margin). */
        if (margin < 1 && next.log_uniform * (1 - margin) < -margin) return d * cube;
        if (!(next.log_uniform >= 0.5 * square + d * (1 - cube + log(cube)))) return d * cube;
    }
}

/* Normalised gamma variates. Those of a shape below 1 can underflow, so they carry a logarithmic factor. */
static void draw_shares(const predictive_job *job, size_t draw, const double *linear, double *out)
{
    size_t parts = job->fit->parts;
    const attempt *attempts = job->attempts + draw * (parts + 1);
    random_stream spare = random_start(job->seed, PREDICTIVE_STREAM + 1 + draw);
    double means[MOST_PARTS + 1], log_factors[MOST_PARTS + 1], greatest = -INFINITY, total = 0;
    mean_shares(linear, parts, means);
    for (size_t part = 0; part <= parts; part++) {
        double shape = fmax(1e-300, means[part] * posterior_precision(job->fit)[draw]);
        out[part] = gamma_variate(shape < 1 ? shape + 1 : shape, attempts[part], &spare);
        log_factors[part] = shape < 1 ? attempts[part].log_boost / shape : 0;
        if (log_factors[part] > greatest) greatest = log_factors[part];
    }
    for (size_t part = 0; part <= parts; part++) {
        if (log_factors[part] < greatest) out[part] *= exp(log_factors[part] - greatest);
        total += out[part];
    }
    for (size_t part = 0; part < parts; part++) out[part] /= total;
}

static loam_status draw_block(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(memory);
    const predictive_job *job = shared;
    const posterior *fit = job->fit;
    size_t first = index * BLOCK, count = min_size(BLOCK, job->count - first), draws = fit->draws;
    double *linear = POOL_MATRIX(&memory, double, (fit->parts * count), draws);
    double *observed = POOL_MATRIX(&memory, double, fit->parts, draws);
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    TRY(posterior_linear(ctx, fit, job->x + first * fit->predictors, count, linear));
    for (size_t row = 0; row < count; row++) {
        for (size_t draw = 0; draw < draws; draw++) {
            double own[MOST_PARTS] = {0}, values[MOST_PARTS + 1] = {0};
            for (size_t part = 0; part < fit->parts; part++)
                own[part] = linear[(part * count + row) * draws + draw];
            if (fit->likelihood == LIKELIHOOD_SHARES)
                draw_shares(job, draw, own, values);
            else
                values[0] = own[0] + job->attempts[2 * draw].normal / sqrt(posterior_precision(fit)[draw]);
            for (size_t part = 0; part < fit->parts; part++) observed[part * draws + draw] = values[part];
        }
        job->sink(job->user, first + row, observed);
    }
    return LOAM_OK;
}

loam_status predictive_draws(loam_context *ctx, const posterior *fit, size_t seed, const double *x,
                             size_t count, predictive_sink sink, void *user)
{
    SCOPED_POOL(memory);
    size_t attempts = fit->draws * (fit->parts + 1);
    predictive_job job = {fit, x, count, seed, POOL_NEW(&memory, attempt, attempts), sink, user};
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    random_stream random = random_start(seed, PREDICTIVE_STREAM);
    for (size_t i = 0; i < attempts; i++) job.attempts[i] = random_attempt(&random);
    return parallel_for(ctx, "Predicting", (count + BLOCK - 1) / BLOCK, draw_block, &job);
}
