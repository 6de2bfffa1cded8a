/* The library is the model, so training only learns the steps and the distance. */
#include "model/methods/local.h"

#include "local/landmarks.h"
#include "model/methods/pls_options.h"

enum { MOST_NEIGHBOURS = 10000000 };

static loam_status read_settings(loam_context *ctx, pool *owner, loam_options options, local_settings *out)
{
    *out = (local_settings){.least = 50};
    size_t largest = 500;
    TRY(read_pls_options(ctx, options, &out->fit));
    TRY(distance_parse(ctx, option_text(options, "distance"), &out->measure));
    TRY(option_counts(ctx, owner, options, "k", &out->sizes, &out->size_count));
    TRY(option_number(ctx, options, "threshold", 1e-12, 1e12, &out->threshold));
    TRY(option_span(ctx, options, "k-limits", MOST_NEIGHBOURS, &out->least, &largest));
    if (out->threshold > 0) {
        if (out->sizes)
            return FAIL(ctx, LOAM_ERROR_USAGE,
                        "give either --k or --threshold; --k-limits bounds the latter");
        if (!(out->sizes = pool_copy(owner, &largest, 1, sizeof largest))) return OUT_OF_MEMORY(ctx);
        out->size_count = 1;
    } else if (option_text(options, "k-limits")) {
        return FAIL(ctx, LOAM_ERROR_USAGE, "--k-limits needs --threshold; give fixed sizes with --k");
    }
    return LOAM_OK;
}

static loam_status check(loam_context *ctx, loam_options options)
{
    SCOPED_POOL(scratch);
    local_settings settings;
    return read_settings(ctx, &scratch, options, &settings);
}

size_t sizes_that_fit(size_t *sizes, size_t count, size_t available)
{
    while (count > 1 && sizes[count - 1] > available) count--;
    sizes[0] = min_size(sizes[0], available);
    return count;
}

static void note_limits(loam_context *ctx, const training_set *data, local_settings *settings)
{
    const char *name = data->properties[0].name;
    size_t rows = data->spectra->count, smallest = settings->sizes[0];
    size_t fitting = sizes_that_fit(settings->sizes, settings->size_count, rows);
    if (smallest > rows && settings->threshold == 0)
        note(ctx, "%s: the library has only %zu samples, fewer than --k, so all of them are used", name,
             rows);
    else if (fitting < settings->size_count)
        note(ctx, "%s: sizes of --k from %zu up are dropped, as the library has %zu samples", name,
             settings->sizes[fitting], rows);
    size_t fewest = settings->threshold > 0 ? min_size(settings->least, rows) : settings->sizes[0];
    if (fewest <= settings->fit.pls.components)
        note(ctx, "%s: %zu neighbours support %zu component%s at most", name, fewest, fewest - 1,
             plural(fewest - 1));
}

static bool needs_own_distance(distance measure, size_t property)
{
    return property == 0 || measure.kind == DISTANCE_PLS ||
           (measure.kind == DISTANCE_PCA && measure.size == 0);
}

static loam_status open_model(loam_context *ctx, pool *owner, const training_set *data, const void **state)
{
    local_model *model = POOL_NEW(owner, local_model, 1);
    shelf *shelves = POOL_NEW(owner, shelf, data->property_count);
    const shelf **distances = POOL_NEW(owner, const shelf *, data->property_count);
    const double **modelled = training_modelled(owner, data);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    *model = (local_model){.modelled = modelled, .distances = distances};
    *state = model;
    TRY(read_settings(ctx, owner, data->recipe->options, &model->settings));
    for (size_t p = 0; p < data->property_count; p++) {
        shelves[p] = shelf_within(&data->learned, "distance%zu", p + 1);
        distances[p] = &shelves[needs_own_distance(model->settings.measure, p) ? p : 0];
    }
    return training_library(ctx, owner, data, &model->library);
}

loam_status local_design_of(loam_context *ctx, pool *owner, const training_set *data,
                            const local_model *model, const size_t *properties, size_t count,
                            local_design *out)
{
    const double **responses = POOL_NEW(owner, const double *, count);
    if (!responses) return OUT_OF_MEMORY(ctx);
    for (size_t r = 0; r < count; r++) responses[r] = model->modelled[properties[r]];
    const shelf *learned = model->distances[properties[0]];
    *out = (local_design){
        .fit = model->settings.fit,
        .library = model->library,
        .search = {model->library, model->settings.measure, learned, data->groups, has_landmarks(learned)},
        .response_count = count,
        .responses = responses,
        .threshold = model->settings.threshold};
    return LOAM_OK;
}

/* Predicts the held samples for `count` properties that share a distance. One size does for the intervals of
 * all, and the smallest costs least. */
static loam_status hold_out(loam_context *ctx, const training_set *data, const local_model *model,
                            size_t first, size_t count)
{
    SCOPED_POOL(scratch);
    const held_samples *held = data->held;
    const loam_spectra *spectra = spectra_pick(&scratch, model->library.spectra, held->rows, held->count);
    local_samples samples = {spectra, {spectra, held_out_groups(&scratch, held)}};
    size_t *responses = POOL_NEW(&scratch, size_t, (first + count));
    double *predictions = POOL_MATRIX(&scratch, double, held->count, count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t r = 0; r < first + count; r++) responses[r] = r;
    local_design design;
    TRY(local_design_of(ctx, &scratch, data, model, responses + first, count, &design));
    design.search.groups = held->groups;
    design.largest = min_size(model->settings.sizes[0], data->spectra->count);
    design.least = min_size(model->settings.least, design.largest);
    local_search *search;
    TRY(local_search_new(ctx, &scratch, &design, &samples, &search));
    TRY(local_run(ctx, search,
                  &(local_sweep){&design.largest, 1, responses, count, .predictions = predictions}));
    for (size_t i = 0; i < held->count; i++)
        for (size_t r = 0; r < count; r++)
            held->predictions[first + r][i] =
                property_back(&data->properties[first + r], predictions[i * count + r]);
    return LOAM_OK;
}

static loam_status fit(loam_context *ctx, const training_set *data)
{
    SCOPED_POOL(scratch);
    const void *opened;
    loam_spectra *treated, *scale_on;
    TRY(open_model(ctx, &scratch, data, &opened));
    TRY(training_fit_steps(ctx, &scratch, data, &treated));
    local_model model = *(const local_model *)opened;
    model.library = (lazy_spectra){.spectra = scale_on = treated};
    note_limits(ctx, data, &model.settings);
    distance measure = model.settings.measure;
    size_t together = needs_own_distance(measure, 1) ? 1 : data->property_count;
    /* A distance that looks at the property can only learn from the samples that have it. */
    if (data->scale_on != data->spectra && !needs_own_distance(measure, 1))
        TRY(training_apply_steps(ctx, &scratch, data, data->scale_on, &scale_on));
    for (size_t p = 0; p < data->property_count; p += together) {
        distance_library library = {scale_on, model.modelled[p], data->held->groups};
        TRY(distance_fit(ctx, measure, &library, model.distances[p]));
        TRY(landmarks_fit(ctx, measure, treated, model.distances[p]));
        TRY(hold_out(ctx, data, &model, p, together));
    }
    return LOAM_OK;
}

const learner local_learner = {
    .name = "local",
    .options = (const char *const[]){"steps=auto", "transform=auto", "distance=correlation", "k=100",
                                     "threshold=", "k-limits=", "components=3:15", "pls=modified",
                                     "scale=false", NULL},
    .takes_spikes = true,
    .trains_at_once = true,
    .check = check,
    .fit = fit,
    .open = open_model,
    .predict = local_predict,
    .rehearses = local_validates,
};
