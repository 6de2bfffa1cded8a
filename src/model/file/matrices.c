#include "model/file/matrices.h"

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* The same hashes, with the processor's widest vectors. */
#endif

#include "base/parallel.h"
#include "base/statistics.h"

/* The values in every chunk of a matrix but its last. A task is large enough to be worth a connection. */
enum { CHUNK_VALUES = 1 << 16, CHUNKS_PER_TASK = 16 };

loam_status matrices_write(loam_context *ctx, pool *owner, database *db, matrix_list *list)
{
    const stored_matrix *end = list->matrices + list->count;
    database_prepare(db, "INSERT INTO matrix VALUES (?, ?, ?)");
    for (const stored_matrix *matrix = list->matrices; matrix < end; matrix++)
        database_insert(db, "tnn", matrix->name, matrix->rows, matrix->columns);
    database_prepare(db, "INSERT INTO chunk VALUES (NULL, ?)");
    for (const stored_matrix *matrix = list->matrices; matrix < end; matrix++) {
        size_t size = matrix->rows * matrix->columns;
        for (size_t first = 0; first < size; first += CHUNK_VALUES) {
            TRY(checkpoint(ctx, NULL, 0, 0));
            size_t bytes = min_size(CHUNK_VALUES, size - first) * sizeof(double);
            if (!(list->hashes = pool_grow(owner, list->hashes, list->chunk_count, sizeof *list->hashes)))
                return OUT_OF_MEMORY(ctx);
            list->hashes[list->chunk_count++] = XXH3_64bits(matrix->values + first, bytes);
            database_insert(db, "b", matrix->values + first, bytes);
        }
    }
    return LOAM_OK;
}

typedef struct {
    double *values;
    int bytes;
} chunk;

typedef struct {
    const database_file *file;
    chunk *chunks;
    matrix_list *list;
    database **connections; /* [worker] */
} reading;

/* Makes room for each matrix, and says where each chunk goes. */
static loam_status list_chunks(loam_context *ctx, pool *owner, database *db, store *into, reading *job,
                               bool *fits)
{
    size_t room = job->file->size / sizeof(double), *count = &job->list->chunk_count;
    *fits = false;
    database_prepare(db, "SELECT name, row_count, column_count FROM matrix ORDER BY rowid");
    while (database_step(db)) {
        size_t rows = database_size(db, 1), columns = database_size(db, 2), size;
        if (__builtin_mul_overflow(rows, columns, &size) || max_size(size, max_size(rows, columns)) > room)
            return LOAM_OK;
        room -= size;
        double *values = shelf_add(&(shelf){.store = into}, database_text(db, 0), rows, columns);
        if (!values) return OUT_OF_MEMORY(ctx);
        for (size_t first = 0; first < size; first += CHUNK_VALUES) {
            if (!(job->chunks = pool_grow(owner, job->chunks, *count, sizeof(chunk))))
                return OUT_OF_MEMORY(ctx);
            job->chunks[(*count)++] =
                (chunk){values + first, (int)(min_size(CHUNK_VALUES, size - first) * sizeof(double))};
        }
    }
    database_prepare(db, "SELECT max(number) FROM chunk");
    *fits = database_step(db) && database_size(db, 0) == *count;
    return LOAM_OK;
}

static loam_status read_chunks(loam_context *ctx, void *shared, size_t task, size_t worker)
{
    (void)ctx;
    const reading *job = shared;
    database *db = job->connections[worker];
    size_t end = min_size(job->list->chunk_count, (task + 1) * CHUNKS_PER_TASK);
    for (size_t c = task * CHUNKS_PER_TASK; c < end && db->failure == SQLITE_OK; c++) {
        const chunk *next = &job->chunks[c];
        sqlite3_blob *blob;
        if (database_check(db, sqlite3_blob_open(db->connection, "main", "chunk", "data",
                                                 (sqlite3_int64)c + 1, 0, &blob)))
            database_check(db, sqlite3_blob_bytes(blob) == next->bytes
                                   ? sqlite3_blob_read(blob, next->values, next->bytes, 0)
                                   : SQLITE_CORRUPT);
        sqlite3_blob_close(blob);
        job->list->hashes[c] = XXH3_64bits(next->values, (size_t)next->bytes);
    }
    return LOAM_OK;
}

loam_status matrices_read(loam_context *ctx, pool *owner, database *db, const database_file *file,
                          store *into, matrix_list *list, bool *fits)
{
    SCOPED_POOL(scratch);
    reading job = {.file = file, .list = list};
    *list = (matrix_list){0};
    TRY(list_chunks(ctx, &scratch, db, into, &job, fits));
    if (!*fits) return LOAM_OK;
    list->matrices = into->matrices;
    list->count = into->count;
    list->hashes = POOL_NEW(owner, uint64_t, list->chunk_count);

    loam_context inner;
    context_quiet(ctx, &inner);
    inner.threads = parallel_workers(ctx, file->size / (sizeof(double) * CHUNK_VALUES * CHUNKS_PER_TASK));
    job.connections = POOL_NEW(&scratch, database *, inner.threads);
    for (size_t w = 0; job.connections && w < inner.threads; w++)
        job.connections[w] = w ? database_read(&scratch, file) : db;
    if (!list->hashes || scratch.failed) return OUT_OF_MEMORY(ctx);
    size_t tasks = (list->chunk_count + CHUNKS_PER_TASK - 1) / CHUNKS_PER_TASK;
    TRY(adopt_status(ctx, &inner, parallel_for(&inner, NULL, tasks, read_chunks, &job)));
    for (size_t w = 1; w < inner.threads; w++) database_check(db, job.connections[w]->failure);
    return LOAM_OK;
}
