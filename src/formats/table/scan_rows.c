/* Tables with a row per scan, read a block at a time. */
#include <string.h>
#include <strings.h>

#include "base/name_index.h"
#include "base/statistics.h"
#include "base/text.h"
#include "formats/table/rows.h"
#include "formats/table/spectra_table.h"
#include "formats/table/strays.h"
#include "formats/text/decimal.h"
#include "spectra/units.h"

enum { PROGRESS_STEPS = 1000, IDS_PER_NOTE = 20, HIGHEST_VALUE = 150 };

typedef struct {
    pool *memory;
    file_reading *file;
    row_plan plan;
    spectral_grid grid;
    parsed_rows rows;
    size_t id_text; /* Among the plan's texts; NOT_FOUND if the rows are to be numbered. */
    loam_table *others;
    size_t seen;
    const char *empty_ids[IDS_PER_NOTE]; /* Rows without values, not yet named. */
    size_t empty_count;
    char last_label[80];
    name_index summaries; /* Their labels. */
} row_table;

static loam_status choose_family(loam_context *ctx, const file_reading *file, const table_layout *layout,
                                 const band_family **out)
{
    SCOPED_POOL(scratch);
    const band_family *families = *out = layout->families;
    if (layout->family_count == 1) return LOAM_OK;
    const char *block = file->settings->block,
               **names = POOL_NEW(&scratch, const char *, layout->family_count);
    if (!names) return OUT_OF_MEMORY(ctx);
    const spectral_grid *wanted = file->visitor->wanted;
    double best = 0;
    for (size_t f = 0; f < layout->family_count; f++) {
        const spectral_grid *grid = &families[f].grid;
        names[f] = families[f].name;
        table_put_fact(file->facts, "block", "%s: %zu bands from %g to %g", names[f], grid->bands,
                       grid->axis[0], grid->axis[grid->bands - 1]);
        double score = block    ? (strcasestr(names[f], block) ? 1.0 / (double)strlen(names[f]) : 0)
                       : wanted ? share_covered(grid, grid->unit, wanted)
                                : 0;
        if (score > best) best = score, *out = &families[f];
    }
    const char *list = text_list(&scratch, names, layout->family_count, 8);
    if (block && best == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it has no bands like '%s', only %s", block, list);
    if (!block)
        note(ctx, "%s has the ranges %s; read %s (--block chooses another)", file->path, list, (*out)->name);
    return LOAM_OK;
}

static loam_status plan_columns(loam_context *ctx, row_table *table, const table_layout *layout,
                                char separator)
{
    const band_family *family;
    TRY(choose_family(ctx, table->file, layout, &family));
    size_t twin = axis_first_disorder(family->grid.axis, family->grid.bands), first,
           width = layout->header.count;
    if (twin < family->grid.bands)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "columns %zu and %zu are both the band %g; does the table lack its header?",
                    family->columns[twin - 1] + 1, family->columns[twin] + 1, family->grid.axis[twin]);
    if (family->was_sorted && axis_high(&family->grid) < HIGHEST_VALUE)
        return FAIL(
            ctx, LOAM_ERROR_INPUT,
            "its first row, from %g to %g in no order, looks like a scan; add a header of band positions",
            axis_low(&family->grid), axis_high(&family->grid));
    if (family->stray_count)
        note(ctx, "%s: did not take the column%s %s for %s, being out of line with the others",
             table->file->path, plural(family->stray_count),
             text_list(table->memory, family->strays, family->stray_count, 8),
             family->stray_count == 1 ? "a band" : "bands");
    table->grid = family->grid;
    TRY(cut_to_range(ctx, table->file->settings, &table->grid, &first));

    bool *is_band = POOL_NEW(table->memory, bool, width);
    size_t *texts = POOL_NEW(table->memory, size_t, width), text_count = 0;
    if (!is_band || !texts) return OUT_OF_MEMORY(ctx);
    for (size_t f = 0; f < layout->family_count; f++)
        for (size_t b = 0; b < layout->families[f].grid.bands; b++)
            is_band[layout->families[f].columns[b]] = true;
    for (size_t c = 0; c < width; c++)
        if (!is_band[c]) texts[text_count++] = c;
    TRY(check_other_columns(ctx, text_count));
    table->plan = (row_plan){.header = layout->header,
                             .separator = separator,
                             .number_count = table->grid.bands,
                             .text_count = text_count,
                             .number_columns = family->columns + first,
                             .text_columns = texts};
    return plan_rows(ctx, table->memory, &table->plan);
}

