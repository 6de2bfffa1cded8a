/* Takes the views one at a time, so that a large library is never held in more than one. */
#include "model/methods/auto/members.h"

#include <math.h>
#include <string.h>

#include "linear/pca.h"
#include "spectra/steps.h"

/* Components come from at most MOST_PCA_ROWS evenly spaced rows. */
enum { COMPONENTS = 64, MOST_PCA_ROWS = 4000 };

/* The derivative's window. It is smooth enough for every second band to be dropped, which halves the work. */
enum { WINDOW = 7, FEWEST_TO_THIN = 200 };

/* With the user's steps the last would repeat the third. */
static const member members[MOST_MEMBERS] = {
    {"Gaussian process, half-whitened", run_process, VIEW_SHAPE, SPACE_WHITENED, false},
    {"Gaussian process", run_process, VIEW_CONTRAST, SPACE_PLAIN, true},
    {"local PLS", run_local_pls, VIEW_SLOPE, SPACE_WHITENED, false},
    {"randomised trees", run_trees, VIEW_SLOPE, SPACE_NONE, true},
    {"local PLS", run_local_pls, VIEW_CONTRAST, SPACE_WHITENED, false},
};

static const member lone_member = {"Gaussian process, half-whitened", run_process, VIEW_SLOPE, SPACE_WHITENED,
                                   true};

static bool has_own_steps(const training_set *data)
{
    return strcmp(option_text(data->recipe->options, "steps"), "auto") != 0;
}

size_t member_count(const training_set *data)
{
    return data->spectra->count < FEWEST_TO_BLEND ? 1 : MOST_MEMBERS - has_own_steps(data);
}

const member *members_of(const training_set *data)
{
    return member_count(data) == 1 ? &lone_member : members;
}

static view_kind view_of(const training_set *data, const member *which)
{
    return has_own_steps(data) ? VIEW_SHAPE : which->view;
}

/* NULL if memory runs out. */
static const char *view_steps(pool *owner, const spectral_grid *grid, view_kind view)
{
    if (view == VIEW_SHAPE) return "savgol:0:2:5,snv";
    const char *last = view == VIEW_CONTRAST ? ",contrast" : "";
    const double *axis = grid->axis + WINDOW / 2;
    if (grid->bands < FEWEST_TO_THIN || axis[0] != floor(axis[0]) || axis[1] != floor(axis[1]))
        return pool_printf(owner, "savgol:1:2:%d%s", WINDOW, last);
    return pool_printf(owner, "savgol:1:2:%d,resample:%.0f:%.0f:%.0f:linear%s", WINDOW, axis[0],
                       axis[(grid->bands - WINDOW) / 2 * 2], axis[2] - axis[0], last);
}

const char *member_steps(pool *owner, const training_set *data, const member *which)
{
    return has_own_steps(data) ? option_text(data->recipe->options, "steps")
                               : view_steps(owner, &data->spectra->grid, which->view);
}

static shelf view_shelf(const training_set *data, view_kind view)
{
    return shelf_within(&data->learned, "view%d", view + 1);
}

static loam_status treat(loam_context *ctx, pool *owner, const training_set *data, view_kind view,
                         const loam_spectra *spectra, loam_spectra **out)
{
    if (has_own_steps(data)) return training_apply_steps(ctx, owner, data, spectra, out);
    const steps *chain;
    const char *text = view_steps(owner, &spectra->grid, view);
    if (!text) return OUT_OF_MEMORY(ctx);
    TRY(steps_parse(ctx, owner, text, &chain));
    return steps_apply(ctx, owner, chain, &data->learned, spectra, out);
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
    return shelf_put(ctx, learned, "loadings", model.components, bands, model.loadings);
}

static loam_status get_components(loam_context *ctx, const shelf *learned, size_t bands, pca *out)
{
    stored_matrix mean, sd, loadings;
    TRY(shelf_get(ctx, learned, "mean", 1, bands, &mean));
    TRY(shelf_get(ctx, learned, "sd", 1, ANY_SIZE, &sd));
    TRY(shelf_get(ctx, learned, "loadings", max_size(1, sd.columns), bands, &loadings));
    *out = (pca){bands, sd.columns, mean.values, loadings.values, sd.values, 0};
    return LOAM_OK;
}

typedef struct {
    const loam_spectra *spectra;
    size_t count;
    double *scores;
} projected;

static loam_status project(loam_context *ctx, pool *owner, const pca *model, const loam_spectra *spectra,
                           projected *out)
{
    *out = (projected){spectra, spectra->count, POOL_NEW(owner, double, spectra->count * model->components)};
    return out->scores ? pca_scores(ctx, model, spectra->values, spectra->count, out->scores)
                       : OUT_OF_MEMORY(ctx);
}

/* Weighs each component by the inverse root of its sd, so that minor constituents count; the floor keeps
 * noise from doing so. */
static void whiten(const pca *model, size_t library_size, const projected *set)
{
    double floor = model->sd[min_size(model->components - 1, library_size / 2)];
    for (size_t c = 0; c < model->components; c++) {
        double weight = 1 / sqrt(hypot(model->sd[c], floor));
        for (size_t row = 0; row < set->count; row++) set->scores[row * model->components + c] *= weight;
    }
}

typedef struct {
    const training_set *data;
    const prediction_job *job;
    const double **modelled;
    size_t *held_groups;
    double *out;
    pca components;
    projected library, samples;
} session;

/* A small library's scores are kept, as making them again would be most of the work of predicting a sample.
 */
