#include "command.h"

static loam_status run(invocation *call)
{
    loam_model *model;
    loam_source *source = NULL;
    loam_result *result;
    TRY(loam_model_load(call->ctx, call->inputs[0], &model));
    KEEP(call, model);
    if (call->input_count > 1) TRY(open_source(call, call->inputs + 1, call->input_count - 1, &source));
    TRY(loam_draws(call->ctx, model, source, &result));
    KEEP(call, result);
    return write_result(call, result);
}

const command draws_command = {
    .name = "draws",
    .arguments = "MODEL.loam [SPECTRA...] [-o OUT.csv]",
    .summary = "Write a Bayesian model's draws: of its parameters, or of the values of new scans.",
    .example = "loamspec draws lignin.loam -o draws.csv",
    .least_inputs = 1,
    .library_options = {loam_read_options},
    .run = run,
};
