/* Opening a call's inputs, whether they are files or lie in memory. */
#include <string.h>

#include "call/call.h"

static loam_status keep(loam_call *call, void *object)
{
    return pool_adopt(&call->memory, object, pool_object_free) ? LOAM_OK : OUT_OF_MEMORY(call->ctx);
}

call_input *input_with_role(call_input *from, const char *role)
{
    while (from && strcmp(from->role, role) != 0) from = from->next;
    return from;
}

static loam_status open_matrix(loam_call *call, call_input *input)
{
    static const loam_option_info wanted[] = {{"axis", "", ""},
                                              {"signal", "", ""},
                                              {"id-column", "", ""},
                                              {"lab-id-column", "", ""},
                                              {NULL, NULL, NULL}};
    loam_options options = options_select(&call->memory, call->options, OPTION_GROUPS(wanted));
    if (!options) return OUT_OF_MEMORY(call->ctx);
    return loam_source_from_matrix(call->ctx, &input->matrix, options, &input->source);
}

static loam_status open_files(loam_call *call, call_input *input)
{
    /* A folder of scans may also hold the call's sheets. */
    for (const call_input *sheet = call->inputs; sheet; sheet = sheet->next)
        for (size_t i = 0;
             (strstr(sheet->role, "lab") || !strcmp(sheet->role, "spike")) && i < sheet->path_count; i++)
            TRY(call_set_option(call, pool_printf(&call->memory, "ignore=%s", sheet->paths[i])));
    loam_options options = options_select(&call->memory, call->options, OPTION_GROUPS(loam_read_options()));
    if (!options) return OUT_OF_MEMORY(call->ctx);
    return loam_source_from_files(call->ctx, input->paths, input->path_count, options, &input->source);
}

loam_status input_source(loam_call *call, call_input *input, loam_source **out)
{
    if (!input->is_matrix && !input->paths)
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "%s must be files or a matrix of spectra", input->role);
    TRY(input->is_matrix ? open_matrix(call, input) : open_files(call, input));
    loam_status status = keep(call, input->source);
    if (status != LOAM_OK) input->source = NULL;
    *out = input->source;
    return status;
}

loam_status optional_source(loam_call *call, const char *role, loam_source **out)
{
    call_input *input = input_with_role(call->inputs, role);
    *out = NULL;
    if (input && input_with_role(input->next, role))
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "%s takes one set of %s", call->job->name, role);
    return input ? input_source(call, input, out) : LOAM_OK;
}

loam_status needed_source(loam_call *call, loam_source **out)
{
    TRY(optional_source(call, "spectra", out));
    return *out ? LOAM_OK : FAIL(call->ctx, LOAM_ERROR_USAGE, "%s needs spectra", call->job->name);
}

loam_status input_model(loam_call *call, const call_input *input, const loam_model **out)
{
    if (!input || (!input->model && input->path_count != 1))
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "%s needs a model, or the path of one", call->job->name);
    if ((*out = input->model)) return LOAM_OK;
    loam_model *loaded;
    TRY(loam_model_load(call->ctx, input->paths[0], &loaded));
    *out = loaded;
    return keep(call, loaded);
}

loam_status needed_model(loam_call *call, const loam_model **out)
{
    return input_model(call, input_with_role(call->inputs, "model"), out);
}

static loam_status append_sheet(loam_call *call, const loam_table *sheet, call_sheets *sheets)
{
    sheets->list = pool_grow(&call->memory, sheets->list, sheets->count, sizeof(loam_table *));
    if (!sheets->list) return OUT_OF_MEMORY(call->ctx);
    sheets->list[sheets->count++] = sheet;
    return LOAM_OK;
}

static loam_status read_sheet(loam_call *call, const char *path, call_sheets *sheets)
{
    loam_options options = options_select(&call->memory, call->options, OPTION_GROUPS(loam_read_options()));
    if (!options) return OUT_OF_MEMORY(call->ctx);
    loam_table *sheet;
    TRY(loam_sheet_read(call->ctx, path, options, &sheet));
    TRY(keep(call, sheet));
    return append_sheet(call, sheet, sheets);
}

loam_status role_sheets(loam_call *call, const char *role, call_sheets *sheets)
{
    for (call_input *input = input_with_role(call->inputs, role); input;
         input = input_with_role(input->next, role)) {
        for (size_t i = 0; i < input->path_count; i++) TRY(read_sheet(call, input->paths[i], sheets));
        if (input->paths) continue;
        if (input->is_matrix || !input->table || !input->table->rows)
            return FAIL(call->ctx, LOAM_ERROR_INPUT, "%s must be a table with some rows, or its path", role);
        TRY(append_sheet(call, input->table, sheets));
    }
    return LOAM_OK;
}

loam_status option_sheet(loam_call *call, const char *role, call_sheets *sheets)
{
    size_t before = sheets->count;
    TRY(role_sheets(call, role, sheets));
    if (sheets->count == before) return LOAM_OK;
    if (sheets->count > before + 1) return FAIL(call->ctx, LOAM_ERROR_USAGE, "%s takes one table", role);
    return call_set_option(call, pool_printf(&call->memory, "%s=%s", role, sheets->list[before]->name));
}
