/* Predicting a source a piece at a time. Its scans wait in a scan_set, and batch.h ties the pieces together.
 */
#include <math.h>

#include "base/statistics.h"
#include "formats/lab/join.h"
#include "model/model.h"
#include "model/stream/layout.h"
#include "spectra/quality/screen.h"

/* Each piece goes over the library and the spikes again, so it must not be small beside them. */
enum { USUAL_PIECE = 1024, LIBRARY_PER_SAMPLE = 16, SAMPLES_PER_SPIKE = 4 };

typedef struct {
    pool *memory;
    const loam_model *model;
    loam_options options;
    scan_set *scans;
    kept_columns kept;
    bool is_wide;
    double **measured; /* [property][sample], or NULL without spikes. */
    size_t *spikes, spike_count;
    prediction_batch *batch;
    size_t piece_size, first, end; /* The samples of the piece in hand. */
    loam_context *user;
    name_index told;
} stream;

static loam_status check_spikes(loam_context *ctx, const stream *job, size_t p)
{
    const soil_property *property = &job->model->properties[p];
    size_t count = 0;
    for (size_t i = 0; i < job->spike_count; i++) {
        double value = job->measured[p][job->spikes[i]];
        count += !isnan(value);
        if (!isnan(value) && !isfinite(property_forward(property, value)))
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "the spike %s has %s = %g, which the model's %s transform cannot take",
                        job->scans->tally.ids.names[job->spikes[i]], property->name, value,
                        transform_name(property->transform));
    }
    note(ctx, "%s: %zu spike%s", property->name, count, plural(count));
    return LOAM_OK;
}

static loam_status join_spikes(loam_context *ctx, stream *job, loam_source *source,
                               const loam_table *const *sheets, size_t sheet_count)
{
    const soil_library *library = &job->model->library;
    const loam_spectra ids = {.count = job->scans->tally.ids.count, .ids = job->scans->tally.ids.names};
    lab_request request = {.sheets = sheets,
                           .sheet_count = sheet_count,

                           .few_expected = true};
    lab_values joined;
    TRY(library_join_more(ctx, job->memory, library, source, &ids, request, &joined));
    job->measured = joined.values;
    if (!(job->spikes = pool_resize(job->memory, NULL, ids.count, sizeof *job->spikes)))
        return OUT_OF_MEMORY(ctx);
    for (size_t sample = 0; sample < ids.count; sample++) {
        size_t p = 0;
        while (p < library->property_count && isnan(joined.values[p][sample])) p++;
        if (p < library->property_count) job->spikes[job->spike_count++] = sample;
    }
    for (size_t p = 0; p < library->property_count; p++) TRY(check_spikes(ctx, job, p));
    return LOAM_OK;
}

