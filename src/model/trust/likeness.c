/* Spectra are compared as sketches: averaged to a few bands, and standardised. Rebuilding one from its
 * neighbours needs no model of the library, so leaving a group out costs nothing. */
#include "model/trust/likeness.h"

#include <math.h>

#include "base/parallel.h"
#include "kernels/dense.h"
#include "kernels/treat.h"
#include "kernels/triangular.h"
#include "local/search.h"

enum { SKETCH_BANDS = 128, FEWEST_TO_STANDARDISE = 20 };

/* A larger library is first represented by MOST_COMPARED evenly spaced rows. They may lack a rare kind of
 * soil, so a sample that they find unusual gets a second look at all rows, which has limits of its own. */
enum { MOST_COMPARED = 4000, HELD_FOR_SECOND_LOOK = 300 };
enum { MOST_MIXED = 24, NEAREST_FEW = 5, SAMPLES_AT_ONCE = 4096 };

/* The columns of the stored limits, which have a row per measure. */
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

/* Measures the listed rows against the library. `groups` is for rows of the library itself, and else NULL. */
static loam_status measure_rows(loam_context *ctx, const sketches *library, const loam_spectra *spectra,
                                const size_t *rows, size_t count, const size_t *groups, likeness *out)
{
    SCOPED_POOL(scratch);
    comparison job = {.library = *library, .out = out};
    TRY(sketch(ctx, &scratch, spectra, rows, count, groups, &job.samples));
    /* With nearly as many neighbours as bands, anything could be rebuilt. */
    job.wanted = min_size(min_size(MOST_MIXED, library->bands / 4 + 1), library->count - 1);
    if (!(job.lists = POOL_MATRIX(&scratch, neighbour, count, job.wanted))) return OUT_OF_MEMORY(ctx);
    loam_context quiet;
    context_quiet(ctx, &quiet);
    loam_spectra known = spectra_of(library->values, library->count, library->bands);
    loam_spectra asked = spectra_of(job.samples.values, count, job.samples.bands);
    search_library searched = {
        .rows.spectra = &known, .measure = euclidean_distance(NULL), .groups = library->groups};
    TRY(adopt_status(ctx, &quiet,
                     search_nearest(&quiet, &searched, (search_samples){&asked, job.samples.groups},
                                    job.wanted, job.lists)));
    return parallel_for(ctx, NULL, count, measure_sample, &job);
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

static loam_status learn_limits(loam_context *ctx, const shelf *learned, const char *name,
                                const likeness *measured, size_t count)
{
    SCOPED_POOL(scratch);
    double *sorted = POOL_NEW(&scratch, double, count), limits[MEASURE_COUNT][LIMIT_COUNT];
    if (!sorted) return OUT_OF_MEMORY(ctx);
    for (size_t m = 0; m < MEASURE_COUNT; m++) {
        for (size_t i = 0; i < count; i++) sorted[i] = measured[i].ratios[m];
        sort_numbers(sorted, count);
        double median = fmax(least_measure, quantile_of_sorted(sorted, count, 0.5));
        limits[m][MEDIAN] = median;
        for (size_t l = RARE; l < LIMIT_COUNT; l++) {
            size_t place = min_size(count - 1, (size_t)((double)(count + 1) * limit_rules[l].share));
            limits[m][l] = fmax(sorted[place], limit_rules[l].ratio * median);
        }
    }
    return shelf_put(ctx, learned, name, MEASURE_COUNT, LIMIT_COUNT, *limits);
}

/* One of the two looks. Its sketches are made when they are first needed. */
typedef struct {
    pool *memory;
    const training_set *data;
    const size_t *groups; /* Of the library's rows, while they are held out. */
    const char *name;     /* Of its limits. */
    size_t rows;
    sketches library;
} look;

static void start_looks(pool *owner, const training_set *data, const size_t *groups, look looks[2])
{
    size_t rows = data->spectra->count;
    looks[0] = (look){owner, data, groups, "likeness", min_size(rows, MOST_COMPARED), {0}};
    looks[1] = (look){owner, data, groups, "likeness_of_all", rows, {0}};
}

static loam_status measure_by(loam_context *ctx, look *by, const loam_spectra *spectra, const size_t *rows,
                              size_t count, likeness *out)
{
    if (!by->library.count)
        TRY(sketch(ctx, by->memory, by->data->spectra, NULL, by->rows, by->groups, &by->library));
    return measure_rows(ctx, &by->library, spectra, rows, count, by->groups, out);
}

static loam_status grade_by(loam_context *ctx, const look *by, size_t count, likeness *samples)
{
    stored_matrix limits;
    TRY(shelf_get(ctx, &by->data->learned, by->name, MEASURE_COUNT, LIMIT_COUNT, &limits));
    grade(limits.values, count, samples);
    return LOAM_OK;
}

static bool is_usual(const likeness *sample)
{
    return sample->grades[MEASURE_RESIDUAL] == LIKENESS_USUAL &&
           sample->grades[MEASURE_DISTANCE] == LIKENESS_USUAL &&
           sample->grades[MEASURE_STRENGTH] != LIKENESS_FOREIGN;
}

/* Grades what the first look has measured. Of the two looks, the milder counts. `rows` NULL is in order. */
static loam_status finish_looks(loam_context *ctx, look looks[2], const loam_spectra *spectra,
                                const size_t *rows, size_t count, likeness *samples)
{
    SCOPED_POOL(scratch);
    TRY(grade_by(ctx, &looks[0], count, samples));
    if (looks[1].rows == looks[0].rows) return LOAM_OK;
    size_t *unusual = POOL_NEW(&scratch, size_t, count), found = 0;
    likeness *second = POOL_NEW(&scratch, likeness, count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++)
        if (!is_usual(&samples[i])) unusual[found++] = rows ? rows[i] : i;
    if (found == 0) return LOAM_OK;
    TRY(measure_by(ctx, &looks[1], spectra, unusual, found, second));
    TRY(grade_by(ctx, &looks[1], found, second));
    for (likeness *sample = samples; sample < samples + count; sample++) {
        if (is_usual(sample)) continue;
        for (size_t m = 0; m < MEASURE_COUNT; m++) {
            sample->ratios[m] = fmin(sample->ratios[m], second->ratios[m]);
            if (second->grades[m] < sample->grades[m]) sample->grades[m] = second->grades[m];
        }
        second++;
    }
    return LOAM_OK;
}

loam_status likeness_fit(loam_context *ctx, const training_set *data, const size_t *rows, size_t count,
                         const size_t *groups, likeness *out)
{
    SCOPED_POOL(scratch);
    look looks[2];
    start_looks(&scratch, data, groups, looks);
    if (looks[1].rows > looks[0].rows) {
        size_t few = min_size(count, HELD_FOR_SECOND_LOOK);
        TRY(measure_by(ctx, &looks[1], data->spectra, rows, few, out));
        TRY(learn_limits(ctx, &data->learned, looks[1].name, out, few));
    }
    TRY(measure_by(ctx, &looks[0], data->spectra, rows, count, out));
    TRY(learn_limits(ctx, &data->learned, looks[0].name, out, count));
    return finish_looks(ctx, looks, data->spectra, rows, count, out);
}

loam_status likeness_judge(loam_context *ctx, const training_set *data, const loam_spectra *spectra,
                           likeness *out)
{
    SCOPED_POOL(scratch);
    look looks[2];
    start_looks(&scratch, data, NULL, looks);
    for (size_t first = 0; first < spectra->count; first += SAMPLES_AT_ONCE) {
        loam_spectra some = spectra_slice(spectra, first, min_size(SAMPLES_AT_ONCE, spectra->count - first));
        TRY(measure_by(ctx, &looks[0], &some, NULL, some.count, out + first));
        TRY(finish_looks(ctx, looks, &some, NULL, some.count, out + first));
    }
    return LOAM_OK;
}

double novelty_of(const likeness *sample)
{
    return log(fmin(1e3, fmax(0.125, sample->ratios[MEASURE_RESIDUAL])));
}
