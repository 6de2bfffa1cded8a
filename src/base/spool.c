#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/statistics.h"

enum { MOST_IN_MEMORY = 4 << 20 };

struct spool {
    pool memory;
    int descriptor;
    const char *folder;
    size_t in_file, in_memory; /* The file has the first bytes, and `tail` the rest. */
    char *tail;
};

spool *spool_new(pool *owner)
{
    spool *bytes = pool_object(owner, sizeof *bytes);
    if (bytes) bytes->tail = pool_resize(&bytes->memory, NULL, MOST_IN_MEMORY, 1);
    return bytes && bytes->tail ? bytes : NULL;
}

size_t spool_size(const spool *bytes)
{
    return bytes->in_file + bytes->in_memory;
}

static loam_status refuse(loam_context *ctx, const spool *bytes)
{
    return FAIL(ctx, LOAM_ERROR_OUTPUT,
                "cannot keep a temporary file in %s: %m; set TMPDIR to a folder with room", bytes->folder);
}

static void close_file(void *descriptor)
{
    close(*(int *)descriptor);
}

static loam_status open_file(loam_context *ctx, spool *bytes)
{
    /* Not /tmp, which is often memory too. */
    const char *folder = getenv("TMPDIR");
    bytes->folder = pool_text(&bytes->memory, folder && *folder ? folder : "/var/tmp");
    char *path = bytes->folder ? pool_printf(&bytes->memory, "%s/.loamspec-XXXXXX", bytes->folder) : NULL;
    if (!path) return OUT_OF_MEMORY(ctx);
    bytes->descriptor = open(bytes->folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    /* Network file systems have no nameless files. */
    if (bytes->descriptor < 0 && (bytes->descriptor = mkostemp(path, O_CLOEXEC)) >= 0) unlink(path);
    if (bytes->descriptor < 0) return refuse(ctx, bytes);
    return pool_adopt(&bytes->memory, &bytes->descriptor, close_file) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status spill(loam_context *ctx, spool *bytes)
{
    if (bytes->in_file == 0) TRY(open_file(ctx, bytes));
    for (size_t done = 0; done < bytes->in_memory;) {
        ssize_t written = write(bytes->descriptor, bytes->tail + done, bytes->in_memory - done);
        if (written < 0 && errno != EINTR) return refuse(ctx, bytes);
        if (written > 0) done += (size_t)written;
    }
    bytes->in_file += bytes->in_memory;
    bytes->in_memory = 0;
    return LOAM_OK;
}

loam_status spool_append(loam_context *ctx, spool *bytes, const void *from, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        if (bytes->in_memory == MOST_IN_MEMORY) TRY(spill(ctx, bytes));
        part = min_size(size - done, MOST_IN_MEMORY - bytes->in_memory);
        memcpy(bytes->tail + bytes->in_memory, (const char *)from + done, part);
        bytes->in_memory += part;
    }
    return LOAM_OK;
}

loam_status spool_read(loam_context *ctx, const spool *bytes, size_t offset, size_t size, void *to)
{
    char *next = to;
    while (size > 0 && offset < bytes->in_file) {
        ssize_t got = pread(bytes->descriptor, next, min_size(size, bytes->in_file - offset), (off_t)offset);
        if (got < 0 && errno == EINTR) continue;
        if (got <= 0) return refuse(ctx, bytes);
        next += got, offset += (size_t)got, size -= (size_t)got;
    }
    if (size > 0) memcpy(next, bytes->tail + (offset - bytes->in_file), size);
    return LOAM_OK;
}
