/* Tables with a column per scan, of which a two-column file is the smallest. They are held whole. */
#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "formats/input_limits.h"
#include "formats/table/rows.h"
#include "formats/table/spectra_table.h"
#include "formats/table/strays.h"
#include "formats/text/decimal.h"

enum { VALUES_PER_BATCH = 1 << 18, MOST_FOOTER_BANDS = 15 };

typedef struct {
    pool *memory;
    file_reading *file;
    row_plan plan;
    double *axis, *values; /* `values` is [band][scan]. */
    size_t bands, room;
    size_t marked;           /* Positions written as 1,100 or 1.100. If all are, they are no decimals. */
    const char **first_gaps; /* Per scan: the message for its first cell that is no number. */
    size_t *gap_counts;
    bool *holds_positions, *is_summary;
    loam_signal signal;              /* If a row of headings names it. */
    size_t footer_row, footer_bands; /* Where the data end, and how many later rows look like data. */
} column_table;

static loam_status plan_columns(loam_context *ctx, column_table *table, const table_layout *layout,
                                char separator)
{
    size_t width = layout->value_end, first = layout->position_column + 1;
    if (width <= first) return FAIL(ctx, LOAM_ERROR_INPUT, "it has positions but no heading for any values");
    size_t *columns = POOL_NEW(table->memory, size_t, width - first);
    table->first_gaps = POOL_NEW(table->memory, const char *, width - first);
    table->gap_counts = POOL_NEW(table->memory, size_t, width - first);
    if (table->memory->failed) return OUT_OF_MEMORY(ctx);
    for (size_t c = first; c < width; c++) columns[c - first] = c;
    table->plan = (row_plan){.header = layout->header,
                             .separator = separator,
                             .number_count = width - first,
                             .text_count = 1,
                             .number_columns = columns,
                             .text_columns = &layout->position_column};
    return plan_rows(ctx, table->memory, &table->plan);
}

static loam_status make_room(loam_context *ctx, column_table *table)
{
    if (table->bands == MOST_BANDS || table->bands * table->plan.number_count > MOST_HELD_CELLS)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "it is past the limit of %d bands or %d values for a table with a column per scan",
                    MOST_BANDS, MOST_HELD_CELLS);
    if (table->bands < table->room) return LOAM_OK;
    table->room = 2 * table->room + 16;
    table->axis = pool_resize(table->memory, table->axis, table->room, sizeof(double));
    table->values =
        pool_resize(table->memory, table->values, table->room, table->plan.number_count * sizeof(double));
    return table->memory->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static loam_status count_gaps(loam_context *ctx, column_table *table, const double *values,
                              const text_record *record)
{
    SCOPED_POOL(scratch);
    cell_list cells = {0};
    for (size_t scan = 0; scan < table->plan.number_count; scan++) {
        if (!isnan(values[scan]) || table->gap_counts[scan]++ > 0) continue;
        if (!cells.cells) TRY(record_split(ctx, &scratch, record, table->plan.separator, &cells));
        refuse_split_cell(ctx, &table->plan, &cells, record->row, table->plan.number_columns[scan]);
        if (!(table->first_gaps[scan] = pool_text(table->memory, ctx->error))) return OUT_OF_MEMORY(ctx);
    }
    return LOAM_OK;
}

static loam_status take_row(loam_context *ctx, void *state, const parsed_rows *rows, size_t row,
                            const text_record *record)
{
    column_table *table = state;
    const char *label = rows->texts[row];
    double position;
    bool has_position = read_position(label, &position);
    if (table->footer_row) {
        table->footer_bands += has_position && !rows->problems[row] && !rows->gaps[row];
        if (table->footer_bands <= MOST_FOOTER_BANDS) return LOAM_OK;
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "row %zu is no band, but more bands follow; give each scan a file or a column of its own",
                    table->footer_row);
    }
    if (!has_position) {
        /* Some instruments write their settings below the data, after an empty line. */
        bool is_summary = is_summary_label("", label, "");
        if (is_summary)
            note(ctx, "%s: its bands end above row %zu (%s)", table->file->path, record->row, label);
        if (record->after_blank || is_summary) table->footer_row = record->row;
        if (table->footer_row) return LOAM_OK;
        return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu: '%.60s' is not a band position", record->row, label);
    }
    if (rows->problems[row]) return FAIL(ctx, LOAM_ERROR_INPUT, "%s", rows->problems[row]);
    if (position < table->file->settings->low || position > table->file->settings->high) return LOAM_OK;
    TRY(make_room(ctx, table));
    size_t scans = table->plan.number_count, band = table->bands++, recent = min_size(band, 2);
    table->axis[band] = position;
    table->marked += position < 100 && may_have_thousands_mark(label);
    if (axis_first_disorder(table->axis + band - recent, recent + 1) <= recent)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "row %zu: the position %g follows %g, but positions must rise or fall throughout",
                    record->row, position, table->axis[band - 1]);
    memcpy(table->values + band * scans, rows->numbers + row * scans, scans * sizeof(double));
    return rows->gaps[row] ? count_gaps(ctx, table, rows->numbers + row * scans, record) : LOAM_OK;
}

