#include "command.h"
#include "report/report.h"

static const loam_option_info own_options[] = {
    {"flags", "FILE", "Write each sample's total area, silicate height and shapes of peaks."},
    {NULL, NULL, NULL},
};

static loam_status run(invocation *call)
{
    loam_source *source;
    loam_result *result;
    loam_options options = CALL_OPTIONS(call, loam_peaks_options());
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(loam_peaks(call->ctx, source, options, &result));
    KEEP(call, result);
    TRY(write_side_table(call, result, "flags"));
    TRY(write_result(call, result));
    return report_result(call, result, loam_chart_peaks);
}

const command peaks_command = {
    .name = "peaks",
    .arguments = "SPECTRA... [-o OUT.csv]",
    .summary = "Measure the peaks and troughs of organic matter in mid-infrared spectra.",
    .example = "loamspec peaks scans/ --preset teickner2022 -o peaks.csv",
    .least_inputs = 1,
    .own_options = own_options,
    .library_options = {report_options, loam_peaks_options, loam_read_options},
    .run = run,
};
