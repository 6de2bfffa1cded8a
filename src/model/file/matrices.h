/* The tables "matrix" and "chunk", which are nearly all of a model file. Chunks are hashed one by one, so
 * that threads can read and check them while they are in cache. */
#ifndef LOAM_MODEL_FILE_MATRICES_H
#define LOAM_MODEL_FILE_MATRICES_H

#include <stdint.h>

#include "base/store.h"
#include "model/file/database.h"

/* Of matrices, in the order of the file. */
typedef struct {
    const stored_matrix *matrices;
    size_t count;
    uint64_t *hashes; /* [chunk] */
    size_t chunk_count;
} matrix_list;

/* Failures of the database are left in `db`. Both add the hashes to `list`. */
loam_status matrices_write(loam_context *ctx, pool *owner, database *db, matrix_list *list);

/* Reads all into `into`. `*fits` is false if the chunks do not make whole matrices that `file` has room for.
 */
loam_status matrices_read(loam_context *ctx, pool *owner, database *db, const database_file *file,
                          store *into, matrix_list *list, bool *fits);

#endif
