/* Averaging only the replicates that pass the checks. */
#ifndef LOAM_SPECTRA_QUALITY_SCREEN_H
#define LOAM_SPECTRA_QUALITY_SCREEN_H

#include "spectra/quality/means.h"

/* Says what is averaged, what is left out and which samples share a scan. */
loam_status screen_notes(loam_context *ctx, scan_set *set);

/* Every sample's screened mean, with those notes. `options` may have --allow. */
loam_status screened_gather(loam_context *ctx, pool *owner, loam_source *source,
                            const gather_request *request, loam_options options, loam_spectra **out);

/* A library's scans, ready for means_collect. */
typedef struct {
    scan_set *scans;
    size_t *samples, count; /* All but those whose replicates disagree, with no majority. */
} screened_library;

/* Holds up to `held_bytes` in memory, at least 1. A fault that is usual in the library is allowed. */
loam_status screen_library(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                           size_t held_bytes, screened_library *out);

/* The table "rescan" of a result, which has its columns even without rows. */
loam_table *rescan_table(loam_result *result);

/* Appends a row to it for scan `index` of the sample last judged. */
void put_faulty_scan(loam_table *table, const scan_set *set, size_t sample, size_t index, size_t sound,
                     const char *reason);

/* Appends the faulty scans of the samples from `first` to `end`. */
loam_status list_faulty_scans(loam_context *ctx, scan_set *set, size_t first, size_t end, loam_table *table);

#endif
