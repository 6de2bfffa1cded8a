#include <string.h>
#include <sys/stat.h>

#include "command.h"

static loam_status describe_data(invocation *call)
{
    loam_source *source;
    loam_result *result;
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(loam_source_describe(call->ctx, source, &result));
    KEEP(call, result);
    return print_result(call, result);
}

/* A damaged model should be refused as a model. A pipe is left unopened, since it can be read only once. */
static bool names_a_model(const char *path)
{
    const char *extension = strrchr(path, '.');
    struct stat about;
    if ((extension && strcmp(extension, ".loam") == 0) || strncmp(path, "builtin:", strlen("builtin:")) == 0)
        return true;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && loam_is_model_file(path);
}

static loam_status run(invocation *call)
{
    if (!names_a_model(call->inputs[0])) return describe_data(call);
    loam_model *model;
    loam_result *result;
    if (call->input_count > 1) return FAIL(call->ctx, LOAM_ERROR_USAGE, "info describes one model at a time");
    TRY(loam_model_load(call->ctx, call->inputs[0], &model));
    KEEP(call, model);
    TRY(loam_model_describe(call->ctx, model, &result));
    KEEP(call, result);
    return print_result(call, result);
}

const command info_command = {
    .name = "info",
    .arguments = "FILE...",
    .summary = "Say what a model, a data file or a folder holds.",
    .example = "loamspec info soils.loam",
    .least_inputs = 1,
    .library_options = {loam_read_options},
    .run = run,
};
