/* Spectra are compared as sketches: averaged to a few bands, and standardised. Rebuilding one from its
 * neighbours needs no model of the library, so leaving a group out costs nothing. */
#include "model/trust/likeness.h"

#include <math.h>

#include "base/parallel.h"
#include "kernels/dense.h"
#include "kernels/treat.h"
#include "kernels/triangular.h"
#include "local/search.h"

/* A larger library is represented by MOST_COMPARED evenly spaced rows. */
enum { SKETCH_BANDS = 128, FEWEST_TO_STANDARDISE = 20, MOST_COMPARED = 4000 };
enum { MOST_MIXED = 24, NEAREST_FEW = 5, SAMPLES_AT_ONCE = 4096 };

/* The rows of the stored "likeness". */
enum { MEDIAN, RARE, FOREIGN, LIMIT_COUNT };

/* A limit lies above this share of held-out samples, and at least this many times their median: in a
 * uniform library the quantile alone would flag mere noise. */
static const struct {
    double share, ratio;
} limit_rules[LIMIT_COUNT] = {[RARE] = {0.92, 1.5}, {0.985, 2}};

static const double ridge = 1e-6, least_measure = 1e-9;

typedef struct {
    size_t count, bands;
    double *values, *strengths;
    size_t *groups;
} sketches;

/* Returns the logarithm of the sd that was taken out. */
static double sketch_row(loam_context *ctx, const double *spectrum, size_t width, size_t bands, double *out)
{
    for (size_t j = 0; j < bands; j++, spectrum += width) {
        double sum = 0;
        for (size_t i = 0; i < width; i++) sum += spectrum[i];
        out[j] = fabs(sum) < 1e100 ? sum : 0;
    }
    if (bands < FEWEST_TO_STANDARDISE) return 0;
    KERNELS(ctx, treat)->centre(out, bands, out);
    double length = fmax(1e-100, sqrt(KERNELS(ctx, dense)->dot(out, out, bands)));
    KERNELS(ctx, treat)->rescale(out, bands, 1 / length, 0, out);
    return log(length);
}

/* Of the listed rows, or else of `count` evenly spaced ones. `groups` may be NULL. */
static loam_status sketch(loam_context *ctx, pool *owner, const loam_spectra *spectra, const size_t *rows,
                          size_t count, const size_t *groups, sketches *out)
{
    size_t width = (spectra->grid.bands + SKETCH_BANDS - 1) / SKETCH_BANDS,
           bands = spectra->grid.bands / width;
    *out = (sketches){count, bands, POOL_MATRIX(owner, double, count, bands), POOL_NEW(owner, double, count),
                      groups ? POOL_NEW(owner, size_t, count) : NULL};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++) {
        size_t row = rows ? rows[i] : i * spectra->count / count;
        out->strengths[i] = sketch_row(ctx, spectrum_at(spectra, row), width, bands, out->values + i * bands);
        if (groups) out->groups[i] = groups[row];
    }
    return LOAM_OK;
}

typedef struct {
    sketches library, samples;
    size_t wanted;
    neighbour *lists;
    likeness *out;
} comparison;

/* The distance from a sample to the nearest mixture of its neighbours, with shares that sum to 1. */
static double residual_of(loam_context *ctx, const sketches *library, const double *sample,
                          const neighbour *list, size_t count)
{
    const dense_kernels *dense = KERNELS(ctx, dense);
    const triangular_kernels *triangular = KERNELS(ctx, triangular);
    size_t bands = library->bands, step = padded(count);
    double offsets[SKETCH_BANDS * MOST_MIXED], products[MOST_MIXED * MOST_MIXED], ones[MOST_MIXED], trace = 0;
    for (size_t i = 0; i < step; i++) {
        const double *other = i < count ? library->values + list[i].row * bands : sample;
        for (size_t j = 0; j < bands; j++) offsets[j * step + i] = other[j] - sample[j];
    }
    dense->multiply(&(product){count, step, bands, offsets, 1, step, offsets, step, products, step, false});
    for (size_t i = 0; i < count; i++) trace += products[i * step + i];
    for (size_t i = 0; i < count; i++) {
        products[i * step + i] += ridge * trace / (double)count;
        ones[i] = 1;
    }
    if (!triangular->factor(products, count)) return list[0].dissimilarity;
    triangular->solve_transposed(products, count, ones);
    return 1 / sqrt(dense->dot(ones, ones, count));
}

/* Leaves the measures themselves in the place of their ratios. */
static loam_status measure_sample(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    const comparison *job = shared;
    const neighbour *list = job->lists + index * job->wanted;
    size_t count = neighbours_found(list, job->wanted);
    /* A held-out spectrum that is in the library twice says nothing about new ones. */
    for (; job->samples.groups && count > 0 && list->dissimilarity == 0; count--) list++;
    double *measures = job->out[index].ratios, nearness = 0, strength = 0;
    size_t few = min_size(count, NEAREST_FEW);
    for (size_t i = 0; i < few; i++) {
        nearness += list[i].dissimilarity / (double)few;
        strength += (job->samples.strengths[index] - job->library.strengths[list[i].row]) / (double)few;
    }
    const double *sample = job->samples.values + index * job->samples.bands;
    measures[MEASURE_RESIDUAL] = count ? residual_of(ctx, &job->library, sample, list, count) : 0;
    measures[MEASURE_DISTANCE] = nearness;
    measures[MEASURE_STRENGTH] = fabs(strength);
    return LOAM_OK;
}

