/* Spectra whose steps run only on the rows that are read. A large library is then neither kept twice nor
 * treated whole for the sake of a few samples. */
#ifndef LOAM_SPECTRA_LAZY_H
#define LOAM_SPECTRA_LAZY_H

#include "spectra/steps.h"

typedef struct {
    const loam_spectra *spectra;
    const steps *pending; /* NULL if the spectra are treated already. */
    shelf learned;        /* By those steps. */
} lazy_spectra;

/* Treats all rows now, if that is less work than `reads` reads of single rows. */
loam_status lazy_expect(loam_context *ctx, pool *owner, size_t reads, lazy_spectra *lazy);

/* The listed rows, or a run of them, treated. `out` may be a view (spectra_pick). */
loam_status lazy_rows(loam_context *ctx, pool *owner, const lazy_spectra *lazy, const size_t *rows,
                      size_t count, const loam_spectra **out);
loam_status lazy_slice(loam_context *ctx, pool *owner, const lazy_spectra *lazy, size_t first, size_t count,
                       const loam_spectra **out);

#endif