static const char *text_heading(const row_table *table, size_t text)
{
    return table->plan.header.cells[table->plan.text_columns[text]];
}

/* Judges by the heading, then by the first rows: words are likelier ids than numbers, which are likelier than
 * a count of the rows. 0 for a column that cannot be the ids. */
static double id_score(const row_table *table, size_t text, size_t count)
{
    SCOPED_POOL(scratch);
    name_index distinct = {.owner = &scratch};
    size_t words = 0, fractions = 0, counting = 0, filled = 0;
    for (size_t row = 0; row < count; row++) {
        const char *cell = table->rows.texts[row * table->plan.text_count + text];
        if (is_missing_cell(cell)) continue;
        double value;
        bool is_number = decimal_read_cell(cell, &value);
        filled++;
        words += !is_number;
        fractions += is_number && value != trunc(value);
        counting += is_number && (value == (double)row || value == (double)row + 1);
        name_index_add(&distinct, cell);
    }
    int rank = id_heading_rank(text_heading(table, text));
    if (filled == 0) return 0;
    if (rank > 2) return 100 + rank;
    /* Replicates repeat an id a few times; a site or a depth repeats more, and would merge different soils.
     */
    double variety = (double)distinct.count / (double)filled;
    if (2 * filled < count || (text > 0 && rank == 0 && (variety < 1 || (words == 0 && text > 1)))) return 0;
    if (counting == count) return 1;
    return fractions > 0 && words == 0 && text > 0
               ? 0
               : 2 + rank * (variety > 0.2) + 2 * (variety > 0.2) + (words > 0);
}

static loam_status choose_id(loam_context *ctx, row_table *table, size_t count)
{
    const char *named = table->file->settings->id_column;
    size_t text_count = table->plan.text_count;
    const char **headings = POOL_NEW(table->memory, const char *, text_count);
    if (!headings) return OUT_OF_MEMORY(ctx);
    double best = 0;
    for (size_t t = 0; t < text_count; t++) {
        headings[t] = text_heading(table, t);
        double score = named ? strcmp(headings[t], named) == 0 : id_score(table, t, count);
        if (score > best) best = score, table->id_text = t;
    }
    if (named && best == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it has no column '%s' for --id-column; %s", named,
                    text_count ? text_advice(table->memory, named, headings, text_count)
                               : "it has only bands");
    const char *path = table->file->path, *chosen = best > 0 ? headings[table->id_text] : "";
    if (best == 0) note(ctx, "%s has no column of ids, so its rows are numbered", path);
    if (text_count > (best > 0) && !table->file->facts)
        note(ctx, "%s: beside its %zu bands it has the columns %s", path, table->grid.bands,
             text_list(table->memory, headings, text_count, 8));
    if (best > 0 && !named && text_count > 1 && strcasecmp(chosen, "sample_id") != 0)
        note(ctx, "%s: took the ids from column %zu ('%s'); --id-column chooses another", path,
             table->plan.text_columns[table->id_text] + 1, chosen);

    table_put_fact(table->file->facts, "layout", "a row per scan");
    table_put_fact(table->file->facts, "ids", best > 0 ? "column '%s'" : "row numbers%s", chosen);
    if (text_count > 1)
        table_put_fact(table->file->facts, "columns", "%s",
                       text_list(table->memory, headings, text_count, 40));
    table->others = source_add_table(table->file->source, path);
    table_add_column(table->others, chosen, true);
    for (size_t t = 0; t < text_count; t++)
        if (t != table->id_text) table_add_column(table->others, headings[t], true);
    return table_status(ctx, table->others);
}

