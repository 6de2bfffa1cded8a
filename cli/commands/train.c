#include <string.h>

#include "command.h"
#include "report/report.h"

static const loam_option_info options[] = {
    {"lab", "LAB.csv", "A laboratory sheet: an id column and a column per property. May repeat."},
    {"extend", "OLD.loam",
     "Add the samples to this model's library, keep its recipe, and say whether validation improved."},
    {NULL, NULL, NULL},
};

/* Refuses the options of `others` that `taken` lacks. */
static loam_status refuse_others(invocation *call, const loam_option_info *taken,
                                 const loam_option_info *others, const char *why)
{
    loam_options given = CALL_OPTIONS(call, others);
    if (call->memory.failed) return OUT_OF_MEMORY(call->ctx);
    for (; *given; given++)
        if (options_check(call->ctx, (const char *[]){*given, NULL}, OPTION_GROUPS(taken)) != LOAM_OK)
            return FAIL(call->ctx, LOAM_ERROR_USAGE, "--%.*s %s", (int)strcspn(*given, "="), *given, why);
    return LOAM_OK;
}

static loam_status build(invocation *call, loam_source *source, const loam_table *const *sheets,
                         size_t sheet_count, loam_model **model, loam_result **summary)
{
    const char *old_path = option_text(call->options, "extend");
    if (!old_path) {
        TRY(refuse_others(call, loam_train_options(), loam_extend_options(), "needs --extend"));
        TRY(loam_train(call->ctx, source, sheets, sheet_count, CALL_OPTIONS(call, loam_train_options()),
                       model));
        KEEP(call, *model);
        return loam_model_describe(call->ctx, *model, summary);
    }
    loam_model *old;
    TRY(refuse_others(call, loam_extend_options(), loam_train_options(),
                      "cannot go with --extend, which keeps the old model's recipe"));
    TRY(loam_model_load(call->ctx, old_path, &old));
    KEEP(call, old);
    TRY(loam_extend(call->ctx, old, source, sheets, sheet_count, CALL_OPTIONS(call, loam_extend_options()),
                    model, summary));
    KEEP(call, *model);
    return LOAM_OK;
}

static loam_status run(invocation *call)
{
    if (!call->output)
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "name the model file to write with -o MODEL.loam");
    loam_source *source;
    const loam_table *const *sheets;
    size_t sheet_count;
    loam_model *model;
    loam_result *summary;
    TRY(read_sheets(call, "lab", &sheets, &sheet_count));
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(build(call, source, sheets, sheet_count, &model, &summary));
    KEEP(call, summary);
    TRY(loam_model_save(call->ctx, model, call->output));
    show_table(call, "Trained:", loam_result_find(summary, "properties"));
    show_table(call, "Validation:", loam_result_find(summary, "validation"));
    show_table(call, "Errors on library samples that were held out:", loam_result_find(summary, "held_out"));
    show_table(call,
               "Laboratory values that look wrong (all were kept):", loam_result_find(summary, "suspects"));
    show_table(call,
               "Before and after, on the same held-out samples:", loam_result_find(summary, "extension"));
    if (call->json) TRY(loam_result_write_json(call->ctx, summary, NULL, call->digits));
    return report_training(call, model, summary, source, sheets, sheet_count);
}

const command train_command = {
    .name = "train",
    .arguments = "SPECTRA... --lab LAB.csv --property A[,B...] -o MODEL.loam",
    .summary = "Build a model from a library of spectra with laboratory values.",
    .example =
        "loamspec train library.csv --lab lab.csv --property carbon_pct,clay_pct --group site -o soils.loam",
    .least_inputs = 1,
    .own_options = options,
    .library_options = {report_error_options, loam_train_options, loam_extend_options, loam_read_options},
    .run = run,
};
