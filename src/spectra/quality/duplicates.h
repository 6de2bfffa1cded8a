/* Scans whose values are exactly those of another. */
#ifndef LOAM_SPECTRA_QUALITY_DUPLICATES_H
#define LOAM_SPECTRA_QUALITY_DUPLICATES_H

#include <stdint.h>

#include "base/context.h"

typedef struct {
    uint64_t fingerprint;
    uint32_t sample, scan;
} scan_print;

typedef struct {
    size_t scan, sample, twin_sample;
} duplicate_scan;

/* In the order of the scans: all that share values with another sample, and repeats within a sample. */
typedef struct {
    duplicate_scan *scans;
    size_t count;
} duplicate_list;

/* Sorts `prints`. */
loam_status duplicates_find(loam_context *ctx, pool *owner, scan_print *prints, size_t count,
                            duplicate_list *out);

/* The entry of the scan with this number, or NULL. */
const duplicate_scan *duplicate_of(const duplicate_list *list, size_t scan);

#endif
