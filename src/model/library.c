#include "model/library.h"

#include <math.h>
#include <string.h>

#include "base/name_index.h"
#include "formats/lab/cells.h"
#include "formats/lab/merging.h"
#include "model/learner.h"

static void *pick_rows(pool *owner, const void *from, size_t size, const size_t *rows, size_t count)
{
    char *picked = pool_alloc(owner, count, size);
    for (size_t i = 0; picked && i < count; i++)
        memcpy(picked + i * size, (const char *)from + rows[i] * size, size);
    return picked;
}

/* All of library_rows but the spectra. */
static loam_status pick_columns(loam_context *ctx, pool *owner, soil_library from, const size_t *rows,
                                size_t count, soil_library *out)
{
    *out = from;
    out->values = POOL_NEW(owner, double *, from.property_count);
    out->labels = POOL_NEW(owner, const char **, from.label_count);
    out->groups = pick_rows(owner, from.groups, sizeof(char *), rows, count);
    for (size_t p = 0; out->values && p < from.property_count; p++)
        out->values[p] = pick_rows(owner, from.values[p], sizeof(double), rows, count);
    for (size_t l = 0; out->labels && l < from.label_count; l++)
        out->labels[l] = pick_rows(owner, from.labels[l], sizeof(char *), rows, count);
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

loam_status library_rows(loam_context *ctx, pool *owner, const soil_library *from, const size_t *rows,
                         size_t count, soil_library *out)
{
    loam_spectra *spectra = spectra_pick(owner, from->spectra, rows, count);
    TRY(pick_columns(ctx, owner, *from, rows, count, out));
    out->spectra = spectra;
    return LOAM_OK;
}

static size_t count_values(const soil_library *library, size_t row)
{
    size_t count = 0;
    for (size_t p = 0; p < library->property_count; p++) count += !isnan(library->values[p][row]);
    return count;
}

bool has_any_value(const soil_library *library, size_t row)
{
    return count_values(library, row) > 0;
}

bool has_every_value(const soil_library *library, size_t row)
{
    return count_values(library, row) == library->property_count;
}

static void note_gaps(loam_context *ctx, const model_recipe *recipe, const soil_library *library,
                      const bool *matched)
{
    size_t ungrouped = 0;
    for (size_t row = 0; row < library->spectra->count; row++)
        ungrouped += has_any_value(library, row) && !library->groups[row];
    if (recipe->group && ungrouped)
        note(ctx, "%zu sample%s no %s; each counts as a group of its own", ungrouped,
             ungrouped == 1 ? " has" : "s have", recipe->group);
    for (size_t p = 0; p < library->property_count; p++) {
        size_t gaps = 0;
        for (size_t row = 0; row < library->spectra->count; row++)
            gaps += matched[row] && isnan(library->values[p][row]);
        if (gaps)
            note(ctx, "%s is missing for %zu sample%s, left out of that property alone", library->names[p],
                 gaps, plural(gaps));
    }
}

void library_complete_rows(loam_context *ctx, const model_recipe *recipe, soil_library *library)
{
    if (!recipe->method->needs_complete_rows || !recipe->method->needs_complete_rows(recipe->options)) return;
    size_t dropped = 0;
    for (size_t row = 0; row < library->spectra->count; row++) {
        size_t gaps = library->property_count - count_values(library, row);
        for (size_t p = 0; gaps && p < library->property_count; p++) library->values[p][row] = NAN;
        dropped += gaps > 0 && gaps < library->property_count;
    }
    if (dropped)
        note(ctx, "this model needs every property, so %zu sample%s with a gap %s left out", dropped,
             plural(dropped), dropped == 1 ? "is" : "are");
}

static loam_status join_values(loam_context *ctx, pool *owner, const model_recipe *recipe,
                               const library_inputs *inputs, loam_spectra *spectra, soil_library *out)
{
    const char **labels = POOL_NEW(owner, const char *, inputs->label_count + 1);
    lab_request request = {.sheets = inputs->sheets,
                           .sheet_count = inputs->sheet_count,
                           .properties = recipe->properties,
                           .property_count = recipe->property_count,
                           .labels = labels,
                           .label_count = inputs->label_count + (recipe->group ? 1 : 0)};
    request.conditions = option_texts(owner, recipe->options, "where", &request.condition_count);
    const char **no_groups = POOL_NEW(owner, const char *, spectra->count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t l = 0; l < inputs->label_count; l++) labels[l] = inputs->labels[l];
    labels[inputs->label_count] = recipe->group;
    lab_values joined;
    TRY(lab_join(ctx, owner, inputs->source, spectra, &request, &joined));

    *out = (soil_library){.spectra = spectra,
                          .property_count = recipe->property_count,
                          .names = recipe->properties,
                          .units = joined.units,
                          .values = joined.values,
                          .groups = recipe->group ? joined.labels[inputs->label_count] : no_groups,
                          .label_count = inputs->label_count,
                          .labels = joined.labels};
    library_complete_rows(ctx, recipe, out);
    note_gaps(ctx, recipe, out, joined.matched);
    return LOAM_OK;
}

loam_status library_read(loam_context *ctx, pool *owner, pool *scratch, const model_recipe *recipe,
                         const library_inputs *inputs, size_t held_bytes, pending_library *out)
{
    screened_library *screened = &out->screened;
    TRY(screen_library(ctx, scratch, inputs->source, &recipe->gathering, held_bytes, screened));
    loam_spectra outline = {.grid = screened->scans->grid,
                            .count = screened->count,
                            .ids = pick_rows(scratch, screened->scans->tally.ids.names, sizeof(char *),
                                             screened->samples, screened->count)};
    loam_spectra *spectra = pool_copy(scratch, &outline, 1, sizeof outline);
    if (scratch->failed) return OUT_OF_MEMORY(ctx);
    return join_values(ctx, owner, recipe, inputs, spectra, &out->outline);
}

loam_status library_fill(loam_context *ctx, pool *owner, const pending_library *from, const size_t *rows,
                         size_t count, soil_library *out)
{
    SCOPED_POOL(scratch);
    const size_t *samples = pick_rows(&scratch, from->screened.samples, sizeof(size_t), rows, count);
    if (!samples) return OUT_OF_MEMORY(ctx);
    TRY(pick_columns(ctx, owner, from->outline, rows, count, out));
    return means_collect(ctx, owner, from->screened.scans, samples, count, NULL, &out->spectra);
}

loam_status library_load(loam_context *ctx, pool *owner, const model_recipe *recipe,
                         const library_inputs *inputs, soil_library *out)
{
    SCOPED_POOL(scratch);
    pending_library all;
    TRY(library_read(ctx, owner, &scratch, recipe, inputs, SIZE_MAX, &all));
    size_t total = all.outline.spectra->count, *rows = POOL_NEW(&scratch, size_t, total), count = 0;
    if (!rows) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++)
        if (recipe->scale_on_all || has_any_value(&all.outline, row)) rows[count++] = row;
    return library_fill(ctx, owner, &all, rows, count, out);
}

