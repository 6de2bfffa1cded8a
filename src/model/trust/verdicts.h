/* Whether to trust a prediction, and why not (docs/accuracy.md). */
#ifndef LOAM_MODEL_TRUST_VERDICTS_H
#define LOAM_MODEL_TRUST_VERDICTS_H

#include "model/trust/likeness.h"

/* Puts `verdict` and `reason` beside predictions that are not yet bounded. `alike` is [sample]. */
loam_status verdicts_put(loam_context *ctx, const training_set *data, size_t property,
                         const prediction_job *job, const likeness *alike);

/* Tells the user how many samples have a verdict other than `ok`. */
loam_status verdicts_note(loam_context *ctx, const prediction_job *job);

#endif