static bool keeps_scores(const training_set *data)
{
    return data->spectra->count <= MOST_HELD_OUT;
}

static loam_status learn_view(loam_context *ctx, pool *owner, session *run, view_kind view)
{
    const training_set *data = run->data;
    shelf learned = view_shelf(data, view);
    loam_spectra *library;
    TRY(has_own_steps(data) ? training_fit_steps(ctx, owner, data, &library)
                            : treat(ctx, owner, data, view, data->spectra, &library));
    if (view == members_of(data)->view && !has_own_steps(data)) training_note_flaws(ctx, library);
    TRY(learn_components(ctx, library, &learned));
    TRY(get_components(ctx, &learned, library->grid.bands, &run->components));
    TRY(project(ctx, owner, &run->components, library, &run->library));
    if (keeps_scores(data))
        TRY(shelf_put(ctx, &learned, "scores", library->count, run->components.components,
                      run->library.scores));
    const loam_spectra *samples = spectra_rows(owner, library, data->held->rows, data->held->count);
    return samples ? project(ctx, owner, &run->components, samples, &run->samples) : OUT_OF_MEMORY(ctx);
}

static loam_status open_view(loam_context *ctx, pool *owner, session *run, view_kind view, bool needs_bands)
{
    const training_set *data = run->data;
    shelf learned = view_shelf(data, view);
    loam_spectra *library = NULL, *samples;
    TRY(treat(ctx, owner, data, view, run->job->spectra, &samples));
    prediction_keep_flaws(run->job, samples);
    TRY(get_components(ctx, &learned, samples->grid.bands, &run->components));
    TRY(project(ctx, owner, &run->components, samples, &run->samples));
    if (needs_bands || !keeps_scores(data)) TRY(treat(ctx, owner, data, view, data->spectra, &library));
    if (!keeps_scores(data)) return project(ctx, owner, &run->components, library, &run->library);
    stored_matrix scores;
    TRY(shelf_get(ctx, &learned, "scores", data->spectra->count, run->components.components, &scores));
    run->library = (projected){library, data->spectra->count,
                               pool_copy(owner, scores.values, scores.rows * scores.columns, sizeof(double))};
    return run->library.scores ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status run_member(loam_context *ctx, const session *run, size_t number)
{
    SCOPED_POOL(scratch);
    const training_set *data = run->data;
    const held_samples *held = run->job ? NULL : data->held;
    size_t count = run->samples.spectra->count, components = run->components.components;
    member_task task = {.data = data,
                        .held = held,
                        .learned = shelf_within(&data->learned, "member%zu", number + 1),
                        .library = {run->library.spectra, NULL, run->modelled, held ? held->groups : NULL},
                        .samples = {run->samples.spectra, NULL, NULL, run->held_groups},
                        .library_scores = matrix_of(run->library.scores, run->library.count, components),
                        .out = run->out + number * data->property_count * count};
    if (members_of(data)[number].space != SPACE_NONE) {
        TRY(points_of_scores(ctx, &scratch, task.library_scores, &task.library.points));
        TRY(points_of_scores(ctx, &scratch, matrix_of(run->samples.scores, count, components),
                             &task.samples.points));
    }
    return members_of(data)[number].run(ctx, &task);
}

static loam_status run_view(loam_context *ctx, session *run, view_kind view)
{
    SCOPED_POOL(scratch);
    size_t count = member_count(run->data), users = 0;
    const member *team = members_of(run->data);
    bool needs_bands = false;
    for (size_t m = 0; m < count; m++) {
        if (view_of(run->data, &team[m]) != view) continue;
        users++;
        needs_bands |= team[m].run == run_local_pls;
    }
    if (users == 0) return LOAM_OK;
    TRY(run->job ? open_view(ctx, &scratch, run, view, needs_bands) : learn_view(ctx, &scratch, run, view));
    for (space_kind space = SPACE_NONE; space <= SPACE_WHITENED; space++) {
        if (space == SPACE_WHITENED) {
            whiten(&run->components, run->data->spectra->count, &run->library);
            whiten(&run->components, run->data->spectra->count, &run->samples);
        }
        for (size_t m = 0; m < count; m++)
            if (view_of(run->data, &team[m]) == view && team[m].space == space) TRY(run_member(ctx, run, m));
    }
    return LOAM_OK;
}

loam_status members_run(loam_context *ctx, const training_set *data, const prediction_job *job, double *out)
{
    SCOPED_POOL(scratch);
    session run = {.data = data, .job = job, .out = out, .modelled = training_modelled(&scratch, data)};
    if (!job) run.held_groups = held_out_groups(&scratch, data->held);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (view_kind view = VIEW_SHAPE; view < VIEW_COUNT; view++) TRY(run_view(ctx, &run, view));
    return LOAM_OK;
}

loam_status members_contrast(loam_context *ctx, pool *owner, const training_set *data,
                             const prediction_job *job, loam_spectra **out, double *typical_distance)
{
    view_kind view = view_of(data, &members_of(data)[member_count(data) > 1]);
    shelf learned = view_shelf(data, view);
    pca model;
    TRY(treat(ctx, owner, data, view, job->spectra, out));
    TRY(get_components(ctx, &learned, (*out)->grid.bands, &model));
    double variance = 0;
    for (size_t c = 0; c < model.components; c++) variance += model.sd[c] * model.sd[c];
    *typical_distance = sqrt(2 * variance);
    return LOAM_OK;
}
