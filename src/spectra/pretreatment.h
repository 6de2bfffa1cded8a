/* From a source to treated spectra, a block at a time, so that memory follows the result and not the scans.
 * Scans that would take much more room than their result wait in a temporary file. */
#ifndef LOAM_SPECTRA_PRETREATMENT_H
#define LOAM_SPECTRA_PRETREATMENT_H

#include "spectra/steps.h"

/* The steps learn from the first source that they treat, and later ones are put on its grid. */
typedef struct {
    const steps *chain;
    shelf learned;
    gather_request request; /* After the first source, `library` has a few of its untreated spectra. */
    spectral_grid treated_grid;
    bool is_last; /* Set it if no source will follow the next, and neither of those two is wanted. */
} pretreatment;

loam_status pretreatment_new(loam_context *ctx, pool *owner, const steps *chain, pretreatment *out);

/* Averages replicates and treats them, as steps_fit or steps_apply would. Samples keep the order of their
 * first scans. */
loam_status pretreat(loam_context *ctx, pool *owner, pretreatment *self, loam_source *source,
                     loam_spectra **out);

/* Receives the treated spectra from `first` of `total`, valid during the visit. `flaws` is never NULL. */
typedef loam_status (*treated_visitor)(loam_context *ctx, void *state, size_t first, size_t total,
                                       const loam_spectra *block);

/* Likewise, but keeps no spectra. Without a visitor the steps only learn. */
loam_status pretreat_blocks(loam_context *ctx, pretreatment *self, loam_source *source, treated_visitor visit,
                            void *state);

#endif
