#include "command.h"
#include "report/report.h"

static const loam_option_info own_options[] = {
    {"lab", "LAB.csv", "A sheet with the column of --group or --property; may repeat."},
    {NULL, NULL, NULL},
};

static loam_status run(invocation *call)
{
    loam_options options = CALL_OPTIONS(call, loam_select_options());
    if (!options) return OUT_OF_MEMORY(call->ctx);
    const loam_table *const *sheets;
    size_t sheet_count;
    loam_source *source;
    loam_result *result;
    TRY(read_sheets(call, "lab", &sheets, &sheet_count));
    TRY(append_sheet(call, option_text(options, "analysed"), &sheets, &sheet_count));
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(loam_select(call->ctx, source, sheets, sheet_count, options, &result));
    KEEP(call, result);
    TRY(write_result(call, result));
    return report_result(call, result, loam_chart_selection);
}

const command select_command = {
    .name = "select",
    .arguments = "SPECTRA... --n N [-o OUT.csv]",
    .summary = "Choose the samples to send to the wet laboratory.",
    .example = "loamspec select scans/ --n 20 --random 10 --steps snv -o chosen.csv",
    .least_inputs = 1,
    .own_options = own_options,
    .library_options = {report_options, loam_select_options, loam_read_options},
    .run = run,
};
