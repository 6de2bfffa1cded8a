#include "bayes/diagnostics.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "kernels/dense.h"

/* A merge sort without branches on the data: diagnostics are mostly sorting, and qsort takes four times
 * as long. */
void sort_ranked(const double *values, size_t count, ranked *out)
{
    ranked *from = out, *to = out + count;
    for (size_t i = 0; i < count; i++) from[i] = (ranked){values[i], i};
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t start = 0; start < count; start += 2 * run) {
            size_t middle = min_size(start + run, count), end = min_size(middle + run, count);
            size_t a = start, b = middle, next = start;
            while (a < middle && b < end) {
                size_t second = from[b].value < from[a].value;
                to[next++] = from[a + ((b - a) & -second)];
                a += 1 - second;
                b += second;
            }
            while (a < middle) to[next++] = from[a++];
            while (b < end) to[next++] = from[b++];
        }
        ranked *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != out) memcpy(out, from, count * sizeof *out);
}

typedef struct {
    const dense_kernels *dense;
    const double *centred;
    size_t chains, length;
    double within, total; /* Estimates of the variance: within chains, and overall. */
} chain_moments;

static double autocovariance(const chain_moments *of, size_t lag)
{
    double sum = 0;
    for (const double *x = of->centred; x < of->centred + of->chains * of->length; x += of->length)
        sum += of->dense->dot(x, x + lag, of->length - lag);
    return sum / (double)(of->chains * of->length);
}

static chain_moments centre_chains(const loam_context *ctx, double *values, size_t chains, size_t draws)
{
    chain_moments of = {KERNELS(ctx, dense), values, chains, draws / chains, 0, 0};
    double overall = mean_of(values, draws), between = 0;
    for (double *x = values; x < values + draws; x += of.length) {
        double mean = mean_of(x, of.length);
        for (size_t i = 0; i < of.length; i++) x[i] -= mean;
        if (chains > 1) between += (mean - overall) * (mean - overall) / (double)(chains - 1);
    }
    double variance = autocovariance(&of, 0);
    of.within = variance * (double)of.length / (double)(of.length - 1);
    of.total = variance + between;
    return of;
}

static double autocorrelation(const chain_moments *of, size_t lag)
{
    return lag == 0 ? 1 : 1 - (of->within - autocovariance(of, lag)) / of->total;
}

/* Geyer's initial monotone sequence. */
static double size_from_moments(const chain_moments *of)
{
    if (!(of->total > 0)) return NAN;
    double sum = 0, cap = INFINITY, draws = (double)(of->chains * of->length);
    for (size_t lag = 0;; lag += 2) {
        double even = autocorrelation(of, lag), pair = even + autocorrelation(of, lag + 1);
        if (lag + 5 >= of->length || !(pair > 0))
            return draws / fmax(2 * sum - 1 + (even <= 0 && pair < 0 ? 0 : even), 1 / log10(draws));
        sum += cap = fmin(cap, pair);
    }
}

double effective_size(const loam_context *ctx, double *values, size_t chains, size_t draws)
{
    chain_moments of = centre_chains(ctx, values, chains, draws);
    return size_from_moments(&of);
}

/* Newton's method on the logarithm of the lower tail, which is concave. */
static double normal_quantile(double probability)
{
    double tail = fmin(probability, 1 - probability), z = -sqrt(-2 * log(2 * tail)), step = 1;
    for (int turn = 0; turn < 50 && fabs(step) > 1e-9; turn++) {
        double below = 0.5 * erfc(-z * M_SQRT1_2);
        z -= step = log(below / tail) * below * sqrt(2 * M_PI) * exp(0.5 * z * z);
    }
    return probability < 0.5 ? z : -z;
}

typedef struct {
    const double *values;
    size_t chains, draws, kept; /* Halving chains of odd length drops their middle draws. */
    size_t *places;             /* [draw]: its place among the halves, or `kept`. */
    double *scores;             /* [twice the rank, from 0]: the normal score. */
    ranked *sorted;             /* [worker][2 * draws] */
    double *work;               /* [worker][draws + 1] */
    convergence *out;
} diagnosis;

