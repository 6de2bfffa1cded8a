/* Files that appear whole or not at all: written beside their place, then renamed. */
#ifndef LOAM_BASE_OUTPUT_FILE_H
#define LOAM_BASE_OUTPUT_FILE_H

#include "base/context.h"

typedef struct {
    const char *name;    /* For messages. */
    const char *target;  /* With links resolved. */
    const char *partial; /* The file being written; NULL for standard output, a pipe or a device. */
    int descriptor;
} output_file;

/* Opens `path`, or standard output if it is NULL. Unless it is committed first, freeing `owner` removes
 * what was written. */
loam_status output_open(loam_context *ctx, pool *owner, const char *path, output_file **out);

/* Unbuffered: pass large blocks. Also notices cancelling. */
loam_status output_write(loam_context *ctx, output_file *file, const void *bytes, size_t size);
loam_status output_commit(loam_context *ctx, output_file *file);

#endif
