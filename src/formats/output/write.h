/* What the writers share. */
#ifndef LOAM_FORMATS_OUTPUT_WRITE_H
#define LOAM_FORMATS_OUTPUT_WRITE_H

#include <math.h>

#include "base/output_file.h"
#include "loamspec/files.h"

enum { MOST_DIGITS = 17 };

static inline loam_status check_digits(loam_context *ctx, int digits)
{
    if (digits >= 1 && digits <= MOST_DIGITS) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "--digits takes a whole number from 1 to 17, not %d", digits);
}

/* Counts and ranks are written in full, however few digits are asked for. */
static inline bool is_whole(double value)
{
    return fabs(value) < 1e15 && value == trunc(value);
}

static inline int digits_for(double value, int digits)
{
    return is_whole(value) ? MOST_DIGITS : digits;
}

/* Positions need enough digits to tell any two bands apart. */
static inline int axis_digits(int digits)
{
    return digits < 10 ? 10 : digits;
}

typedef struct {
    pool memory;
    char *bytes;
    size_t size, room;
} text_buffer;

/* The end of the text, with room for `more` bytes; NULL if memory runs out. */
char *text_reserve(text_buffer *buffer, size_t more);

/* Whether its name ends in .gz. */
bool is_gzipped(const output_file *file);

/* If so, makes the text one member of a gzip file, which may have any number of
 * them. False if memory runs out. */
bool text_pack_for(text_buffer *buffer, const output_file *file);

loam_status csv_add_rows(loam_context *ctx, output_file *file, const loam_table *rows, bool with_header,
                         int digits);

/* The first table goes straight to the file, and the others wait in spools. */
typedef struct json_writer json_writer;
json_writer *json_writer_new(pool *owner, output_file *file, int digits);
loam_status json_add_rows(loam_context *ctx, json_writer *writer, const loam_table *rows);
loam_status json_finish(loam_context *ctx, json_writer *writer);

#endif
