/* Files that appear whole or not at all: written beside their place, then renamed.
 *
 * Where the file system allows it a file has no name until it is complete, so that even SIGKILL leaves
 * nothing. Elsewhere it is a hidden ".loamspec-*.partial", which the next write to the same place removes. */
#ifndef LOAM_BASE_OUTPUT_FILE_H
#define LOAM_BASE_OUTPUT_FILE_H

#include "base/context.h"

typedef struct output_file {
    const char *name;            /* For messages. */
    const char *target;          /* With links resolved; NULL for standard output, a pipe or a device. */
    const char *_Atomic partial; /* The path of the file being written, if it has one. */
    int descriptor;
    bool is_complete;
    pool *memory;
    struct output_file *older; /* In its group. */
} output_file;

/* Opens `path`, or standard output if it is NULL. Unless it is committed first, freeing `owner` removes
 * what was written. */
loam_status output_open(loam_context *ctx, pool *owner, const char *path, output_file **out);

/* For a library that opens the file itself, as `partial`. Refuses a pipe or a device. */
loam_status output_open_named(loam_context *ctx, pool *owner, const char *path, output_file **out);

/* Unbuffered: pass large blocks. Also notices cancelling. */
loam_status output_write(loam_context *ctx, output_file *file, const void *bytes, size_t size);
loam_status output_commit(loam_context *ctx, output_file *file);

/* Files that take their places together. While a context's `outputs` is a group, the group owns the files
 * that are opened, and committing one only completes it. Starts zeroed. */
typedef struct output_group {
    pool memory;
    output_file *_Atomic newest;
} output_group;

/* Puts the complete files in place if `status` is LOAM_OK, and removes the rest. */
loam_status output_group_end(loam_context *ctx, output_group *group, loam_status status);

/* For the signal handler of a process that is about to die. */
void output_group_remove(output_group *group);

#endif
