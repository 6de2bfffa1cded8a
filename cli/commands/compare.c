#include "command.h"
#include "report/report.h"

static const loam_option_info options[] = {
    {"pointwise", "FILE", "Write each sample's leave-one-out mean, log density and Pareto k."},
    {NULL, NULL, NULL},
};

static loam_status run(invocation *call)
{
    const loam_model **models = POOL_NEW(&call->memory, const loam_model *, call->input_count);
    if (!models) return OUT_OF_MEMORY(call->ctx);
    for (size_t i = 0; i < call->input_count; i++) {
        loam_model *model;
        TRY(loam_model_load(call->ctx, call->inputs[i], &model));
        KEEP(call, model);
        models[i] = model;
    }
    loam_result *result;
    TRY(loam_compare(call->ctx, models, call->inputs, call->input_count, &result));
    KEEP(call, result);
    TRY(write_side_table(call, result, "pointwise"));
    TRY(write_result(call, result));
    return report_comparison(call, models, result);
}

const command compare_command = {
    .name = "compare",
    .arguments = "MODEL.loam... [-o OUT.csv]",
    .summary = "Compare Bayesian models by how well they predict left-out samples.",
    .example = "loamspec compare peaks.loam bins.loam -o comparison.csv",
    .least_inputs = 1,
    .own_options = options,
    .library_options = {report_compare_options, loam_read_options},
    .run = run,
};
