#include "study/validate/trial.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "model/stream/rounds.h"
#include "study/inputs.h"
#include "study/validate/figures.h"

enum { MOST_NOTES = 10 };

/* Models of nearly the same samples say nearly the same things, so each note is passed on once. Notes that
 * differ only in their numbers, or in the samples listed after a count, are the same note. One without a
 * place is about the validation itself, and is never too many. */
static void tell(loam_context *ctx, validation *run, const char *place, const char *text)
{
    char words[MESSAGE_SIZE];
    size_t length = 0, known = run->told.count;
    for (const char *c = text; *c && strncmp(c, "): ", 3) != 0; c++)
        if (!strchr("0123456789.", *c)) words[length++] = *c;
    words[length] = '\0';
    if ((place && known >= MOST_NOTES) || name_index_add(&run->told, words) != known) return;
    if (crew_place(ctx) == LEADER) {
        note(ctx, "%s%s%s", place ? place : "", place ? ": " : "", text);
    } else {
        parcel_put_text(&run->untold, place);
        parcel_put_text(&run->untold, text);
    }
}

typedef struct {
    loam_context *user;
    validation *run;
    const char *place;
} note_filter;

static void pass_new_note(const char *text, void *state)
{
    const note_filter *filter = state;
    tell(filter->user, filter->run, filter->place, text);
}

static void filter_notes(note_filter *filter, loam_context *inner)
{
    context_quiet(filter->user, inner);
    loam_context_set_callbacks(inner, pass_new_note, NULL, filter);
}

static loam_status finish_inner(const note_filter *filter, const loam_context *inner, loam_status status)
{
    if (adopt_status(filter->user, inner, status) == LOAM_ERROR_INPUT)
        locate_error(filter->user, "%s", filter->place);
    return status;
}

loam_status hold_groups_whole(loam_context *ctx, validation *run, bool *training)
{
    SCOPED_POOL(scratch);
    size_t rows = run->library.spectra->count, group_count;
    const size_t *groups = number_groups(&scratch, run->library.groups, rows, &group_count);
    bool *held = POOL_NEW(&scratch, bool, rows), split = false;
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++) held[groups[row]] |= !training[row];
    for (size_t row = 0; row < rows; row++) {
        split |= training[row] && held[groups[row]];
        training[row] = !held[groups[row]];
    }
    if (!split) return LOAM_OK;
    const char *text = pool_printf(
        &scratch,
        "some groups of --group %s are split; a held-out sample's whole group stays out of training",
        run->recipe.group);
    if (!text) return OUT_OF_MEMORY(ctx);
    tell(ctx, run, NULL, text);
    return LOAM_OK;
}

loam_status trial_train(loam_context *ctx, pool *owner, validation *run, const bool *wanted,
                        const char *place, const loam_model **out)
{
    soil_library *library = POOL_NEW(owner, soil_library, 1);
    if (!library) return OUT_OF_MEMORY(ctx);
    TRY(library_where(ctx, owner, &run->library, wanted, library));
    note_filter filter = {ctx, run, place};
    loam_context inner;
    filter_notes(&filter, &inner);
    return finish_inner(&filter, &inner, model_train(&inner, owner, &run->recipe, library, out));
}

static void record(const trial *batch, const loam_table *predicted, size_t sample, size_t property,
                   loam_table *to)
{
    const soil_library *samples = batch->samples;
    size_t row = table_next_row(to), from_row = sample * samples->property_count + property;
    table_put_text(to, row, "sample_id", samples->spectra->ids[sample]);
    table_put_text(to, row, "property", samples->names[property]);
    for (size_t c = 0; batch->tags && c < batch->tags->column_count; c++)
        copy_cell(batch->tags, 0, c, to, row);
    if (batch->groups) table_put_text(to, row, "group", batch->groups[sample]);
    table_put_number(to, row, "measured", samples->values[property][sample]);
    for (size_t c = 0; c < predicted->column_count; c++) {
        const char *name = predicted->columns[c].name;
        if (strcmp(name, "sample_id") != 0 && strcmp(name, "property") != 0 && strcmp(name, "measured") != 0)
            copy_cell(predicted, from_row, c, to, row);
    }
}

