/* From the surveys of one sample's scans to the fault of each. Nothing else of the batch has a say. */
#ifndef LOAM_SPECTRA_QUALITY_JUDGE_H
#define LOAM_SPECTRA_QUALITY_JUDGE_H

#include "base/options.h"
#include "spectra/quality/survey.h"

/* The row of --allow in a table of options. */
#define ALLOW_OPTION                                                                                         \
    {                                                                                                        \
        "allow", "FAULT[,FAULT...]",                                                                         \
            "Do not hold these against a scan: saturated, flat, inverted, noisy, co2, water-vapour, "        \
            "disagrees, "                                                                                    \
            "duplicate, or all."                                                                             \
    }

typedef struct {
    scan_survey survey;
    const char *origin;
    size_t number; /* Among all scans, from 0. */
    scan_fault fault;
    double disagreement; /* With the most typical of its sound siblings; NaN if it has none. */
} judged_scan;

const char *fault_name(scan_fault fault);

/* Adds those of --allow. */
loam_status read_allowed_faults(loam_context *ctx, loam_options options, fault_set *allowed);

enum { LIBRARY_SCANS_SURVEYED = 32 };

/* The faults that are usual in a library, and so no reason to scan again. */
loam_status add_usual_faults(loam_context *ctx, const loam_spectra *library, fault_set *allowed);

/* Sets `fault` and `disagreement`, and returns how many scans are sound. */
size_t judge_scans(judged_scan *scans, size_t count, fault_set allowed);

/* The fault in plain words, to follow "the scan" or "scan 2"; NULL if memory runs out. */
const char *fault_reason(pool *owner, const judged_scan *scan, size_t sound_siblings);

#endif
