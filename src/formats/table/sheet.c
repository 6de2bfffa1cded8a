/* Laboratory sheets. Every cell stays text until a join asks for numbers, since ids such as 007 are text. */
#include <string.h>
#include <strings.h>

#include "base/name_index.h"
#include "base/options.h"
#include "formats/input_limits.h"
#include "formats/lab/cells.h"
#include "formats/table/spectra_table.h"
#include "formats/text/decimal.h"
#include "loamspec/files.h"

enum { MOST_ROWS_ABOVE_UNITS = 4 };

static bool is_row_of_units(const cell_list *row)
{
    size_t units = 0;
    double value;
    for (size_t c = 0; c < row->count; c++) {
        if (decimal_read_cell(row->cells[c], &value)) return false;
        units += is_unit_cell(row->cells[c]);
    }
    /* A first sample whose values are all missing may have a "g" in its id. */
    return units > (row->count > 0 && is_unit_cell(row->cells[0]));
}

typedef struct {
    loam_table *table;
    const record_reader *reader;
    const cell_list *header;
    size_t *columns; /* In the file, of each of the table's. */
} sheet_reading;

/* Leaves out the bands of a table that holds spectra too. */
static loam_status add_columns(loam_context *ctx, pool *scratch, sheet_reading *sheet)
{
    enum { LEAST_BANDS = 100, LEAST_POSITION = 170 };
    band_family *families;
    size_t family_count, width = sheet->header->count;
    TRY(find_band_families(ctx, scratch, sheet->header, &families, &family_count));
    bool *is_band = POOL_NEW(scratch, bool, width);
    sheet->columns = POOL_NEW(scratch, size_t, width);
    if (!is_band || !sheet->columns) return OUT_OF_MEMORY(ctx);
    for (size_t f = 0; f < family_count && families[f].grid.bands >= LEAST_BANDS; f++)
        for (size_t b = 0; b < families[f].grid.bands; b++)
            is_band[families[f].columns[b]] = families[f].grid.axis[b] >= LEAST_POSITION;
    size_t others = 0;
    for (size_t c = 0; c < width; c++) others += !is_band[c];
    TRY(check_other_columns(ctx, others));
    for (size_t c = 0; c < width; c++)
        if (!is_band[c] || c == 0)
            sheet->columns[table_add_column(sheet->table, sheet->header->cells[c], true)] = c;

    return table_status(ctx, sheet->table);
}

static bool repeats_header(const cell_list *header, const cell_list *row)
{
    for (size_t c = 0; c < header->count; c++)
        if (strcmp(header->cells[c], cell_at(row, c)) != 0) return false;
    return true;
}

static loam_status take_row(loam_context *ctx, const sheet_reading *sheet, const text_record *record)
{
    SCOPED_POOL(scratch);
    loam_table *table = sheet->table;
    cell_list cells;
    TRY(record_split(ctx, &scratch, record, sheet->reader->separator, &cells));
    if (repeats_header(sheet->header, &cells)) return LOAM_OK;
    size_t row = table->rows;
    /* Rows of methods or detection limits may come before a row that calls itself the units. */
    bool may_be_units =
        row == 0 || (row <= MOST_ROWS_ABOVE_UNITS && strncasecmp(cell_at(&cells, 0), "unit", 4) == 0);
    if (may_be_units && is_row_of_units(&cells)) {
        for (size_t c = 0; c < table->column_count; c++)
            table->columns[c].unit = unit_in_cell(&table->memory, cell_at(&cells, sheet->columns[c]));
        return LOAM_OK;
    }
    /* A lone cell is a remark, or an id without values. In a longer row, a lost cell would shift the others.
     */
    if (cells.count > 1 && !sheet->reader->is_workbook)
        TRY(check_row_width(ctx, sheet->header, &cells, record->row));
    if ((row + 1) * table->column_count > MOST_HELD_CELLS)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it has more than the limit of %d cells for a sheet",
                    MOST_HELD_CELLS);
    for (size_t c = 0; c < table->column_count; c++) {
        const char *cell = cell_at(&cells, sheet->columns[c]);
        table_set_text(table, row, c, *cell ? cell : NULL);
    }
    table_set_file_row(table, row, record->row);
    return table_status(ctx, table);
}

loam_status read_sheet_rows(loam_context *ctx, pool *owner, const char *path, record_reader *reader,
                            const cell_list *header, loam_table **out)
{
    SCOPED_POOL(scratch);
    sheet_reading sheet = {.table = *out = table_new(owner, path), .reader = reader, .header = header};
    TRY(add_columns(ctx, &scratch, &sheet));
    for (;;) {
        for (size_t r = 0; r < reader->count; r++) TRY(take_row(ctx, &sheet, &reader->records[r]));
        if (reader->is_last_block) return table_status(ctx, sheet.table);
        TRY(records_next(ctx, reader));
    }
}

loam_status read_sheet(loam_context *ctx, pool *owner, const char *path, byte_stream *stream,
                       const read_settings *settings, loam_table **out)
{
    SCOPED_POOL(scratch);
    record_reader reader;
    cell_list header;
    TRY(table_open(ctx, &scratch, stream, settings, &reader));
    TRY(find_sheet_header(ctx, &scratch, &reader, &header));
    TRY(read_sheet_rows(ctx, owner, path, &reader, &header, out));
    return (*out)->rows ? LOAM_OK : FAIL(ctx, LOAM_ERROR_INPUT, "it has a header but no rows");
}

/* Each sheet takes the renamings that fit it. A unit in the old name stays with the values. */
static loam_status rename_columns(loam_context *ctx, loam_options options, loam_table *sheet)
{
    size_t count;
    const char **pairs = option_texts(&sheet->memory, options, "rename", &count);
    for (size_t i = 0; pairs && i < count; i++) {
        const char *sign = strrchr(pairs[i], '=');
        if (!sign || sign == pairs[i] || !sign[1])
            return FAIL(ctx, LOAM_ERROR_USAGE, "--rename takes COLUMN=NAME, not '%s'", pairs[i]);
        const char *old = pool_text_part(&sheet->memory, pairs[i], (size_t)(sign - pairs[i]));
        size_t found = old ? sheet_column(sheet, old) : NOT_FOUND;
        if (found == NOT_FOUND) continue;
        table_column *column = &sheet->columns[found];
        const char *unit = unit_in_name(&sheet->memory, column->name);
        if (!column->unit && unit && *unit) column->unit = unit;
        note(ctx, "%s: read the column '%s' as %s", sheet->name, column->name, sign + 1);
        column->name = pool_text(&sheet->memory, sign + 1);
    }
    return table_status(ctx, sheet);
}

loam_status loam_sheet_read(loam_context *ctx, const char *path, loam_options options, loam_table **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    read_settings settings;
    TRY(read_settings_parse(ctx, &scratch, options, &settings));
    if (settings.lab_sheet) settings.sheet = settings.lab_sheet;
    byte_stream stream;
    loam_table *sheet;
    loam_status status = stream_open(ctx, &scratch, path, &stream);
    if (status == LOAM_OK) status = read_sheet(ctx, &scratch, path, &stream, &settings, &sheet);
    if (status == LOAM_OK) status = rename_columns(ctx, options, sheet);
    if (status == LOAM_ERROR_INPUT) locate_error(ctx, "%s", path);
    if (status == LOAM_OK) *out = pool_disown(&scratch, sheet);
    return status;
}
