#include <math.h>
#include <string.h>

#include "base/text.h"
#include "formats/lab/join.h"
#include "spectra/quality/screen.h"
#include "study/extend/extend.h"
#include "study/inputs.h"

enum { LISTED_IDS = 10 };

typedef struct {
    pool *scratch;
    const loam_model *old;
    const library_inputs *inputs;
    soil_library added; /* With the old library's properties, in their units. */
    size_t *rows;       /* [added sample]: its row in the grown library, or NOT_FOUND. */
    size_t count;       /* Of the grown library. */
} growth;

/* The user's --where, or else those of the recipe that the new sheets have a column for. */
static void choose_conditions(loam_context *ctx, const growth *job, loam_options options,
                              lab_request *request)
{
    request->conditions = option_texts(job->scratch, options, "where", &request->condition_count);
    if (request->condition_count) return;
    size_t count;
    const char **conditions = option_texts(job->scratch, job->old->recipe.options, "where", &count);
    request->conditions = conditions;
    for (size_t c = 0; conditions && c < count; c++) {
        size_t length = strcspn(conditions[c], "=");
        while (length > 0 && strchr("! ", conditions[c][length - 1])) length--;
        const char *column = pool_text_part(job->scratch, conditions[c], length);
        if (column && inputs_have_column(job->inputs, column))
            conditions[request->condition_count++] = conditions[c];
        else
            note(ctx, "the old model's --where %s is not applied: the new samples lack that column",
                 conditions[c]);
    }
}

static loam_status join_values(loam_context *ctx, growth *job, loam_options options)
{
    const soil_library *old = &job->old->library;
    const char *group = job->old->recipe.group;
    size_t count = job->added.spectra->count;
    job->added.groups = POOL_NEW(job->scratch, const char *, count);
    lab_request request = {.sheets = job->inputs->sheets,
                           .sheet_count = job->inputs->sheet_count,

                           .labels = &group,
                           .label_count = group && inputs_have_column(job->inputs, group)};
    choose_conditions(ctx, job, options, &request);
    if (job->scratch->failed) return OUT_OF_MEMORY(ctx);
    lab_values joined;
    TRY(library_join_more(ctx, job->scratch, old, job->inputs->source, job->added.spectra, request, &joined));
    job->added.values = joined.values;

    if (request.label_count) job->added.groups = joined.labels[0];
    if (group && !request.label_count)
        note(ctx, "the new samples have no column '%s', so each counts as a group of its own", group);
    for (size_t p = 0; p < old->property_count; p++)
        if (!joined.units[p])
            note(ctx, "the new samples have no column '%s', so it keeps its old library", old->names[p]);
    return LOAM_OK;
}

/* Gives each new sample that can be used its row: that of its namesake in the library, if it has one. */
static loam_status place_samples(loam_context *ctx, growth *job)
{
    const loam_spectra *old = job->old->library.spectra, *added = job->added.spectra;
    name_index ids = {.owner = job->scratch}, flawed = {.owner = job->scratch};
    for (size_t row = 0; row < old->count; row++) name_index_add(&ids, old->ids[row]);
    job->rows = POOL_NEW(job->scratch, size_t, added->count);
    if (job->scratch->failed) return OUT_OF_MEMORY(ctx);
    size_t measured = 0;
    job->count = old->count;
    for (size_t i = 0; i < added->count; i++) {
        job->rows[i] = NOT_FOUND;
        size_t row = name_index_find(&ids, added->ids[i]);
        bool has_value = has_any_value(&job->added, i);
        if (!has_value && !(job->old->recipe.scale_on_all && row == NOT_FOUND)) continue;
        if (added->flaws && added->flaws[i]) {
            name_index_add(&flawed, added->ids[i]);
            continue;
        }
        job->rows[i] = row == NOT_FOUND ? job->count++ : row;
        measured += has_value;
    }
    if (flawed.count)
        note(ctx, "left out %zu sample%s without a sound scan (see check, or use --allow): %s", flawed.count,
             plural(flawed.count), text_list(job->scratch, flawed.names, flawed.count, LISTED_IDS));
    if (measured) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT,
                "no new sample has both a sound scan and a value, so there is nothing to add");
}

