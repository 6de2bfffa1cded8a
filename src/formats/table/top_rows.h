/* The first rows of a table, from which its header and its layout are told. */
#ifndef LOAM_FORMATS_TABLE_TOP_ROWS_H
#define LOAM_FORMATS_TABLE_TOP_ROWS_H

#include "formats/table/layout.h"

enum { MOST_ROWS = 400, LEAST_ROWS = 8, MANY_BANDS = 16, LEAST_POSITION = 100 };

typedef struct {
    cell_list rows[MOST_ROWS];
    size_t count;
} sample;

loam_status take_sample(loam_context *ctx, pool *owner, const record_reader *reader, sample **out);
size_t filled_cells(const cell_list *row);
size_t used_width(const cell_list *row);
size_t number_cells(const cell_list *row);

/* The first row that is about as full as any. A title fills a cell or two. */
size_t first_full_row(const sample *top, size_t share_in_tenths);

/* Copies a row as the header. R's write.table gives no heading to its row names, which it quotes. */
loam_status make_header(loam_context *ctx, pool *owner, const record_reader *reader, const sample *top,
                        size_t row, cell_list *out);

void step_over(record_reader *reader, size_t rows);

/* Notes above the header, such as "Client,Smith", may be as full as a narrow sheet's header. */
size_t sheet_header_row(const record_reader *reader, const sample *top);

/* layout_columns.c and layout_long.c. If the table has that layout, each replaces `out` and leaves the reader
 * below the header. The first is given `out` as read from the header of bands in `header_row`, if there is
 * one. */
loam_status find_column_layout(loam_context *ctx, pool *owner, record_reader *reader, const sample *top,
                               size_t header_row, const char *id_label, table_layout *out);
loam_status find_long_layout(loam_context *ctx, pool *owner, record_reader *reader, const sample *top,
                             const char *id_label, table_layout *out);

#endif
