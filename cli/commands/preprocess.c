#include "command.h"

static const loam_option_info own_options[] = {
    {"steps", "STEPS",
     "Steps in order, with commas between: resample:FROM:TO:SPACING, crop:FROM:TO, cut:FROM:TO, "
     "savgol:DERIVATIVE:DEGREE:WINDOW, snv, msc, detrend:DEGREE and more (docs/steps.md)."},
    {"fit-on", "SPECTRA", "The library that steps such as msc learn from; may repeat. Default: the input."},
    {NULL, NULL, NULL},
};

static loam_status run(invocation *call)
{
    const char *chain = option_text(call->options, "steps");
    if (!chain) return FAIL(call->ctx, LOAM_ERROR_USAGE, "name the steps, as in --steps savgol:1:2:11,snv");
    loam_source *source, *library;
    loam_spectra *treated;
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(open_named_source(call, "fit-on", &library));
    TRY(loam_preprocess(call->ctx, source, chain, library, &treated));
    KEEP(call, treated);
    return write_spectra(call, treated);
}

const command preprocess_command = {
    .name = "preprocess",
    .arguments = "SPECTRA... --steps STEPS [--fit-on SPECTRA] [-o OUT.csv]",
    .summary = "Average replicates and apply steps such as derivatives and SNV.",
    .example = "loamspec preprocess scans/ --steps resample:4000:600:16,savgol:2:2:17,snv -o treated.csv",
    .least_inputs = 1,
    .own_options = own_options,
    .library_options = {loam_read_options},
    .run = run,
};
