#include "command.h"

static loam_status run(invocation *call)
{
    loam_options options = CALL_OPTIONS(call, loam_load_options());
    if (!options) return OUT_OF_MEMORY(call->ctx);
    loam_source *source;
    loam_spectra *spectra;
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(loam_source_load(call->ctx, source, options, &spectra));
    KEEP(call, spectra);
    return write_spectra(call, spectra);
}

const command read_command = {
    .name = "read",
    .arguments = "SPECTRA... [-o OUT.csv]",
    .summary = "Turn instrument files, tables and folders into one table.",
    .example = "loamspec read scans/ --average --grid 4000:600:2 -o spectra.csv",
    .least_inputs = 1,
    .library_options = {loam_load_options, loam_read_options},
    .run = run,
};
