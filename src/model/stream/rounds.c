#include "model/stream/rounds.h"

#include <math.h>

#include "base/statistics.h"
#include "model/stream/piece.h"

/* Each piece goes over the library and the spikes again, so it must not be small beside them. */
enum { USUAL_PIECE = 1024, LIBRARY_PER_SAMPLE = 16, SAMPLES_PER_SPIKE = 4 };

typedef struct {
    batch_plan plan;
    prediction_batch *batch;
    size_t *spikes, spike_count;
    size_t done; /* The samples before this round. */
    loam_context *user;
    name_index told;
} rounds;

static void list_spikes(rounds *job)
{
    size_t properties = job->batch->property_count;
    for (size_t sample = 0; sample < job->plan.samples; sample++) {
        size_t p = 0;
        while (p < properties && isnan(job->plan.measured[p][sample])) p++;
        if (p < properties) job->spikes[job->spike_count++] = sample;
    }
}

/* The piece's samples and the other spikes, in input order. */
static size_t list_samples(const rounds *job, const predicted_piece *piece, size_t *samples)
{
    size_t count = 0, spike = 0;
    for (; spike < job->spike_count && job->spikes[spike] < piece->first; spike++)
        samples[count++] = job->spikes[spike];
    job->batch->first = count;
    for (size_t sample = piece->first; sample < piece->end; sample++) samples[count++] = sample;
    job->batch->end = count;
    for (; spike < job->spike_count; spike++)
        if (job->spikes[spike] >= piece->end) samples[count++] = job->spikes[spike];
    return count;
}

