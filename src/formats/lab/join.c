#include "formats/lab/join.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "base/text.h"
#include "formats/lab/cells.h"
#include "formats/lab/condition.h"
#include "formats/lab/match.h"
#include "formats/lab/merging.h"
#include "formats/text/decimal.h"
#include "formats/text/records.h"

enum { LISTED_IDS = 10 };

typedef struct {
    pool *scratch;
    const lab_request *request;
    size_t count, sheet_count; /* `count` is of distinct spectra. */
    name_index ids;
    sheet_match *sheets;
    bool **used; /* [sheet][row]: it has a spectrum and meets the conditions. */
    bool *matched;
    bool are_own, has_several_files;
} joining;

static loam_status refuse_column(loam_context *ctx, const joining *join, const char *name)
{
    name_index headings = {.owner = join->scratch};
    for (size_t s = 0; s < join->sheet_count; s++)
        for (size_t c = 0; c < join->sheets[s].sheet->column_count; c++)
            name_index_add(&headings, join->sheets[s].sheet->columns[c].name);
    if (join->are_own && headings.count <= 1)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the spectra come without a column '%s'; give the laboratory's sheet with --lab", name);
    const char *advice = text_advice(join->scratch, name, headings.names, headings.count);
    if (join->sheet_count > 1)
        return FAIL(ctx, LOAM_ERROR_INPUT, "none of the sheets has a column '%s'; %s", name, advice);
    return FAIL(ctx, LOAM_ERROR_INPUT, "%s has no column '%s'; %s", join->sheets[0].sheet->name, name,
                advice);
}

/* Fails unless some sheet has the column, and none has it twice. */
static loam_status check_column(loam_context *ctx, const joining *join, const char *name)
{
    bool found = false;
    for (size_t s = 0; s < join->sheet_count; s++) {
        const loam_table *sheet = join->sheets[s].sheet;
        size_t column = sheet_column(sheet, name);
        if (column == NOT_FOUND) continue;
        found = true;
        for (size_t c = column + 1; c < sheet->column_count; c++)
            if (strcmp(sheet->columns[c].name, sheet->columns[column].name) == 0)
                return FAIL(ctx, LOAM_ERROR_INPUT, "%s: columns %zu and %zu are both called '%s'; rename one",
                            sheet->name, column + 1, c + 1, name);
    }
    return found ? LOAM_OK : refuse_column(ctx, join, name);
}

static loam_status refuse_strangers(loam_context *ctx, const joining *join)
{
    const sheet_match *first = &join->sheets[0];
    const char *ids[3];
    size_t count = 0;
    for (size_t row = 0; row < first->sheet->rows && count < COUNT_OF(ids); row++)
        if (first->ids[row]) ids[count++] = first->ids[row];
    return FAIL(
        ctx, LOAM_ERROR_INPUT,
        "the spectra and %s have no id in common: the spectra have %s, and its column '%s' has %s. "
        "Ids are text, so 007 is not 7; --lab-id-column, --id-column and --id-pattern choose them",
        first->sheet->name,
        text_list(join->scratch, join->ids.names, min_size(join->count, COUNT_OF(ids)), COUNT_OF(ids)),
        first->sheet->columns[first->id_column].name, text_list(join->scratch, ids, count, count));
}

