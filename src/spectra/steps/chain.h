/* What the parser and the runners of chains share. */
#ifndef LOAM_SPECTRA_STEPS_CHAIN_H
#define LOAM_SPECTRA_STEPS_CHAIN_H

#include "spectra/steps.h"
#include "spectra/steps/step.h"

struct steps {
    size_t count;
    const step *list;
};

/* Names the step in the message of a failure. */
static inline loam_status blame_step(loam_context *ctx, const char *text, loam_status status)
{
    if (status == LOAM_ERROR_USAGE || status == LOAM_ERROR_INPUT) locate_error(ctx, "step '%s'", text);
    return status;
}

/* A stage per step, for spectra on this grid. */
loam_status prepare_stages(loam_context *ctx, pool *owner, const steps *chain, const spectral_grid *from,
                           stage **out);

/* Passes the whole library, as it reaches stage `index`, to that stage's `learn`. */
typedef loam_status (*stage_teacher)(loam_context *ctx, void *state, stage *stages, size_t index);

/* Gives the stages what they have learned. With a teacher they learn it first, and it is shelved. */
loam_status inform_stages(loam_context *ctx, stage *stages, size_t count, const shelf *learned,
                          stage_teacher teach, void *state);

/* Teaches and runs the stages after the first `done`, which `*library` has been through. It is overwritten,
 * or replaced by spectra in `owner`. */
loam_status finish_stages(loam_context *ctx, pool *owner, stage *stages, size_t count, size_t done,
                          const shelf *learned, loam_spectra **library);

/* `out` has as many rows, on the last stage's grid. It may be `in` if the bands are as many. */
loam_status run_stages(loam_context *ctx, const stage *stages, size_t count, const loam_spectra *in,
                       loam_spectra *out);

#endif
