/* A model whose checksum fits, but whose contents are wrong, is refused or used without a crash.
 *
 * The input chooses one of the tiny models, and then is a list of edits to the cells of its database,
 * whatever tables that has. Every checksum is zero in this program, so the edits get past it. */
#include <sqlite3.h>
#include <string.h>
#include <xxhash.h>

#include "../tiny_models.h"
#include "base/statistics.h"
#include "model/model.h"
#include "support.h"

XXH64_hash_t XXH3_64bits_digest(const XXH3_state_t *statePtr)
{
    (void)statePtr;
    return 0;
}

enum { MOST_EDITS = 8 };
typedef enum {
    SET_NUMBER,
    SET_TEXT,
    SET_ELEMENT,
    FILL,
    RESIZE,
    COPY_CELL,
    DELETE,
    REPEAT,
    EDIT_KINDS
} edit_kind;

static const double awkward[] = {0,     -1,    1,      2,      3,        7,         31,   32,
                                 33,    86,    0.5,    255,    1e4,      3e9,       1e18, 1e19,
                                 -1e19, 1e300, -1e300, 1e-300, INFINITY, -INFINITY, NAN};
static tiny_models tiny;

/* The next bytes of the input as a number, or zero after its end. */
static size_t take(byte_span *input, size_t count)
{
    size_t value = 0;
    for (; count > 0 && input->size > 0; count--, input->size--) value = value << 8 | *input->bytes++;
    return value;
}

