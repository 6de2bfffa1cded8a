/* Building tables. Rows and columns come into being as cells are set. A failed allocation is remembered,
 * so fill a table freely and end with table_status() or result_finish(). */
#ifndef LOAM_BASE_TABLE_H
#define LOAM_BASE_TABLE_H

#include "base/context.h"
#include "base/name_index.h"
#include "loamspec/table.h"

typedef struct {
    const char *name;
    const char *unit; /* From a sheet's row of units, or NULL. */
    double *numbers;  /* One of these two is set. */
    const char **texts;
    bool is_carried; /* Text from the input, in which -3.5 is a number and needs no guard. */
} table_column;

struct loam_table {
    pool memory;
    const char *name;
    size_t rows, capacity, column_count;
    table_column *columns;
    size_t *file_rows; /* For messages: each row's number in its file, or NULL. */
};

/* NULL if memory runs out; the setters and table_status() accept that. */
loam_table *table_new(pool *owner, const char *name);
loam_status table_status(loam_context *ctx, const loam_table *table);

/* Appends a column, even if the name is taken, and returns its index for the setters. */
size_t table_add_column(loam_table *table, const char *name, bool is_text);
void table_set_number(loam_table *table, size_t row, size_t column, double value);
void table_set_text(loam_table *table, size_t row, size_t column, const char *text);

/* Records where a row stands in its file. Call it for every row, in order. */
void table_set_file_row(loam_table *table, size_t row, size_t file_row);

/* The index of the column of that name, added on first use. */
size_t table_named_column(loam_table *table, const char *name, bool is_text);

/* Set a cell by name, adding the column on first use. Text is copied. */
void table_put_number(loam_table *table, size_t row, const char *column, double value);
void table_put_text(loam_table *table, size_t row, const char *column, const char *text);

/* Appends an empty column of the same kind as `like`, and copies a cell into one such. */
size_t table_add_like(loam_table *table, const char *name, const table_column *like);
void table_set_like(loam_table *table, size_t row, size_t column, const table_column *from, size_t from_row);

/* Appends `count` rows from `first`, matching columns by name and adding those that `table` lacks. */
void table_append(loam_table *table, const loam_table *from, size_t first, size_t count);

/* Appends the rows whose text in the column `key` is among `names`, in the order of those. */
void table_append_in_order(loam_table *table, const loam_table *from, const char *key,
                           const name_index *names);

/* The index that a row added at the end will have. */
size_t table_next_row(const loam_table *table);

/* Appends a row to a table of `item` and `value`, the form of `info`. */
PRINTF_LIKE(3) void table_put_fact(loam_table *table, const char *item, const char *format, ...);

/* NULL if memory runs out; the calls below accept that. */
loam_result *result_new(pool *owner);

/* The result's table of that name, added on first use. */
loam_table *result_table(loam_result *result, const char *name);

/* Moves the spectra that a result is about from `owner` to the result, for its charts (loamspec/charts.h). */
struct loam_spectra;
void result_keep_spectra(loam_result *result, pool *owner, struct loam_spectra *spectra);
const struct loam_spectra *result_spectra(const loam_result *result);

loam_status result_status(loam_context *ctx, const loam_result *result);

/* Checks every table, and hands the result from `owner` to the caller. */
loam_status result_finish(loam_context *ctx, pool *owner, loam_result *result, loam_result **out);

#endif