static loam_status row_id(loam_context *ctx, pool *owner, const row_table *table, size_t row,
                          const text_record *record, const char **out)
{
    const file_reading *file = table->file;
    if (table->id_text == NOT_FOUND) {
        /* Rows of two tables must not pass for replicates. */
        const char *stem = "";
        if (file->source->has_several_files) TRY(id_from_path(ctx, owner, file, &stem));
        *out = pool_printf(owner, "%s%s%zu", stem, *stem ? "_" : "", table->seen);
        return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
    }
    const char *cell = table->rows.texts[row * table->plan.text_count + table->id_text];
    if (!*cell || strcmp(cell, "NA") == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu has no id in column %zu (%s)", record->row,
                    table->plan.text_columns[table->id_text] + 1, text_heading(table, table->id_text));
    return id_from_text(ctx, owner, file, cell, out);
}

static loam_status refuse_gaps(loam_context *ctx, const row_table *table, size_t row,
                               const text_record *record)
{
    const double *values = table->rows.numbers + row * table->grid.bands;
    size_t bands = table->grid.bands, gap = 0, first = 0, end = bands;
    while (!isnan(values[gap])) gap++;
    loam_status status = refuse_cell(ctx, &table->plan, record, table->plan.number_columns[gap]);
    while (isnan(values[first])) first++;
    while (isnan(values[end - 1])) end--;
    if (end - first + table->rows.gaps[row] == bands)
        set_error(ctx, "%s; --range %.10g:%.10g would leave out the bands that this row lacks", ctx->error,
                  table->grid.axis[first], table->grid.axis[end - 1]);
    return status;
}

static void name_empty_rows(loam_context *ctx, row_table *table)
{
    if (table->empty_count == 0) return;
    SCOPED_POOL(scratch);
    set_error(ctx, "%zu row%s without a spectrum: %s", table->empty_count, plural(table->empty_count),
              text_list(&scratch, table->empty_ids, table->empty_count, IDS_PER_NOTE));
    skip_in_file(ctx, table->file);
    table->file->source->skipped += table->empty_count - 1;
    table->empty_count = 0;
}

static bool is_wanted(const char *const *wanted, const char *name)
{
    while (wanted && *wanted && strcasecmp(*wanted, name) != 0) wanted++;
    return !wanted || *wanted;
}

/* Keeps the cells beside the bands, for a join. A row without an id holds the columns' units. */
static loam_status keep_others(loam_context *ctx, row_table *table, size_t row, const char *id,
                               size_t file_row)
{
    loam_table *others = table->others;
    size_t at = others->rows, column = 1;
    const char *const *wanted = table->file->source->wanted_columns;
    if (wanted && !*wanted) return LOAM_OK;
    if (id) table_set_text(others, at, 0, id);
    for (size_t t = 0; t < table->plan.text_count; t++) {
        const char *cell = table->rows.texts[row * table->plan.text_count + t];
        if (t == table->id_text) continue;
        if (*cell && id && is_wanted(wanted, others->columns[column].name))
            table_set_text(others, at, column, cell);
        if (!id) others->columns[column].unit = unit_in_cell(&others->memory, cell);
        column++;
    }
    if (id) table_set_file_row(others, at, file_row);
    return table_status(ctx, others);
}

static bool is_row_of_units(const row_table *table, size_t row)
{
    if (table->seen > 1 || table->rows.gaps[row] < table->grid.bands) return false;
    for (size_t t = 0; t < table->plan.text_count; t++)
        if (is_unit_cell(table->rows.texts[row * table->plan.text_count + t])) return true;
    return false;
}

/* Its id or, without one, its first text. */
static const char *row_label(const row_table *table, size_t row)
{
    const char *const *texts = table->rows.texts + row * table->plan.text_count;
    if (table->id_text != NOT_FOUND && *texts[table->id_text]) return texts[table->id_text];
    for (size_t t = 0; t < table->plan.text_count; t++)
        if (*texts[t]) return texts[t];
    return "";
}

