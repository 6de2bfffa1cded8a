/* From a library to a model: a part for each pattern of gaps, fitted by the recipe's method. */
#include <math.h>

#include "model/model.h"
#include "model/trust/calibrate.h"
#include "model/working_grid.h"

enum { FEWEST_SAMPLES = 2 };

static bool same_gaps(const double *a, const double *b, size_t count)
{
    for (size_t row = 0; row < count; row++)
        if (!isnan(a[row]) != !isnan(b[row])) return false;
    return true;
}

static loam_status assign_parts(loam_context *ctx, loam_model *model)
{
    const soil_library *library = &model->library;
    if (!(model->parts = POOL_NEW(&model->memory, model_part, library->property_count)))
        return OUT_OF_MEMORY(ctx);
    for (size_t p = 0; p < library->property_count; p++) {
        model_part *part = model->parts, *end = model->parts + model->part_count;
        while (part < end &&
               !same_gaps(library->values[part->slots[0]], library->values[p], library->spectra->count))
            part++;
        if (part == end) {
            if (!(part->slots = POOL_NEW(&model->memory, size_t, library->property_count)))
                return OUT_OF_MEMORY(ctx);
            model->part_count++;
        }
        part->slots[part->data.property_count++] = p;
    }
    return LOAM_OK;
}

/* Fills in all of a part's training set but its properties. */
static loam_status collect_rows(loam_context *ctx, loam_model *model, size_t number)
{
    model_part *part = &model->parts[number];
    training_set *data = &part->data;
    /* Without the other parts' values, which picking rows would copy once for each part. */
    soil_library measured = {.spectra = model->library.spectra,
                             .property_count = data->property_count,
                             .values = POOL_NEW(&model->memory, double *, data->property_count),
                             .groups = model->library.groups};
    size_t *rows = POOL_NEW(&model->memory, size_t, measured.spectra->count), count = 0;
    if (!rows || !measured.values) return OUT_OF_MEMORY(ctx);
    for (size_t p = 0; p < data->property_count; p++)
        measured.values[p] = model->library.values[part->slots[p]];
    for (size_t row = 0; row < measured.spectra->count; row++)
        if (!isnan(measured.values[0][row])) rows[count++] = row;
    if (count < FEWEST_SAMPLES)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "%s has a value for %zu of the scanned samples, and a model needs at least %d",
                    model->library.names[part->slots[0]], count, FEWEST_SAMPLES);
    bool has_gaps = count < measured.spectra->count;
    if (has_gaps) TRY(library_rows(ctx, &model->memory, &measured, rows, count, &measured));

    data->recipe = &model->recipe;
    data->spectra = measured.spectra;
    data->library = model->library.spectra;
    data->rows = has_gaps ? rows : NULL;
    data->scale_on = model->recipe.scale_on_all ? model->library.spectra : measured.spectra;
    data->values = (const double **)measured.values;
    data->learned = shelf_within(&(shelf){.store = model->learned}, "part%zu", number + 1);
    data->common = shelf_within(&(shelf){.store = model->learned}, "common");
    data->groups = number_groups(&model->memory, measured.groups, count, &data->group_count);
    return data->groups ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status learn_part(loam_context *ctx, training_set data)
{
    SCOPED_POOL(scratch);
    TRY(calibration_start(ctx, &scratch, &data, &data.held));
    TRY(data.recipe->method->fit(ctx, &data));
    return calibration_finish(ctx, &data);
}

/* Builds the parts, learning first if the model is new. */
static loam_status build_parts(loam_context *ctx, loam_model *model, bool is_new)
{
    TRY(assign_parts(ctx, model));
    for (size_t number = 0; number < model->part_count; number++) {
        TRY(collect_rows(ctx, model, number));
        model_part *part = &model->parts[number];
        training_set *data = &part->data;
        soil_property *properties = POOL_NEW(&model->memory, soil_property, data->property_count);
        if (!(data->properties = properties)) return OUT_OF_MEMORY(ctx);
        for (size_t p = 0; p < data->property_count; p++) {
            soil_property *property = &model->properties[part->slots[p]];
            if (is_new)
                TRY(property_settle(ctx, model->recipe.options, data->values[p], data->spectra->count,
                                    property));
            properties[p] = *property;
        }
        if (is_new) TRY(learn_part(ctx, part->data));
        const learner *method = model->recipe.method;
        if (method->open) TRY(method->open(ctx, &model->memory, data, &part->state));
    }
    return LOAM_OK;
}

loam_status model_open(loam_context *ctx, loam_model *model)
{
    return build_parts(ctx, model, false);
}

loam_status model_learn(loam_context *ctx, loam_model *model)
{
    const soil_library *library = &model->library;
    model->learned = store_new(&model->memory);
    model->properties = POOL_NEW(&model->memory, soil_property, library->property_count);
    if (model->memory.failed) return OUT_OF_MEMORY(ctx);
    if (!model->recipe.method->chooses_steps || !has_room_for_steps(&library->spectra->grid))
        TRY(recipe_settle_steps(ctx, &model->memory, &library->spectra->grid, &model->recipe));
    for (size_t p = 0; p < library->property_count; p++)
        model->properties[p] = (soil_property){.name = library->names[p], .unit = library->units[p]};
    return build_parts(ctx, model, true);
}

loam_status model_train(loam_context *ctx, pool *owner, const model_recipe *recipe,
                        const soil_library *library, const loam_model **out)
{
    loam_model *model = pool_object(owner, sizeof *model);
    if (!model) return OUT_OF_MEMORY(ctx);
    model->recipe = *recipe;
    model->library = *library;
    *out = model;
    return model_learn(ctx, model);
}

loam_status loam_train(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                       size_t sheet_count, loam_options options, loam_model **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    loam_model *model = pool_object(&scratch, sizeof *model);
    if (!model) return OUT_OF_MEMORY(ctx);
    TRY(recipe_parse(ctx, &model->memory, options, &model->recipe));
    library_inputs inputs = {.source = source, .sheets = sheets, .sheet_count = sheet_count};
    TRY(library_load(ctx, &model->memory, &model->recipe, &inputs, &model->library));
    TRY(model_learn(ctx, model));
    if (source->stored_as != model->library.spectra->grid.signal)
        TRY(shelf_put(ctx, &(shelf){.store = model->learned}, STORED_SIGNAL, 1, 1,
                      &(double){source->stored_as}));
    *out = pool_disown(&scratch, model);
    return LOAM_OK;
}

void loam_model_free(loam_model *model)
{
    pool_object_free(model);
}
