#include "formats/output/write.h"

#include <string.h>
#include <zlib.h>

char *text_reserve(text_buffer *buffer, size_t more)
{
    if (buffer->size + more > buffer->room) {
        size_t room = 2 * (buffer->size + more);
        char *bytes = pool_resize(&buffer->memory, buffer->bytes, room, 1);
        if (!bytes) return NULL;
        buffer->bytes = bytes;
        buffer->room = room;
    }
    return buffer->bytes + buffer->size;
}

bool is_gzipped(const output_file *file)
{
    const char *extension = strrchr(file->name, '.');
    return extension && strcmp(extension, ".gz") == 0;
}

bool text_pack_for(text_buffer *buffer, const output_file *file)
{
    if (!is_gzipped(file)) return true;
    enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {0};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_in = (uInt)buffer->size;
    stream.avail_out = (uInt)deflateBound(&stream, buffer->size);
    char *packed = text_reserve(buffer, stream.avail_out);
    stream.next_in = (Bytef *)buffer->bytes;
    stream.next_out = (Bytef *)packed;
    bool done = packed && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    if (done) memmove(buffer->bytes, packed, buffer->size = stream.total_out);
    deflateEnd(&stream);
    return done;
}
