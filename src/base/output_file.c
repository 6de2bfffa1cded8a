#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { PROC_PATH_SIZE = 32 };

static loam_status cannot_write(loam_context *ctx, const output_file *file)
{
    return FAIL(ctx, LOAM_ERROR_OUTPUT, "cannot write %s: %s", file->name, strerror(errno));
}

static sigset_t hold_signals(void)
{
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier);
    return earlier;
}

static void release_signals(const sigset_t *earlier)
{
    pthread_sigmask(SIG_SETMASK, earlier, NULL);
}

/* Until the end of the scope a signal waits, so that its handler never sees a name half made or moved. */
#define HOLD_SIGNALS() sigset_t held __attribute__((cleanup(release_signals), unused)) = hold_signals()

static bool is_open_as(const struct stat *file, int descriptor)
{
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && opened.st_dev == file->st_dev && opened.st_ino == file->st_ino;
}

static bool leads_to(const char *path, int descriptor)
{
    struct stat named;
    return lstat(path, &named) == 0 && is_open_as(&named, descriptor);
}

/* A writer holds this lock for as long as it lives. SQLite's own locks are on other bytes. */
static bool lock(int descriptor)
{
    return fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK, .l_len = 1}) == 0;
}

static void remove_if_orphaned(const char *partial)
{
    int descriptor = open(partial, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return;
    if (lock(descriptor) && leads_to(partial, descriptor)) unlink(partial);
    close(descriptor);
}

static const char *proc_path(char path[PROC_PATH_SIZE], int descriptor)
{
    snprintf(path, PROC_PATH_SIZE, "/proc/self/fd/%d", descriptor);
    return path;
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* Links the nameless file to `partial`, or makes a new one there. Fails with EEXIST if the name is taken. */
static bool take_name(output_file *file, const char *partial)
{
    char nameless[PROC_PATH_SIZE];
    if (file->descriptor >= 0)
        return !linkat(AT_FDCWD, proc_path(nameless, file->descriptor), AT_FDCWD, partial, AT_SYMLINK_FOLLOW);
    if ((file->descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0) return false;
    /* Another writer may take it for an orphan before it is locked. Some file systems have no locks. */
    if ((lock(file->descriptor) || errno != EAGAIN) && leads_to(partial, file->descriptor)) return true;
    close(file->descriptor);
    file->descriptor = -1;
    errno = EEXIST;
    return false;
}

/* The name follows from the target's, so that the next writer meets what a killed one left. */
static loam_status name_partial(loam_context *ctx, output_file *file)
{
    HOLD_SIGNALS();
    int folder = folder_length(file->target);
    unsigned long long digest = XXH3_64bits(file->target + folder, strlen(file->target + folder));
    for (unsigned attempt = 0; !file->partial; attempt++) {
        const char *partial = pool_printf(file->memory, "%.*s.loamspec-%016llx-%u.partial", folder,
                                          file->target, digest, attempt);
        if (!partial) return OUT_OF_MEMORY(ctx);
        remove_if_orphaned(partial);
        if (take_name(file, partial))
            file->partial = partial;
        else if (errno != EEXIST)
            return cannot_write(ctx, file);
    }
    return LOAM_OK;
}

/* -1 on network file systems, and without the /proc that is needed to name the file later. */
static int open_nameless(const char *folder)
{
    char path[PROC_PATH_SIZE];
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) return -1;
    (void)lock(descriptor);
    if (access(proc_path(path, descriptor), F_OK) == 0) return descriptor;
    close(descriptor);
    return -1;
}

static loam_status open_beside(loam_context *ctx, output_file *file, const struct stat *earlier,
                               bool needs_name)
{
    file->target = file->name;
    if (earlier) {
        char *resolved = access(file->name, W_OK) == 0 ? realpath(file->name, NULL) : NULL;
        if (!resolved) return cannot_write(ctx, file);
        if (!(file->target = pool_adopt(file->memory, resolved, free))) return OUT_OF_MEMORY(ctx);
    }
    const char *folder = pool_printf(file->memory, "%.*s.", folder_length(file->target), file->target);
    if (!folder) return OUT_OF_MEMORY(ctx);
    if (!needs_name) file->descriptor = open_nameless(folder);
    if (file->descriptor < 0) TRY(name_partial(ctx, file));
    /* A private file stays private. Some file systems have no modes, which is no reason to fail. */
    if (earlier) (void)fchmod(file->descriptor, earlier->st_mode & 0777);
    return LOAM_OK;
}

/* A name such as /dev/stdout can lead to the file that a shell has redirected a stream to. Replacing that
 * file would lose whatever else was written there. */
static int stream_writing_to(const struct stat *file)
{
    return is_open_as(file, STDOUT_FILENO)   ? STDOUT_FILENO
           : is_open_as(file, STDERR_FILENO) ? STDERR_FILENO
                                             : -1;
}

static void remove_partial(const output_file *file)
{
    if (file->partial && leads_to(file->partial, file->descriptor)) unlink(file->partial);
}

static void abandon(void *argument)
{
    output_file *file = argument;
    remove_partial(file);
    if (file->descriptor >= 0) close(file->descriptor);
}

static output_file *new_file(output_group *group, pool *owner, const char *name)
{
    if (group) owner = &group->memory;
    /* A pool frees the newest first, and the names must outlast `abandon`. */
    pool *memory = pool_object(owner, sizeof *memory);
    output_file *file = POOL_NEW(owner, output_file, 1);
    if (!memory || !file || !(name = pool_text(memory, name))) return NULL;
    *file = (output_file){.name = name, .descriptor = -1, .memory = memory};
    if (!pool_adopt(owner, file, abandon)) return NULL;
    if (group) file->older = group->newest, group->newest = file;
    return file;
}

static loam_status open_output(loam_context *ctx, pool *owner, const char *path, bool needs_name,
                               output_file **out)
{
    output_file *file = *out = new_file(ctx->outputs, owner, path ? path : "standard output");
    if (!file) return OUT_OF_MEMORY(ctx);
    struct stat earlier;
    bool exists = path && stat(path, &earlier) == 0;
    int stream = !path ? STDOUT_FILENO : exists ? stream_writing_to(&earlier) : -1;
    if (stream < 0 && (!exists || S_ISREG(earlier.st_mode)))
        return open_beside(ctx, file, exists ? &earlier : NULL, needs_name);
    if (needs_name)
        return FAIL(ctx, LOAM_ERROR_OUTPUT, "cannot write %s: this must go to a regular file", file->name);
    file->descriptor = stream < 0 ? open(path, O_WRONLY | O_CLOEXEC) : dup(stream);
    return file->descriptor >= 0 ? LOAM_OK : cannot_write(ctx, file);
}

loam_status output_open(loam_context *ctx, pool *owner, const char *path, output_file **out)
{
    return open_output(ctx, owner, path, false, out);
}

loam_status output_open_named(loam_context *ctx, pool *owner, const char *path, output_file **out)
{
    return open_output(ctx, owner, path, true, out);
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

/* Naming takes room on the disk, so all get a name before the first replaces anything. */
static loam_status put_in_place(loam_context *ctx, output_file *newest)
{
    HOLD_SIGNALS();
    for (output_file *file = newest; file; file = file->older) {
        if (!file->is_complete) continue;
        TRY(name_partial(ctx, file));
        /* Locks that do not reach between machines let another writer take the name. */
        errno = EBUSY;
        if (!leads_to(file->partial, file->descriptor)) return cannot_write(ctx, file);
    }
    for (output_file *file = newest; file; file = file->older) {
        if (!file->is_complete) continue;
        if (rename(file->partial, file->target) != 0) return cannot_write(ctx, file);
        file->partial = NULL;
    }
    return LOAM_OK;
}

loam_status output_commit(loam_context *ctx, output_file *file)
{
    TRY(checkpoint(ctx, NULL, 0, 0));
    /* A network disk may say that it is full only on closing. Closing a copy keeps the file and its lock. */
    int closing = file->target ? dup(file->descriptor) : file->descriptor;
    if (!file->target) file->descriptor = -1;
    if (closing < 0 || close(closing) != 0) return cannot_write(ctx, file);
    file->is_complete = file->target != NULL;
    return ctx->outputs ? LOAM_OK : put_in_place(ctx, file);
}

loam_status output_group_end(loam_context *ctx, output_group *group, loam_status status)
{
    HOLD_SIGNALS();
    if (status == LOAM_OK) status = put_in_place(ctx, group->newest);
    group->newest = NULL;
    pool_free(&group->memory);
    return status;
}

void output_group_remove(output_group *group)
{
    for (const output_file *file = group->newest; file; file = file->older) remove_partial(file);
}
