#include "model/stream/piece.h"

loam_status piece_predict(loam_context *ctx, loam_context *inner, const loam_model *model,
                          loam_options options, prediction_batch *batch, const piece_input *piece,
                          loam_result *result)
{
    if (piece->is_joint) inner->crew = ctx->crew;
    TRY(adopt_status(
        ctx, inner,
        model_predict_piece(inner, model, piece->spectra, piece->measured, options, batch, result)));
    return result_status(ctx, result);
}

/* What a parcel for a helper starts with. It has no padding, and no spectra means that the work is over. */
typedef struct {
    size_t spectra, has_spikes, is_joint, pass, samples, first, end;
} piece_label;

loam_status piece_hand_out(loam_context *ctx, size_t member, const prediction_batch *batch,
                           const piece_input *piece)
{
    SCOPED_POOL(scratch);
    parcel box = {.owner = &scratch};
    if (!piece) {
        parcel_put(&box, &(piece_label){0}, sizeof(piece_label));
        return crew_send(ctx, member, &box);
    }
    const loam_spectra *spectra = piece->spectra;
    piece_label label = {spectra->count, piece->measured != NULL, piece->is_joint,
                         batch->pass,    batch->samples,          batch->first,
                         batch->end};
    parcel_put(&box, &label, sizeof label);
    for (size_t row = 0; row < spectra->count; row++) {
        parcel_put_text(&box, spectra->ids[row]);
        parcel_put_text(&box, spectra->flaws ? spectra->flaws[row] : NULL);
        parcel_put(&box, spectrum_at(spectra, row), spectra->grid.bands * sizeof(double));
    }
    for (size_t p = 0; piece->measured && p < batch->property_count; p++)
        parcel_put(&box, piece->measured[p], spectra->count * sizeof(double));
    if (batch->pass == PASS_FINAL) batch_put_sums(batch, &box);
    return crew_send(ctx, member, &box);
}

static loam_status unpack_piece(loam_context *ctx, const loam_model *model, piece_label label, parcel *box,
                                prediction_batch *batch, piece_input *out)
{
    pool *owner = box->owner;
    loam_spectra *spectra = spectra_new(owner, &model->library.spectra->grid, label.spectra);
    const char **flaws = POOL_NEW(owner, const char *, label.spectra);
    *out = (piece_input){spectra, label.has_spikes ? POOL_NEW(owner, double *, batch->property_count) : NULL,
                         label.is_joint};
    if (!spectra || owner->failed) return OUT_OF_MEMORY(ctx);
    spectra->flaws = flaws;
    for (size_t row = 0; row < spectra->count; row++) {
        spectra->ids[row] = parcel_take_text(box);
        spectra->flaws[row] = parcel_take_text(box);
        parcel_take(box, spectrum_at(spectra, row), spectra->grid.bands * sizeof(double));
    }
    for (size_t p = 0; out->measured && p < batch->property_count; p++)
        parcel_take(box, out->measured[p] = POOL_NEW(owner, double, spectra->count),
                    spectra->count * sizeof(double));
    batch->pass = (batch_pass)label.pass;
    batch->samples = label.samples;
    batch->first = label.first;
    batch->end = label.end;
    if (batch->pass == PASS_FINAL) batch_take_sums(batch, box);
    if (batch->pass == PASS_REHEARSAL && !batch->rehearsed) batch->rehearsed = spool_new(&batch->memory);
    bool lacks_spool = batch->pass == PASS_REHEARSAL && !batch->rehearsed;
    return owner->failed || batch->memory.failed || lacks_spool ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static loam_status serve_piece(loam_context *ctx, const loam_model *model, loam_options options,
                               prediction_batch *batch, const piece_input *piece)
{
    SCOPED_POOL(scratch);
    parcel reply = {.owner = &scratch}, errors = {.owner = &scratch};
    loam_result *result = result_new(&scratch);
    if (!result) return OUT_OF_MEMORY(ctx);
    loam_context inner;
    context_quiet(ctx, &inner);
    batch->errors = &errors;
    loam_status status = piece_predict(ctx, &inner, model, options, batch, piece, result);
    batch->errors = NULL;
    if (status != LOAM_OK || piece->is_joint) return status;
    parcel_put_result(&reply, result);
    batch_put_counts(batch, &reply);
    parcel_put(&reply, errors.bytes, errors.size);
    return crew_send(ctx, LEADER, &reply);
}

loam_status piece_take_back(loam_context *ctx, size_t member, prediction_batch *batch, loam_result *result)
{
    SCOPED_POOL(scratch);
    parcel reply;
    TRY(crew_receive(ctx, member, &scratch, &reply));
    parcel_take_result(&reply, result);
    batch_add_counts(batch, &reply);
    batch_replay_errors(batch, &reply);
    return batch->memory.failed ? OUT_OF_MEMORY(ctx) : result_status(ctx, result);
}

loam_status pieces_serve(loam_context *ctx, const loam_model *model, loam_options options)
{
    SCOPED_POOL(memory);
    prediction_batch *batch = batch_new(&memory, 0, model->library.property_count);
    if (!batch) return OUT_OF_MEMORY(ctx);
    for (;;) {
        SCOPED_POOL(scratch);
        parcel box;
        piece_label label;
        piece_input piece;
        TRY(crew_receive(ctx, LEADER, &scratch, &box));
        parcel_take(&box, &label, sizeof label);
        if (label.spectra == 0) return LOAM_OK;
        TRY(unpack_piece(ctx, model, label, &box, batch, &piece));
        TRY(serve_piece(ctx, model, options, batch, &piece));
    }
}
