/* A browser is slow with a million rows, so the page of a large batch holds a part of its longest tables. */
#ifndef LOAM_CLI_REPORT_THINNING_H
#define LOAM_CLI_REPORT_THINNING_H

#include "report/page.h"

/* Which rows of a table of these parts go on the page, or NULL for all; check `owner` for failure. A table
 * that loses some gets a row in `thinned`. */
const bool *rows_on_page(pool *owner, const loam_table *table, const page_part *parts, size_t count,
                         loam_table *thinned);

/* How many samples have each verdict as their worst, in the whole batch. */
void count_verdicts(const loam_table *predictions, loam_table *out);

#endif
