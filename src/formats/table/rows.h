/* Parsing a block of a table's rows into numbers and text, on the context's threads. */
#ifndef LOAM_FORMATS_TABLE_ROWS_H
#define LOAM_FORMATS_TABLE_ROWS_H

#include "formats/text/records.h"

/* Neighbouring columns that go to neighbouring places. */
typedef struct {
    enum { CELLS_IGNORED, CELLS_TEXT, CELLS_NUMBER } kind;
    size_t first, count; /* `first` is the place among a row's texts or numbers. */
} column_run;

typedef struct {
    cell_list header;
    char separator;
    size_t number_count, text_count;
    const size_t *number_columns, *text_columns;
    column_run *runs;
    size_t run_count;
} row_plan;

/* Makes the runs from the members before them. */
loam_status plan_rows(loam_context *ctx, pool *owner, row_plan *plan);

typedef struct {
    double *numbers;       /* [row][number]; NaN where the cell is no number. */
    const char **texts;    /* [row][text] */
    const char **problems; /* [row]: NULL, or why its width is wrong; it then has no numbers. */
    size_t *gaps;          /* [row]: how many of its numbers are NaN. */

    pool *memory; /* Set this and zero the rest to start. Each block replaces the last. */
    pool *text_memory;
    size_t room;
} parsed_rows;

/* How many of `count` rows to parse at once. Short rows under a wide header must not swell memory. */
size_t rows_that_fit(const row_plan *plan, size_t count);

loam_status parse_rows(loam_context *ctx, const row_plan *plan, const text_record *records, size_t count,
                       parsed_rows *rows);

/* Parses the rest of a table, and visits each row in order. */
typedef loam_status (*row_visitor)(loam_context *ctx, void *state, const parsed_rows *rows, size_t row,
                                   const text_record *record);
loam_status visit_rows(loam_context *ctx, const row_plan *plan, record_reader *reader, row_visitor visit,
                       void *state);

/* Fails, for a cell that should hold a number. The second is for a row that has been split already. */
loam_status refuse_cell(loam_context *ctx, const row_plan *plan, const text_record *record, size_t column);
loam_status refuse_split_cell(loam_context *ctx, const row_plan *plan, const cell_list *cells, size_t row,
                              size_t column);

#endif
