#include <string.h>

#include "command.h"

/* The options of reading. A folder of scans may also hold the call's sheets and its earlier results. */
static loam_options source_options(invocation *call)
{
    static const char *const names[] = {"lab=", "spike=", "output=", "report=", "cores="};
    loam_options options = CALL_OPTIONS(call, loam_read_options());
    for (loam_options given = call->options; options && *given; given++)
        for (size_t i = 0; options && i < COUNT_OF(names); i++)
            if (strncmp(*given, names[i], strlen(names[i])) == 0) {
                const char *ignored[] = {pool_printf(&call->memory, "ignore=%s", *given + strlen(names[i])),
                                         NULL};
                options = ignored[0] ? options_join(&call->memory, options, ignored) : NULL;
            }
    return options;
}

loam_status open_source(invocation *call, const char *const *paths, size_t count, loam_source **out)
{
    loam_options options = source_options(call);
    loam_source **sources =
        pool_grow(&call->memory, call->sources, call->source_count, sizeof(loam_source *));
    if (sources) call->sources = sources;
    if (!options || !sources) return OUT_OF_MEMORY(call->ctx);
    TRY(loam_source_from_files(call->ctx, paths, count, options, out));
    KEEP(call, *out);
    sources[call->source_count++] = *out;
    return LOAM_OK;
}

loam_status open_named_source(invocation *call, const char *name, loam_source **out)
{
    size_t count;
    const char **paths = option_texts(&call->memory, call->options, name, &count);
    *out = NULL;
    if (!paths) return OUT_OF_MEMORY(call->ctx);
    return count ? open_source(call, paths, count, out) : LOAM_OK;
}

loam_status append_sheet(invocation *call, const char *path, const loam_table *const **sheets, size_t *count)
{
    if (!path) return LOAM_OK;
    loam_options options = CALL_OPTIONS(call, loam_read_options());
    const loam_table **longer = POOL_NEW(&call->memory, const loam_table *, *count + 1);
    if (!options || !longer) return OUT_OF_MEMORY(call->ctx);
    for (size_t i = 0; i < *count; i++) longer[i] = (*sheets)[i];
    loam_table *sheet;
    TRY(loam_sheet_read(call->ctx, path, options, &sheet));
    KEEP(call, sheet);
    longer[(*count)++] = sheet;
    *sheets = longer;
    return LOAM_OK;
}

loam_status read_sheets(invocation *call, const char *name, const loam_table *const **out, size_t *count)
{
    size_t path_count;
    const char **paths = option_texts(&call->memory, call->options, name, &path_count);
    if (!paths) return OUT_OF_MEMORY(call->ctx);
    *out = NULL;
    *count = 0;
    for (size_t i = 0; i < path_count; i++) TRY(append_sheet(call, paths[i], out, count));
    return LOAM_OK;
}
