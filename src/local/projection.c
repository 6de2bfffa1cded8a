#include "local/projection.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "linear/pca.h"
#include "linear/regression.h"

/* N is chosen up to MOST_TRIED, from the neighbours of at most MOST_ASKED evenly spaced samples. */
enum { MOST_TRIED = 40, MOST_ASKED = 2000, ROWS_CENTRED = 1536 };

typedef struct {
    size_t count;
    const double *centre, *directions;
} projection;

static loam_status project(loam_context *ctx, pool *owner, projection onto, const loam_spectra *spectra,
                           loam_spectra *out)
{
    SCOPED_POOL(scratch);
    size_t bands = spectra->grid.bands;
    double *scores = POOL_MATRIX(owner, double, spectra->count, onto.count);
    double *centred = POOL_NEW(&scratch, double, min_size(ROWS_CENTRED, spectra->count) * bands);
    if (!scores || !centred) return OUT_OF_MEMORY(ctx);
    for (size_t first = 0; first < spectra->count; first += ROWS_CENTRED) {
        size_t rows = min_size(ROWS_CENTRED, spectra->count - first);
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < bands; j++)
                centred[i * bands + j] = spectrum_at(spectra, first + i)[j] - onto.centre[j];
        TRY(matrix_multiply(ctx, matrix_of(centred, rows, bands),
                            transposed(matrix_of(onto.directions, onto.count, bands)),
                            scores + first * onto.count));
    }
    *out = spectra_of(scores, spectra->count, onto.count);
    return LOAM_OK;
}

static loam_status find_components(loam_context *ctx, pool *owner, distance_kind kind, size_t most,
                                   const distance_library *library, projection *out)
{
    const loam_spectra *spectra = library->spectra;
    size_t bands = spectra->grid.bands;
    if (kind == DISTANCE_PLS) {
        pls_regression model;
        TRY(pls_regress(ctx, owner, &(pls_settings){.components = most},
                        (regression_data){matrix_of(spectra->values, spectra->count, bands), &library->values,
                                          1, NULL, spectra->count},
                        &model));
        *out = (projection){model.components, model.centre, model.directions};
        return LOAM_OK;
    }
    pca model;
    TRY(pca_fit(ctx, owner, spectra->values, spectra->count, bands, most, &model));
    double *directions = POOL_MATRIX(owner, double, model.components, bands);
    if (!directions) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < model.components * bands; i++)
        directions[i] = model.loadings[i] / model.sd[i / bands];
    *out = (projection){model.components, model.mean, directions};
    return LOAM_OK;
}

typedef struct {
    const distance_library *library;
    size_t components, asked;
    const double *by_component; /* [component][row] */
    double *distances;          /* A row per worker. */
    double *errors;             /* [asked][component] */
} search;

/* Each component adds to the distances of the one before, so all N cost no more than the largest. */
static loam_status try_every_count(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)ctx;
    const search *job = shared;
    const distance_library *library = job->library;
    size_t rows = library->spectra->count, self = index * rows / job->asked;
    double *distances = job->distances + worker * rows;
    for (size_t i = 0; i < rows; i++)
        distances[i] =
            (library->groups ? library->groups[i] == library->groups[self] : i == self) ? INFINITY : 0;
    for (size_t c = 0; c < job->components; c++) {
        const double *scores = job->by_component + c * rows;
        size_t nearest = self;
        double least = INFINITY, own = scores[self];
        for (size_t i = 0; i < rows; i++) distances[i] += (scores[i] - own) * (scores[i] - own);
        for (size_t i = 0; i < rows; i++)
            if (distances[i] < least) least = distances[nearest = i];
        job->errors[index * job->components + c] = library->values[nearest] - library->values[self];
    }
    return LOAM_OK;
}

static loam_status choose_count(loam_context *ctx, const distance_library *library, projection *chosen)
{
    SCOPED_POOL(scratch);
    loam_spectra scores;
    TRY(project(ctx, &scratch, *chosen, library->spectra, &scores));
    size_t asked = min_size(scores.count, MOST_ASKED), components = scores.grid.bands;
    double *by_component = POOL_MATRIX(&scratch, double, scores.count, components);
    search job = {library,
                  components,
                  asked,
                  by_component,
                  POOL_NEW(&scratch, double, parallel_workers(ctx, asked) * scores.count),
                  POOL_MATRIX(&scratch, double, asked, components)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < scores.count * components; i++)
        by_component[i % components * scores.count + i / components] = scores.values[i];
    TRY(parallel_for(ctx, "Choosing components", asked, try_every_count, &job));

    double least = INFINITY;
    for (size_t c = 0; c < components; c++) {
        double squares = 0;
        for (size_t i = 0; i < asked; i++)
            squares += job.errors[i * components + c] * job.errors[i * components + c];
        if (squares >= least) continue;
        least = squares;
        chosen->count = c + 1;
    }
    note(ctx, "the distance uses %zu component%s, with which nearest neighbours differ least (by %.4g)",
         chosen->count, plural(chosen->count), components ? sqrt(least / (double)asked) : 0);
    return LOAM_OK;
}

loam_status projection_fit(loam_context *ctx, distance measure, const distance_library *library,
                           const shelf *learned)
{
    if (!library->values && (measure.kind == DISTANCE_PLS || measure.size == 0))
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "this --distance needs laboratory values; without them use, say, pca:15");
    SCOPED_POOL(scratch);
    projection found;
    TRY(find_components(ctx, &scratch, measure.kind, measure.size ? measure.size : MOST_TRIED, library,
                        &found));
    if (measure.size == 0) TRY(choose_count(ctx, library, &found));
    if (found.count < measure.size)
        note(ctx, "the distance uses %zu component%s, not %zu: the library holds no more", found.count,
             plural(found.count), measure.size);
    size_t bands = library->spectra->grid.bands;
    TRY(shelf_put(ctx, learned, "mean", 1, bands, found.centre));
    return shelf_put(ctx, learned, "directions", found.count, bands, found.directions);
}

loam_status projection_scores(loam_context *ctx, pool *owner, const shelf *learned,
                              const loam_spectra *spectra, loam_spectra *out)
{
    stored_matrix centre, directions;
    TRY(shelf_get(ctx, learned, "mean", 1, spectra->grid.bands, &centre));
    TRY(shelf_get(ctx, learned, "directions", ANY_SIZE, spectra->grid.bands, &directions));
    return project(ctx, owner, (projection){directions.rows, centre.values, directions.values}, spectra, out);
}
