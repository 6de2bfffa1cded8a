/* Nothing in a file is believed until it has been checked: sizes against the file's own, and then the
 * whole against its checksum. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "model/builtin/builtin.h"
#include "model/file/database.h"
#include "model/file/format.h"

/* Offsets in SQLite's header. */
enum { PAGE_SIZE_AT = 16, PAGE_COUNT_AT = 28, VERSION_AT = 60, APPLICATION_AT = 68, HEADER_SIZE = 100 };
static const char sqlite_magic[] = "SQLite format 3";

typedef struct {
    database *db;
    loam_model *model;
    const char **options;
    spectral_grid grid;
    size_t sample_count;
    const char **ids;
    bool inconsistent;
} loader;

static size_t big_endian(const unsigned char *bytes, size_t count)
{
    size_t value = 0;
    for (size_t i = 0; i < count; i++) value = value << 8 | bytes[i];
    return value;
}

static bool starts_as_model(const unsigned char *header, size_t size)
{
    return size >= sizeof sqlite_magic && memcmp(header, sqlite_magic, sizeof sqlite_magic) == 0 &&
           (size < HEADER_SIZE || big_endian(header + APPLICATION_AT, 4) == APPLICATION_ID);
}

static size_t stated_size(const unsigned char *header)
{
    size_t page_size = big_endian(header + PAGE_SIZE_AT, 2);
    return (page_size == 1 ? 65536 : page_size) * big_endian(header + PAGE_COUNT_AT, 4);
}

static loam_status check_header(loam_context *ctx, const unsigned char *header, size_t size)
{
    if (size == 0) return FAIL(ctx, LOAM_ERROR_INPUT, "the file is empty, not a loamspec model");
    if (!starts_as_model(header, size))
        return FAIL(ctx, LOAM_ERROR_INPUT, "not a loamspec model; 'loamspec train' makes one");
    if (size < HEADER_SIZE || size < stated_size(header))
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the model is cut off after %zu bytes; copy it again, or train it again", size);
    size_t version = big_endian(header + VERSION_AT, 4);
    if (version > FORMAT_VERSION)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "the model has format %zu, from a newer loamspec; this one reads up to %d, so upgrade it",
                    version, FORMAT_VERSION);
    return LOAM_OK;
}

static const char *copy_at(const loader *l, int column)
{
    return pool_text(&l->model->memory, database_text(l->db, column));
}

/* Counts a table's rows and starts reading them in order. */
static size_t start_reading(loader *l, const char *columns, const char *table)
{
    char sql[160];
    snprintf(sql, sizeof sql, "SELECT count(*) FROM %s", table);
    database_prepare(l->db, sql);
    size_t count = database_step(l->db) ? database_size(l->db, 0) : 0;
    snprintf(sql, sizeof sql, "SELECT %s FROM %s ORDER BY rowid", columns, table);
    database_prepare(l->db, sql);
    l->inconsistent |= count == 0;
    return count;
}

static bool next_row(loader *l)
{
    bool found = !l->model->memory.failed && database_step(l->db);
    l->inconsistent |= !found;
    return found;
}

static void read_lists(loader *l)
{
    loam_model *model = l->model;
    pool *memory = &model->memory;
    if (start_reading(l, "written_by, axis_unit, checksum", "about") && next_row(l)) {
        model->written_by = copy_at(l, 0);
        for (loam_axis_unit unit = LOAM_AXIS_WAVENUMBER; unit <= LOAM_AXIS_NANOMETRE; unit++)
            if (strcmp(database_text(l->db, 1), axis_unit_name(unit)) == 0) l->grid.unit = unit;
        model->checksum = copy_at(l, 2);
    }
    size_t count = start_reading(l, "text", "option");
    l->options = POOL_NEW(memory, const char *, count + 1);
    for (size_t i = 0; i < count && next_row(l); i++) l->options[i] = copy_at(l, 0);

    count = model->library.property_count =
        start_reading(l, "name, unit, transform, log_offset, low, high", "property");
    model->properties = POOL_NEW(memory, soil_property, count);
    for (size_t p = 0; p < count && next_row(l); p++) {
        sqlite3_stmt *row = l->db->statement;
        model->properties[p] = (soil_property){copy_at(l, 0),
                                               copy_at(l, 1),
                                               TRANSFORM_NONE,
                                               sqlite3_column_double(row, 3),
                                               sqlite3_column_double(row, 4),
                                               sqlite3_column_double(row, 5)};
        for (transform_kind kind = TRANSFORM_NONE; kind < TRANSFORM_COUNT; kind++)
            if (strcmp(database_text(l->db, 2), transform_name(kind)) == 0)
                model->properties[p].transform = kind;
    }

    l->sample_count = start_reading(l, "id, group_name", "sample");
    l->ids = POOL_NEW(memory, const char *, l->sample_count);
    model->library.groups = POOL_NEW(memory, const char *, l->sample_count);
    for (size_t i = 0; i < l->sample_count && next_row(l); i++) {
        l->ids[i] = copy_at(l, 0);
        model->library.groups[i] = *database_text(l->db, 1) ? copy_at(l, 1) : NULL;
    }
}

