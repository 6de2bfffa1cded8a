/* From a source of scans to one spectrum per sample on one grid. Only the gridded spectra are kept. */
#ifndef LOAM_SPECTRA_GATHER_H
#define LOAM_SPECTRA_GATHER_H

#include "spectra/resample.h"

typedef struct {
    /* Where to put the scans. With no bands: on the first scan's axis, cut to the range that all cover.
     * An unknown unit or signal stands for that of the first scan. */
    spectral_grid grid;
    /* If set, makes the grid that stands in for the first scan's axis, once its unit is settled. */
    loam_status (*choose_grid)(loam_context *ctx, pool *owner, const spectral_grid *first,
                               spectral_grid *out);
    interpolation method;
    /* Whether the result must know its unit, as a model must: doubt is then an error that names --axis.
     * Asking for a signal does the same for --signal. */
    bool needs_unit;
    /* For new scans, the library they will be compared with, on `grid`; else NULL. It settles what the
     * files leave in doubt, and scans that are plainly in another signal are an error. */
    const loam_spectra *library;
} gather_request;

/* Converts, resamples and averages replicates. Samples keep the order of their first scans. */
loam_status spectra_gather(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                           loam_spectra **out);

#endif
