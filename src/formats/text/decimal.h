/* Decimal numbers to doubles and back: exactly as strtod and printf would, but quickly and in any locale. */
#ifndef LOAM_FORMATS_TEXT_DECIMAL_H
#define LOAM_FORMATS_TEXT_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>

enum {
    DECIMAL_OVERREAD = 24, /* The bytes past a number's end that decimal_read_run may look at. */
    DECIMAL_ROOM = 48      /* What decimal_write may touch. */
};

/* Reads up to `count` numbers, each followed by `separator` or by `end`, and returns how many. It stops at
 * anything else, and leaves `*text` at the next cell, which after the last is end + 1.
 * Decimal commas count as points unless the separator is a comma. `*end` must not be part of a number. */
size_t decimal_read_run(const char **text, const char *end, char separator, size_t count, double *out);

/* Whether all of a cell, spaces aside, is one finite number, with a decimal point or comma. It may have marks
 * between thousands, where they can be nothing else. */
bool decimal_read_cell(const char *cell, double *out);

/* Whether the mark that decimal_read_cell takes for a decimal one could as well part thousands, as in 1,250.
 */
bool may_have_thousands_mark(const char *cell);

/* Writes as "%.*g" does, with no NUL, and returns the end. */
char *decimal_write(char *to, double value, int digits);

/* Writes each with a comma after it. */
char *decimal_write_run(char *to, const double *values, size_t count, int digits);

#endif