/* Puts each kept draw's normal score in its place. Ties share their mean rank. */
static void rank_normalise(const diagnosis *job, const ranked *sorted, double *out)
{
    for (size_t start = 0, end, rank = 0; start < job->draws; start = end) {
        size_t tied = 0;
        end = start;
        do tied += job->places[sorted[end++].index] < job->kept;
        while (end < job->draws && sorted[end].value == sorted[start].value);
        for (size_t i = start; tied && i < end; i++)
            out[job->places[sorted[i].index]] = job->scores[2 * rank + tied - 1];
        rank += tied;
    }
}

/* The distances from the median, sorted. */
static void fold(const ranked *sorted, size_t count, double median, ranked *out)
{
    for (size_t low = 0, high = count - 1, left = count; left > 0;) {
        const ranked *far = fabs(sorted[low].value - median) > fabs(sorted[high].value - median)
                                ? sorted + low++
                                : sorted + high--;
        out[--left] = (ranked){fabs(far->value - median), far->index};
    }
}

static loam_status diagnose_variable(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    const diagnosis *job = shared;
    size_t draws = job->draws, halves = 2 * job->chains;
    const double *values = job->values + index * draws;
    ranked *sorted = job->sorted + worker * 2 * draws;
    double *work = job->work + worker * (draws + 1);
    sort_ranked(values, draws, sorted);
    for (size_t i = 0; i < draws; i++) work[i] = sorted[i].value;
    double median = 0.5 * (work[(draws - 1) / 2] + work[draws / 2]);
    double tails[2] = {quantile_of_sorted(work, draws, 0.05), quantile_of_sorted(work, draws, 0.95)};

    rank_normalise(job, sorted, work);
    chain_moments bulk = centre_chains(ctx, work, halves, job->kept);
    double ess_bulk = size_from_moments(&bulk);
    fold(sorted, draws, median, sorted + draws);
    rank_normalise(job, sorted + draws, work);
    chain_moments folded = centre_chains(ctx, work, halves, job->kept);
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < draws; i++) work[job->places[i]] = values[i] <= tails[side];
        tails[side] = effective_size(ctx, work, halves, job->kept);
    }
    double rhat = sqrt(fmax(bulk.total / bulk.within, folded.total / folded.within));
    job->out[index] = (convergence){rhat, ess_bulk, fmin(tails[0], tails[1])};
    return LOAM_OK;
}

loam_status diagnose(loam_context *ctx, const double *values, size_t variables, size_t chains, size_t draws,
                     convergence *out)
{
    SCOPED_POOL(memory);
    size_t length = draws / chains, half = length / 2, kept = 2 * half * chains;
    size_t workers = parallel_workers(ctx, variables);
    diagnosis job = {values,
                     chains,
                     draws,
                     kept,
                     POOL_NEW(&memory, size_t, draws),
                     POOL_NEW(&memory, double, 2 * kept),
                     POOL_NEW(&memory, ranked, workers * 2 * draws),
                     POOL_MATRIX(&memory, double, workers, draws + 1),
                     out};
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0, place = 0; i < draws; i++)
        job.places[i] = length % 2 && i % length == half ? kept : place++;
    for (size_t i = 0; i < kept; i++) {
        job.scores[i] = normal_quantile((0.5 * (double)i + 0.625) / ((double)kept + 0.25));
        job.scores[2 * kept - 2 - i] = -job.scores[i];
    }
    return parallel_for(ctx, NULL, variables, diagnose_variable, &job);
}

convergence worst_convergence(const convergence *each, size_t count)
{
    convergence worst = {0, INFINITY, INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (isnan(each[i].rhat)) return each[i];
        worst = (convergence){fmax(worst.rhat, each[i].rhat), fmin(worst.ess_bulk, each[i].ess_bulk),
                              fmin(worst.ess_tail, each[i].ess_tail)};
    }
    return worst;
}
