#include "formats/text/encoding.h"

#include <errno.h>
#include <jansson.h>
#include <stdint.h>
#include <string.h>
#include <uchardet.h>

#include "base/headroom.h"
#include "base/statistics.h"

enum { SAMPLE_SIZE = 1024 };

bool is_plain_ascii(const char *bytes, size_t size)
{
    unsigned char seen = 0;
    for (size_t i = 0; i < size; i++) seen |= (unsigned char)(bytes[i] | (bytes[i] - 1));
    return seen < 0x80;
}

static bool is_utf8(const char *bytes, size_t size)
{
    errno = 0;
    json_t *text = json_stringn(bytes, size);
    json_decref(text);
    return text || errno == ENOMEM; /* It allocates only for text that it has found valid. */
}

static bool ends_word(char byte)
{
    return byte > 0 && byte < 'A';
}

/* uchardet is slow and a table is mostly digits, so it sees only the words that are not ASCII. */
static const char *name_encoding(pool *owner, const char *bytes, size_t size)
{
    char sample[SAMPLE_SIZE];
    size_t used = 0;
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && !ends_word(bytes[end])) end++;
        if (is_plain_ascii(bytes + start, end - start)) continue;
        /* The last word may be cut off within a character. */
        if (used > 0 && (used + end - start >= SAMPLE_SIZE || end == size)) break;
        size_t length = min_size(end - start, SAMPLE_SIZE - 1);
        memcpy(sample + used, bytes + start, length);
        used += length;
        sample[used++] = ' ';
    }
    /* uchardet weighs odds, and misnames UTF-8 that has only an accent or two, as tables do. Text in another
     * encoding is almost never valid UTF-8, so that needs no guess. */
    if (is_utf8(sample, used)) return "UTF-8";
    errno = 0;
    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, sample, used);
    uchardet_data_end(detector);
    const char *name = errno == ENOMEM ? NULL : pool_text(owner, uchardet_get_charset(detector));
    uchardet_delete(detector);
    return name;
}

static void close_converter(void *converter)
{
    iconv_close(converter);
}

static loam_status open_converter(loam_context *ctx, text_decoder *decoder, const char *bytes, size_t size)
{
    bool given = decoder->name;
    /* Short of memory, uchardet throws and iconv says that it lacks the encoding. */
    if (!has_headroom(4 << 20)) return OUT_OF_MEMORY(ctx);
    if (!given && !(decoder->name = name_encoding(decoder->owner, bytes, size))) return OUT_OF_MEMORY(ctx);
    iconv_t converter = iconv_open("UTF-8", decoder->name);
    if ((intptr_t)converter != -1 &&
        !(decoder->converter = pool_adopt(decoder->owner, converter, close_converter)))
        return OUT_OF_MEMORY(ctx);
    if (decoder->converter && *decoder->name) return LOAM_OK;
    if (given)
        return FAIL(ctx, LOAM_ERROR_USAGE, "--encoding cannot be '%s'; 'iconv -l' lists the names",
                    decoder->name);
    return FAIL(ctx, LOAM_ERROR_INPUT, "it is in no known format; if it is text, add --encoding");
}

loam_status decode_text(loam_context *ctx, text_decoder *decoder, const char *bytes, size_t *size, char *to,
                        size_t *written)
{
    if (!decoder->converter) TRY(open_converter(ctx, decoder, bytes, *size));
    char *in = (char *)bytes, *out = to;
    size_t in_left = *size, out_left = MOST_BYTES_PER_BYTE * *size;
    bool failed = iconv(decoder->converter, &in, &in_left, &out, &out_left) == (size_t)-1 && errno != EINVAL;
    *size -= in_left;
    *written = (size_t)(out - to);
    if (memchr(to, '\0', *written))
        return FAIL(ctx, LOAM_ERROR_INPUT, "it is in no known format; if it is text, add --encoding");
    if (!failed) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "it is not text in %s throughout; name its encoding with --encoding",
                decoder->name);
}

const char *decode_label(pool *owner, const void *bytes, size_t size)
{
    size = strnlen(bytes, size);
    if (is_plain_ascii(bytes, size) || is_utf8(bytes, size)) return pool_text_part(owner, bytes, size);
    /* A few letters are too little for uchardet, and instruments run on Windows. */
    iconv_t converter = iconv_open("UTF-8//IGNORE", "WINDOWS-1252");
    if ((intptr_t)converter == -1) {
        owner->failed = true;
        return NULL;
    }
    size_t room = MOST_BYTES_PER_BYTE * size;
    char *text = POOL_NEW(owner, char, room + 1), *in = (char *)bytes, *out = text;
    if (text) iconv(converter, &in, &size, &out, &room);
    iconv_close(converter);
    return text;
}
