/* Laboratory sheets. Every cell stays text until a join asks for numbers, since ids such as 007 are text. */
#include <string.h>

#include "formats/input_limits.h"
#include "formats/table/spectra_table.h"
#include "formats/text/decimal.h"
#include "loamspec/files.h"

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

static void take_units(loam_table *sheet, const cell_list *row)
{
    for (size_t c = 0; c < sheet->column_count; c++) {
        const char *unit = cell_at(row, c);
        size_t length = strlen(unit),
               wrapped = length > 2 && strchr("([", unit[0]) && strchr(")]", unit[length - 1]);
        if (!is_missing_cell(unit))
            sheet->columns[c].unit = pool_text_part(&sheet->memory, unit + wrapped, length - 2 * wrapped);
    }
}

static bool repeats_header(const cell_list *header, const cell_list *row)
{
    for (size_t c = 0; c < header->count; c++)
        if (strcmp(header->cells[c], cell_at(row, c)) != 0) return false;
    return true;
}

static loam_status take_row(loam_context *ctx, loam_table *sheet, const cell_list *header,
                            const text_record *record, char separator)
{
    SCOPED_POOL(scratch);
    cell_list cells;
    TRY(record_split(ctx, &scratch, record, separator, &cells));
    if (repeats_header(header, &cells)) return LOAM_OK;
    if (sheet->rows == 0 && is_row_of_units(&cells)) {
        take_units(sheet, &cells);
        return LOAM_OK;
    }
    /* A lone cell is a remark, or an id without values. In a longer row, a lost cell would shift the others.
     */
    if (cells.count > 1) TRY(check_row_width(ctx, header, &cells, record->row));
    size_t row = sheet->rows;
    if ((row + 1) * sheet->column_count > MOST_HELD_CELLS)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it has more than the limit of %d cells for a sheet",
                    MOST_HELD_CELLS);
    for (size_t c = 0; c < sheet->column_count; c++)
        table_set_text(sheet, row, c, *cell_at(&cells, c) ? cells.cells[c] : NULL);
    table_set_file_row(sheet, row, record->row);
    return table_status(ctx, sheet);
}

loam_status read_sheet_rows(loam_context *ctx, pool *owner, const char *path, record_reader *reader,
                            const cell_list *header, loam_table **out)
{
    loam_table *sheet = *out = table_new(owner, path);
    for (size_t c = 0; c < header->count; c++) table_add_column(sheet, header->cells[c], true);
    TRY(table_status(ctx, sheet));
    for (;;) {
        for (size_t r = 0; r < reader->count; r++)
            TRY(take_row(ctx, sheet, header, &reader->records[r], reader->separator));
        if (reader->is_last_block) return table_status(ctx, sheet);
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

loam_status loam_sheet_read(loam_context *ctx, const char *path, loam_options options, loam_table **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    read_settings settings;
    TRY(read_settings_parse(ctx, &scratch, options, &settings));
    byte_stream stream;
    loam_table *sheet;
    loam_status status = stream_open(ctx, &scratch, path, &stream);
    if (status == LOAM_OK) status = read_sheet(ctx, &scratch, path, &stream, &settings, &sheet);
    if (status == LOAM_ERROR_INPUT) locate_error(ctx, "%s", path);
    if (status == LOAM_OK) *out = pool_disown(&scratch, sheet);
    return status;
}
