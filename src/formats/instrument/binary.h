/* Reading numbers out of a file's bytes, never past its end and whatever the host's byte order. */
#ifndef LOAM_FORMATS_INSTRUMENT_BINARY_H
#define LOAM_FORMATS_INSTRUMENT_BINARY_H

#include <stdint.h>

#include "formats/byte_stream.h"

/* Whether `count` items of `size` bytes from `offset` lie within the span. */
static inline bool span_holds(byte_span span, size_t offset, size_t count, size_t size)
{
    return offset <= span.size && count <= (span.size - offset) / size;
}

/* As much of that part as there is. */
byte_span span_part(byte_span span, size_t offset, size_t size);
bool span_starts_with(byte_span span, const char *text);

typedef enum {
    NUMBER_INT16,
    NUMBER_INT32,
    NUMBER_INT32_HIGH_WORD_FIRST,
    NUMBER_FLOAT,
    NUMBER_DOUBLE,
    NUMBER_HOST_DOUBLE /* Already decoded by a parser of text. */
} number_type;

static inline size_t number_size(number_type type)
{
    return type == NUMBER_INT16 ? 2 : type >= NUMBER_DOUBLE ? 8 : 4;
}

typedef struct {
    const void *bytes; /* NULL for no array. */
    number_type type;
    double scale;
    bool is_big_endian;
} number_array;

void decode_numbers(const number_array *array, size_t first, size_t count, double *out);

/* These give 0 past the end. The last three are little-endian. */
uint64_t unsigned_at(byte_span span, size_t offset, size_t size, bool is_big_endian);
double number_at(byte_span span, size_t offset, number_type type, bool is_big_endian);

static inline size_t u8_at(byte_span span, size_t offset)
{
    return unsigned_at(span, offset, 1, false);
}

static inline size_t u16_at(byte_span span, size_t offset)
{
    return unsigned_at(span, offset, 2, false);
}

static inline size_t u32_at(byte_span span, size_t offset)
{
    return unsigned_at(span, offset, 4, false);
}

/* The text up to a NUL, trimmed, in UTF-8; NULL if it is empty. */
const char *span_text(pool *owner, byte_span span);

#endif