/* Whether a row, of the `count` that have been parsed, sums up those above it. Call it for each in turn. */
static bool take_summary(row_table *table, size_t row, size_t count)
{
    const char *label = row_label(table, row), *next = row + 1 < count ? row_label(table, row + 1) : "";
    bool is_summary = table->seen >= LEAST_SUMMARISED && is_summary_label(table->last_label, label, next);
    if (is_summary) name_index_add(&table->summaries, label);
    *stpncpy(table->last_label, label, sizeof table->last_label - 1) = '\0';
    return is_summary;
}

/* Gives the row's id, or NULL if the row holds no scan. */
static loam_status take_row(loam_context *ctx, pool *owner, row_table *table, size_t row,
                            const text_record *record, const char **id)
{
    const parsed_rows *rows = &table->rows;
    table->seen++;
    *id = NULL;
    if (rows->problems[row]) return FAIL(ctx, LOAM_ERROR_INPUT, "%s", rows->problems[row]);
    if (is_row_of_units(table, row)) return keep_others(ctx, table, row, NULL, 0);
    /* Joined files repeat their header, whose labels would pass for values. */
    if (table->id_text != NOT_FOUND && *text_heading(table, table->id_text) &&
        strcmp(rows->texts[row * table->plan.text_count + table->id_text],
               text_heading(table, table->id_text)) == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu repeats the header; give the tables as separate files",
                    record->row);
    const char *name;
    TRY(row_id(ctx, owner, table, row, record, &name));
    if (rows->gaps[row] == table->grid.bands) {
        table->empty_ids[table->empty_count++] = name;
        if (table->empty_count == IDS_PER_NOTE) name_empty_rows(ctx, table);
        return LOAM_OK;
    }
    if (rows->gaps[row]) return refuse_gaps(ctx, table, row, record);
    *id = name;
    return keep_others(ctx, table, row, name, record->row);
}

static loam_status read_rows(loam_context *ctx, row_table *table, const text_record *records, size_t count)
{
    SCOPED_POOL(scratch);
    TRY(parse_rows(ctx, &table->plan, records, count, &table->rows));
    if (!table->others) TRY(choose_id(ctx, table, count));
    loam_spectra scans = {
        .grid = table->grid, .values = table->rows.numbers, .ids = POOL_NEW(&scratch, const char *, count)};
    if (!scans.ids) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row++) {
        if (take_summary(table, row, count)) continue;
        loam_status status = take_row(ctx, &scratch, table, row, &records[row], &scans.ids[scans.count]);
        if (status == LOAM_ERROR_INPUT && table->file->source->has_several_files)
            skip_in_file(ctx, table->file);
        else
            TRY(status);
        if (!scans.ids[scans.count]) continue;
        if (scans.count < row)
            memcpy(spectrum_at(&scans, scans.count), spectrum_at(&scans, row),
                   scans.grid.bands * sizeof(double));
        scans.count++;
    }
    name_empty_rows(ctx, table);
    return deliver_scans(ctx, table->file, &scans, NULL);
}

loam_status read_scan_rows(loam_context *ctx, file_reading *file, record_reader *reader,
                           const table_layout *layout)
{
    SCOPED_POOL(memory);
    row_table table = {.memory = &memory,
                       .file = file,
                       .rows.memory = &memory,
                       .id_text = NOT_FOUND,
                       .summaries.owner = &memory};
    TRY(plan_columns(ctx, &table, layout, reader->separator));
    for (;;) {
        for (size_t first = 0, count; first < reader->count; first += count) {
            count = rows_that_fit(&table.plan, reader->count - first);
            TRY(read_rows(ctx, &table, reader->records + first, count));
        }
        if (reader->is_last_block) break;
        double done = file->progress + file->share * stream_progress(reader->stream);
        TRY(checkpoint(ctx, "Reading", (size_t)(done * PROGRESS_STEPS), PROGRESS_STEPS));
        TRY(records_next(ctx, reader));
    }
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    note_summaries(ctx, file, "row", table.summaries.names, table.summaries.count);
    return table.seen ? LOAM_OK : FAIL(ctx, LOAM_ERROR_INPUT, "it has a header but no spectra");
}
