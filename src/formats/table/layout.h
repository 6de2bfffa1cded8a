/* Finding a table's header, below any title, and the way that its spectra run. */
#ifndef LOAM_FORMATS_TABLE_LAYOUT_H
#define LOAM_FORMATS_TABLE_LAYOUT_H

#include "formats/read_settings.h"
#include "formats/table/headings.h"

typedef enum {
    LAYOUT_SHEET,   /* No spectra. */
    LAYOUT_ROWS,    /* A row per scan. */
    LAYOUT_COLUMNS, /* A column per scan, beside a column of positions. */
    LAYOUT_LONG     /* A row for each band of each scan. */
} layout_kind;

typedef struct {
    layout_kind kind;
    cell_list header;      /* A heading per column, "" where there is none. */
    band_family *families; /* For rows. */
    size_t family_count;
    size_t id_column, value_column; /* For long tables, which have the next and the last two as well. */
    /* For columns: */
    size_t position_column, value_end;
    size_t heading_rows, id_row; /* How many rows could hold the ids, and which row of the file does. */
    loam_axis_unit unit;         /* As the lines above the positions state them. */
    loam_signal signal;
} table_layout;

/* Opens delimited text or a workbook. */
loam_status table_open(loam_context *ctx, pool *owner, byte_stream *stream, const read_settings *settings,
                       record_reader *out);

/* Each leaves the reader at the first row below the header. */
loam_status find_sheet_header(loam_context *ctx, pool *owner, record_reader *reader, cell_list *out);
loam_status find_layout(loam_context *ctx, pool *owner, record_reader *reader, const char *id_label,
                        table_layout *out);

/* Reads a cell of the column of positions. */
bool read_position(const char *cell, double *position);

/* Fails unless the row has a cell per heading. Empty cells past the last heading do not count. */
loam_status check_row_width(loam_context *ctx, const cell_list *header, const cell_list *cells, size_t row);

/* Fails past the limit on columns that are not bands. */
loam_status check_other_columns(loam_context *ctx, size_t count);

#endif
