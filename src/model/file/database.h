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

/* Records the outcome of a call, and says whether all is still well. */
bool database_check(database *db, int code);
const char *database_failure(const database *db);

void database_prepare(database *db, const char *sql);

/* Moves to the current statement's next row; false at its end or after any failure. */
bool database_step(database *db);

/* Runs the current statement with a value for each letter of `types`: t text or NULL, n size_t, d double,
 * b a pointer and a size in bytes. */
void database_insert(database *db, const char *types, ...);

#endif
