/* What training does around a learner's own work, for the sake of intervals and verdicts. */
#ifndef LOAM_MODEL_TRUST_CALIBRATE_H
#define LOAM_MODEL_TRUST_CALIBRATE_H

#include "model/learner.h"

/* Learns what the library's spectra are like, and chooses the samples for the learner to hold out. */
loam_status calibration_start(loam_context *ctx, pool *owner, const training_set *data,
                              const held_samples **out);

/* Learns the intervals, once the learner has filled `data->held`. */
loam_status calibration_finish(loam_context *ctx, const training_set *data);

#endif
