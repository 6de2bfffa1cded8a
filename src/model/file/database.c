#include "model/file/database.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void database_close(void *argument)
{
    database *db = argument;
    sqlite3_finalize(db->statement);
    db->statement = NULL;
    database_check(db, sqlite3_close(db->connection));
    db->connection = NULL;
}

database *database_open(pool *owner, const char *path, int flags)
{
    database *db = pool_adopt(owner, POOL_NEW(owner, database, 1), database_close);
    /* SQLite gives names such as "file:..." and ":memory:" other meanings; no absolute path has one. */
    const char *name = !path ? ":memory:" : *path == '/' ? path : pool_printf(owner, "./%s", path);
    if (!db || !name) return NULL;
    database_check(db, sqlite3_open_v2(name, &db->connection, flags | SQLITE_OPEN_NOMUTEX, NULL));
    return db;
}

database *database_read(pool *owner, const database_file *file)
{
    database *db =
        database_open(owner, file->path, file->path ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
    if (!db || db->failure != SQLITE_OK) return db;
    sqlite3_int64 size = (sqlite3_int64)file->size;
    if (!file->path)
        database_check(db, sqlite3_deserialize(db->connection, "main", (void *)file->bytes, size, size,
                                               SQLITE_DESERIALIZE_READONLY));
    const int switched_off[] = {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW,
                                SQLITE_DBCONFIG_ENABLE_TRIGGER};
    for (size_t i = 0; i < COUNT_OF(switched_off); i++)
        sqlite3_db_config(db->connection, switched_off[i], 0, NULL);
    sqlite3_db_config(db->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    database_prepare(
        db, "PRAGMA cache_size = 2"); /* Each page is read once, and few stay in the processor's cache. */
    database_step(db);
    return db;
}

bool database_check(database *db, int code)
{
    if (db->failure == SQLITE_OK && code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
        db->failure = code;
        db->system_error = code == SQLITE_FULL                               ? ENOSPC
                           : code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? errno
                                                                             : 0;
    }
    return db->failure == SQLITE_OK;
}

const char *database_failure(const database *db)
{
    return db->system_error ? strerror(db->system_error) : sqlite3_errstr(db->failure);
}

void database_prepare(database *db, const char *sql)
{
    sqlite3_finalize(db->statement);
    db->statement = NULL;
    if (db->failure == SQLITE_OK)
        database_check(db, sqlite3_prepare_v2(db->connection, sql, -1, &db->statement, NULL));
}

bool database_step(database *db)
{
    if (db->failure != SQLITE_OK) return false;
    int code = sqlite3_step(db->statement);
    return database_check(db, code) && code == SQLITE_ROW;
}

const char *database_text(database *db, int column)
{
    const char *text = (const char *)sqlite3_column_text(db->statement, column);
    if (!text && sqlite3_errcode(db->connection) == SQLITE_NOMEM) database_check(db, SQLITE_NOMEM);
    return text ? text : "";
}

size_t database_size(const database *db, int column)
{
    return (size_t)sqlite3_column_int64(db->statement, column);
}

void database_insert(database *db, const char *types, ...)
{
    if (db->failure != SQLITE_OK) return;
    sqlite3_stmt *insert = db->statement;
    va_list values;
    va_start(values, types);
    for (int i = 1; *types; types++, i++) {
        if (*types == 't')
            database_check(db, sqlite3_bind_text(insert, i, va_arg(values, const char *), -1, SQLITE_STATIC));
        if (*types == 'n')
            database_check(db, sqlite3_bind_int64(insert, i, (sqlite3_int64)va_arg(values, size_t)));
        if (*types == 'd') database_check(db, sqlite3_bind_double(insert, i, va_arg(values, double)));
        if (*types == 'b') {
            const void *bytes = va_arg(values, const void *);
            database_check(db, sqlite3_bind_blob64(insert, i, bytes, va_arg(values, size_t), SQLITE_STATIC));
        }
    }
    va_end(values);
    database_step(db);
    sqlite3_reset(insert);
}