/* The nearest-neighbour errors by which this trial chose its size of neighbourhood. */
static void record_sizes(const trial *batch, const loam_table *sizes, loam_result *result)
{
    if (!sizes || batch->spikes || sizes->rows <= batch->samples->property_count) return;
    loam_table *to = result_table(result, "sizes");
    for (size_t from = 0; from < sizes->rows; from++) {
        size_t row = table_next_row(to);
        for (size_t c = 0; batch->tags && c < batch->tags->column_count; c++)
            copy_cell(batch->tags, 0, c, to, row);
        for (size_t c = 0; c < sizes->column_count; c++) copy_cell(sizes, from, c, to, row);
    }
}

loam_status trial_predict(loam_context *ctx, validation *run, const loam_model *model, const trial *batch)
{
    SCOPED_POOL(scratch);
    const soil_library *samples = batch->samples;
    loam_result *result = result_new(&scratch);
    if (!result) return OUT_OF_MEMORY(ctx);
    if (batch->tags) TRY(table_status(ctx, batch->tags));
    note_filter filter = {ctx, run, batch->place};
    loam_context inner;
    filter_notes(&filter, &inner);
    inner.crew = run->squad;
    TRY(finish_inner(
        &filter, &inner,
        predict_with_crew(&inner, model, samples->spectra, batch->spikes, run->predict_options, result)));
    if (crew_place(&inner) != LEADER) return LOAM_OK;
    const loam_table *predicted = result_table(result, "predictions");
    loam_table *predictions = result_table(run->result, "predictions");
    TRY(table_status(ctx, predicted));
    for (size_t sample = 0; sample < batch->scored; sample++)
        for (size_t p = 0; p < samples->property_count; p++)
            if (!isnan(samples->values[p][sample])) record(batch, predicted, sample, p, predictions);
    record_sizes(batch, loam_result_find(result, "validation"), run->result);
    return result_status(ctx, run->result);
}

static loam_status take_trials(loam_context *ctx, validation *run, size_t member)
{
    SCOPED_POOL(scratch);
    parcel box;
    TRY(crew_receive(ctx, member, &scratch, &box));
    parcel_take_result(&box, run->result);
    while (box.taken < box.size) {
        const char *place = parcel_take_text(&box);
        tell(ctx, run, place, parcel_take_text(&box));
    }
    return result_status(ctx, run->result);
}

loam_status trials_collect(loam_context *ctx, validation *run)
{
    if (crew_place(ctx) == LEADER) {
        for (size_t member = 1; member < crew_size(ctx); member++) TRY(take_trials(ctx, run, member));
        return LOAM_OK;
    }
    SCOPED_POOL(scratch);
    parcel box = {.owner = &scratch};
    TRY(result_status(ctx, run->result));
    if (run->untold.owner->failed) return OUT_OF_MEMORY(ctx);
    parcel_put_result(&box, run->result);
    parcel_put(&box, run->untold.bytes, run->untold.size);
    return crew_send(ctx, LEADER, &box);
}

loam_status trials_agree(loam_context *ctx, const soil_library *samples, const char *what)
{
    if (crew_size(ctx) == 1) return LOAM_OK;
    const loam_spectra *spectra = samples->spectra;
    uint64_t hash = 0;
    for (size_t row = 0; row < spectra->count; row++) {
        hash = XXH3_64bits_withSeed(spectra->ids[row], strlen(spectra->ids[row]), hash);
        hash = XXH3_64bits_withSeed(spectrum_at(spectra, row), spectra->grid.bands * sizeof(double), hash);
    }
    for (size_t p = 0; p < samples->property_count; p++)
        hash = XXH3_64bits_withSeed(samples->values[p], spectra->count * sizeof(double), hash);
    return crew_agree(ctx, hash, what);
}
