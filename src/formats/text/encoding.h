/* Bytes to UTF-8: uchardet names any other encoding, unless --encoding does, and iconv converts. */
#ifndef LOAM_FORMATS_TEXT_ENCODING_H
#define LOAM_FORMATS_TEXT_ENCODING_H

#include <iconv.h>

#include "base/context.h"

typedef struct {
    pool *owner;      /* Set this, and `name` if the user gave one; zero the rest. */
    const char *name; /* Else found from the first bytes that are not ASCII. */
    iconv_t converter;
} text_decoder;

enum { MOST_BYTES_PER_BYTE = 3 };

/* Whether the bytes are ASCII without a NUL, and so need no decoding. */
bool is_plain_ascii(const char *bytes, size_t size);

/* Converts to `to`, which has room for MOST_BYTES_PER_BYTE times `*size`. A character that is cut off at
 * the end is left over: `*size` becomes the number of bytes used. */
loam_status decode_text(loam_context *ctx, text_decoder *decoder, const char *bytes, size_t *size, char *to,
                        size_t *written);

/* A name or label of at most `size` bytes, in UTF-8 or else Windows-1252; NULL if memory runs out. */
const char *decode_label(pool *owner, const void *bytes, size_t size);

#endif
