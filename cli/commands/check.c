#include "command.h"
#include "report/report.h"

enum { SHOWN_ROWS = 40 };

static const loam_option_info own_options[] = {
    {"scans", "FILE", "Write the figures of every scan, sound or not."},
    {NULL, NULL, NULL},
};

static loam_status run(invocation *call)
{
    loam_options options = CALL_OPTIONS(call, loam_check_options());
    if (!options) return OUT_OF_MEMORY(call->ctx);
    loam_source *source;
    loam_result *result;
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(loam_check(call->ctx, source, options, &result));
    KEEP(call, result);
    TRY(write_side_table(call, result, "scans"));
    TRY(write_with_summary(call, result, loam_result_table(result, 0), SHOWN_ROWS));
    return report_scans(call, result, source);
}

const command check_command = {
    .name = "check",
    .arguments = "SPECTRA... [-o RESCAN.csv]",
    .summary = "List faulty scans, and replicates that disagree, to scan again.",
    .example = "loamspec check scans/ -o rescan.csv",
    .least_inputs = 1,
    .own_options = own_options,
    .library_options = {report_options, loam_check_options, loam_read_options},
    .run = run,
};
