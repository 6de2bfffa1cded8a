#include "base/store.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

store *store_new(pool *owner)
{
    return pool_object(owner, sizeof(store));
}

shelf shelf_within(const shelf *outer, const char *format, ...)
{
    shelf inner = *outer;
    size_t length = strlen(inner.path);
    va_list arguments;
    va_start(arguments, format);
    if (length + 2 < sizeof inner.path)
        vsnprintf(inner.path + length, sizeof inner.path - length - 1, format, arguments);
    va_end(arguments);
    length = strlen(inner.path);
    if (length + 1 < sizeof inner.path) memcpy(inner.path + length, "/", 2);
    return inner;
}

double *shelf_add(const shelf *place, const char *name, size_t rows, size_t columns)
{
    store *kept = place->store;
    stored_matrix *matrices = pool_resize(&kept->memory, kept->matrices, kept->count + 1, sizeof *matrices);
    if (!matrices) return NULL;
    kept->matrices = matrices;
    stored_matrix added = {pool_printf(&kept->memory, "%s%s", place->path, name), rows, columns,
                           pool_alloc(&kept->memory, rows, columns * sizeof(double))};
    if (!added.name || !added.values) return NULL;
    matrices[kept->count++] = added;
    return added.values;
}

loam_status shelf_put(loam_context *ctx, const shelf *place, const char *name, size_t rows, size_t columns,
                      const double *values)
{
    double *copy = shelf_add(place, name, rows, columns);
    if (!copy) return OUT_OF_MEMORY(ctx);
    if (rows && columns) memcpy(copy, values, rows * columns * sizeof *copy);
    return LOAM_OK;
}

static const stored_matrix *find_matrix(const shelf *place, const char *name)
{
    size_t length = strlen(place->path);
    for (size_t i = 0; i < place->store->count; i++) {
        const stored_matrix *matrix = &place->store->matrices[i];
        if (strncmp(matrix->name, place->path, length) == 0 && strcmp(matrix->name + length, name) == 0)
            return matrix;
    }
    return NULL;
}

bool shelf_has(const shelf *place, const char *name)
{
    return find_matrix(place, name);
}

loam_status shelf_get(loam_context *ctx, const shelf *place, const char *name, size_t rows, size_t columns,
                      stored_matrix *out)
{
    const stored_matrix *matrix = find_matrix(place, name);
    if (!matrix || (rows != ANY_SIZE && matrix->rows != rows) ||
        (columns != ANY_SIZE && matrix->columns != columns))
        return FAIL(ctx, LOAM_ERROR_INPUT, "the model is damaged: '%s%s' is %s", place->path, name,
                    matrix ? "of the wrong size" : "missing");
    *out = *matrix;
    return LOAM_OK;
}
