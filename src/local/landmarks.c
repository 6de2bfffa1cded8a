#include "local/landmarks.h"

#include <math.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "kernels/dense.h"
#include "kernels/pairs.h"

enum { FEWEST_ROWS = 8000, CANDIDATES = 256, ROWS_PER_TASK = 256 };

/* A candidate must stand this clear of the landmarks before it, as a share of its squared length. That keeps
 * the error of a bound far below `margin`, a share of the lengths concerned. */
static const double least_clearance = 1e-4, margin = 1e-3;

struct landmarks {
    distance_kind kind;
    size_t count, rows;
    const points *points;
    /* `count` values each: coordinates along the count - 1 directions, and the height. The first landmark is
     * the origin, and each later one adds a direction. */
    const double *own_places;
    double *places;                 /* Of the library's rows, in bundles. */
    double squares[MOST_LANDMARKS]; /* Of each landmark's length from the first. */
};

static double squared_length(distance_kind kind, double dissimilarity)
{
    double length = dissimilarity_length(kind, dissimilarity);
    return length * length;
}

/* Turns the candidates' dissimilarities into the inner products of their offsets from the most central one,
 * which is returned. */
static size_t make_inner_products(distance_kind kind, double *table)
{
    double sums[CANDIDATES] = {0}, from_origin[CANDIDATES];
    size_t origin = 0;
    for (size_t i = 0; i < CANDIDATES; i++) {
        double *row = table + i * CANDIDATES;
        for (size_t j = 0; j < CANDIDATES; j++) {
            /* A spectrum with a flat window is not correlated with itself there. */
            row[j] = i == j ? 0 : squared_length(kind, row[j]);
            sums[i] += row[j];
        }
        if (sums[i] < sums[origin]) origin = i;
    }
    for (size_t j = 0; j < CANDIDATES; j++) from_origin[j] = table[origin * CANDIDATES + j];
    for (size_t i = 0; i < CANDIDATES; i++)
        for (size_t j = 0; j < CANDIDATES; j++)
            table[i * CANDIDATES + j] = (from_origin[i] + from_origin[j] - table[i * CANDIDATES + j]) / 2;
    return origin;
}

/* A Cholesky factorisation whose next pivot is the candidate that explains most of what is left of the
 * others. `along` gets a row of all candidates' coordinates per direction. Returns the number of landmarks.
 */
static size_t choose_landmarks(loam_context *ctx, double *left, size_t *chosen, double *along)
{
    double least[CANDIDATES], whole[CANDIDATES];
    for (size_t i = 0; i < CANDIDATES; i++) whole[i] = left[i * CANDIDATES + i];
    double usual = mean_of(whole, CANDIDATES);
    for (size_t i = 0; i < CANDIDATES; i++) least[i] = least_clearance * fmax(whole[i], usual);
    size_t count = 1;
    for (; count < MOST_LANDMARKS; count++, along += CANDIDATES) {
        double most = 0;
        for (size_t i = 0; i < CANDIDATES; i++) {
            const double *row = left + i * CANDIDATES;
            double explained =
                row[i] > least[i] ? KERNELS(ctx, dense)->dot(row, row, CANDIDATES) / row[i] : 0;
            if (!(explained > most)) continue;
            most = explained;
            chosen[count] = i;
        }
        if (most == 0) break;
        const double *pivot = left + chosen[count] * CANDIDATES;
        for (size_t j = 0; j < CANDIDATES; j++) along[j] = pivot[j] / sqrt(pivot[chosen[count]]);
        for (size_t i = 0; i < CANDIDATES; i++)
            for (size_t j = 0; j < CANDIDATES; j++) left[i * CANDIDATES + j] -= along[i] * along[j];
    }
    return count;
}

static loam_status learn_landmarks(loam_context *ctx, distance measure, const loam_spectra *library,
                                   const shelf *learned, size_t *count)
{
    SCOPED_POOL(scratch);
    size_t rows[CANDIDATES], chosen[MOST_LANDMARKS];
    for (size_t i = 0; i < CANDIDATES; i++) rows[i] = i * library->count / CANDIDATES;
    const loam_spectra *candidates = spectra_pick(&scratch, library, rows, CANDIDATES);
    double *table = POOL_MATRIX(&scratch, double, CANDIDATES, CANDIDATES);
    double *along = POOL_MATRIX(&scratch, double, MOST_LANDMARKS, CANDIDATES);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    const points *set;
    TRY(points_new(ctx, &scratch, measure, learned, candidates, &set));
    TRY(points_compare(ctx, set, 0, CANDIDATES, set, table));
    chosen[0] = make_inner_products(measure.kind, table);
    *count = choose_landmarks(ctx, table, chosen, along);

    const loam_spectra *spectra = spectra_rows(&scratch, candidates, chosen, *count);
    double *places = shelf_add(learned, "landmark_places", *count, *count);
    if (!spectra || !places) return OUT_OF_MEMORY(ctx);
    for (size_t i = 1; i < *count; i++)
        for (size_t d = 0; d < i; d++) places[i * *count + d] = along[d * CANDIDATES + chosen[i]];
    return shelf_put(ctx, learned, "landmarks", *count, library->grid.bands, spectra->values);
}