/* Two batches that both number their soils from 1 must not overwrite each other. */
static loam_status check_namesakes(loam_context *ctx, const growth *job, bool replaces)
{
    const loam_spectra *old = job->old->library.spectra, *added = job->added.spectra;
    const survey_plan *plan = survey_plan_new(job->scratch, &old->grid, 0, old->grid.bands);
    name_index repeated = {.owner = job->scratch}, unlike = {.owner = job->scratch};
    for (size_t i = 0; plan && i < added->count; i++) {
        if (job->rows[i] >= old->count) continue;
        name_index_add(&repeated, added->ids[i]);
        judged_scan pair[2];
        survey_scan(ctx, plan, spectrum_at(old, job->rows[i]), &pair[0].survey);
        survey_scan(ctx, plan, spectrum_at(added, i), &pair[1].survey);
        if (!replaces && judge_scans(pair, 2, ~(1U << FAULT_DISAGREES)) == 0)
            name_index_add(&unlike, added->ids[i]);
    }
    if (job->scratch->failed) return OUT_OF_MEMORY(ctx);
    if (unlike.count)
        return FAIL(
            ctx, LOAM_ERROR_INPUT,
            "the library already has %s, but scanned so differently that they may be other soils; give the "
            "new samples ids of their own, or add --replace",
            text_list(job->scratch, unlike.names, unlike.count, LISTED_IDS));
    if (repeated.count)
        note(ctx, "%zu sample%s in the library already; the new scans and values replace the old: %s",
             repeated.count, repeated.count == 1 ? " was" : "s were",
             text_list(job->scratch, repeated.names, repeated.count, LISTED_IDS));
    return LOAM_OK;
}

/* A gap leaves the value or the group that the row has. */
static void put_sample(pool *owner, const soil_library *from, size_t sample, soil_library *to, size_t row)
{
    memcpy(spectrum_at(to->spectra, row), spectrum_at(from->spectra, sample),
           to->spectra->grid.bands * sizeof(double));
    to->spectra->ids[row] = pool_text(owner, from->spectra->ids[sample]);
    if (from->groups[sample]) to->groups[row] = pool_text(owner, from->groups[sample]);
    for (size_t p = 0; p < to->property_count; p++)
        if (!isnan(from->values[p][sample])) to->values[p][row] = from->values[p][sample];
}

static loam_status merge(loam_context *ctx, pool *owner, const growth *job, grown_library *out)
{
    const soil_library *old = &job->old->library;
    size_t properties = old->property_count;
    soil_library *all = &out->library;
    *all = (soil_library){.spectra = spectra_new(owner, &old->spectra->grid, job->count),
                          .property_count = properties,
                          .names = POOL_NEW(owner, const char *, properties),
                          .units = POOL_NEW(owner, const char *, properties),
                          .values = POOL_NEW(owner, double *, properties),
                          .groups = POOL_NEW(owner, const char *, job->count)};
    out->is_new = POOL_NEW(owner, bool, job->count);
    for (size_t p = 0; p < properties && !owner->failed; p++) {
        all->names[p] = pool_text(owner, old->names[p]);
        all->units[p] = pool_text(owner, old->units[p]);
        all->values[p] = POOL_NEW(owner, double, job->count);
        for (size_t row = 0; all->values[p] && row < job->count; row++) all->values[p][row] = NAN;
    }
    if (!all->spectra || owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < old->spectra->count; row++) put_sample(owner, old, row, all, row);
    for (size_t i = 0; i < job->added.spectra->count; i++) {
        if (job->rows[i] == NOT_FOUND) continue;
        for (size_t p = 0; p < properties; p++)
            out->is_new[job->rows[i]] |=
                !isnan(job->added.values[p][i]) && job->added.values[p][i] != all->values[p][job->rows[i]];
        put_sample(owner, &job->added, i, all, job->rows[i]);
    }
    library_complete_rows(ctx, &job->old->recipe, all);
    size_t more = job->count - old->spectra->count;
    note(ctx, "added %zu sample%s to the library's %zu", more, plural(more), old->spectra->count);
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

loam_status grow_library(loam_context *ctx, pool *owner, const loam_model *old, const library_inputs *inputs,
                         loam_options options, grown_library *out)
{
    SCOPED_POOL(scratch);
    growth job = {.scratch = &scratch,
                  .old = old,
                  .inputs = inputs,
                  .added.property_count = old->library.property_count};
    bool replaces = false;
    TRY(option_switch(ctx, options, "replace", &replaces));
    gather_request request;
    TRY(model_gathering(ctx, old, &request));
    TRY(screened_gather(ctx, &scratch, inputs->source, &request, options, &job.added.spectra));
    TRY(join_values(ctx, &job, options));
    TRY(place_samples(ctx, &job));
    TRY(check_namesakes(ctx, &job, replaces));
    return merge(ctx, owner, &job, out);
}
