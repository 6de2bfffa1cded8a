/* The mean of each sample's sound scans or, where it has none, of its least faulty ones.
 * `samples` lists those that are wanted; NULL stands for the first `count`. */
#ifndef LOAM_SPECTRA_QUALITY_MEANS_H
#define LOAM_SPECTRA_QUALITY_MEANS_H

#include "spectra/quality/scan_set.h"

/* A sample without a sound scan gets a flaw. */
loam_status screened_means(loam_context *ctx, pool *owner, scan_set *set, const size_t *samples, size_t count,
                           loam_spectra **out);

/* Receives a block of means without flaws, which it may overwrite, and the place of its first row. */
typedef loam_status (*means_visitor)(loam_context *ctx, void *state, size_t first, loam_spectra *block);

loam_status means_visit(loam_context *ctx, scan_set *set, const size_t *samples, size_t count,
                        means_visitor visit, void *state);

/* Turns a block of means into as many rows on another grid, and may set their flaws. */
typedef struct {
    spectral_grid grid;
    loam_status (*apply)(loam_context *ctx, void *state, const loam_spectra *means, loam_spectra *out);
    void *state;
} means_treatment;

/* The means, treated unless `treatment` is NULL. They take the room of the held scans, so `samples` must
 * rise, and the set is of no use afterwards but to be freed. */
loam_status means_collect(loam_context *ctx, pool *owner, scan_set *set, const size_t *samples, size_t count,
                          const means_treatment *treatment, loam_spectra **out);

#endif