/* Reads the source, so that whatever is wrong with the input is known before the first prediction. */
static loam_status open_stream(loam_context *ctx, stream *job, loam_source *source,
                               const loam_table *const *spikes, size_t spike_count)
{
    TRY(options_check(ctx, job->options, OPTION_GROUPS(loam_predict_options())));
    TRY(model_check_request(ctx, job->model, spike_count > 0, job->options));
    TRY(option_switch(ctx, job->options, "wide", &job->is_wide));
    TRY(option_count(ctx, job->options, "at-once", 1, UINT32_MAX, &job->piece_size));
    TRY(kept_parse(ctx, job->memory, job->options, &job->kept));
    gather_request request;
    TRY(model_gathering(ctx, job->model, &request));
    source->wanted_columns = job->kept.names;
    loam_status status = scan_set_read(ctx, job->memory, source, &request, job->options, &job->scans);
    source->wanted_columns = NULL;
    TRY(status);
    TRY(screen_notes(ctx, job->scans));
    TRY(kept_collect(ctx, job->memory, source, &job->scans->tally, &job->kept));
    if (spike_count) TRY(join_spikes(ctx, job, source, spikes, spike_count));

    const soil_library *library = &job->model->library;
    if (!job->piece_size)
        job->piece_size = max_size(max_size(USUAL_PIECE, library->spectra->count / LIBRARY_PER_SAMPLE),
                                   job->spike_count * SAMPLES_PER_SPIKE);
    job->batch = batch_new(job->memory, job->scans->tally.ids.count, library->property_count);
    job->told.owner = job->memory;
    job->user = ctx;
    return job->batch ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

/* Every piece would repeat what is said of the model or the spikes. */
static void pass_new_note(const char *text, void *state)
{
    stream *job = state;
    if (name_index_find(&job->told, text) != NOT_FOUND) return;
    name_index_add(&job->told, text);
    note(job->user, "%s", text);
}

static bool pass_progress(const char *task, size_t done, size_t total, void *state)
{
    const stream *job = state;
    batch_pass pass = job->batch->pass;
    if (pass == PASS_ONLY) return checkpoint(job->user, task, done, total) == LOAM_OK;
    return checkpoint(job->user, pass == PASS_REHEARSAL ? "Validating" : "Predicting", job->first,
                      job->batch->samples) == LOAM_OK;
}

/* The piece's samples and the other spikes, in input order. */
static size_t list_samples(const stream *job, size_t *samples)
{
    size_t count = 0, spike = 0;
    for (; spike < job->spike_count && job->spikes[spike] < job->first; spike++)
        samples[count++] = job->spikes[spike];
    job->batch->first = count;
    for (size_t sample = job->first; sample < job->end; sample++) samples[count++] = sample;
    job->batch->end = count;
    for (; spike < job->spike_count; spike++)
        if (job->spikes[spike] >= job->end) samples[count++] = job->spikes[spike];
    return count;
}

static loam_status predict_piece(loam_context *ctx, stream *job, loam_result *result)
{
    SCOPED_POOL(scratch);
    size_t properties = job->model->library.property_count;
    size_t *samples = POOL_NEW(&scratch, size_t, job->end - job->first + job->spike_count);
    double **measured = job->measured ? POOL_NEW(&scratch, double *, properties) : NULL;
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    size_t count = list_samples(job, samples);
    for (size_t p = 0; measured && p < properties; p++) {
        if (!(measured[p] = POOL_NEW(&scratch, double, count))) return OUT_OF_MEMORY(ctx);
        for (size_t i = 0; i < count; i++) measured[p][i] = job->measured[p][samples[i]];
    }
    loam_spectra *spectra;
    TRY(screened_means(ctx, &scratch, job->scans, samples, count, &spectra));
    loam_context inner;
    context_quiet(ctx, &inner);
    loam_context_set_callbacks(&inner, pass_new_note, pass_progress, job);
    return adopt_status(
        ctx, &inner,
        model_predict_piece(&inner, job->model, spectra, measured, job->options, job->batch, result));
}

/* Copies the rows of the piece's own samples, sample by sample. */
static loam_status copy_own_rows(loam_context *ctx, const stream *job, const loam_table *from, loam_table *to)
{
    SCOPED_POOL(scratch);
    const char *const *ids = loam_table_texts(from, loam_table_find(from, "sample_id"));
    size_t count = job->end - job->first;
    size_t *starts = POOL_NEW(&scratch, size_t, count + 1), *owners = POOL_NEW(&scratch, size_t, from->rows);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < from->rows; row++) {
        owners[row] = name_index_find(&job->scans->tally.ids, ids[row]) - job->first;
        if (owners[row] < count) starts[owners[row] + 1]++;
    }
    for (size_t i = 0; i < count; i++) starts[i + 1] += starts[i];
    table_append(to, from, 0, 0);
    for (size_t row = 0; row < from->rows; row++) {
        if (owners[row] >= count) continue;
        size_t place = starts[owners[row]]++;
        for (size_t c = 0; c < from->column_count; c++) table_set_like(to, place, c, &from->columns[c], row);
    }
    return table_status(ctx, to);
}

