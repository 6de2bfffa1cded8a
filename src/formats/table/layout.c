#include "formats/table/layout.h"

#include <string.h>

#include "base/statistics.h"
#include "formats/input_limits.h"
#include "formats/table/top_rows.h"
#include "formats/text/xlsx.h"
#include "spectra/units.h"

enum { MOST_HEADING_ROWS = 3 };

loam_status table_open(loam_context *ctx, pool *owner, byte_stream *stream, const read_settings *settings,
                       record_reader *out)
{
    if (stream->head.size >= 4 && memcmp(stream->head.bytes, "\xD0\xCF\x11\xE0", 4) == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "it is an old (.xls) or locked Office file; save it as XLSX or CSV");
    if (!is_zip(stream->head)) return records_open(ctx, owner, stream, settings->encoding, 0, out);
    byte_span workbook, text;
    TRY(stream_read_all(ctx, owner, stream, &workbook));
    TRY(xlsx_to_text(ctx, owner, workbook, settings->sheet, &text));
    *stream = stream_of_memory(text.bytes, text.size);
    TRY(records_open(ctx, owner, stream, "UTF-8", XLSX_SEPARATOR, out));
    out->is_workbook = true;
    return LOAM_OK;
}

loam_status find_sheet_header(loam_context *ctx, pool *owner, record_reader *reader, cell_list *out)
{
    SCOPED_POOL(scratch);
    sample *top;
    TRY(take_sample(ctx, &scratch, reader, &top));
    size_t row = sheet_header_row(reader, top);
    TRY(make_header(ctx, owner, reader, top, row, out));
    step_over(reader, row + 1);
    return LOAM_OK;
}

/* Whether the labels rise or fall from column to column, as the values of a spectrum do not. */
static bool is_plainly_bands(const table_layout *layout)
{
    if (layout->family_count == 0) return false;
    const band_family *family = &layout->families[0];
    return family->grid.bands >= MANY_BANDS && !family->was_sorted &&
           axis_low(&family->grid) >= LEAST_POSITION;
}

/* Above the positions there may be a row of units, or of the column numbers that R and pandas make up. */
static loam_status find_row_header(loam_context *ctx, pool *owner, const record_reader *reader,
                                   const sample *top, size_t *row, table_layout *out)
{
    size_t first = first_full_row(top, 4);
    for (size_t r = first; r < min_size(first + MOST_HEADING_ROWS, top->count); r++) {
        table_layout candidate = {.kind = LAYOUT_ROWS};
        TRY(make_header(ctx, owner, reader, top, r, &candidate.header));
        TRY(find_band_families(ctx, owner, &candidate.header, &candidate.families, &candidate.family_count));
        if (r == first || is_plainly_bands(&candidate)) *out = candidate, *row = r;
        if (out->family_count && axis_low(&out->families[0].grid) > 2) break;
    }
    return LOAM_OK;
}

loam_status find_layout(loam_context *ctx, pool *owner, record_reader *reader, const char *id_label,
                        table_layout *out)
{
    SCOPED_POOL(scratch);
    sample *top;
    TRY(take_sample(ctx, &scratch, reader, &top));
    size_t row = 0;
    TRY(find_row_header(ctx, owner, reader, top, &row, out));
    if (!is_plainly_bands(out)) TRY(find_long_layout(ctx, owner, reader, top, id_label, out));
    if (out->kind == LAYOUT_ROWS) TRY(find_column_layout(ctx, owner, reader, top, row, id_label, out));
    if (out->kind != LAYOUT_ROWS) return LOAM_OK;
    if (out->family_count == 0) {
        out->kind = LAYOUT_SHEET;
        return find_sheet_header(ctx, owner, reader, &out->header);
    }
    /* Two stray numbers or a few depths beside a spectrum are no second range. */
    while (out->family_count > 1 && out->families[out->family_count - 1].grid.bands < MANY_BANDS)
        out->family_count--;
    step_over(reader, row + 1);
    return LOAM_OK;
}

loam_status check_row_width(loam_context *ctx, const cell_list *header, const cell_list *cells, size_t row)
{
    if (used_width(cells) <= header->count && cells->count >= used_width(header)) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu has %zu cell%s, but the header has %zu", row, cells->count,
                plural(cells->count), header->count);
}

loam_status check_other_columns(loam_context *ctx, size_t count)
{
    if (count <= MOST_OTHER_COLUMNS) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "it has %zu columns that are not bands; the limit is %d", count,
                MOST_OTHER_COLUMNS);
}
