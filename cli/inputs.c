#include "command.h"

loam_status open_source(invocation *call, const char *const *paths, size_t count, loam_source **out)
{
    loam_options options = CALL_OPTIONS(call, loam_read_options());
    loam_source **sources =
        pool_resize(&call->memory, call->sources, call->source_count + 1, sizeof(loam_source *));
    if (sources) call->sources = sources;
    if (!options || !sources) return OUT_OF_MEMORY(call->ctx);
    TRY(loam_source_from_files(call->ctx, paths, count, options, out));
    if (!pool_adopt(&call->memory, *out, pool_object_free)) return OUT_OF_MEMORY(call->ctx);
    sources[call->source_count++] = *out;
    return LOAM_OK;
}

loam_status read_sheets(invocation *call, const char *name, const loam_table *const **out, size_t *count)
{
    const char **paths = option_texts(&call->memory, call->options, name, count);
    loam_options options = CALL_OPTIONS(call, loam_read_options());
    const loam_table **sheets = POOL_NEW(&call->memory, const loam_table *, *count);
    if (!paths || !options || !sheets) return OUT_OF_MEMORY(call->ctx);
    for (size_t i = 0; i < *count; i++) {
        loam_table *sheet;
        TRY(loam_sheet_read(call->ctx, paths[i], options, &sheet));
        if (!(sheets[i] = pool_adopt(&call->memory, sheet, pool_object_free)))
            return OUT_OF_MEMORY(call->ctx);
    }
    *out = sheets;
    return LOAM_OK;
}
