/* Averaging only the replicates that pass the checks. */
#ifndef LOAM_SPECTRA_QUALITY_SCREEN_H
#define LOAM_SPECTRA_QUALITY_SCREEN_H

#include "spectra/quality/scan_set.h"

/* Says what is averaged, what is left out and which samples share a scan. */
loam_status screen_notes(loam_context *ctx, scan_set *set);

/* The mean of each sample's sound scans. One without any gets the mean of its least faulty scans, and a flaw.
 * `samples` lists them; NULL stands for the first `count`. */
loam_status screened_means(loam_context *ctx, pool *owner, scan_set *set, const size_t *samples, size_t count,
                           loam_spectra **out);

/* spectra_gather with the checks, for a request that has a grid. `options` may have --allow. */
loam_status screened_gather(loam_context *ctx, pool *owner, loam_source *source,
                            const gather_request *request, loam_options options, loam_spectra **out);

/* The table "rescan" of a result, which has its columns even without rows. */
loam_table *rescan_table(loam_result *result);

/* Appends a row to it for scan `index` of the sample last judged. */
void put_faulty_scan(loam_table *table, const scan_set *set, size_t sample, size_t index, size_t sound,
                     const char *reason);

/* Appends the faulty scans of the samples from `first` to `end`. */
loam_status list_faulty_scans(loam_context *ctx, scan_set *set, size_t first, size_t end, loam_table *table);

#endif
