#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static loam_status cannot_write(loam_context *ctx, const output_file *file)
{
    return FAIL(ctx, LOAM_ERROR_OUTPUT, "cannot write %s: %s", file->name, strerror(errno));
}

static void abandon(void *argument)
{
    output_file *file = argument;
    if (file->descriptor >= 0) close(file->descriptor);
    if (file->partial) unlink(file->partial);
}

static loam_status open_partial(loam_context *ctx, pool *names, output_file *file, const struct stat *earlier)
{
    if (earlier) {
        char *resolved = access(file->name, W_OK) == 0 ? realpath(file->name, NULL) : NULL;
        if (!resolved) return cannot_write(ctx, file);
        if (!(file->target = pool_adopt(names, resolved, free))) return OUT_OF_MEMORY(ctx);
    }
    const char *slash = strrchr(file->target, '/');
    int folder_length = slash ? (int)(slash - file->target) + 1 : 0;
    for (unsigned attempt = 0; file->descriptor < 0; attempt++) {
        const char *partial =
            pool_printf(names, "%.*s.loamspec-%d-%u.partial", folder_length, file->target, getpid(), attempt);
        if (!partial) return OUT_OF_MEMORY(ctx);
        file->descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0)
            file->partial = partial;
        else if (errno != EEXIST)
            return cannot_write(ctx, file);
    }
    /* A private file stays private. Some file systems have no modes, which is no reason to fail. */
    if (earlier) (void)fchmod(file->descriptor, earlier->st_mode & 0777);
    return LOAM_OK;
}

/* A name such as /dev/stdout can lead to the file that a shell has redirected a stream to. Replacing that
 * file would lose whatever else was written there. */
static int stream_writing_to(const struct stat *file)
{
    struct stat open_file;
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (fstat(stream, &open_file) == 0 && open_file.st_dev == file->st_dev &&
            open_file.st_ino == file->st_ino)
            return stream;
    return -1;
}

loam_status output_open(loam_context *ctx, pool *owner, const char *path, output_file **out)
{
    /* A pool frees the newest first, and the names must outlast `abandon`. */
    pool *names = pool_object(owner, sizeof *names);
    output_file *file = POOL_NEW(owner, output_file, 1);
    if (!names || !file) return OUT_OF_MEMORY(ctx);
    *file = (output_file){.name = path ? path : "standard output", .target = path, .descriptor = -1};
    if (!(*out = pool_adopt(owner, file, abandon))) return OUT_OF_MEMORY(ctx);

    struct stat earlier;
    bool exists = path && stat(path, &earlier) == 0;
    int stream = !path ? STDOUT_FILENO : exists ? stream_writing_to(&earlier) : -1;
    if (stream < 0 && (!exists || S_ISREG(earlier.st_mode)))
        return open_partial(ctx, names, file, exists ? &earlier : NULL);
    file->descriptor = stream < 0 ? open(path, O_WRONLY | O_CLOEXEC) : dup(stream);
    return file->descriptor >= 0 ? LOAM_OK : cannot_write(ctx, file);
}

loam_status output_write(loam_context *ctx, output_file *file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        TRY(checkpoint(ctx, NULL, 0, 0));
        ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR) return cannot_write(ctx, file);
        if (written > 0) done += (size_t)written;
    }
    return LOAM_OK;
}

loam_status output_commit(loam_context *ctx, output_file *file)
{
    TRY(checkpoint(ctx, NULL, 0, 0));
    int descriptor = file->descriptor;
    file->descriptor = -1;
    if (close(descriptor) != 0 || (file->partial && rename(file->partial, file->target) != 0))
        return cannot_write(ctx, file);
    file->partial = NULL;
    return LOAM_OK;
}