static loam_status compare(loam_context *ctx, pool *scratch, comparison *job)
{
    /* With nearly as many neighbours as bands, anything could be rebuilt. */
    job->wanted = min_size(min_size(MOST_MIXED, job->library.bands / 4 + 1), job->library.count - 1);
    if (!(job->lists = POOL_NEW(scratch, neighbour, job->samples.count * job->wanted)))
        return OUT_OF_MEMORY(ctx);
    loam_context quiet;
    context_quiet(ctx, &quiet);
    loam_spectra known = spectra_of(job->library.values, job->library.count, job->library.bands);
    loam_spectra asked = spectra_of(job->samples.values, job->samples.count, job->samples.bands);
    search_library library = {
        .rows.spectra = &known, .measure = euclidean_distance(NULL), .groups = job->library.groups};
    TRY(adopt_status(ctx, &quiet,
                     search_nearest(&quiet, &library, (search_samples){&asked, job->samples.groups},
                                    job->wanted, job->lists)));
    return parallel_for(ctx, NULL, job->samples.count, measure_sample, job);
}

static loam_status sketch_library(loam_context *ctx, pool *owner, const training_set *data,
                                  const size_t *groups, sketches *out)
{
    return sketch(ctx, owner, data->spectra, NULL, min_size(data->spectra->count, MOST_COMPARED), groups,
                  out);
}

static void grade(const double *limits, size_t count, likeness *samples)
{
    for (likeness *sample = samples; sample < samples + count; sample++)
        for (size_t m = 0; m < MEASURE_COUNT; m++) {
            const double *own = limits + m * LIMIT_COUNT, measure = sample->ratios[m];
            sample->grades[m] = measure > own[FOREIGN] ? LIKENESS_FOREIGN
                                : measure > own[RARE]  ? LIKENESS_RARE
                                                       : LIKENESS_USUAL;
            sample->ratios[m] = measure / own[MEDIAN];
        }
}

loam_status likeness_fit(loam_context *ctx, const training_set *data, const size_t *rows, size_t count,
                         const size_t *groups, likeness *out)
{
    SCOPED_POOL(scratch);
    comparison job = {.out = out};
    TRY(sketch_library(ctx, &scratch, data, groups, &job.library));
    TRY(sketch(ctx, &scratch, data->spectra, rows, count, groups, &job.samples));
    TRY(compare(ctx, &scratch, &job));
    double *sorted = POOL_NEW(&scratch, double, count), limits[MEASURE_COUNT][LIMIT_COUNT];
    if (!sorted) return OUT_OF_MEMORY(ctx);
    for (size_t m = 0; m < MEASURE_COUNT; m++) {
        for (size_t i = 0; i < count; i++) sorted[i] = out[i].ratios[m];
        sort_numbers(sorted, count);
        double median = fmax(least_measure, quantile_of_sorted(sorted, count, 0.5));
        limits[m][MEDIAN] = median;
        for (size_t l = RARE; l < LIMIT_COUNT; l++) {
            size_t place = min_size(count - 1, (size_t)((double)(count + 1) * limit_rules[l].share));
            limits[m][l] = fmax(sorted[place], limit_rules[l].ratio * median);
        }
    }
    grade(*limits, count, out);
    return shelf_put(ctx, &data->learned, "likeness", MEASURE_COUNT, LIMIT_COUNT, *limits);
}

loam_status likeness_judge(loam_context *ctx, const training_set *data, const loam_spectra *spectra,
                           likeness *out)
{
    SCOPED_POOL(scratch);
    stored_matrix limits;
    comparison job;
    TRY(shelf_get(ctx, &data->learned, "likeness", MEASURE_COUNT, LIMIT_COUNT, &limits));
    TRY(sketch_library(ctx, &scratch, data, NULL, &job.library));
    for (size_t first = 0; first < spectra->count; first += SAMPLES_AT_ONCE) {
        SCOPED_POOL(stretch);
        loam_spectra some = spectra_slice(spectra, first, min_size(SAMPLES_AT_ONCE, spectra->count - first));
        job.out = out + first;
        TRY(sketch(ctx, &stretch, &some, NULL, some.count, NULL, &job.samples));
        TRY(compare(ctx, &stretch, &job));
    }
    grade(limits.values, spectra->count, out);
    return LOAM_OK;
}

double novelty_of(const likeness *sample)
{
    return log(fmin(1e3, fmax(0.125, sample->ratios[MEASURE_RESIDUAL])));
}
