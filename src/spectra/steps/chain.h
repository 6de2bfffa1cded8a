/* What the parser and the runner of chains share. */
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

#endif
