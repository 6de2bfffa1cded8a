/* A sheet's cells as numbers and as labels. docs/files.md states the rules. */
#ifndef LOAM_FORMATS_LAB_CELLS_H
#define LOAM_FORMATS_LAB_CELLS_H

#include "base/table.h"

/* The column with this name, or else the only one that differs from it in case; NOT_FOUND if none does. */
size_t sheet_column(const loam_table *sheet, const char *name);

/* A cell as trimmed text, NULL if it is empty. Sets `owner->failed` if memory runs out. */
const char *cell_text(pool *owner, const loam_table *sheet, size_t column, size_t row);

/* Reads the `used` rows of a column, NaN for gaps and for other rows, and notes what it substituted.
 * `unit` is "" if neither the sheet nor the column's name tells. */
loam_status column_numbers(loam_context *ctx, pool *owner, const loam_table *sheet, size_t column,
                           const bool *used, double **values, const char **unit);

#endif
