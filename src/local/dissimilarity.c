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
    *out = (distance){(distance_kind)kind, 0};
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
    matrix_view from;
    const double *mean; /* NULL for scores, which are centred already. */
    size_t *kept;       /* The columns that are used. */
    double *scale;
    size_t kept_count;
    points *to;
} conversion;

static void convert_point(const conversion *job, size_t row, double *out)
{
    const double *values = job->from.values + row * job->from.row_step;
    for (size_t j = 0; j < job->kept_count; j++) {
        size_t band = job->kept[j];
        out[j * BUNDLE] = (values[band] - (job->mean ? job->mean[band] : 0)) * job->scale[j];
    }
    if (job->to->kind != DISTANCE_COSINE) return;
    double squares = 0;
    for (size_t j = 0; j < job->kept_count; j++) squares += out[j * BUNDLE] * out[j * BUNDLE];
    double shrink = squares > 0 ? 1 / sqrt(squares) : 0;
    for (size_t j = 0; j < job->kept_count; j++) out[j * BUNDLE] *= shrink;
    /* The library's mean has no direction; a feature of its own puts it at right angles to all. */
    out[job->kept_count * BUNDLE] = squares > 0 ? 0 : 1;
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
        for (size_t p = 0; p < BUNDLE && first + p < end; p++)
            convert_point(job, first + p, (to->window ? spectra : bundle) + p);
        if (to->window)
            KERNELS(ctx, pairs)
                ->describe_windows(spectra, max_size(job->kept_count, to->window), to->window, bundle);
    }
    return LOAM_OK;
}

/* `sd`, where given, scales the columns and drops the constant ones. */
static loam_status make_points(loam_context *ctx, pool *owner, distance measure, matrix_view from,
                               const double *mean, const double *sd, const points **out)
{
    SCOPED_POOL(scratch);
    points *to = POOL_NEW(owner, points, 1);
    conversion job = {
        from, mean, POOL_NEW(&scratch, size_t, from.columns), POOL_NEW(&scratch, double, from.columns),
        0,    to};
    if (!to || scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t j = 0; j < from.columns; j++) {
        if (sd && !(sd[j] > 0)) continue;
        job.scale[job.kept_count] = sd ? 1 / sd[j] : 1;
        job.kept[job.kept_count++] = j;
    }
    *to = (points){.kind = measure.kind, .count = from.rows, .features = job.kept_count};
    if (measure.kind == DISTANCE_COSINE) to->features++;
    if (correlates(measure.kind)) {
        size_t bands = max_size(1, job.kept_count);
        to->window = measure.size ? min_size(measure.size, bands) : bands;
        to->features = window_features(bands, to->window);
    }
    if (!(to->values = pool_alloc(owner, padded(to->count), to->features * sizeof(double))))
        return OUT_OF_MEMORY(ctx);
    *out = to;
    return parallel_for(ctx, NULL, (to->count + POINTS_PER_TASK - 1) / POINTS_PER_TASK, convert_points, &job);
}

loam_status points_of_scores(loam_context *ctx, pool *owner, matrix_view scores, const points **out)
{
    return make_points(ctx, owner, (distance){DISTANCE_EUCLIDEAN, 0}, scores, NULL, NULL, out);
}

loam_status points_new(loam_context *ctx, pool *owner, distance measure, const shelf *learned,
                       const loam_spectra *spectra, const points **out)
{
    SCOPED_POOL(scratch);
    matrix_view values = matrix_of(spectra->values, spectra->count, spectra->grid.bands);
    if (projects(measure.kind)) {
        TRY(projection_scores(ctx, &scratch, learned, spectra, &values));
        return points_of_scores(ctx, owner, values, out);
    }
    stored_matrix mean, sd = {0};
    TRY(shelf_get(ctx, learned, "mean", 1, values.columns, &mean));
    if (correlates(measure.kind)) TRY(shelf_get(ctx, learned, "sd", 1, values.columns, &sd));
    return make_points(ctx, owner, measure, values, mean.values, sd.values, out);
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
