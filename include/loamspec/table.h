/** @file Tables of named columns, for laboratory sheets and for every result. */
#ifndef LOAMSPEC_TABLE_H
#define LOAMSPEC_TABLE_H

#include "core.h"

/** Columns of numbers (NaN where missing) or of UTF-8 text (NULL where missing), all of one length. */
typedef struct loam_table loam_table;

/** An empty table. `name` stands for it in messages, as a file's path would. */
LOAM_API loam_status loam_table_new(loam_context *ctx, const char *name, loam_table **out);
LOAM_API void loam_table_free(loam_table *table);

/** Appends a copy of a column. Shorter columns are padded with missing values. */
LOAM_API loam_status loam_table_add_numbers(loam_context *ctx, loam_table *table, const char *column,
                                            const double *values, size_t rows);
LOAM_API loam_status loam_table_add_texts(loam_context *ctx, loam_table *table, const char *column,
                                          const char *const *values, size_t rows);

LOAM_API const char *loam_table_name(const loam_table *table);
LOAM_API size_t loam_table_rows(const loam_table *table);
LOAM_API size_t loam_table_columns(const loam_table *table);
LOAM_API const char *loam_table_column_name(const loam_table *table, size_t column);

/** The index of the column with exactly this name, or loam_table_columns() if there is none. */
LOAM_API size_t loam_table_find(const loam_table *table, const char *column);

/** A column's cells, valid until the table changes. NULL if it is of the other kind, or absent. */
LOAM_API const double *loam_table_numbers(const loam_table *table, size_t column);
LOAM_API const char *const *loam_table_texts(const loam_table *table, size_t column);

/** The named tables that one call produced. The first is the main one. */
typedef struct loam_result loam_result;

LOAM_API void loam_result_free(loam_result *result);
LOAM_API size_t loam_result_count(const loam_result *result);
LOAM_API const loam_table *loam_result_table(const loam_result *result, size_t index);

/** The table of that name, or NULL. */
LOAM_API const loam_table *loam_result_find(const loam_result *result, const char *name);

#endif
