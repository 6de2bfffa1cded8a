#include <string.h>

#include "base/table.h"

struct loam_result {
    pool memory;
    size_t count;
    loam_table **tables;
    const struct loam_spectra *spectra;
};

loam_result *result_new(pool *owner)
{
    return pool_object(owner, sizeof(loam_result));
}

static loam_table *find_table(const loam_result *result, const char *name)
{
    for (size_t i = 0; i < result->count; i++)
        if (strcmp(result->tables[i]->name, name) == 0) return result->tables[i];
    return NULL;
}

loam_table *result_table(loam_result *result, const char *name)
{
    if (!result) return NULL;
    loam_table *table = find_table(result, name);
    if (table) return table;
    loam_table **tables = pool_grow(&result->memory, result->tables, result->count, sizeof(loam_table *));
    if (!tables) return NULL;
    result->tables = tables;
    table = table_new(&result->memory, name);
    if (table && table->name) return tables[result->count++] = table;
    result->memory.failed = true;
    return NULL;
}

void result_keep_spectra(loam_result *result, pool *owner, struct loam_spectra *spectra)
{
    if (result) result->spectra = pool_adopt(&result->memory, pool_disown(owner, spectra), pool_object_free);
}

const struct loam_spectra *result_spectra(const loam_result *result)
{
    return result->spectra;
}

loam_status result_status(loam_context *ctx, const loam_result *result)
{
    if (!result || result->memory.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < result->count; i++) TRY(table_status(ctx, result->tables[i]));
    return LOAM_OK;
}

loam_status result_finish(loam_context *ctx, pool *owner, loam_result *result, loam_result **out)
{
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(result_status(ctx, result));
    *out = pool_disown(owner, result);
    return LOAM_OK;
}

void loam_result_free(loam_result *result)
{
    pool_object_free(result);
}

size_t loam_result_count(const loam_result *result)
{
    return result->count;
}

const loam_table *loam_result_table(const loam_result *result, size_t index)
{
    return index < result->count ? result->tables[index] : NULL;
}

const loam_table *loam_result_find(const loam_result *result, const char *name)
{
    return find_table(result, name);
}
