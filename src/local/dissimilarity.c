#include "local/dissimilarity.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/parallel.h"
#include "base/text.h"
#include "kernels/pairs.h"
#include "local/projection.h"

enum { POINTS_PER_TASK = 256, LEAST_WINDOW = 3 };

static const char *const kind_names[] = {
    "moving-correlation", "correlation", "euclidean", "cosine", "pca", "pls"};

struct points {
    distance_kind kind;
    size_t count, features, window;
    double *values; /* In bundles. */
};

static bool correlates(distance_kind kind)
{
    return kind == DISTANCE_MOVING_CORRELATION || kind == DISTANCE_CORRELATION;
}

static bool projects(distance_kind kind)
{
    return kind == DISTANCE_PCA || kind == DISTANCE_PLS;
}

loam_status distance_parse(loam_context *ctx, const char *text, distance *out)
{
    SCOPED_POOL(scratch);
    size_t count, kind = 0;
    const char **parts = text_split(&scratch, text, ':', &count);
    if (!parts) return OUT_OF_MEMORY(ctx);
    while (kind < COUNT_OF(kind_names) && strcasecmp(parts[0], kind_names[kind]) != 0) kind++;
    if (kind == COUNT_OF(kind_names))
        return FAIL(ctx, LOAM_ERROR_USAGE, "--distance cannot be '%s'; %s", parts[0],
                    text_advice(&scratch, parts[0], kind_names, COUNT_OF(kind_names)));
    *out = (distance){.kind = (distance_kind)kind};
    bool sized = count == 2 && text_to_count(parts[1], &out->size) && out->size > 0;
    if (out->kind == DISTANCE_MOVING_CORRELATION) {
        if (sized && out->size >= LEAST_WINDOW && out->size % 2 == 1) return LOAM_OK;
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "--distance %s needs an odd window of at least %d bands, as in moving-correlation:71",
                    text, LEAST_WINDOW);
    }
    if (count == 1 || (sized && projects(out->kind))) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "--distance %s: %s takes %s", text, kind_names[kind],
                projects(out->kind) ? "a number of components, or nothing" : "no number");
}

loam_status distance_fit(loam_context *ctx, distance measure, const distance_library *library,
                         const shelf *learned)
{
    if (projects(measure.kind)) return projection_fit(ctx, measure, library, learned);
    const loam_spectra *spectra = library->spectra;
    size_t bands = spectra->grid.bands, varying = 0;
    double *mean = shelf_add(learned, "mean", 1, bands);
    double *sd = correlates(measure.kind) ? shelf_add(learned, "sd", 1, bands) : NULL;
    if (learned->store->memory.failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(spectra->values, spectra->count, bands, mean, sd);
    for (size_t j = 0; sd && j < bands; j++) varying += sd[j] > 0;
    if (measure.kind == DISTANCE_MOVING_CORRELATION && measure.size > varying)
        note(ctx, "the window of %zu is wider than the %zu bands that vary, so whole spectra are correlated",
             measure.size, varying);
    return LOAM_OK;
}

typedef struct {
    const loam_spectra *from;
    const double *mean; /* [band] */
    size_t *kept;       /* The bands that are used. */
    double *scale;
    size_t kept_count;
    points *to;
} conversion;

static void normalise_point(double *point, size_t features)
{
    double squares = 0;
    for (size_t j = 0; j < features; j++) squares += point[j * BUNDLE] * point[j * BUNDLE];
    double shrink = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t j = 0; j < features; j++) point[j * BUNDLE] *= shrink;
    /* The library's mean has no direction; a feature of its own puts it at right angles to all. */
    point[features * BUNDLE] = squares > 0 ? 0 : 1;
}

static void convert_bundle(const conversion *job, size_t first, double *restrict out)
{
    const double *rows[BUNDLE];
    for (size_t p = 0; p < BUNDLE; p++)
        rows[p] = first + p < job->from->count ? spectrum_at(job->from, first + p) : job->mean;
    for (size_t j = 0; j < job->kept_count; j++) {
        size_t band = job->kept[j];
        for (size_t p = 0; p < BUNDLE; p++)
            out[j * BUNDLE + p] = (rows[p][band] - job->mean[band]) * job->scale[j];
    }
    for (size_t p = 0; job->to->kind == DISTANCE_COSINE && p < BUNDLE; p++)
        normalise_point(out + p, job->kept_count);
}

