/* Delimited text as records, a block at a time. A record is a line, or more where a quoted cell has breaks.
 */
#ifndef LOAM_FORMATS_TEXT_RECORDS_H
#define LOAM_FORMATS_TEXT_RECORDS_H

#include "formats/byte_stream.h"
#include "formats/text/encoding.h"

typedef struct {
    const char *start, *end; /* Without the line break. DECIMAL_OVERREAD bytes follow. */
    size_t row;              /* From 1, as a spreadsheet would number it. */
    bool after_blank;        /* An empty row came just before. */
} text_record;

typedef struct {
    /* The current block, without empty rows. A caller may step over records. */
    text_record *records;
    size_t count;
    bool is_last_block;
    bool is_workbook; /* Its cells keep their columns, so no row is ragged. */
    char separator;   /* ' ' stands for any run of spaces and tabs. */

    pool *memory;
    byte_stream *stream;
    text_decoder decoder;
    char *text, *raw, line_end;
    size_t size, room, used, raw_size, rows, record_room;
    text_record *all_records;
    bool after_blank;
} record_reader;

/* Reads the first block and finds the separator, unless one is given. `encoding` may be NULL. */
loam_status records_open(loam_context *ctx, pool *owner, byte_stream *stream, const char *encoding,
                         char separator, record_reader *out);

/* Replaces the block with the next. Call it only until `is_last_block`. */
loam_status records_next(loam_context *ctx, record_reader *reader);

typedef struct {
    const char **cells; /* Trimmed, unquoted and without a formula guard. */
    size_t count;
} cell_list;

loam_status record_split(loam_context *ctx, pool *owner, const text_record *record, char separator,
                         cell_list *out);

/* The cell, or "" past the row's end. */
static inline const char *cell_at(const cell_list *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

/* Narrows the text to leave out spaces, no-break spaces and line breaks at its ends. */
const char *trim_cell(const char *text, size_t *size);

/* Empty, or a mark for a missing value such as NA or #N/A. */
bool is_missing_cell(const char *cell);

#endif
