#include "model/methods/auto/views.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "linear/pca.h"

/* Components come from at most MOST_PCA_ROWS evenly spaced rows. */
enum { COMPONENTS = 64, MOST_PCA_ROWS = 4000 };

/* The derivative's window. It is smooth enough for every second band to be dropped, which halves the work. */
enum { WINDOW = 7, FEWEST_TO_THIN = 200 };

bool has_own_steps(const training_set *data)
{
    return strcmp(option_text(data->recipe->options, "steps"), "auto") != 0;
}

const char *view_steps(pool *owner, const training_set *data, view_kind kind)
{
    if (has_own_steps(data)) return option_text(data->recipe->options, "steps");
    if (kind == VIEW_SHAPE) return "savgol:0:2:5,snv";
    const spectral_grid *grid = &data->spectra->grid;
    const char *last = kind == VIEW_CONTRAST ? ",contrast" : "";
    const double *axis = grid->axis + WINDOW / 2;
    if (grid->bands < FEWEST_TO_THIN || axis[0] != floor(axis[0]) || axis[1] != floor(axis[1]))
        return pool_printf(owner, "savgol:1:2:%d%s", WINDOW, last);
    return pool_printf(owner, "savgol:1:2:%d,resample:%.0f:%.0f:%.0f:linear%s", WINDOW, axis[0],
                       axis[(grid->bands - WINDOW) / 2 * 2], axis[2] - axis[0], last);
}

/* What a part's views are learned from, and where they are kept. A view's scores take a seventh of the room
 * of the library, so large parts share those of the whole library, and pick their `rows` from them. */
static training_set basis_of(const training_set *data)
{
    training_set basis = *data;
    if (data->spectra->count <= MOST_HELD_OUT) {
        basis.rows = NULL;
        return basis;
    }
    basis.spectra = basis.scale_on = data->library;
    basis.learned = data->common;
    return basis;
}

static shelf view_shelf(const training_set *basis, view_kind kind)
{
    return shelf_within(&basis->learned, "view%d", kind + 1);
}

static const loam_spectra *own_rows(pool *owner, const training_set *data, const loam_spectra *all)
{
    const size_t *rows = basis_of(data).rows;
    return rows ? spectra_pick(owner, all, rows, data->spectra->count)
                : pool_copy(owner, all, 1, sizeof *all);
}

static loam_status learn_components(loam_context *ctx, const loam_spectra *library, const shelf *learned)
{
    SCOPED_POOL(scratch);
    size_t count = min_size(library->count, MOST_PCA_ROWS), bands = library->grid.bands;
    double *rows = POOL_MATRIX(&scratch, double, count, bands);
    if (!rows) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++)
        memcpy(rows + i * bands, spectrum_at(library, i * library->count / count), bands * sizeof *rows);
    pca model;
    TRY(pca_fit(ctx, &scratch, rows, count, bands, COMPONENTS, &model));
    if (model.components == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "after the steps all spectra are the same, so there is nothing to predict from");
    TRY(shelf_put(ctx, learned, "mean", 1, bands, model.mean));
    TRY(shelf_put(ctx, learned, "sd", 1, model.components, model.sd));
    TRY(shelf_put(ctx, learned, "loadings", model.components, bands, model.loadings));
    double *scores = shelf_add(learned, "scores", library->count, model.components);
    return scores ? pca_scores(ctx, &model, library->values, library->count, scores) : OUT_OF_MEMORY(ctx);
}

/* Weighs each component by the inverse root of its sd, so that minor constituents count; the floor keeps
 * noise from doing so. */
static double *whitening_of(pool *owner, const pca *model, size_t library_size)
{
    double *weights = POOL_NEW(owner, double, model->components);
    double floor = model->sd[min_size(model->components - 1, library_size / 2)];
    for (size_t c = 0; weights && c < model->components; c++)
        weights[c] = 1 / sqrt(hypot(model->sd[c], floor));
    return weights;
}

