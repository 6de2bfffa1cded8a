/* What a few measured samples of a new region teach about the blend's errors there. */
#ifndef LOAM_MODEL_METHODS_AUTO_SPIKES_H
#define LOAM_MODEL_METHODS_AUTO_SPIKES_H

#include "model/learner.h"

/* Corrects `estimates`, which are [property][sample] on the modelled scale. A spike's own is corrected by
 * the other spikes alone, so that it can check the intervals. */
loam_status spikes_correct(loam_context *ctx, const training_set *data, const prediction_job *job,
                           double *estimates);

#endif