static loam_status convert_points(loam_context *ctx, void *shared, size_t task, size_t worker)
{
    (void)worker;
    const conversion *job = shared;
    const points *to = job->to;
    SCOPED_POOL(scratch);
    double *spectra = POOL_MATRIX(&scratch, double, BUNDLE, max_size(job->kept_count, to->window));
    if (!spectra) return OUT_OF_MEMORY(ctx);
    size_t end = min_size(to->count, (task + 1) * POINTS_PER_TASK);
    for (size_t first = task * POINTS_PER_TASK; first < end; first += BUNDLE) {
        double *bundle = to->values + bundle_offset(first, to->features);
        convert_bundle(job, first, to->window ? spectra : bundle);
        if (to->window)
            KERNELS(ctx, pairs)
                ->describe_windows(spectra, max_size(job->kept_count, to->window), to->window, bundle);
    }
    return LOAM_OK;
}

/* `sd`, where given, scales the bands and drops the constant ones. */
static loam_status make_points(loam_context *ctx, pool *owner, distance measure, const loam_spectra *from,
                               const double *mean, const double *sd, const points **out)
{
    SCOPED_POOL(scratch);
    size_t bands = from->grid.bands;
    points *to = POOL_NEW(owner, points, 1);
    conversion job = {.from = from,
                      .mean = mean ? mean : POOL_NEW(&scratch, double, bands),
                      .kept = POOL_NEW(&scratch, size_t, bands),
                      .scale = POOL_NEW(&scratch, double, bands),
                      .to = to};
    if (!to || scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t j = 0; j < bands; j++) {
        if (sd && !(sd[j] > 0)) continue;
        job.scale[job.kept_count] = sd ? 1 / sd[j] : measure.weights ? measure.weights[j] : 1;
        job.kept[job.kept_count++] = j;
    }
    *to = (points){.kind = measure.kind, .count = from->count, .features = job.kept_count};
    if (measure.kind == DISTANCE_COSINE) to->features++;
    if (correlates(measure.kind)) {
        size_t varying = max_size(1, job.kept_count);
        to->window = measure.size ? min_size(measure.size, varying) : varying;
        to->features = window_features(varying, to->window);
    }
    if (!(to->values = pool_alloc(owner, padded(to->count), to->features * sizeof(double))))
        return OUT_OF_MEMORY(ctx);
    *out = to;
    return parallel_for(ctx, NULL, (to->count + POINTS_PER_TASK - 1) / POINTS_PER_TASK, convert_points, &job);
}

loam_status points_new(loam_context *ctx, pool *owner, distance measure, const shelf *learned,
                       const loam_spectra *spectra, const points **out)
{
    SCOPED_POOL(scratch);
    if (!spectra) return OUT_OF_MEMORY(ctx);
    if (!learned) return make_points(ctx, owner, measure, spectra, NULL, NULL, out);
    if (projects(measure.kind)) {
        loam_spectra scores;
        TRY(projection_scores(ctx, &scratch, learned, spectra, &scores));
        return make_points(ctx, owner, measure, &scores, NULL, NULL, out);
    }
    stored_matrix mean, sd = {0};
    TRY(shelf_get(ctx, learned, "mean", 1, spectra->grid.bands, &mean));
    if (correlates(measure.kind)) TRY(shelf_get(ctx, learned, "sd", 1, spectra->grid.bands, &sd));
    return make_points(ctx, owner, measure, spectra, mean.values, sd.values, out);
}

/* A mean of correlations is the inner product of the standardised windows, laid end to end. */
double dissimilarity_length(distance_kind kind, double dissimilarity)
{
    if (correlates(kind)) return sqrt(dissimilarity);
    return kind == DISTANCE_COSINE ? 2 * sin(dissimilarity / 2) : dissimilarity;
}

size_t points_count(const points *set)
{
    return set->count;
}

size_t points_stride(const points *set)
{
    return padded(set->count);
}

loam_status points_compare(loam_context *ctx, const points *from, size_t first, size_t count,
                           const points *to, double *out)
{
    return points_compare_range(ctx, from, first, count, to, 0, points_stride(to), out);
}

loam_status points_compare_range(loam_context *ctx, const points *from, size_t first, size_t count,
                                 const points *to, size_t to_first, size_t stride, double *out)
{
    const pairs_kernels *pairs = KERNELS(ctx, pairs);
    for (size_t done = 0, step; done < count; done += step) {
        step = (first + done) % BUNDLE == 0 ? count - done : 1;
        pairing job = {to->features,
                       to->window,
                       from->values + bundle_offset(first + done, to->features),
                       to->values + bundle_offset(to_first, to->features),
                       step,
                       stride,
                       out + done * stride};
        (to->window ? pairs->moving_correlation : pairs->euclidean)(&job);
    }
    /* The points have length 1, so their distance is the chord of their angle. */
    for (size_t i = 0; to->kind == DISTANCE_COSINE && i < count * stride; i++)
        out[i] = 2 * asin(fmin(1, out[i] / 2));
    return checkpoint(ctx, NULL, 0, 0);
}
