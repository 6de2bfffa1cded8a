/* Chains of pretreatments, such as "resample:4000:600:16,savgol:2:2:17,msc" (docs/steps.md). */
#ifndef LOAM_SPECTRA_STEPS_H
#define LOAM_SPECTRA_STEPS_H

#include "base/store.h"
#include "spectra/gather.h"

typedef struct steps steps;

/* The one flaw that is not the scan's own fault. */
#define FLAW_UNLIKE_LIBRARY "the spectrum is too unlike the library's mean for MSC"

/* "none" is the empty chain. */
loam_status steps_parse(loam_context *ctx, pool *owner, const char *text, const steps **out);

/* How to gather scans for this chain: straight onto the grid of a leading `resample`, which then has
 * nothing left to do, and otherwise on their own axis, or the part of it that a leading `crop` keeps. */
gather_request steps_gathering(const steps *chain);

/* Treats a library, and keeps what the steps learn from it on `learned`. */
loam_status steps_fit(loam_context *ctx, pool *owner, const steps *chain, const shelf *learned,
                      const loam_spectra *library, loam_spectra **out);

/* Treats spectra on the library's grid. A row's result does not depend on the other rows, and a library
 * row comes out as it did from steps_fit. A spectrum that a step cannot treat gets finite values and a flaw.
 */
loam_status steps_apply(loam_context *ctx, pool *owner, const steps *chain, const shelf *learned,
                        const loam_spectra *spectra, loam_spectra **out);

/* Names the flawed samples, in a note per kind of flaw. */
void steps_note_flaws(loam_context *ctx, const loam_spectra *treated);

#endif