static loam_status note_unmatched(loam_context *ctx, const joining *join)
{
    SCOPED_POOL(scratch);
    const char **alone = POOL_NEW(&scratch, const char *, join->count);
    if (!alone) return OUT_OF_MEMORY(ctx);
    size_t count = 0;
    for (size_t i = 0; i < join->count; i++)
        if (!join->matched[i]) alone[count++] = join->ids.names[i];
    if (count == join->count) return refuse_strangers(ctx, join);
    if (join->are_own && count == 0) return LOAM_OK;
    note(ctx, "joined %zu of %zu sample%s to laboratory rows", join->count - count, join->count,
         plural(join->count));
    if (count && !join->request->few_expected)
        note(ctx, "%zu sample%s no laboratory row: %s", count, count == 1 ? " has" : "s have",
             text_list(&scratch, alone, count, LISTED_IDS));
    for (size_t s = 0; s < join->sheet_count && !join->are_own; s++) {
        const sheet_match *match = &join->sheets[s];
        name_index unused = {.owner = &scratch};
        size_t nameless = 0;
        for (size_t row = 0; row < match->sheet->rows; row++) {
            nameless += !match->ids[row];
            if (match->ids[row] && match->spectrum[row] == NOT_FOUND)
                name_index_add(&unused, match->ids[row]);
        }
        if (unused.count)
            note(ctx, "%s: %zu id%s no spectrum: %s", match->sheet->name, unused.count,
                 unused.count == 1 ? " has" : "s have",
                 text_list(&scratch, unused.names, unused.count, LISTED_IDS));
        if (nameless)
            note(ctx, "%s: left out %zu row%s without an id", match->sheet->name, nameless, plural(nameless));
    }
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

/* Drops the rows that fail a condition. A sheet without the column follows the sheets that have it. */
static loam_status apply_condition(loam_context *ctx, joining *join, const char *condition)
{
    SCOPED_POOL(scratch);
    cell_condition test;
    TRY(condition_parse(ctx, &scratch, "where", condition, &test));
    bool *seen = POOL_NEW(&scratch, bool, join->count), *passed = POOL_NEW(&scratch, bool, join->count);
    if (!seen || !passed) return OUT_OF_MEMORY(ctx);
    TRY(check_column(ctx, join, test.column));
    name_index values = {.owner = &scratch};
    for (size_t s = 0; s < join->sheet_count; s++) {
        const sheet_match *match = &join->sheets[s];
        size_t column = sheet_column(match->sheet, test.column);
        for (size_t row = 0; column != NOT_FOUND && row < match->sheet->rows; row++) {
            if (!join->used[s][row]) continue;
            const char *cell = cell_text(&scratch, match->sheet, column, row);
            if (cell) name_index_add(&values, cell);
            join->used[s][row] = condition_holds(&test, cell);
            seen[match->spectrum[row]] = true;
            passed[match->spectrum[row]] |= join->used[s][row];
        }
    }
    size_t before = 0, left = 0;
    for (size_t i = 0; i < join->count; i++) {
        before += join->matched[i];
        left += join->matched[i] &= seen[i] ? passed[i] : test.negated;
    }
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    if (left == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT, "no sample meets --where %s; the column has %s%s", condition,
                    values.count ? text_list(&scratch, values.names, values.count, LISTED_IDS) : "no values",
                    condition == join->request->conditions[0]
                        ? ""
                        : " in the rows that meet the earlier --where, and all must hold");
    note(ctx, "--where %s keeps %zu of %zu samples", condition, left, before);
    return LOAM_OK;
}

static loam_status match_all(loam_context *ctx, joining *join, const loam_source *source)
{
    const lab_request *request = join->request;
    join->are_own = request->sheet_count == 0;
    join->sheet_count = join->are_own ? source->table_count : request->sheet_count;
    join->sheets = POOL_NEW(join->scratch, sheet_match, join->sheet_count);
    join->used = POOL_NEW(join->scratch, bool *, join->sheet_count);
    join->matched = POOL_NEW(join->scratch, bool, join->count);
    if (!join->sheets || !join->used || !join->matched) return OUT_OF_MEMORY(ctx);
    if (join->sheet_count == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the spectra come without laboratory values; give the sheet with --lab");
    for (size_t s = 0; s < join->sheet_count; s++) {
        const loam_table *sheet = join->are_own ? source->tables[s] : request->sheets[s];
        TRY(match_sheet(ctx, join->scratch, source, &join->ids, sheet, join->are_own, &join->sheets[s]));
        if (!(join->used[s] = POOL_NEW(join->scratch, bool, sheet->rows))) return OUT_OF_MEMORY(ctx);
        for (size_t row = 0; row < sheet->rows; row++)
            if ((join->used[s][row] = join->sheets[s].spectrum[row] != NOT_FOUND))
                join->matched[join->sheets[s].spectrum[row]] = true;
    }
    for (size_t p = 0; p < request->property_count; p++) TRY(check_column(ctx, join, request->properties[p]));
    for (size_t l = 0; l < request->label_count; l++) TRY(check_column(ctx, join, request->labels[l]));
    TRY(note_unmatched(ctx, join));
    for (size_t c = 0; c < request->condition_count; c++)
        TRY(apply_condition(ctx, join, request->conditions[c]));
    for (size_t s = 0; s < join->sheet_count; s++)
        for (size_t row = 0; row < join->sheets[s].sheet->rows; row++)
            join->used[s][row] = join->used[s][row] && join->matched[join->sheets[s].spectrum[row]];
    return LOAM_OK;
}

/* Two libraries that both number their soils from 1 must not be averaged into one. Each then has its own
 * table and sheet, and the sheets disagree on most of the ids that they share. */
static loam_status check_namesakes(loam_context *ctx, const joining *join, const sheet_values *parts,
                                   const char *name)
{
    enum { LEAST_SHARED_IDS = 3 };
    SCOPED_POOL(scratch);
    struct {
        const sheet_values *part;
        double value;
    } *firsts = pool_alloc(&scratch, join->count, sizeof *firsts);
    if (!firsts) return OUT_OF_MEMORY(ctx);
    for (size_t s = 0; s < join->sheet_count; s++) {
        size_t shared = 0, far = 0, example = 0;
        for (size_t row = 0; row < parts[s].count; row++) {
            double value = parts[s].values[row];
            size_t i = join->sheets[s].spectrum[row];
            if (isnan(value)) continue;
            if (!firsts[i].part) firsts[i].part = &parts[s], firsts[i].value = value;
            shared += firsts[i].part != &parts[s];
            if (firsts[i].part != &parts[s] && fabs(value - firsts[i].value) > 0.1 * fabs(value) &&
                far++ == 0)
                example = i;
        }
        if (shared >= LEAST_SHARED_IDS && 2 * far > shared)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "%s and %s seem to use the same ids for different soils: %s differs for %zu of the "
                        "%zu that they share, such as '%s'; give each library ids of its own",
                        firsts[example].part->sheet, parts[s].sheet, name, far, shared,
                        join->ids.names[example]);
    }
    return LOAM_OK;
}

/* The mean of each spectrum's values in every sheet. */
static loam_status join_property(loam_context *ctx, pool *owner, const joining *join, const char *name,
                                 double *means, const char **unit)
{
    SCOPED_POOL(scratch);
    sheet_values *parts = POOL_NEW(&scratch, sheet_values, join->sheet_count);
    size_t *counts = POOL_NEW(&scratch, size_t, join->count);
    bool *differs = POOL_NEW(&scratch, bool, join->count);
    const char **repeated = POOL_NEW(&scratch, const char *, join->count);
    if (!parts || !counts || !differs || !repeated) return OUT_OF_MEMORY(ctx);
    for (size_t s = 0; s < join->sheet_count; s++) {
        const loam_table *sheet = join->sheets[s].sheet;
        size_t column = sheet_column(sheet, name);
        if (column == NOT_FOUND) {
            note(ctx, "%s has no column '%s'", sheet->name, name);
            continue;
        }
        parts[s] = (sheet_values){.sheet = sheet->name, .count = sheet->rows};
        TRY(column_numbers(ctx, &scratch, sheet, column, join->used[s], &parts[s].values, &parts[s].unit));
    }
    TRY(merge_units(ctx, name, parts, join->sheet_count, unit));
    if (join->has_several_files) TRY(check_namesakes(ctx, join, parts, name));
    if (!(*unit = pool_text(owner, *unit))) return OUT_OF_MEMORY(ctx);

    size_t repeat_count = 0;
    for (size_t i = 0; i < join->count; i++) means[i] = NAN;
    for (size_t s = 0; s < join->sheet_count; s++)
        for (size_t row = 0; row < parts[s].count; row++) {
            double value = parts[s].values[row];
            if (isnan(value)) continue;
            size_t i = join->sheets[s].spectrum[row];
            if (counts[i] > 0 && fabs(value - means[i]) > 1e-12 * fabs(value) && !differs[i])
                differs[i] = true, repeated[repeat_count++] = join->ids.names[i];
            means[i] = counts[i]++ ? means[i] + (value - means[i]) / (double)counts[i] : value;
        }
    if (repeat_count)
        note(ctx, "%zu repeated id%s different values of %s, which were averaged: %s", repeat_count,
             repeat_count == 1 ? " has" : "s have", name,
             text_list(&scratch, repeated, repeat_count, LISTED_IDS));
    return LOAM_OK;
}

static loam_status join_label(loam_context *ctx, pool *owner, const joining *join, const char *name,
                              const char **labels)
{
    SCOPED_POOL(scratch);
    name_index torn = {.owner = &scratch};
    for (size_t s = 0; s < join->sheet_count; s++) {
        const sheet_match *match = &join->sheets[s];
        size_t column = sheet_column(match->sheet, name);
        for (size_t row = 0; column != NOT_FOUND && row < match->sheet->rows; row++) {
            const char *cell = join->used[s][row] ? cell_text(&scratch, match->sheet, column, row) : NULL;
            /* "None" may well be a treatment. */
            if (!cell || (is_missing_cell(cell) && strcasecmp(cell, "None") != 0)) continue;
            size_t i = match->spectrum[row];
            if (!labels[i])
                labels[i] = pool_text(owner, cell);
            else if (strcmp(labels[i], cell) != 0)
                name_index_add(&torn, join->ids.names[i]);
        }
    }
    if (torn.count)
        note(ctx, "%zu repeated id%s more than one %s, and the first was kept: %s", torn.count,
             torn.count == 1 ? " has" : "s have", name,
             text_list(&scratch, torn.names, torn.count, LISTED_IDS));
    return scratch.failed || owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

/* Spreads an entry per distinct id over the spectra. A row's id never has a higher number than the row. */
static void spread(void *entries, size_t size, const size_t *id_of_row, size_t count)
{
    for (size_t row = count; row-- > 0;)
        memmove((char *)entries + row * size, (char *)entries + id_of_row[row] * size, size);
}

loam_status lab_join(loam_context *ctx, pool *owner, const loam_source *source, const loam_spectra *spectra,
                     const lab_request *request, lab_values *out)
{
    SCOPED_POOL(scratch);
    joining join = {.scratch = &scratch,
                    .request = request,
                    .ids.owner = &scratch,
                    .has_several_files = source->has_several_files};
    size_t count = spectra->count, *id_of_row = POOL_NEW(&scratch, size_t, count);
    for (size_t row = 0; id_of_row && row < count; row++)
        id_of_row[row] = name_index_add(&join.ids, spectra->ids[row]);
    if (!id_of_row || scratch.failed) return OUT_OF_MEMORY(ctx);
    join.count = join.ids.count;
    TRY(match_all(ctx, &join, source));

    *out = (lab_values){POOL_NEW(owner, bool, count), POOL_NEW(owner, double *, request->property_count),
                        POOL_NEW(owner, const char *, request->property_count),
                        POOL_NEW(owner, const char **, request->label_count)};
    if (!out->matched || !out->values || !out->units || !out->labels) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row++) out->matched[row] = join.matched[id_of_row[row]];
    for (size_t p = 0; p < request->property_count; p++) {
        if (!(out->values[p] = POOL_NEW(owner, double, count))) return OUT_OF_MEMORY(ctx);
        TRY(join_property(ctx, owner, &join, request->properties[p], out->values[p], &out->units[p]));
        spread(out->values[p], sizeof(double), id_of_row, count);
    }
    for (size_t l = 0; l < request->label_count; l++) {
        if (!(out->labels[l] = POOL_NEW(owner, const char *, count))) return OUT_OF_MEMORY(ctx);
        TRY(join_label(ctx, owner, &join, request->labels[l], out->labels[l]));
        spread(out->labels[l], sizeof(char *), id_of_row, count);
    }
    return LOAM_OK;
}
