/* What the fuzz targets share. `./run fuzz` builds and runs them. */
#ifndef LOAM_TESTS_FUZZ_SUPPORT_H
#define LOAM_TESTS_FUZZ_SUPPORT_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "formats/file_source.h"
#include "formats/instrument/instrument.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static inline void require(bool promise)
{
    if (!promise) abort();
}

/* Whatever a file holds, a reader hands on only ids, an ordered axis and finite values. */
static inline loam_status check_batch(loam_context *ctx, void *state, const scan_batch *batch)
{
    (void)ctx, (void)state;
    const loam_spectra *scans = &batch->scans;
    require(scans->grid.bands > 0 &&
            axis_first_disorder(scans->grid.axis, scans->grid.bands) == scans->grid.bands);
    for (size_t row = 0; row < scans->count; row++) require(*scans->ids[row]);
    for (size_t i = 0; i < scans->count * scans->grid.bands; i++) require(isfinite(scans->values[i]));
    return LOAM_OK;
}

/* Reads the bytes as a file of this format, or as a table if it is NULL. */
static inline int fuzz_reader(const instrument_format *format, const void *bytes, size_t size)
{
    byte_stream stream = stream_of_memory(bytes, size);
    if (instrument_format_of(stream.head) != format) return -1;
    SCOPED_POOL(memory);
    loam_context ctx = {.threads = 1};
    loam_source source = {.findings = &memory, .has_several_files = size % 2};
    file_reading file = {.source = &source,
                         .settings = &(read_settings){.low = -INFINITY, .high = INFINITY},
                         .visitor = &(scan_visitor){.visit = check_batch},
                         .path = "scan.0",
                         .facts = size % 3 ? NULL : table_new(&memory, "facts")};
    loam_status status = read_stream(&ctx, &file, &stream);
    require(status == LOAM_OK || status == LOAM_ERROR_INPUT);
    return 0;
}

#endif
