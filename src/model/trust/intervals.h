/* Normalised conformal intervals (Papadopoulos and others 2008): a model of how large a sample's error tends
 * to be, times a quantile of the held-out errors relative to that model. */
#ifndef LOAM_MODEL_TRUST_INTERVALS_H
#define LOAM_MODEL_TRUST_INTERVALS_H

#include "model/learner.h"

/* Learns from `data->held`, which the learner has filled. */
loam_status intervals_fit(loam_context *ctx, const training_set *data, size_t property);

/* Puts `lower`, `upper` and `interval_checked_on` beside the job's predictions. */
loam_status intervals_put(loam_context *ctx, const training_set *data, size_t property,
                          const prediction_job *job);

/* Adds to the tables "held_out" and "suspects": library samples whose laboratory value looks wrong. */
loam_status intervals_describe(loam_context *ctx, const training_set *data, size_t property,
                               loam_result *result);

/* Appends a row for each held-out sample: `sample_id`, `property`, `measured`, `prediction`, `lower` and
 * `upper`. The intervals were sized on these errors, so overall they hold their level by construction. */
loam_status intervals_list_held_out(loam_context *ctx, const training_set *data, size_t property,
                                    loam_table *table);

#endif
