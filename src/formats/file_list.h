/* From the paths that a user gives to the files to read. */
#ifndef LOAM_FORMATS_FILE_LIST_H
#define LOAM_FORMATS_FILE_LIST_H

#include "base/context.h"

typedef struct {
    const char *path;
    bool is_small; /* A regular file of the size that instruments write. */
} listed_file;

/* Searches folders recursively, in natural order, without hidden files. A file that is reached twice is
 * listed once. A path that does not exist is an error. `ignored` are left out of folders. */
loam_status list_files(loam_context *ctx, pool *owner, const char *const *paths, size_t count,
                       const char *const *ignored, listed_file **out, size_t *found);

#endif
