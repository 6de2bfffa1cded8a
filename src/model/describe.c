/* What `info` says about a model. */
#include <math.h>
#include <string.h>

#include "model/model.h"
#include "model/trust/intervals.h"

static void describe_recipe(const loam_model *model, loam_table *facts)
{
    const loam_spectra *spectra = model->library.spectra;
    const spectral_grid *grid = &spectra->grid;
    table_put_fact(facts, "library", "%zu samples", spectra->count);
    table_put_fact(facts, "spectra", "%s at %zu bands from %g to %g %s", signal_name(grid->signal),
                   grid->bands, grid->axis[0], grid->axis[grid->bands - 1], axis_unit_name(grid->unit));
    SCOPED_POOL(scratch);
    for (loam_options option = model->recipe.options; *option; option++) {
        size_t length = strcspn(*option, "=");
        const char *name = pool_text_part(&scratch, *option, length);
        if (name && strcmp(name, "property") != 0) table_put_fact(facts, name, "%s", *option + length + 1);
    }
    if (model->written_by) table_put_fact(facts, "written by", "%s", model->written_by);
    if (model->checksum) table_put_fact(facts, "checksum", "%s", model->checksum);
}

static void describe_property(const training_set *data, size_t p, size_t row, loam_table *table)
{
    const soil_property *property = &data->properties[p];
    double least, greatest;
    training_range(data, p, &least, &greatest);
    table_put_text(table, row, "property", property->name);
    table_put_text(table, row, "unit", property->unit);
    table_put_number(table, row, "samples", (double)data->spectra->count);
    if (data->recipe->group) table_put_number(table, row, "groups", (double)data->group_count);
    table_put_number(table, row, "least", least);
    table_put_number(table, row, "greatest", greatest);
    table_put_text(table, row, "transform", transform_name(property->transform));
    table_put_number(table, row, "low_bound", isfinite(property->low) ? property->low : NAN);
    table_put_number(table, row, "high_bound", isfinite(property->high) ? property->high : NAN);
}

loam_status loam_model_describe(loam_context *ctx, const loam_model *model, loam_result **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    loam_result *result = result_new(&scratch);
    describe_recipe(model, result_table(result, "model"));
    loam_table *properties = result_table(result, "properties");
    for (const model_part *part = model->parts; part < model->parts + model->part_count; part++) {
        for (size_t p = 0; p < part->data.property_count; p++)
            describe_property(&part->data, p, part->slots[p], properties);
        for (size_t p = 0; !model->recipe.method->has_own_intervals && p < part->data.property_count; p++)
            TRY(intervals_describe(ctx, &part->data, p, result));
        if (model->recipe.method->describe)
            TRY(model->recipe.method->describe(ctx, &part->data, part->state, result));
    }
    return result_finish(ctx, &scratch, result, out);
}
