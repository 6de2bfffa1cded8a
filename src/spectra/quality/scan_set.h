/* Every scan of a source, surveyed and put aside, to be taken up a sample at a time. The source is read once,
 * replicates may lie far apart, and memory holds only a few numbers per id. */
#ifndef LOAM_SPECTRA_QUALITY_SCAN_SET_H
#define LOAM_SPECTRA_QUALITY_SCAN_SET_H

#include "base/spool.h"
#include "spectra/quality/judge.h"
#include "spectra/replicates.h"

/* A scan whose values are those of another. */
typedef struct {
    size_t scan, sample, twin_sample;
} duplicate_scan;

typedef struct {
    pool memory;
    spectral_grid grid; /* Without bands if only surveys were asked for. */
    replicate_tally tally;
    fault_set allowed;
    /* In the order of the scans: all that share values with another sample, and repeats within a sample. */
    duplicate_scan *duplicates;
    size_t duplicate_count;
    spool *records;
    judged_scan *judged; /* Of the sample last judged, in input order. */
    size_t judged_room;
} scan_set;

/* The request must have a grid, or ask only for surveys. `options` may have --allow. */
loam_status scan_set_read(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                          loam_options options, scan_set **out);

/* Fills `judged`, and counts the sound scans among them. */
loam_status scan_set_judge(loam_context *ctx, scan_set *set, size_t sample, size_t *sound);

/* The gridded values of the scan with this number. */
loam_status scan_set_values(loam_context *ctx, const scan_set *set, size_t scan, double *out);

#endif
