/* SQLite with a remembered failure: run several statements, then ask once whether they worked. */
#ifndef LOAM_MODEL_FILE_DATABASE_H
#define LOAM_MODEL_FILE_DATABASE_H

#include <sqlite3.h>

#include "base/context.h"

typedef struct {
    sqlite3 *connection;
    sqlite3_stmt *statement; /* The current one. */
    int failure;             /* The first code that was not a success. */
    int system_error;        /* errno at that moment, where the system was the cause. */
} database;

/* Opens an existing file, or with a NULL path an empty database in memory. NULL if memory runs out. */
database *database_open(pool *owner, const char *path, int flags);
void database_close(void *argument);

/* A file that may be anyone's: at `path`, or else in memory. */
typedef struct {
    const char *path;
    const void *bytes;
    size_t size;
} database_file;

/* Opens it for reading, and runs nothing of its own. NULL if memory runs out. */
database *database_read(pool *owner, const database_file *file);

/* Records the outcome of a call, and says whether all is still well. */
bool database_check(database *db, int code);
const char *database_failure(const database *db);

void database_prepare(database *db, const char *sql);

/* Moves to the current statement's next row; false at its end or after any failure. */
bool database_step(database *db);

/* Of the current row. A null is empty, or 0. */
const char *database_text(database *db, int column);
size_t database_size(const database *db, int column);

/* Runs the current statement with a value for each letter of `types`: t text or NULL, n size_t, d double,
 * b a pointer and a size in bytes. */
void database_insert(database *db, const char *types, ...);

#endif
