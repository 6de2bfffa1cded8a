#include <stdlib.h>
#include <string.h>

#include "base/output_file.h"
#include "base/statistics.h"
#include "model/file/database.h"
#include "model/file/format.h"

/* Values in one blob. SQLite copies a blob whole, and has a limit of its own. */
enum { CHUNK_VALUES = 1 << 15 };

/* The file is renamed into place when it is complete, so it needs no journal. */
static const char schema[] =
    "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
    "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN;"
    "CREATE TABLE about (written_by TEXT, axis_unit TEXT, checksum TEXT);"
    "CREATE TABLE option (text TEXT);"
    "CREATE TABLE property (name TEXT, unit TEXT, transform TEXT, log_offset REAL, low REAL, high REAL);"
    "CREATE TABLE sample (id TEXT, group_name TEXT);"
    "CREATE TABLE matrix (name TEXT, row_count INTEGER, column_count INTEGER, first INTEGER, data BLOB);";

static loam_status write_matrix(loam_context *ctx, database *db, const char *name, const double *values,
                                size_t rows, size_t columns)
{
    if (!name) return OUT_OF_MEMORY(ctx);
    size_t size = rows * columns;
    for (size_t first = 0; first == 0 || first < size; first += CHUNK_VALUES) {
        TRY(checkpoint(ctx, NULL, 0, 0));
        database_insert(db, "tnnnb", name, rows, columns, first, values + first,
                        min_size(CHUNK_VALUES, size - first) * sizeof *values);
    }
    return LOAM_OK;
}

static loam_status write_matrices(loam_context *ctx, database *db, const loam_model *model)
{
    SCOPED_POOL(scratch);
    const loam_spectra *spectra = model->library.spectra;
    database_prepare(db, "INSERT INTO matrix VALUES (?, ?, ?, ?, ?)");
    TRY(write_matrix(ctx, db, "library/axis", spectra->grid.axis, 1, spectra->grid.bands));
    TRY(write_matrix(ctx, db, "library/spectra", spectra->values, spectra->count, spectra->grid.bands));
    for (size_t p = 0; p < model->library.property_count; p++)
        TRY(write_matrix(ctx, db, pool_printf(&scratch, "library/values%zu", p + 1), model->library.values[p],
                         1, spectra->count));
    for (size_t i = 0; i < model->learned->count; i++) {
        const stored_matrix *matrix = &model->learned->matrices[i];
        TRY(write_matrix(ctx, db, matrix->name, matrix->values, matrix->rows, matrix->columns));
    }
    return LOAM_OK;
}

static void write_lists(database *db, const loam_model *model, const char *checksum)
{
    const loam_spectra *spectra = model->library.spectra;
    database_prepare(db, "INSERT INTO about VALUES ('loamspec ' || ?, ?, ?)");
    database_insert(db, "ttt", loam_version(), axis_unit_name(spectra->grid.unit), checksum);
    database_prepare(db, "INSERT INTO option VALUES (?)");
    for (loam_options option = model->recipe.options; *option; option++) database_insert(db, "t", *option);
    database_prepare(db, "INSERT INTO property VALUES (?, ?, ?, ?, ?, ?)");
    for (const soil_property *p = model->properties; p < model->properties + model->library.property_count;
         p++)
        database_insert(db, "tttddd", p->name, p->unit, transform_name(p->transform), p->offset, p->low,
                        p->high);
    database_prepare(db, "INSERT INTO sample VALUES (?, ?)");
    for (size_t row = 0; row < spectra->count; row++)
        database_insert(db, "tt", spectra->ids[row], model->library.groups[row]);
}

/* Failures of the database are left in `db`. */
static loam_status write_model(loam_context *ctx, database *db, const loam_model *model)
{
    SCOPED_POOL(scratch);
    char checksum[CHECKSUM_SIZE];
    TRY(model_checksum(ctx, model, model->recipe.options, checksum));
    const char *start = pool_printf(&scratch, schema, APPLICATION_ID, FORMAT_VERSION);
    if (!db || !start) return OUT_OF_MEMORY(ctx);
    if (db->failure == SQLITE_OK) database_check(db, sqlite3_exec(db->connection, start, NULL, NULL, NULL));
    write_lists(db, model, checksum);
    TRY(write_matrices(ctx, db, model));
    database_prepare(db, "COMMIT");
    database_step(db);
    return LOAM_OK;
}

loam_status loam_model_save(loam_context *ctx, const loam_model *model, const char *path)
{
    SCOPED_POOL(scratch);
    output_file *file;
    TRY(output_open_named(ctx, &scratch, path, &file));
    database *db = database_open(&scratch, file->partial, SQLITE_OPEN_READWRITE);
    TRY(write_model(ctx, db, model));
    database_close(db);
    if (db->failure != SQLITE_OK)
        return FAIL(ctx, LOAM_ERROR_OUTPUT, "cannot write %s: %s", path, database_failure(db));
    return output_commit(ctx, file);
}

loam_status loam_model_to_bytes(loam_context *ctx, const loam_model *model, void **out, size_t *size)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    database *db = database_open(&scratch, NULL, SQLITE_OPEN_READWRITE);
    TRY(write_model(ctx, db, model));
    if (db->failure != SQLITE_OK) return OUT_OF_MEMORY(ctx);
    sqlite3_int64 length = 0;
    void *image = pool_adopt(&scratch, sqlite3_serialize(db->connection, "main", &length, 0), sqlite3_free);
    database_close(db);
    if (!image || !(*out = malloc((size_t)length))) return OUT_OF_MEMORY(ctx);
    memcpy(*out, image, *size = (size_t)length);
    return LOAM_OK;
}
