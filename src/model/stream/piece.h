/* One piece of a batch (model/batch.h), wherever it is predicted. */
#ifndef LOAM_MODEL_STREAM_PIECE_H
#define LOAM_MODEL_STREAM_PIECE_H

#include "base/crew.h"
#include "model/model.h"

typedef struct {
    loam_spectra *spectra;
    double **measured; /* [property][spectrum], or NULL without spikes. */
    bool is_joint;     /* Every member of the crew predicts it, and the learner divides the work. */
} piece_input;

/* Adds the piece's tables to an empty result. `inner` may take notes and progress; it is quiet otherwise. */
loam_status piece_predict(loam_context *ctx, loam_context *inner, const loam_model *model,
                          loam_options options, prediction_batch *batch, const piece_input *piece,
                          loam_result *result);

/* The leader's side: has a helper predict the piece that `batch` describes, or with NULL lets it go. */
loam_status piece_hand_out(loam_context *ctx, size_t member, const prediction_batch *batch,
                           const piece_input *piece);

/* Waits for the tables of a piece that is not joint, and adds its tallies to the batch. */
loam_status piece_take_back(loam_context *ctx, size_t member, prediction_batch *batch, loam_result *result);

/* The helper's side: predicts what it is handed, until it is let go. */
loam_status pieces_serve(loam_context *ctx, const loam_model *model, loam_options options);

#endif