static loam_status fetch_piece(loam_context *ctx, pool *owner, const rounds *job, predicted_piece *piece,
                               piece_input *out)
{
    const batch_plan *plan = &job->plan;
    prediction_batch *batch = job->batch;
    size_t *samples = POOL_NEW(owner, size_t, piece->end - piece->first + job->spike_count);
    *out = (piece_input){.measured = plan->measured ? POOL_NEW(owner, double *, batch->property_count) : NULL,
                         .is_joint = batch->pass == PASS_ONLY};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    size_t count = list_samples(job, piece, samples);
    batch->is_last = piece->end == batch->samples;
    for (size_t p = 0; out->measured && p < batch->property_count; p++) {
        if (!(out->measured[p] = POOL_NEW(owner, double, count))) return OUT_OF_MEMORY(ctx);
        for (size_t i = 0; i < count; i++) out->measured[p][i] = plan->measured[p][samples[i]];
    }
    TRY(plan->fetch(ctx, owner, plan->user, samples, count, &out->spectra));
    for (size_t i = batch->first; i < batch->end; i++) name_index_add(&piece->ids, out->spectra->ids[i]);
    return piece->ids.owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

/* The parts of a model may each say the same. */
static void pass_new_note(const char *text, void *state)
{
    rounds *job = state;
    if (name_index_find(&job->told, text) != NOT_FOUND) return;
    name_index_add(&job->told, text);
    note(job->user, "%s", text);
}

static bool pass_progress(const char *task, size_t done, size_t total, void *state)
{
    const rounds *job = state;
    batch_pass pass = job->batch->pass;
    if (pass == PASS_ONLY) return checkpoint(job->user, task, done, total) == LOAM_OK;
    return checkpoint(job->user, pass == PASS_REHEARSAL ? "Validating" : "Predicting", job->done,
                      job->batch->samples) == LOAM_OK;
}

static loam_status hand_out(loam_context *ctx, const rounds *job, size_t member, predicted_piece *piece)
{
    SCOPED_POOL(scratch);
    piece_input input;
    TRY(fetch_piece(ctx, &scratch, job, piece, &input));
    return piece_hand_out(ctx, member, job->batch, &input);
}

/* Only the last piece makes notes: it has the complete counts, and the others would only repeat the rest. */
static loam_status predict_here(loam_context *ctx, rounds *job, predicted_piece *piece)
{
    SCOPED_POOL(scratch);
    piece_input input;
    TRY(fetch_piece(ctx, &scratch, job, piece, &input));
    for (size_t member = 1; input.is_joint && member < crew_size(ctx); member++)
        TRY(piece_hand_out(ctx, member, job->batch, &input));
    bool speaks = job->batch->is_last && job->batch->pass != PASS_REHEARSAL;
    loam_context inner;
    context_quiet(ctx, &inner);
    loam_context_set_callbacks(&inner, speaks ? pass_new_note : NULL, pass_progress, job);
    return piece_predict(ctx, &inner, job->plan.model, job->plan.options, job->batch, &input, piece->tables);
}

/* The next `count` samples. The leader has the first piece, and takes back the others in their order, so that
 * the tallies grow as in one process. */
static loam_status run_round(loam_context *ctx, rounds *job, size_t count)
{
    SCOPED_POOL(scratch);
    bool is_whole = job->batch->pass == PASS_ONLY;
    size_t members = is_whole ? 1 : min_size(crew_size(ctx), count);
    predicted_piece *pieces = POOL_NEW(&scratch, predicted_piece, members);
    if (!pieces) return OUT_OF_MEMORY(ctx);
    for (size_t member = 0; member < members; member++) {
        crew_share share = is_whole ? (crew_share){0, count} : crew_share_of(ctx, member, count);
        pieces[member] =
            (predicted_piece){job->done + share.first, job->done + share.end, .ids.owner = &scratch};
        if (member != LEADER) TRY(hand_out(ctx, job, member, &pieces[member]));
    }
    for (size_t member = 0; member < members; member++) {
        SCOPED_POOL(tables);
        predicted_piece *piece = &pieces[member];
        if (!(piece->tables = result_new(&tables))) return OUT_OF_MEMORY(ctx);
        TRY(member == LEADER ? predict_here(ctx, job, piece)
                             : piece_take_back(ctx, member, job->batch, piece->tables));
        if (job->batch->pass != PASS_REHEARSAL) TRY(job->plan.deliver(ctx, job->plan.user, piece));
    }
    return LOAM_OK;
}

static loam_status run_pass(loam_context *ctx, rounds *job, batch_pass pass)
{
    size_t samples = job->plan.samples;
    job->batch->pass = pass;
    for (job->done = 0; job->done < samples;) {
        size_t left = samples - job->done, count = min_size(left, crew_size(ctx) * job->plan.piece_size);
        /* The last piece needs every tally, so the leader keeps back a sample for a round of its own. */
        if (pass != PASS_ONLY && crew_size(ctx) > 1 && count == left && count > 1) count--;
        TRY(checkpoint(ctx, NULL, 0, 0));
        TRY(run_round(ctx, job, count));
        job->done += count;
    }
    return checkpoint(ctx, "Predicting", samples, samples);
}

static bool needs_rehearsal(const loam_model *model, loam_options options)
{
    const learner *method = model->recipe.method;
    for (size_t i = 0; method->rehearses && i < model->part_count; i++)
        if (method->rehearses(model->parts[i].state, options)) return true;
    return false;
}

static loam_status run_passes(loam_context *ctx, rounds *job)
{
    const batch_plan *plan = &job->plan;
    bool rehearses = needs_rehearsal(plan->model, plan->options), races = false;
    TRY(option_switch(ctx, plan->options, "best-k-only", &races));
    /* A race between sizes is run only on a whole batch, so a crew must not cut up one that fits. */
    if (plan->samples <= plan->piece_size && (crew_size(ctx) == 1 || (rehearses && races)))
        return run_pass(ctx, job, PASS_ONLY);
    if (rehearses && !(job->batch->rehearsed = spool_new(&job->batch->memory))) return OUT_OF_MEMORY(ctx);
    if (rehearses) TRY(run_pass(ctx, job, PASS_REHEARSAL));
    return run_pass(ctx, job, PASS_FINAL);
}

loam_status predict_in_rounds(loam_context *ctx, const batch_plan *plan)
{
    SCOPED_POOL(scratch);
    const soil_library *library = &plan->model->library;
    rounds job = {.plan = *plan,
                  .batch = batch_new(&scratch, plan->samples, library->property_count),
                  .spikes =
                      plan->measured ? pool_resize(&scratch, NULL, plan->samples, sizeof(size_t)) : NULL,
                  .user = ctx,
                  .told.owner = &scratch};
    if (!job.batch || scratch.failed) return OUT_OF_MEMORY(ctx);
    if (job.spikes) list_spikes(&job);
    if (!plan->piece_size)
        job.plan.piece_size = max_size(max_size(USUAL_PIECE, library->spectra->count / LIBRARY_PER_SAMPLE),
                                       job.spike_count * SAMPLES_PER_SPIKE);
    TRY(run_passes(ctx, &job));
    for (size_t member = 1; member < crew_size(ctx); member++) TRY(piece_hand_out(ctx, member, NULL, NULL));
    return LOAM_OK;
}

loam_status append_piece(loam_context *ctx, const predicted_piece *piece, loam_result *result)
{
    for (size_t t = 0; t < loam_result_count(piece->tables); t++) {
        const loam_table *table = loam_result_table(piece->tables, t);
        if (loam_table_find(table, "sample_id") < table->column_count)
            table_append_in_order(result_table(result, table->name), table, "sample_id", &piece->ids);
        else if (piece->first == 0)
            table_append(result_table(result, table->name), table, 0, table->rows);
    }
    return result_status(ctx, result);
}

typedef struct {
    const loam_spectra *spectra;
    loam_result *result;
} batch_in_memory;

static loam_status copy_spectra(loam_context *ctx, pool *owner, void *user, const size_t *samples,
                                size_t count, loam_spectra **out)
{
    *out = spectra_rows(owner, ((batch_in_memory *)user)->spectra, samples, count);
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status keep_piece(loam_context *ctx, void *user, const predicted_piece *piece)
{
    return append_piece(ctx, piece, ((batch_in_memory *)user)->result);
}

loam_status predict_with_crew(loam_context *ctx, const loam_model *model, const loam_spectra *spectra,
                              double *const *spikes, loam_options options, loam_result *result)
{
    if (crew_size(ctx) == 1) return model_predict(ctx, model, spectra, spikes, options, result);
    if (crew_place(ctx) != LEADER) return pieces_serve(ctx, model, options);
    TRY(model_check_request(ctx, model, spikes, options));
    return predict_in_rounds(ctx,
                             &(batch_plan){model, options, spectra->count, spectra->count, spikes,
                                           copy_spectra, keep_piece, &(batch_in_memory){spectra, result}});
}
