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
    database_prepare(db, "INSERT INTO matrix VALUES (?, ?, ?, ?, ?)");
    for (const stored_matrix *matrix = list->matrices; matrix < list->matrices + list->count; matrix++) {
        size_t size = matrix->rows * matrix->columns;
        for (size_t first = 0; first == 0 || first < size; first += CHUNK_VALUES) {
            TRY(checkpoint(ctx, NULL, 0, 0));
            size_t bytes = min_size(CHUNK_VALUES, size - first) * sizeof(double);
            if (!(list->hashes = pool_grow(owner, list->hashes, list->chunk_count, sizeof *list->hashes)))
                return OUT_OF_MEMORY(ctx);
            list->hashes[list->chunk_count++] = XXH3_64bits(matrix->values + first, bytes);
            database_insert(db, "tnnnb", matrix->name, matrix->rows, matrix->columns, first,
                            matrix->values + first, bytes);
        }
    }
    return LOAM_OK;
}

typedef struct {
    sqlite3_int64 row;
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
    size_t room = job->file->size / sizeof(double), size = 0, first = 0, *count = &job->list->chunk_count;
    double *values = NULL;
    *fits = false;
    database_prepare(
        db, "SELECT rowid, name, row_count, column_count, first, length(data) FROM matrix ORDER BY rowid");
    while (database_step(db)) {
        if (first == size) {
            size_t rows = database_size(db, 2), columns = database_size(db, 3);
            if (__builtin_mul_overflow(rows, columns, &size) ||
                max_size(size, max_size(rows, columns)) > room)
                return LOAM_OK;
            room -= size;
            first = 0;
            if (!(values = shelf_add(&(shelf){.store = into}, database_text(db, 1), rows, columns)))
                return OUT_OF_MEMORY(ctx);
        }
        size_t length = min_size(CHUNK_VALUES, size - first);
        if (database_size(db, 4) != first || database_size(db, 5) != length * sizeof(double)) return LOAM_OK;
        if (!(job->chunks = pool_grow(owner, job->chunks, *count, sizeof(chunk)))) return OUT_OF_MEMORY(ctx);
        job->chunks[(*count)++] =
            (chunk){sqlite3_column_int64(db->statement, 0), values + first, (int)(length * sizeof(double))};
        first += length;
    }
    *fits = first == size;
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
        if (database_check(db,
                           sqlite3_blob_open(db->connection, "main", "matrix", "data", next->row, 0, &blob)))
            database_check(db, sqlite3_blob_read(blob, next->values, next->bytes, 0));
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
