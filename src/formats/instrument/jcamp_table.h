/* The tables of JCAMP-DX (McDonald and Wilks 1988), in plain (AFFN, PAC) and compressed (SQZ, DIF, DUP) form.
 */
#ifndef LOAM_FORMATS_INSTRUMENT_JCAMP_TABLE_H
#define LOAM_FORMATS_INSTRUMENT_JCAMP_TABLE_H

#include "base/context.h"

typedef struct {
    const char *start, *end; /* The lines below the label, without comments. A NUL or a label follows. */
    size_t first_line, points;
    double first, last, x_factor; /* For checking each line's position. */
} jcamp_table;

bool jcamp_is_compressed(const jcamp_table *table);

/* Decodes (X++(Y..Y)) with its checks. A doubt that spoils no value sets `warning`. */
loam_status jcamp_decode_values(loam_context *ctx, pool *owner, const jcamp_table *table, double *values,
                                const char **warning);

/* Decodes (XY..XY). */
loam_status jcamp_decode_pairs(loam_context *ctx, const jcamp_table *table, double *axis, double *values);

#endif
