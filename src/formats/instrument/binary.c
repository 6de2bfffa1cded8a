#include "formats/instrument/binary.h"

#include <endian.h>
#include <string.h>

#include "base/statistics.h"
#include "formats/text/encoding.h"

enum { LONGEST_TEXT = 256 };

byte_span span_part(byte_span span, size_t offset, size_t size)
{
    offset = min_size(offset, span.size);
    return (byte_span){span.bytes + offset, min_size(size, span.size - offset)};
}

bool span_starts_with(byte_span span, const char *text)
{
    return span.size >= strlen(text) && memcmp(span.bytes, text, strlen(text)) == 0;
}

uint64_t unsigned_at(byte_span span, size_t offset, size_t size, bool is_big_endian)
{
    if (!span_holds(span, offset, 1, size)) return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | span.bytes[offset + (is_big_endian ? i : size - 1 - i)];
    return value;
}

static inline double decode_one(const unsigned char *bytes, number_type type, bool is_big_endian)
{
    union {
        uint16_t half;
        uint32_t word;
        uint64_t wide;
        float single;
        double full;
    } value;
    memcpy(&value, bytes, number_size(type));
    if (type == NUMBER_INT16) return (int16_t)(is_big_endian ? be16toh(value.half) : le16toh(value.half));
    if (type == NUMBER_DOUBLE) value.wide = is_big_endian ? be64toh(value.wide) : le64toh(value.wide);
    if (type >= NUMBER_DOUBLE) return value.full;
    value.word = is_big_endian ? be32toh(value.word) : le32toh(value.word);
    if (type == NUMBER_FLOAT) return value.single;
    return (int32_t)(type == NUMBER_INT32 ? value.word : value.word << 16 | value.word >> 16);
}

double number_at(byte_span span, size_t offset, number_type type, bool is_big_endian)
{
    return span_holds(span, offset, 1, number_size(type))
               ? decode_one(span.bytes + offset, type, is_big_endian)
               : 0;
}

void decode_numbers(const number_array *array, size_t first, size_t count, double *out)
{
    size_t size = number_size(array->type);
    const unsigned char *bytes = (const unsigned char *)array->bytes + first * size;
    double scale = array->scale;
    if (array->type == NUMBER_FLOAT && !array->is_big_endian) /* The usual case, as a vector loop. */
        for (size_t i = 0; i < count; i++) out[i] = scale * decode_one(bytes + 4 * i, NUMBER_FLOAT, false);
    else
        for (size_t i = 0; i < count; i++)
            out[i] = scale * decode_one(bytes + size * i, array->type, array->is_big_endian);
}

const char *span_text(pool *owner, byte_span span)
{
    if (span.size == 0) return NULL;
    const unsigned char *start = span.bytes,
                        *end = start + strnlen((const char *)start, min_size(span.size, LONGEST_TEXT));
    while (start < end && *start <= ' ') start++;
    while (start < end && end[-1] <= ' ') end--;
    return start < end ? decode_label(owner, start, (size_t)(end - start)) : NULL;
}
