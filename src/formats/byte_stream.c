#include "formats/byte_stream.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/statistics.h"
#include "formats/input_limits.h"

static void close_file(void *file)
{
    gzclose(file);
}

loam_status stream_open(loam_context *ctx, pool *owner, const char *path, byte_stream *out)
{
    *out = (byte_stream){.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (out->descriptor < 0) return FAIL(ctx, LOAM_ERROR_INPUT, "cannot be read: %m");
    struct stat about;
    if (fstat(out->descriptor, &about) == 0 && S_ISREG(about.st_mode))
        out->stored_size = (size_t)about.st_size;
    gzFile file = gzdopen(out->descriptor, "rb");
    if (!file) close(out->descriptor);
    out->file = pool_adopt(owner, file, close_file);
    unsigned char *head = POOL_NEW(owner, unsigned char, HEAD_SIZE);
    if (!out->file || !head) return OUT_OF_MEMORY(ctx);
    TRY(stream_read(ctx, out, head, HEAD_SIZE, &out->head.size));
    out->head.bytes = head;
    out->unread = out->head;
    return LOAM_OK;
}

byte_stream stream_of_memory(const void *bytes, size_t size)
{
    return (byte_stream){
        .head = {bytes, min_size(size, HEAD_SIZE)}, .unread = {bytes, size}, .stored_size = size};
}

loam_status stream_read(loam_context *ctx, byte_stream *stream, void *to, size_t size, size_t *got)
{
    *got = min_size(size, stream->unread.size);
    if (*got) {
        memcpy(to, stream->unread.bytes, *got);
        stream->unread = (byte_span){stream->unread.bytes + *got, stream->unread.size - *got};
    }
    if (!stream->file || *got == size) return LOAM_OK;
    *got += gzfread((char *)to + *got, 1, size - *got, stream->file);
    int problem;
    gzerror(stream->file, &problem);
    if (problem == Z_ERRNO) return FAIL(ctx, LOAM_ERROR_INPUT, "cannot be read: %m");
    if (problem == Z_MEM_ERROR) return OUT_OF_MEMORY(ctx);
    if (problem == Z_OK) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "its gzip data are %s",
                problem == Z_BUF_ERROR ? "cut off" : "damaged");
}

loam_status stream_read_all(loam_context *ctx, pool *owner, byte_stream *stream, byte_span *out)
{
    unsigned char *bytes = NULL;
    size_t size = 0, room = stream->stored_size + 1;
    while (room <= MOST_WHOLE_FILE_BYTES + 1 && size < room) {
        if (!(bytes = pool_resize(owner, bytes, room, 1))) return OUT_OF_MEMORY(ctx);
        size_t got;
        TRY(stream_read(ctx, stream, bytes + size, room - size, &got));
        size += got;
        if (size < room) {
            bytes[size] = '\0';
            *out = (byte_span){bytes, size};
            return LOAM_OK;
        }
        room = min_size(2 * room, MOST_WHOLE_FILE_BYTES + 1);
    }
    return FAIL(ctx, LOAM_ERROR_INPUT, "it is larger than the limit of %d MB for a file of its kind",
                MOST_WHOLE_FILE_BYTES / MEGABYTE);
}

size_t stream_size(const byte_stream *stream)
{
    return !stream->file || (stream->stored_size && gzdirect(stream->file)) ? stream->stored_size : SIZE_MAX;
}

double stream_progress(const byte_stream *stream)
{
    off_t at = stream->file && stream->stored_size ? lseek(stream->descriptor, 0, SEEK_CUR) : 0;
    return at > 0 && (size_t)at <= stream->stored_size ? (double)at / (double)stream->stored_size : 0;
}
