#include <string.h>

#include "base/text.h"
#include "command.h"
#include "report/report.h"

enum { SHOWN_CHAINS = 10 };

static const loam_option_info own_options[] = {
    {"lab", "LAB.csv", "The laboratory's sheet; may repeat."},
    {"new", "SPECTRA",
     "Scans that you will predict; may repeat. Steps are ranked by how well they rebuild these, or else by "
     "cross-validated error."},
    {NULL, NULL, NULL},
};

static const char *const *texts_of(const loam_table *table, const char *column)
{
    return loam_table_texts(table, loam_table_find(table, column));
}

static const double *numbers_of(const loam_table *table, const char *column)
{
    return loam_table_numbers(table, loam_table_find(table, column));
}

static void advise_steps(loam_context *ctx, const loam_table *table)
{
    const char *const *chains = texts_of(table, "steps");
    const double *errors = numbers_of(table, "cv_error");
    size_t least = 0;
    for (size_t row = 0; row < loam_table_rows(table); row++)
        if (errors[row] < errors[least]) least = row;
    if (least)
        note(ctx, "least cross-validated error (%.4g against %.4g): --steps %s", errors[least], errors[0],
             chains[least]);
    note(ctx, "best by %s: --steps %s", numbers_of(table, "score") ? "score" : "cross-validated error",
         chains[0]);
}

static void advise_window(loam_context *ctx, const loam_table *table)
{
    for (size_t row = 0; row < loam_table_rows(table); row++)
        if (strcmp(texts_of(table, "chosen")[row], "yes") == 0)
            note(ctx, "best: --distance moving-correlation:%.0f", numbers_of(table, "window")[row]);
}

static loam_status run(invocation *call)
{
    static const char *const targets[] = {"steps", "window"};
    loam_context *ctx = call->ctx;
    bool steps = strcmp(call->inputs[0], "steps") == 0;
    if (!steps && strcmp(call->inputs[0], "window") != 0)
        return FAIL(ctx, LOAM_ERROR_USAGE, "cannot tune '%s'; %s", call->inputs[0],
                    text_advice(&call->memory, call->inputs[0], targets, COUNT_OF(targets)));
    const loam_option_info *allowed = steps ? loam_tune_steps_options() : loam_tune_window_options();
    loam_options options = CALL_OPTIONS(call, loam_tune_steps_options(), loam_tune_window_options());
    if (call->memory.failed) return OUT_OF_MEMORY(ctx);
    for (loam_options option = options; *option; option++)
        if (options_check(ctx, (const char *[]){*option, NULL}, OPTION_GROUPS(allowed, common_options)) !=
            LOAM_OK)
            return FAIL(ctx, LOAM_ERROR_USAGE, "--%.*s belongs to 'tune %s'%s", (int)strcspn(*option, "="),
                        *option, targets[steps],
                        steps && option_text(options, "steps") ? "; give chains with --candidate" : "");
    if (!steps && option_text(call->options, "new"))
        return FAIL(ctx, LOAM_ERROR_USAGE, "--new belongs to 'tune steps'");

    if (!(options = CALL_OPTIONS(call, allowed))) return OUT_OF_MEMORY(ctx);
    const loam_table *const *sheets;
    size_t sheet_count;
    loam_source *source, *new_spectra;
    loam_result *result;
    TRY(read_sheets(call, "lab", &sheets, &sheet_count));
    TRY(open_source(call, call->inputs + 1, call->input_count - 1, &source));
    TRY(open_named_source(call, "new", &new_spectra));
    TRY(steps ? loam_tune_steps(ctx, source, sheets, sheet_count, new_spectra, options, &result)
              : loam_tune_window(ctx, source, sheets, sheet_count, options, &result));
    KEEP(call, result);
    const loam_table *table = loam_result_table(result, 0);
    TRY(write_with_summary(call, result, table, steps ? SHOWN_CHAINS : loam_table_rows(table)));
    (steps ? advise_steps : advise_window)(ctx, table);
    return report_result(call, result, NULL);
}

const command tune_command = {
    .name = "tune",
    .arguments = "steps|window SPECTRA... --lab LAB.csv --property A[,B] [-o OUT.csv]",
    .summary = "Rank chains of steps, or windows of the moving correlation.",
    .example = "loamspec tune steps library.csv --lab lab.csv --property carbon_pct --new scans/",
    .least_inputs = 2,
    .own_options = own_options,
    .library_options = {report_options, loam_tune_steps_options, loam_tune_window_options, loam_read_options},
    .run = run,
};
