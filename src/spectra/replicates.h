/* Which sample each scan belongs to, in a few numbers per id. */
#ifndef LOAM_SPECTRA_REPLICATES_H
#define LOAM_SPECTRA_REPLICATES_H

#include "base/name_index.h"
#include "spectra/gather.h"

typedef struct {
    const char *origin; /* Of its first scan. */
    size_t last_scan;   /* Its number among all scans. */
    uint32_t scans;
    bool is_from_table, is_scattered;
} sample_tally;

typedef struct {
    name_index ids; /* Set its owner and zero the rest to start. Samples are numbered as their ids. */
    sample_tally *samples;
    size_t scans;
    const char *scattered[3]; /* The first id that is in two places, and the places. */
    size_t scattered_count;
    const char *namesakes[2]; /* The first two files of one name, in two folders, that gave the same id. */
} replicate_tally;

/* Counts a scan of the batch and returns its sample; NOT_FOUND if memory runs out.
 * `previous` receives the number of that sample's scan before it, or NOT_FOUND; it may be NULL. */
size_t tally_scan(replicate_tally *tally, const gridded_batch *batch, size_t row, size_t *previous);

/* Says how scans are averaged into samples, if any are, or refuses where that is in doubt. */
loam_status review_replicates(loam_context *ctx, const replicate_tally *tally);

#endif
