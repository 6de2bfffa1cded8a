/* What stands beside a table's spectra and could pass for part of them. */
#ifndef LOAM_FORMATS_TABLE_STRAYS_H
#define LOAM_FORMATS_TABLE_STRAYS_H

#include <stdbool.h>
#include <stddef.h>

/* Of the numbers that head some columns, in the table's order, marks those before and after a run of bands
 * that do not fit its grid, such as a year or a depth. */
void mark_stray_positions(const double *positions, size_t count, bool *is_stray);

/* Whether a label that follows some scans, such as "Mean", is that of a summary of them. `previous` and
 * `next` are the labels on either side, or "". */
bool is_summary_label(const char *previous, const char *label, const char *next);

/* One scan has no summary, so a lone "Mean" is a spectrum that the user wants. */
enum { LEAST_SUMMARISED = 2 };

#endif
