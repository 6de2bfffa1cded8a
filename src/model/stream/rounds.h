/* Predicting a batch in rounds, in each of which every member of the crew has a piece. The tables and the
 * notes are those of predicting it whole. */
#ifndef LOAM_MODEL_STREAM_ROUNDS_H
#define LOAM_MODEL_STREAM_ROUNDS_H

#include "base/name_index.h"
#include "model/model.h"

typedef struct {
    size_t first, end;   /* Its own samples, among the batch's. */
    name_index ids;      /* Theirs. */
    loam_result *tables; /* These have rows for the other spikes too. */
} predicted_piece;

/* Appends the rows of the piece's own samples. Tables about the whole batch come with the first piece. */
loam_status append_piece(loam_context *ctx, const predicted_piece *piece, loam_result *result);

typedef struct {
    const loam_model *model;
    loam_options options;
    size_t samples;
    size_t piece_size;       /* 0 for the usual. */
    double *const *measured; /* [property][sample], or NULL without spikes. */
    /* Gives the spectra of these samples, on the model's grid. */
    loam_status (*fetch)(loam_context *ctx, pool *owner, void *user, const size_t *samples, size_t count,
                         loam_spectra **out);
    /* Gets the pieces in order. */
    loam_status (*deliver)(loam_context *ctx, void *user, const predicted_piece *piece);
    void *user;
} batch_plan;

/* For the leader. The helpers meanwhile run pieces_serve. */
loam_status predict_in_rounds(loam_context *ctx, const batch_plan *plan);

/* model_predict, called alike by every member of a crew. Only the leader's result gets tables. */
loam_status predict_with_crew(loam_context *ctx, const loam_model *model, const loam_spectra *spectra,
                              double *const *spikes, loam_options options, loam_result *result);

#endif
