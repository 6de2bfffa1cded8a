/* The bytes of a file, inflated if it is gzipped, or of a block of memory. */
#ifndef LOAM_FORMATS_BYTE_STREAM_H
#define LOAM_FORMATS_BYTE_STREAM_H

#include <stdint.h>
#include <zlib.h>

#include "base/context.h"

enum { HEAD_SIZE = 512 };

typedef struct {
    const unsigned char *bytes;
    size_t size;
} byte_span;

typedef struct {
    byte_span head;   /* The first bytes, HEAD_SIZE if there are that many, to tell the format by. */
    byte_span unread; /* Already in memory. */
    gzFile file;      /* The rest, or NULL. */
    int descriptor;
    size_t stored_size; /* 0 for a pipe. */
} byte_stream;

/* Messages of these calls, and of every reader, leave it to their caller to name the file. */
loam_status stream_open(loam_context *ctx, pool *owner, const char *path, byte_stream *out);
byte_stream stream_of_memory(const void *bytes, size_t size);

/* Gives fewer than `size` bytes only at the end. */
loam_status stream_read(loam_context *ctx, byte_stream *stream, void *to, size_t size, size_t *got);

/* All that is left, followed by a NUL. */
loam_status stream_read_all(loam_context *ctx, pool *owner, byte_stream *stream, byte_span *out);

/* The size of all its bytes, or SIZE_MAX if only reading will tell. */
size_t stream_size(const byte_stream *stream);

/* How much of the stored file has been read, from 0 to 1. */
double stream_progress(const byte_stream *stream);

#endif
