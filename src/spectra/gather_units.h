/* Settling what a file's scans are in, from the file, the options, their values and the library. */
#ifndef LOAM_SPECTRA_GATHER_UNITS_H
#define LOAM_SPECTRA_GATHER_UNITS_H

#include "spectra/gather.h"
#include "spectra/units.h"

typedef enum { TOLD_BY_NOTHING, TOLD_BY_FILE, TOLD_BY_OPTION, TOLD_BY_VALUES, TOLD_BY_LIBRARY } told_by;

typedef struct {
    loam_axis_unit unit;
    loam_signal signal;
    told_by signal_told_by;
    bool is_kubelka_munk;  /* `signal` is then the reflectance that it is first turned into. */
    bool overrides_option; /* The file states another unit or signal than the options. */
} file_units;

/* Looks at a file's first batch. Doubt is an error only where the request needs an answer. */
loam_status settle_units(loam_context *ctx, const loam_source *source, const gather_request *request,
                         const scan_batch *batch, file_units *out);

/* Fails for a stored scan whose values cannot be in the settled signal. */
loam_status check_level(loam_context *ctx, const file_units *units, const scan_batch *batch, size_t row);

/* Sets the error for a scan that, once converted, is the library's spectra upside down. */
loam_status refuse_shape(loam_context *ctx, const file_units *units, const scan_batch *batch, size_t row);

#endif
