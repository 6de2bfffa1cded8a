/* Scans that have no replicates to wait for are treated as they arrive, which spares two passes over memory.
 */
#ifndef LOAM_SPECTRA_STEPS_ON_ARRIVAL_H
#define LOAM_SPECTRA_STEPS_ON_ARRIVAL_H

#include "spectra/pretreatment.h"

/* As pretreat, for a source with `lone_scans`. It leaves no library for a later source. */
loam_status pretreat_on_arrival(loam_context *ctx, pool *owner, const pretreatment *self, loam_source *source,
                                loam_spectra **out);

#endif