/* Some instruments give each scan a column of positions of its own. */
static loam_status find_repeated_positions(loam_context *ctx, column_table *table)
{
    size_t total = table->plan.number_count;
    if (!(table->holds_positions = POOL_NEW(table->memory, bool, total))) return OUT_OF_MEMORY(ctx);
    for (size_t scan = 1; scan + 1 < total; scan += 2) {
        size_t near = 0, equal = 0;
        for (size_t b = 0; b < table->bands && near == b; b++) {
            double difference = fabs(table->values[b * total + scan] - table->axis[b]);
            near += difference <= 0.1 * fabs(table->axis[b]);
            equal += difference == 0;
        }
        table->holds_positions[scan] = near == table->bands;
        if (near == table->bands && equal < near)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "column %zu holds other positions than the first; save such scans as separate files",
                        table->plan.number_columns[scan] + 1);
    }
    return LOAM_OK;
}

static loam_status find_summaries(loam_context *ctx, column_table *table)
{
    size_t total = table->plan.number_count, count = 0;
    const char **labels = POOL_NEW(table->memory, const char *, total);
    table->is_summary = POOL_NEW(table->memory, bool, total);
    if (table->memory->failed) return OUT_OF_MEMORY(ctx);
    const cell_list *header = &table->plan.header;
    for (size_t scan = LEAST_SUMMARISED; scan < total; scan++) {
        size_t column = table->plan.number_columns[scan];
        /* "Average" above every scan names the values. */
        if (strcmp(header->cells[column], header->cells[table->plan.number_columns[0]]) == 0) continue;
        table->is_summary[scan] =
            is_summary_label(header->cells[column - 1], header->cells[column], cell_at(header, column + 1));
        if (table->is_summary[scan]) labels[count++] = header->cells[column];
    }
    note_summaries(ctx, table->file, "column", labels, count);
    return LOAM_OK;
}

static loam_status scan_id(loam_context *ctx, pool *owner, const column_table *table, size_t scan,
                           const char **out)
{
    size_t total = table->plan.number_count, column = table->plan.number_columns[scan];
    const char *heading = table->plan.header.cells[column];
    bool is_paired = total > 2 && table->holds_positions[1];
    if (is_paired && !*heading) heading = table->plan.header.cells[column - 1];
    /* "Abs" above every scan would make replicates of them. */
    bool is_id = *heading && !(table->signal && signal_in_words(heading) == table->signal);
    if (total > 1 && is_id) return id_from_text(ctx, owner, table->file, heading, out);
    TRY(id_from_path(ctx, owner, table->file, out));
    if (total > 1) *out = pool_printf(owner, "%s_%zu", *out, (is_paired ? scan / 2 : scan) + 1);
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status deliver_columns(loam_context *ctx, const column_table *table, const spectral_grid *grid,
                                   size_t first, size_t end)
{
    SCOPED_POOL(scratch);
    size_t total = table->plan.number_count;
    loam_spectra scans = {.grid = *grid,
                          .values = pool_resize(&scratch, NULL, end - first, grid->bands * sizeof(double)),
                          .ids = POOL_NEW(&scratch, const char *, end - first)};
    if (!scans.values || !scans.ids) return OUT_OF_MEMORY(ctx);
    for (size_t scan = first; scan < end; scan++) {
        if (table->holds_positions[scan] || table->is_summary[scan]) continue;
        if (table->gap_counts[scan]) {
            set_error(ctx, "%s", table->first_gaps[scan]);
            bool may_skip = table->gap_counts[scan] == grid->bands || table->file->source->has_several_files;
            if (total == 1 || !may_skip) return LOAM_ERROR_INPUT;
            skip_in_file(ctx, table->file);
            continue;
        }
        TRY(scan_id(ctx, &scratch, table, scan, &scans.ids[scans.count]));
        double *values = spectrum_at(&scans, scans.count++);
        for (size_t b = 0; b < grid->bands; b++) values[b] = table->values[b * total + scan];
    }
    return deliver_scans(ctx, table->file, &scans, NULL);
}

loam_status read_scan_columns(loam_context *ctx, file_reading *file, record_reader *reader,
                              const table_layout *layout)
{
    SCOPED_POOL(memory);
    column_table table = {.memory = &memory, .file = file, .signal = layout->signal};
    TRY(plan_columns(ctx, &table, layout, reader->separator));
    TRY(visit_rows(ctx, &table.plan, reader, take_row, &table));
    if (table.bands == 0) return FAIL(ctx, LOAM_ERROR_INPUT, "its bands are all outside --range");
    size_t total = table.plan.number_count, step = max_size(1, VALUES_PER_BATCH / table.bands);
    TRY(find_repeated_positions(ctx, &table));
    for (size_t b = 0; table.marked == table.bands && b < table.bands; b++)
        table.axis[b] = round(1000 * table.axis[b]);
    TRY(find_summaries(ctx, &table));

    const char *heading = layout->header.cells[layout->position_column + 1];
    spectral_grid grid = {table.bands, table.axis, layout->unit, layout->signal};
    /* A lone "A" is absorbance beside "cm-1", but may otherwise be a sample's name. */
    if (total == 1 && !grid.signal && (grid.unit || strlen(heading) > 1))
        grid.signal = signal_in_words(heading);
    if (layout->heading_rows > 1 && !file->settings->id_column)
        note(ctx, "%s: of its %zu rows of headings, took the ids from row %zu; --id-column chooses by label",
             file->path, layout->heading_rows, layout->id_row);
    table_put_fact(file->facts, "layout", total == 1 ? "positions and values" : "a column per scan");
    for (size_t first = 0; first < total; first += step)
        TRY(deliver_columns(ctx, &table, &grid, first, min_size(first + step, total)));
    return LOAM_OK;
}
