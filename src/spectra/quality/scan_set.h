/* Every scan of a source, surveyed and put aside, to be taken up a sample at a time. The source is read once,
 * replicates may lie far apart, and memory need hold only a few numbers per id. */
#ifndef LOAM_SPECTRA_QUALITY_SCAN_SET_H
#define LOAM_SPECTRA_QUALITY_SCAN_SET_H

#include "base/spool.h"
#include "spectra/quality/duplicates.h"
#include "spectra/quality/judge.h"
#include "spectra/replicates.h"

/* The first scans of the first samples, which stay in memory. */
typedef struct {
    loam_spectra *scans;  /* A row per sample, on the whole gathering grid and without ids. */
    size_t *numbers;      /* Among all scans, rising. */
    scan_survey *surveys; /* NULL if the scans are not surveyed. */
} held_scans;

typedef struct {
    pool memory;
    spectral_grid grid;              /* What all scans cover. Without bands if only surveys were asked for. */
    size_t first_band, stored_bands; /* Where that lies in the rows that are put aside. */
    replicate_tally tally;
    fault_set allowed;
    duplicate_list duplicates;
    held_scans held;
    spool *records;      /* Every scan that is not held. */
    judged_scan *judged; /* Of the sample last judged, in input order. */
    size_t judged_room;
} scan_set;

/* Surveys every scan and holds none. `options` may have --allow. */
loam_status scan_set_read(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                          loam_options options, scan_set **out);

/* How many bytes of scans to hold in memory, to spare the temporary file. */
typedef struct {
    size_t bytes;
    /* If set, it decides instead, once the grid is known. */
    size_t (*bytes_for)(loam_context *ctx, const void *state, const spectral_grid *grid);
    const void *state;
} holding;

/* What any job may hold beside its result. */
enum { MODEST_HOLDING = 150 << 20 };

/* Surveys the scans only if the request asks; otherwise all count as sound. */
loam_status scan_set_hold(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                          holding hold, scan_set **out);

/* Fills `judged`, and counts the sound scans among them. */
loam_status scan_set_judge(loam_context *ctx, scan_set *set, size_t sample, size_t *sound);

/* The gridded values of the scan with this number. */
loam_status scan_set_values(loam_context *ctx, const scan_set *set, size_t scan, double *out);

#endif
