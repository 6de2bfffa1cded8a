/* Ordering rows so that those that are near each other stay together. */
#ifndef LOAM_STUDY_COMPACT_ORDER_H
#define LOAM_STUDY_COMPACT_ORDER_H

#include "linear/matrix.h"

/* Halves the rows where they are widest, again and again, until there are `parts`: a power of two, no more
 * than the rows. Part p then has the rows from order[p * rows / parts]. */
loam_status compact_order(loam_context *ctx, matrix_view rows, size_t parts, size_t *order);

#endif
