/* How close predictions come to measured values. */
#ifndef LOAM_STUDY_VALIDATE_FIGURES_H
#define LOAM_STUDY_VALIDATE_FIGURES_H

#include "base/table.h"

/* Appends a row to `figures` for each distinct combination of the `keys`, in order of appearance. The keys
 * are columns of `predictions`, ending with NULL; a row that lacks one is left out. The figures are those of
 * `prediction` against `measured`, of the intervals if there are any, and with `nearest_too` of the
 * nearest-neighbour validation. */
loam_status summarise_by(loam_context *ctx, const loam_table *predictions, const char *const *keys,
                         bool nearest_too, loam_table *figures);

/* Copies a cell, adding the column to `to` on first use. */
void copy_cell(const loam_table *from, size_t from_row, size_t column, loam_table *to, size_t to_row);

#endif
