#include "command.h"
#include "report/report.h"

static const loam_option_info options[] = {
    {"spike", "LAB.csv",
     "Measured values of some of the new samples, which then help to predict the others. May repeat."},
    {"neighbours", "FILE", "Write each sample's nearest library soils (local method)."},
    {"validation", "FILE", "Write the nearest-neighbour validation (local method)."},
    {NULL, NULL, NULL},
};

/* The side files need work that the library does only when asked. */
static loam_options library_options(invocation *call)
{
    const char *implied[3] = {NULL};
    size_t count = 0;
    if (option_text(call->options, "neighbours")) implied[count++] = "list-neighbours=10";
    if (option_text(call->options, "validation")) implied[count++] = "validate-nearest";
    return options_join(&call->memory, implied, CALL_OPTIONS(call, loam_predict_options()));
}

static loam_status run(invocation *call)
{
    loam_model *model;
    loam_source *source;
    const loam_table *const *spikes;
    size_t spike_count;
    loam_result *result;
    TRY(loam_model_load(call->ctx, call->inputs[0], &model));
    KEEP(call, model);
    TRY(read_sheets(call, "spike", &spikes, &spike_count));
    TRY(open_source(call, call->inputs + 1, call->input_count - 1, &source));
    TRY(loam_predict(call->ctx, model, source, spikes, spike_count, library_options(call), &result));
    KEEP(call, result);
    show_table(call, "Nearest-neighbour validation:", loam_result_find(result, "validation"));
    TRY(write_side_table(call, result, "neighbours"));
    TRY(write_side_table(call, result, "validation"));
    TRY(write_result(call, result));
    return report_predictions(call, model, source, result);
}

const command predict_command = {
    .name = "predict",
    .arguments = "MODEL.loam SPECTRA... [-o OUT.csv]",
    .summary = "Predict the model's properties for new scans.",
    .example = "loamspec predict soils.loam new_scans/ -o predictions.csv",
    .least_inputs = 2,
    .own_options = options,
    .library_options = {report_predict_options, loam_predict_options, loam_read_options},
    .run = run,
};
