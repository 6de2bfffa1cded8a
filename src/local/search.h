/* The exact nearest neighbours of samples in a library of any size. */
#ifndef LOAM_LOCAL_SEARCH_H
#define LOAM_LOCAL_SEARCH_H

#include "local/dissimilarity.h"
#include "local/neighbours.h"
#include "spectra/lazy.h"

typedef struct {
    lazy_spectra rows;
    distance measure;
    const shelf *learned; /* As for points_new. */
    const size_t *groups; /* [row]; needed only for samples that have groups. */
    bool has_landmarks;   /* Whether `learned` has those of these rows. */
} search_library;

typedef struct {
    const loam_spectra *rows; /* Treated. */
    const size_t *groups;     /* [row], or NULL. A sample's own group is barred (see neighbours_found). */
} search_samples;

/* `out` gets `wanted` neighbours per sample, nearest first; the library must have as many rows. */
loam_status search_nearest(loam_context *ctx, const search_library *library, search_samples samples,
                           size_t wanted, neighbour *out);

/* About how many of the library's rows that call reads, for lazy_expect. */
size_t search_reads(const search_library *library, size_t samples, size_t wanted);

#endif