/* `out` gets the points' places in bundles. */
static loam_status place_points(loam_context *ctx, const landmarks *marks, const points *set, double *out)
{
    SCOPED_POOL(scratch);
    size_t count = points_count(set), stride = points_stride(marks->points);
    double *found = POOL_MATRIX(&scratch, double, count, stride);
    if (!found) return OUT_OF_MEMORY(ctx);
    TRY(points_compare(ctx, set, 0, count, marks->points, found));
    for (size_t i = 0; i < count; i++, found += stride) {
        double *place = out + bundle_offset(i, marks->count);
        double whole = squared_length(marks->kind, found[0]), left = whole;
        for (size_t l = 1; l < marks->count; l++) {
            const double *own = marks->own_places + l * marks->count;
            double inner = (whole + marks->squares[l] - squared_length(marks->kind, found[l])) / 2;
            for (size_t d = 0; d + 1 < l; d++) inner -= own[d] * place[d * BUNDLE];
            double coordinate = place[(l - 1) * BUNDLE] = inner / own[l - 1];
            left -= coordinate * coordinate;
        }
        place[(marks->count - 1) * BUNDLE] = sqrt(fmax(0, left));
    }
    return LOAM_OK;
}

typedef struct {
    const landmarks *marks;
    distance measure;
    const shelf *learned;
    const loam_spectra *library;
} placing;

static loam_status place_rows(loam_context *ctx, void *shared, size_t task, size_t worker)
{
    (void)worker;
    const placing *job = shared;
    SCOPED_POOL(scratch);
    size_t first = task * ROWS_PER_TASK;
    loam_spectra some =
        spectra_slice(job->library, first, min_size(ROWS_PER_TASK, job->library->count - first));
    const points *set;
    TRY(points_new(ctx, &scratch, job->measure, job->learned, &some, &set));
    return place_points(ctx, job->marks, set, job->marks->places + first * job->marks->count);
}

loam_status landmarks_add(loam_context *ctx, distance measure, const loam_spectra *library,
                          const shelf *learned)
{
    SCOPED_POOL(scratch);
    size_t count;
    TRY(learn_landmarks(ctx, measure, library, learned, &count));
    if (!shelf_add(learned, "places", padded(library->count), count)) return OUT_OF_MEMORY(ctx);
    placing job = {NULL, measure, learned, library};
    TRY(landmarks_open(ctx, &scratch, measure, learned, library->count, library->grid.bands, &job.marks));
    return parallel_for(ctx, "Indexing the library", (library->count + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
                        place_rows, &job);
}

loam_status landmarks_fit(loam_context *ctx, distance measure, const loam_spectra *library,
                          const shelf *learned)
{
    return library->count < FEWEST_ROWS ? LOAM_OK : landmarks_add(ctx, measure, library, learned);
}

bool has_landmarks(const shelf *learned)
{
    return shelf_has(learned, "landmarks");
}

loam_status landmarks_open(loam_context *ctx, pool *owner, distance measure, const shelf *learned,
                           size_t rows, size_t bands, const landmarks **out)
{
    stored_matrix spectra, own_places, places;
    TRY(shelf_get(ctx, learned, "landmarks", ANY_SIZE, bands, &spectra));
    size_t count = max_size(1, min_size(spectra.rows, MOST_LANDMARKS));
    TRY(shelf_get(ctx, learned, "landmarks", count, bands, &spectra));
    TRY(shelf_get(ctx, learned, "landmark_places", count, count, &own_places));
    TRY(shelf_get(ctx, learned, "places", padded(rows), count, &places));
    landmarks *marks = POOL_NEW(owner, landmarks, 1);
    if (!(*out = marks)) return OUT_OF_MEMORY(ctx);
    *marks = (landmarks){measure.kind, count, rows, NULL, own_places.values, places.values, {0}};
    for (size_t l = 0; l < count; l++) {
        const double *own = own_places.values + l * count;
        marks->squares[l] = KERNELS(ctx, dense)->dot(own, own, count);
    }
    loam_spectra view = spectra_of(spectra.values, count, bands);
    return points_new(ctx, owner, measure, learned, &view, &marks->points);
}

void landmarks_place(const landmarks *marks, size_t row, double place[MOST_LANDMARKS])
{
    const double *own = marks->places + bundle_offset(row, marks->count);
    for (size_t d = 0; d + 1 < MOST_LANDMARKS; d++) place[d] = d + 1 < marks->count ? own[d * BUNDLE] : 0;
    place[MOST_LANDMARKS - 1] = own[(marks->count - 1) * BUNDLE];
}

loam_status landmarks_bound(loam_context *ctx, const landmarks *marks, const points *samples, double *out)
{
    SCOPED_POOL(scratch);
    double *places = POOL_MATRIX(&scratch, double, points_stride(samples), marks->count);
    if (!places) return OUT_OF_MEMORY(ctx);
    TRY(place_points(ctx, marks, samples, places));
    pairing job = {marks->count, 0, places, marks->places, points_count(samples), padded(marks->rows), out};
    KERNELS(ctx, pairs)->euclidean(&job);
    return LOAM_OK;
}

double landmarks_reach(const landmarks *marks, double dissimilarity)
{
    double length = dissimilarity_length(marks->kind, dissimilarity);
    return length + margin * (length + sqrt(mean_of(marks->squares, marks->count)));
}