/* Tables about the whole batch come with the first piece. */
static loam_status lay_out_piece(loam_context *ctx, const stream *job, const loam_result *predicted,
                                 loam_result *piece)
{
    loam_table *wide = job->is_wide ? result_table(piece, "wide") : NULL;
    for (size_t t = 0; t < loam_result_count(predicted); t++) {
        const loam_table *table = loam_result_table(predicted, t);
        TRY(table_status(ctx, table));
        if (loam_table_find(table, "sample_id") < table->column_count)
            TRY(copy_own_rows(ctx, job, table, result_table(piece, table->name)));
        else if (job->first == 0)
            table_append(result_table(piece, table->name), table, 0, table->rows);
    }
    loam_table *predictions = result_table(piece, "predictions");
    size_t properties = job->model->library.property_count;
    if (wide) widen(predictions, &job->kept, job->first, properties, wide);
    add_kept(&job->kept, job->first, properties, predictions);
    return list_faulty_scans(ctx, job->scans, job->first, job->end, rescan_table(piece));
}

static loam_status run_pass(loam_context *ctx, stream *job, batch_pass pass, loam_piece_callback receive,
                            void *user)
{
    prediction_batch *batch = job->batch;
    batch->pass = pass;
    for (job->first = 0; job->first < batch->samples; job->first = job->end) {
        SCOPED_POOL(scratch);
        job->end = min_size(job->first + job->piece_size, batch->samples);
        batch->is_last = job->end == batch->samples;
        loam_result *predicted = result_new(&scratch), *piece = result_new(&scratch);
        if (scratch.failed) return OUT_OF_MEMORY(ctx);
        TRY(checkpoint(ctx, NULL, 0, 0));
        TRY(predict_piece(ctx, job, predicted));
        if (pass == PASS_REHEARSAL) continue;
        TRY(lay_out_piece(ctx, job, predicted, piece));
        TRY(result_status(ctx, piece));
        TRY(receive(ctx, piece, user));
    }
    return checkpoint(ctx, "Predicting", batch->samples, batch->samples);
}

static loam_status run_stream(loam_context *ctx, stream *job, loam_piece_callback receive, void *user)
{
    if (job->batch->samples <= job->piece_size) return run_pass(ctx, job, PASS_ONLY, receive, user);
    const loam_model *model = job->model;
    bool rehearses = false;
    for (size_t i = 0; model->recipe.method->rehearses && i < model->part_count; i++)
        rehearses |= model->recipe.method->rehearses(model->parts[i].state, job->options);
    if (rehearses && !(job->batch->rehearsed = spool_new(job->memory))) return OUT_OF_MEMORY(ctx);
    if (rehearses) TRY(run_pass(ctx, job, PASS_REHEARSAL, NULL, NULL));
    return run_pass(ctx, job, PASS_FINAL, receive, user);
}

loam_status loam_predict_stream(loam_context *ctx, const loam_model *model, loam_source *source,
                                const loam_table *const *spikes, size_t spike_count, loam_options options,
                                loam_piece_callback receive, void *user)
{
    SCOPED_POOL(scratch);
    stream job = {.memory = &scratch, .model = model, .options = options};
    TRY(open_stream(ctx, &job, source, spikes, spike_count));
    return run_stream(ctx, &job, receive, user);
}

static loam_status collect_piece(loam_context *ctx, const loam_result *piece, void *whole)
{
    for (size_t t = 0; t < loam_result_count(piece); t++) {
        const loam_table *rows = loam_result_table(piece, t);
        table_append(result_table(whole, rows->name), rows, 0, rows->rows);
    }
    return result_status(ctx, whole);
}

loam_status loam_predict(loam_context *ctx, const loam_model *model, loam_source *source,
                         const loam_table *const *spikes, size_t spike_count, loam_options options,
                         loam_result **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    stream job = {.memory = &scratch, .model = model, .options = options};
    TRY(open_stream(ctx, &job, source, spikes, spike_count));
    loam_result *result = result_new(&scratch);
    TRY(run_stream(ctx, &job, collect_piece, result));
    loam_spectra *spectra;
    TRY(screened_means(ctx, &scratch, job.scans, NULL, job.batch->samples, &spectra));
    result_keep_spectra(result, &scratch, spectra);
    return result_finish(ctx, &scratch, result, out);
}
