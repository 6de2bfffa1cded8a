#include "model/trust/error_size.h"

#include <math.h>
#include <string.h>

#include "kernels/triangular.h"

enum { INTERCEPT, NOVELTY, RANK, RANK_SQUARED, SPREAD };
enum { ITERATIONS = 20, STEP = WIDEST_VECTOR };

/* The slopes are held back as if by this many samples without any trend. */
static const double prior_samples = 10;

/* Within a library novelty costs little, so its slope there understates what another region costs. */
static const double least_novelty_slope = 0.3;

/* A wrong laboratory value pulls no harder than an error this many times the expected. */
static const double greatest_pull = 5;

static const double least_size = 1e-100;

static void terms_of(const error_size *model, difficulty sample, double *terms)
{
    terms[INTERCEPT] = 1;
    terms[NOVELTY] = sample.novelty;
    terms[RANK] = sample.rank;
    terms[RANK_SQUARED] = sample.rank * sample.rank;
    terms[SPREAD] = model->typical_spread > 0 ? log(sample.spread / model->typical_spread + 0.3) : 0;
    for (int t = 0; t < SIZE_TERMS; t++) terms[t] -= model->centres[t];
}

static double log_size(const error_size *model, const double *terms)
{
    double sum = 0;
    for (int t = 0; t < SIZE_TERMS; t++) sum += model->slopes[t] * terms[t];
    return sum;
}

/* A novel sample may be off by a typical error even where the library's own errors are tiny. */
static double with_novelty(const error_size *model, double logarithm, double novelty)
{
    return fmax(least_size, hypot(exp(fmin(logarithm, 300)), model->typical_error * fmax(0, novelty)));
}

double error_size_of(const error_size *model, difficulty sample)
{
    double terms[SIZE_TERMS];
    terms_of(model, sample, terms);
    return with_novelty(model, log_size(model, terms), sample.novelty);
}

static double pull_of(const error_size *model, const double *terms, double error)
{
    return fmin(error * exp(-log_size(model, terms)), greatest_pull) - 1;
}

static void start_model(const difficulty *cases, const double *errors, size_t count, error_size *model,
                        double *scratch)
{
    *model = (error_size){.slopes[NOVELTY] = least_novelty_slope};
    for (size_t i = 0; i < count; i++) scratch[i] = cases[i].spread;
    sort_numbers(scratch, count);
    model->typical_spread = quantile_of_sorted(scratch, count, 0.5);
    memcpy(scratch, errors, count * sizeof *errors);
    sort_numbers(scratch, count);
    size_t exact = 0; /* Many, where a property is often at its bound. */
    while (exact + 1 < count && scratch[exact] == 0) exact++;
    double cap = greatest_pull * quantile_of_sorted(scratch + exact, count - exact, 0.75);
    double centres[SIZE_TERMS] = {0};
    for (size_t i = 0; i < count; i++) {
        double terms[SIZE_TERMS];
        terms_of(model, cases[i], terms);
        for (int t = NOVELTY; t < SIZE_TERMS; t++) centres[t] += terms[t] / (double)count;
        model->typical_error += fmin(errors[i], cap) / (double)count;
    }
    memcpy(model->centres, centres, sizeof centres);
    model->slopes[INTERCEPT] = log(fmax(least_size, model->typical_error));
}

/* Fisher scoring, whose matrix is the same at every step for this family. */
void error_size_fit(loam_context *ctx, const difficulty *cases, const double *errors, size_t count,
                    error_size *model, double *scores)
{
    const triangular_kernels *triangular = KERNELS(ctx, triangular);
    start_model(cases, errors, count, model, scores);
    double information[SIZE_TERMS * STEP] = {0}, terms[SIZE_TERMS];
    for (size_t i = 0; i < count; i++) {
        terms_of(model, cases[i], terms);
        for (int a = 0; a < SIZE_TERMS; a++)
            for (int b = a; b < SIZE_TERMS; b++) information[a * STEP + b] += terms[a] * terms[b];
    }
    for (int t = NOVELTY; t < SIZE_TERMS; t++) information[t * STEP + t] += prior_samples;
    triangular->factor(information, SIZE_TERMS);

    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        double step[SIZE_TERMS] = {[NOVELTY] = prior_samples * least_novelty_slope};
        for (int t = NOVELTY; t < SIZE_TERMS; t++) step[t] -= prior_samples * model->slopes[t];
        for (size_t i = 0; i < count; i++) {
            terms_of(model, cases[i], terms);
            double pull = pull_of(model, terms, errors[i]);
            for (int t = 0; t < SIZE_TERMS; t++) step[t] += pull * terms[t];
        }
        triangular->solve_transposed(information, SIZE_TERMS, step);
        triangular->solve(information, SIZE_TERMS, step);
        for (int t = 0; t < SIZE_TERMS; t++) model->slopes[t] += step[t];
    }
    model->slopes[NOVELTY] = fmax(model->slopes[NOVELTY], least_novelty_slope);

    /* Each sample has pulled the model towards its own error, by about its leverage; undo that. */
    for (size_t i = 0; i < count; i++) {
        terms_of(model, cases[i], terms);
        double logarithm = log_size(model, terms), pull = pull_of(model, terms, errors[i]), leverage = 0;
        triangular->solve_transposed(information, SIZE_TERMS, terms);
        for (int t = 0; t < SIZE_TERMS; t++) leverage += terms[t] * terms[t];
        leverage = fmin(leverage, 0.5);
        logarithm -= pull * leverage / (1 - leverage);
        scores[i] = errors[i] / with_novelty(model, logarithm, cases[i].novelty);
    }
}
