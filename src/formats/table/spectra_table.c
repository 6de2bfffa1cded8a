#include "formats/table/spectra_table.h"

#include "base/text.h"

void note_summaries(loam_context *ctx, const file_reading *file, const char *what, const char *const *labels,
                    size_t count)
{
    SCOPED_POOL(scratch);
    if (count)
        note(ctx, "%s: left out the %s%s %s, taken for a summary of the scans; rename any that is a scan",
             file->path, what, plural(count), text_list(&scratch, labels, count, 8));
}

static const char *separator_name(char separator)
{
    switch (separator) {
    case '\t':
        return "tabs";
    case ';':
        return "semicolons";
    case '|':
        return "bars";
    case ' ':
        return "spaces";
    default:
        return "commas";
    }
}

static loam_status describe_sheet(loam_context *ctx, const file_reading *file, record_reader *reader,
                                  const cell_list *header)
{
    SCOPED_POOL(scratch);
    loam_table *sheet;
    TRY(read_sheet_rows(ctx, &scratch, file->path, reader, header, &sheet));
    table_put_fact(file->facts, "layout", "a sheet of %zu row%s, without spectra", sheet->rows,
                   plural(sheet->rows));
    for (size_t c = 0; c < sheet->column_count; c++) {
        const table_column *column = &sheet->columns[c];
        const char *unit = column->unit ? column->unit : unit_in_name(&scratch, column->name);
        if (!unit) return OUT_OF_MEMORY(ctx);
        size_t filled = 0;
        for (size_t row = 0; row < sheet->rows; row++)
            filled += column->texts[row] && !is_missing_cell(column->texts[row]);
        table_put_fact(file->facts, "column", "%s: %zu value%s%s%s", column->name, filled, plural(filled),
                       *unit ? ", in " : "", unit);
    }
    return LOAM_OK;
}

loam_status read_spectra_table(loam_context *ctx, file_reading *file, byte_stream *stream)
{
    SCOPED_POOL(scratch);
    record_reader reader;
    table_layout layout;
    TRY(table_open(ctx, &scratch, stream, file->settings, &reader));
    TRY(find_layout(ctx, &scratch, &reader, file->settings->id_column, &layout));
    if (reader.is_workbook)
        table_put_fact(file->facts, "format", "XLSX workbook");
    else
        table_put_fact(file->facts, "format", "text in %s, separated by %s",
                       reader.decoder.name ? reader.decoder.name : "ASCII", separator_name(reader.separator));
    if (layout.kind == LAYOUT_ROWS) return read_scan_rows(ctx, file, &reader, &layout);
    if (layout.kind == LAYOUT_COLUMNS) return read_scan_columns(ctx, file, &reader, &layout);
    if (layout.kind == LAYOUT_LONG) return read_scan_cells(ctx, file, &reader, &layout);
    if (file->facts && layout.header.count > 1) return describe_sheet(ctx, file, &reader, &layout.header);

    return FAIL(ctx, LOAM_ERROR_INPUT,
                "it holds no spectra: neither a header nor a first column has band positions");
}