static loam_status assemble_library(loam_context *ctx, loader *l)
{
    pool *memory = &l->model->memory;
    soil_library *library = &l->model->library;
    shelf all = {.store = l->model->learned};
    stored_matrix axis, values;
    TRY(shelf_get(ctx, &all, "library/axis", 1, ANY_SIZE, &axis));
    TRY(shelf_get(ctx, &all, "library/spectra", l->sample_count, axis.columns, &values));
    loam_spectra view = {.grid = {axis.columns, axis.values, l->grid.unit, LOAM_SIGNAL_ABSORBANCE},
                         .count = l->sample_count,
                         .values = values.values,
                         .ids = l->ids};
    library->spectra = pool_copy(memory, &view, 1, sizeof view);
    library->names = POOL_NEW(memory, const char *, library->property_count);
    library->units = POOL_NEW(memory, const char *, library->property_count);
    library->values = POOL_NEW(memory, double *, library->property_count);
    for (size_t p = 0; p < library->property_count; p++) {
        const char *name = pool_printf(memory, "library/values%zu", p + 1);
        if (memory->failed) return OUT_OF_MEMORY(ctx);
        TRY(shelf_get(ctx, &all, name, 1, l->sample_count, &values));
        library->names[p] = l->model->properties[p].name;
        library->units[p] = l->model->properties[p].unit;
        library->values[p] = values.values;
    }
    /* These come first, and were not learned. */
    store *learned = l->model->learned;
    size_t own = 2 + library->property_count;
    memmove(learned->matrices, learned->matrices + own, (learned->count -= own) * sizeof *learned->matrices);
    l->inconsistent |= axis.columns == 0 || l->grid.unit == LOAM_AXIS_UNKNOWN;
    return LOAM_OK;
}

static loam_status damaged(loam_context *ctx, const char *how)
{
    return FAIL(ctx, LOAM_ERROR_INPUT, "the model is damaged (%s); copy it again, or train it again", how);
}

static loam_status read_model(loam_context *ctx, const database_file *file, loam_model **out)
{
    SCOPED_POOL(scratch);
    database *db = database_read(&scratch, file);
    loam_model *model = pool_object(&scratch, sizeof *model);
    if (!db || !model || !(model->learned = store_new(&model->memory))) return OUT_OF_MEMORY(ctx);
    loader l = {.db = db, .model = model};
    matrix_list list;
    bool fits;
    read_lists(&l);
    TRY(matrices_read(ctx, &scratch, db, file, model->learned, &list, &fits));
    l.inconsistent |= !fits;
    /* The checksum follows the file's order, which assembling the library undoes. */
    list.matrices = pool_copy(&scratch, list.matrices, list.count, sizeof *list.matrices);
    if (!list.matrices) return OUT_OF_MEMORY(ctx);
    if (model->memory.failed || db->failure == SQLITE_NOMEM) return OUT_OF_MEMORY(ctx);
    if (db->failure != SQLITE_OK) return damaged(ctx, database_failure(db));
    if (!l.inconsistent) TRY(assemble_library(ctx, &l));
    if (l.inconsistent) return damaged(ctx, "its parts do not fit together");
    char checksum[CHECKSUM_SIZE];
    TRY(model_checksum(ctx, model, l.options, &list, checksum));
    if (strcmp(checksum, model->checksum) != 0) return damaged(ctx, "its checksum does not match");

    loam_status status = recipe_parse(ctx, &model->memory, l.options, &model->recipe);
    if (status == LOAM_ERROR_USAGE)
        return FAIL(ctx, LOAM_ERROR_INPUT, "the model needs a newer loamspec: %s", ctx->error);
    TRY(status);
    const spectral_grid *grid = &model->library.spectra->grid;
    if (axis_first_disorder(grid->axis, grid->bands) < grid->bands)
        return damaged(ctx, "its bands are out of order");
    /* The user has given no option here. */
    if ((status = model_open(ctx, model)) == LOAM_ERROR_USAGE) return damaged(ctx, ctx->error);
    TRY(status);
    *out = pool_disown(&scratch, model);
    return LOAM_OK;
}

static loam_status name_file(loam_context *ctx, const char *name, loam_status status)
{
    if (status == LOAM_ERROR_INPUT) locate_error(ctx, "%s", name);
    return status;
}

loam_status loam_model_from_bytes(loam_context *ctx, const void *bytes, size_t size, loam_model **out)
{
    const char *name = "the saved model";
    *out = NULL;
    TRY(name_file(ctx, name, check_header(ctx, bytes, size)));
    return name_file(ctx, name, read_model(ctx, &(database_file){NULL, bytes, size}, out));
}

/* False, with errno set, if the file cannot be read. Anything but a regular file counts as empty. */
static bool read_header(const char *path, unsigned char header[HEADER_SIZE], size_t *size)
{
    struct stat facts;
    if (stat(path, &facts) != 0) return false;
    errno = EISDIR;
    *size = S_ISREG(facts.st_mode) ? (size_t)facts.st_size : 0;
    if (*size == 0) return !S_ISDIR(facts.st_mode);
    FILE *file = fopen(path, "rbe");
    if (!file) return false;
    size_t count = fread(header, 1, HEADER_SIZE, file);
    if (count < HEADER_SIZE) *size = count;
    fclose(file);
    return true;
}

bool loam_is_model_file(const char *path)
{
    unsigned char header[HEADER_SIZE];
    size_t size;
    return is_builtin_name(path) || (read_header(path, header, &size) && starts_as_model(header, size));
}

loam_status loam_model_load(loam_context *ctx, const char *path, loam_model **out)
{
    *out = NULL;
    if (is_builtin_name(path)) return builtin_load(ctx, path, out);
    unsigned char header[HEADER_SIZE];
    size_t size;
    if (!read_header(path, header, &size))
        return FAIL(ctx, LOAM_ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
    TRY(name_file(ctx, path, check_header(ctx, header, size)));
    return name_file(ctx, path, read_model(ctx, &(database_file){path, NULL, size}, out));
}