static double take_number(byte_span *input, double old)
{
    size_t choice = take(input, 1);
    if (choice < 128) return awkward[choice % COUNT_OF(awkward)];
    return choice < 160   ? old + (double)choice - 144
           : choice < 176 ? old * ((double)choice - 168) / 2
                          : (double)choice - 176;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static sqlite3_stmt *prepare(pool *owner, sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement;
    require(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
    return pool_adopt(owner, statement, finalize);
}

/* The first column of one of the query's rows, or NULL if it has none. */
static const char *pick(pool *owner, sqlite3 *db, const char *sql, size_t choice)
{
    sqlite3_stmt *query = prepare(owner, db, sql);
    size_t count = 0;
    while (sqlite3_step(query) == SQLITE_ROW) count++;
    if (count == 0) return NULL;
    for (size_t row = 0; row <= choice % count; row++) sqlite3_step(query);
    return pool_text(owner, (const char *)sqlite3_column_text(query, 0));
}

typedef struct {
    sqlite3 *db;
    const char *table, *row, *column;
} cell;

static sqlite3_stmt *read_cell(pool *owner, cell at)
{
    sqlite3_stmt *query = prepare(
        owner, at.db,
        pool_printf(owner, "SELECT \"%s\" FROM \"%s\" WHERE rowid = %s", at.column, at.table, at.row));
    sqlite3_step(query);
    return query;
}

static sqlite3_stmt *writer_of(pool *owner, cell at)
{
    return prepare(owner, at.db,
                   pool_printf(owner, "UPDATE OR IGNORE \"%s\" SET \"%s\" = ? WHERE rowid = %s", at.table,
                               at.column, at.row));
}

/* Repeats or cuts the row's blob to `factor` times its length, and then changes some of its numbers. */
static void edit_blob(pool *owner, cell at, edit_kind kind, double factor, byte_span *input)
{
    const char *columns =
        pool_printf(owner, "SELECT name FROM pragma_table_info('%s') WHERE type = 'BLOB'", at.table);
    if (!(at.column = pick(owner, at.db, columns, 0))) return;
    sqlite3_stmt *old = read_cell(owner, at), *update = writer_of(owner, at);
    size_t known = (size_t)sqlite3_column_bytes(old, 0) / sizeof(double),
           count = (size_t)round((double)known * factor);
    const double *numbers = pool_copy(owner, sqlite3_column_blob(old, 0), known, sizeof(double));
    double *edited = POOL_NEW(owner, double, count);
    for (size_t i = 0; i < count; i++) edited[i] = numbers[i % known];
    if (count > 0 && kind != RESIZE) {
        size_t first = take(input, 2) % count, step = kind == FILL ? 1 + take(input, 1) % 8 : count;
        double value = take_number(input, edited[first]);
        for (size_t i = kind == FILL ? first % step : first; i < count; i += step) edited[i] = value;
    }
    sqlite3_bind_blob64(update, 1, edited, count * sizeof *edited, SQLITE_STATIC);
    sqlite3_step(update);
}

static void edit_cell(pool *owner, cell at, edit_kind kind, byte_span *input)
{
    sqlite3_stmt *old = read_cell(owner, at), *update = writer_of(owner, at);
    double before = sqlite3_column_double(old, 0), after = before;
    if (kind == SET_TEXT) {
        /* Keeps some of the start, such as an option's name. */
        const char *text = (const char *)sqlite3_column_text(old, 0);
        int start = (int)take(input, 1) % 32;
        size_t length = take(input, 1) % 32;
        const char *typed = pool_text_part(owner, (const char *)input->bytes, min_size(length, input->size));
        take(input, length);
        sqlite3_bind_text(update, 1, pool_printf(owner, "%.*s%s", start, text ? text : "", typed), -1,
                          SQLITE_STATIC);
    } else if (kind == COPY_CELL) {
        cell from = at;
        from.row = pool_printf(owner, "%zu", take(input, 1));
        sqlite3_bind_value(update, 1, sqlite3_column_value(read_cell(owner, from), 0));
    } else {
        sqlite3_bind_double(update, 1, after = take_number(input, before));
    }
    sqlite3_step(update);
    /* As if the cell were one of the sizes of a matrix. */
    if (kind == RESIZE && before > 0 && after >= 0 && after / before <= 8)
        edit_blob(owner, at, kind, after / before, input);
}

static void edit(sqlite3 *db, byte_span *input)
{
    SCOPED_POOL(memory);
    edit_kind kind = take(input, 1) % EDIT_KINDS;
    const char *tables = kind == SET_ELEMENT || kind == FILL || kind == RESIZE
                             ? "SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%BLOB%'"
                             : "SELECT name FROM sqlite_schema WHERE type = 'table'";
    cell at = {.db = db, .table = pick(&memory, db, tables, take(input, 1))};
    at.row = pick(&memory, db, pool_printf(&memory, "SELECT rowid FROM \"%s\"", at.table), take(input, 1));
    at.column = pick(&memory, db, pool_printf(&memory, "SELECT name FROM pragma_table_info('%s')", at.table),
                     take(input, 1));
    if (!at.row) return;
    if (kind == DELETE || kind == REPEAT) {
        const char *verb = kind == DELETE
                               ? "DELETE"
                               : pool_printf(&memory, "INSERT OR IGNORE INTO \"%s\" SELECT *", at.table);
        sqlite3_step(prepare(
            &memory, db, pool_printf(&memory, "%s FROM \"%s\" WHERE rowid = %s", verb, at.table, at.row)));
    } else if (kind == SET_ELEMENT || kind == FILL) {
        edit_blob(&memory, at, kind, 1, input);
    } else {
        edit_cell(&memory, at, kind, input);
    }
}

static unsigned char *edited_file(pool *owner, size_t m, byte_span *input, sqlite3_int64 *size)
{
    sqlite3 *db;
    *size = (sqlite3_int64)tiny.files[m].size;
    sqlite3_open(":memory:", &db);
    sqlite3_deserialize(db, "main",
                        memcpy(sqlite3_malloc64(tiny.files[m].size), tiny.files[m].bytes, tiny.files[m].size),
                        *size, *size, SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    for (size_t count = 0; count < MOST_EDITS && input->size > 4; count++) edit(db, input);
    unsigned char *bytes = pool_adopt(owner, sqlite3_serialize(db, "main", size, 0), sqlite3_free);
    sqlite3_close(db);
    return bytes;
}

/* The result if there is one. Nothing so small may exhaust memory. */
static loam_result *kept(pool *owner, loam_status status, loam_result *const *result)
{
    require(status == LOAM_OK || status == LOAM_ERROR_INPUT || status == LOAM_ERROR_USAGE);
    return status == LOAM_OK ? pool_adopt(owner, *result, pool_object_free) : NULL;
}

/* What fits the model's recipe again. Sampling is left out, as an edited number of draws may take any time.
 */
static void refit(loam_context *ctx, const loam_model *model)
{
    SCOPED_POOL(memory);
    loam_result *result;
    loam_model *extended;
    const loam_table *sheets[] = {tiny.spikes};
    kept(&memory, loam_chart_training(ctx, model, tiny.library, NULL, 0, NULL, &result), &result);
    if (strcmp(model->recipe.method->name, "bayes") == 0) return;
    const char *options[] = {"folds=2", "replace", NULL};
    if (kept(&memory, loam_extend(ctx, model, tiny.new_scans, sheets, 1, options, &extended, &result),
             &result))
        loam_model_free(extended);
}

static void use(loam_context *ctx, const loam_model *model, size_t how)
{
    SCOPED_POOL(memory);
    loam_result *result;
    const loam_table *sheets[] = {tiny.spikes};
    const char *options[] = {how & 2 ? "list-neighbours=3" : NULL, "validate-nearest", NULL};
    const loam_result *predicted =
        kept(&memory, loam_predict(ctx, model, tiny.new_scans, sheets, how & 1, options, &result), &result);
    kept(&memory, loam_model_describe(ctx, model, &result), &result);
    if (how == UINT8_MAX) refit(ctx, model); /* Seldom, as it is slow. */
    if (!(how & 4)) return;
    if (predicted) kept(&memory, loam_chart_predictions(ctx, model, predicted, &result), &result);
    kept(&memory, loam_draws(ctx, model, how & 1 ? tiny.new_scans : NULL, &result), &result);
    const loam_model *twice[] = {model, model};
    const char *names[] = {"one", "other"};
    kept(&memory, loam_compare(ctx, twice, names, 2, &result), &result);
    kept(&memory, loam_chart_comparison(ctx, twice, names, 2, tiny.new_scans, &result), &result);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    SCOPED_POOL(memory);
    loam_context *ctx = pool_adopt(&memory, loam_context_new(), free);
    ctx->threads = 1;
    if (!tiny.library) require(tiny_train(ctx, &tiny) == LOAM_OK);

    byte_span input = {bytes, size};
    size_t m = take(&input, 1) % COUNT_OF(tiny.files), how = take(&input, 1);
    sqlite3_int64 length;
    unsigned char *file = edited_file(&memory, m, &input, &length);
    /* What is left over damages a byte of the database itself. */
    if (input.size == 4) {
        size_t at = take(&input, 3) % (size_t)length;
        file[at] ^= (unsigned char)take(&input, 1);
    }
    loam_model *model;
    loam_status status = loam_model_from_bytes(ctx, file, (size_t)length, &model);
    require(status == LOAM_OK || status == LOAM_ERROR_INPUT);
    if (status == LOAM_OK) use(ctx, pool_adopt(&memory, model, pool_object_free), how);
    return 0;
}
