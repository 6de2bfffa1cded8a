#include <stdlib.h>
#include <string.h>

#include "base/output_file.h"
#include "model/file/database.h"
#include "model/file/format.h"

/* Large pages load sooner, but each table takes one at least. */
enum { SMALL_PAGE = 16384, LARGE_PAGE = 65536, VALUES_FOR_LARGE_PAGES = 1 << 20 };

/* The file is renamed into place when it is complete, so it needs no journal. */
static const char schema[] =
    "PRAGMA page_size = %d; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
    "PRAGMA application_id = %d; PRAGMA user_version = %d; BEGIN;"
    "CREATE TABLE about (written_by TEXT, axis_unit TEXT, checksum TEXT);"
    "CREATE TABLE option (text TEXT);"
    "CREATE TABLE property (name TEXT, unit TEXT, transform TEXT, log_offset REAL, low REAL, high REAL);"
    "CREATE TABLE sample (id TEXT, group_name TEXT);"
    "CREATE TABLE matrix (name TEXT, row_count INTEGER, column_count INTEGER);"
    "CREATE TABLE chunk (number INTEGER PRIMARY KEY, data BLOB);";

/* The library's matrices, and then what was learned. */
static loam_status list_matrices(loam_context *ctx, pool *owner, const loam_model *model, matrix_list *out)
{
    const soil_library *library = &model->library;
    const loam_spectra *spectra = library->spectra;
    const store *learned = model->learned;
    stored_matrix *matrices = POOL_NEW(owner, stored_matrix, (2 + library->property_count + learned->count));
    if (!matrices) return OUT_OF_MEMORY(ctx);
    size_t count = 0;
    matrices[count++] = (stored_matrix){"library/axis", 1, spectra->grid.bands, (double *)spectra->grid.axis};
    matrices[count++] =
        (stored_matrix){"library/spectra", spectra->count, spectra->grid.bands, spectra->values};
    for (size_t p = 0; p < library->property_count; p++)
        matrices[count++] = (stored_matrix){pool_printf(owner, "library/values%zu", p + 1), 1, spectra->count,
                                            library->values[p]};
    for (size_t i = 0; i < learned->count; i++) matrices[count++] = learned->matrices[i];
    *out = (matrix_list){.matrices = matrices, .count = count};
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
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
    const loam_spectra *spectra = model->library.spectra;
    int page_size = spectra->count * spectra->grid.bands < VALUES_FOR_LARGE_PAGES ? SMALL_PAGE : LARGE_PAGE;
    const char *start = pool_printf(&scratch, schema, page_size, APPLICATION_ID, FORMAT_VERSION);
    if (!db || !start) return OUT_OF_MEMORY(ctx);
    if (db->failure == SQLITE_OK) database_check(db, sqlite3_exec(db->connection, start, NULL, NULL, NULL));
    matrix_list list;
    char checksum[CHECKSUM_SIZE];
    TRY(list_matrices(ctx, &scratch, model, &list));
    TRY(matrices_write(ctx, &scratch, db, &list));
    TRY(model_checksum(ctx, model, model->recipe.options, &list, checksum));
    write_lists(db, model, checksum);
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