/* Completes a view that has its library and its samples. */
static loam_status add_scores(loam_context *ctx, pool *owner, const training_set *data, view_kind kind,
                              view *out)
{
    training_set basis = basis_of(data);
    shelf learned = view_shelf(&basis, kind);
    size_t bands = out->samples->grid.bands, count = out->samples->count;
    stored_matrix mean, sd, loadings, scores;
    TRY(shelf_get(ctx, &learned, "mean", 1, bands, &mean));
    TRY(shelf_get(ctx, &learned, "sd", 1, ANY_SIZE, &sd));
    if (sd.columns == 0) return FAIL(ctx, LOAM_ERROR_INPUT, "the model is damaged: a view has no components");
    TRY(shelf_get(ctx, &learned, "loadings", sd.columns, bands, &loadings));
    TRY(shelf_get(ctx, &learned, "scores", basis.spectra->count, sd.columns, &scores));
    pca model = {bands, sd.columns, mean.values, loadings.values, sd.values, 0};

    loam_spectra all = spectra_of(scores.values, scores.rows, scores.columns);
    loam_spectra own = spectra_of(POOL_MATRIX(owner, double, count, sd.columns), count, sd.columns);
    out->library_scores = own_rows(owner, data, &all);
    out->sample_scores = pool_copy(owner, &own, 1, sizeof own);
    out->whitening = whitening_of(owner, &model, basis.spectra->count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    double variance = 0;
    for (size_t c = 0; c < sd.columns; c++) variance += sd.values[c] * sd.values[c];
    out->typical_distance = sqrt(2 * variance);
    return pca_scores(ctx, &model, out->samples->values, count, own.values);
}

static loam_status open_library(loam_context *ctx, pool *owner, const training_set *data, view_kind kind,
                                lazy_spectra *out)
{
    training_set basis = basis_of(data);
    const char *text = view_steps(owner, data, kind);
    *out = (lazy_spectra){.spectra = data->spectra, .learned = training_steps_shelf(&basis)};
    return text ? steps_parse(ctx, owner, text, &out->pending) : OUT_OF_MEMORY(ctx);
}

loam_status view_learn(loam_context *ctx, pool *owner, const training_set *data, view_kind kind,
                       bool notes_flaws, view *out)
{
    training_set basis = basis_of(data);
    shelf learned = view_shelf(&basis, kind);
    TRY(open_library(ctx, owner, data, kind, &out->library));
    if (!shelf_has(&learned, "scores")) {
        loam_spectra *treated;
        TRY(has_own_steps(data) ? training_fit_steps(ctx, owner, &basis, &treated)
                                : steps_apply(ctx, owner, out->library.pending, &out->library.learned,
                                              basis.spectra, &treated));
        if (notes_flaws && !has_own_steps(data)) training_note_flaws(ctx, treated);
        TRY(learn_components(ctx, treated, &learned));
        out->library = (lazy_spectra){.spectra = own_rows(owner, data, treated)};
        if (!out->library.spectra) return OUT_OF_MEMORY(ctx);
    }
    const loam_spectra *held;
    TRY(lazy_rows(ctx, owner, &out->library, data->held->rows, data->held->count, &held));
    if (!(out->samples = spectra_rows(owner, held, NULL, held->count))) return OUT_OF_MEMORY(ctx);
    return add_scores(ctx, owner, data, kind, out);
}

loam_status view_open(loam_context *ctx, pool *owner, const training_set *data, view_kind kind,
                      const prediction_job *job, view *out)
{
    loam_spectra *samples;
    TRY(open_library(ctx, owner, data, kind, &out->library));
    TRY(steps_apply(ctx, owner, out->library.pending, &out->library.learned, job->spectra, &samples));
    prediction_keep_flaws(job, out->samples = samples);
    return add_scores(ctx, owner, data, kind, out);
}
