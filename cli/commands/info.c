#include "command.h"

static loam_status run(invocation *call)
{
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
    .arguments = "FILE",
    .summary = "Say what a model holds.",
    .example = "loamspec info soils.loam",
    .least_inputs = 1,
    .run = run,
};
