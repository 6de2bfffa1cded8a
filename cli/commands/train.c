#include "command.h"

static const loam_option_info options[] = {
    {"lab", "LAB.csv", "A laboratory sheet: an id column and a column per property. May repeat."},
    {NULL, NULL, NULL},
};

static loam_status show_summary(invocation *call, const loam_model *model)
{
    loam_result *summary;
    TRY(loam_model_describe(call->ctx, model, &summary));
    KEEP(call, summary);
    show_table(call, "Trained:", loam_result_find(summary, "properties"));
    show_table(call, "Validation:", loam_result_find(summary, "validation"));
    return call->json ? loam_result_write_json(call->ctx, summary, NULL, call->digits) : LOAM_OK;
}

static loam_status run(invocation *call)
{
    if (!call->output)
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "name the model file to write with -o MODEL.loam");
    loam_source *source;
    const loam_table *const *sheets;
    size_t sheet_count;
    loam_model *model;
    TRY(read_sheets(call, "lab", &sheets, &sheet_count));
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(loam_train(call->ctx, source, sheets, sheet_count, CALL_OPTIONS(call, loam_train_options()), &model));
    KEEP(call, model);
    TRY(WRITING(loam_model_save(call->ctx, model, call->output)));
    return show_summary(call, model);
}

const command train_command = {
    .name = "train",
    .arguments = "SPECTRA... --lab LAB.csv --property A[,B...] -o MODEL.loam",
    .summary = "Build a model from a library of spectra with laboratory values.",
    .example =
        "loamspec train library.csv --lab lab.csv --property carbon_pct,clay_pct --group site -o soils.loam",
    .least_inputs = 1,
    .own_options = options,
    .library_options = {loam_train_options, loam_read_options},
    .run = run,
};