bool inputs_have_column(const library_inputs *inputs, const char *name)
{
    size_t count = inputs->sheet_count ? inputs->sheet_count : inputs->source->table_count;
    for (size_t s = 0; s < count; s++)
        if (sheet_column(inputs->sheet_count ? inputs->sheets[s] : inputs->source->tables[s], name) !=
            NOT_FOUND)
            return true;
    return false;
}

loam_status library_join_more(loam_context *ctx, pool *owner, const soil_library *library,
                              loam_source *source, const loam_spectra *spectra, lab_request request,
                              lab_values *out)
{
    size_t properties = library->property_count, present = 0;
    const char **names = POOL_NEW(owner, const char *, properties);
    const char **units = POOL_NEW(owner, const char *, properties);
    double **values = POOL_NEW(owner, double *, properties), *gaps = POOL_NEW(owner, double, spectra->count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < spectra->count; i++) gaps[i] = NAN;
    library_inputs inputs = {.source = source, .sheets = request.sheets, .sheet_count = request.sheet_count};
    for (size_t p = 0; p < properties; p++)
        if (inputs_have_column(&inputs, library->names[p])) names[present++] = library->names[p];
    if (present == 0 && request.sheet_count)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "%s has no column '%s'%s; if it has that under another name, add --rename COLUMN=%s",
                    request.sheets[0]->name, library->names[0],
                    properties > 1 ? ", nor any other of the model's" : "", library->names[0]);
    request.properties = present ? names : library->names; /* With none, the join says what is missing. */
    request.property_count = present ? present : 1;
    TRY(lab_join(ctx, owner, source, spectra, &request, out));
    for (size_t p = 0, j = 0; p < properties; p++) {
        values[p] = gaps;
        if (j == present || names[j] != library->names[p]) continue;
        sheet_values parts[] = {{"the model", library->units[p], library->values[p], library->spectra->count},
                                {"the new sheet", out->units[j], out->values[j], spectra->count}};
        TRY(merge_units(ctx, library->names[p], parts, COUNT_OF(parts), &units[p]));
        values[p] = out->values[j++];
    }
    out->values = values;
    out->units = units;
    return LOAM_OK;
}

size_t *number_groups(pool *owner, const char *const *names, size_t count, size_t *group_count)
{
    SCOPED_POOL(scratch);
    name_index seen = {.owner = &scratch};
    size_t *numbers = POOL_NEW(owner, size_t, count), *of_name = POOL_NEW(&scratch, size_t, count);
    *group_count = 0;
    for (size_t i = 0; numbers && !scratch.failed && i < count; i++) {
        size_t known = seen.count, name = names[i] ? name_index_add(&seen, names[i]) : NOT_FOUND;
        numbers[i] = name < known ? of_name[name] : (*group_count)++;
        if (name == known) of_name[name] = numbers[i];
    }
    owner->failed |= scratch.failed;
    return scratch.failed ? NULL : numbers;
}
