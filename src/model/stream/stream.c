/* Predicting a source. Its scans wait in a scan_set, and rounds.h takes them up a piece at a time. */
#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "formats/lab/join.h"
#include "model/stream/layout.h"
#include "model/stream/piece.h"
#include "model/stream/rounds.h"
#include "spectra/quality/screen.h"

typedef struct {
    pool *memory;
    batch_plan plan;
    scan_set *scans;
    kept_columns kept;
    bool is_wide;
    loam_piece_callback receive;
    void *user;
} stream;

static loam_status check_spikes(loam_context *ctx, const stream *job, size_t p)
{
    const soil_property *property = &job->plan.model->properties[p];
    size_t count = 0;
    for (size_t sample = 0; sample < job->plan.samples; sample++) {
        double value = job->plan.measured[p][sample];
        count += !isnan(value);
        if (!isnan(value) && !isfinite(property_forward(property, value)))
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "the spike %s has %s = %g, which the model's %s transform cannot take",
                        job->scans->tally.ids.names[sample], property->name, value,
                        transform_name(property->transform));
    }
    note(ctx, "%s: %zu spike%s", property->name, count, plural(count));
    return LOAM_OK;
}

static loam_status join_spikes(loam_context *ctx, stream *job, loam_source *source,
                               const loam_table *const *sheets, size_t sheet_count)
{
    const soil_library *library = &job->plan.model->library;
    const loam_spectra ids = {.count = job->plan.samples, .ids = job->scans->tally.ids.names};
    lab_request request = {.sheets = sheets, .sheet_count = sheet_count, .few_expected = true};
    lab_values joined;
    TRY(library_join_more(ctx, job->memory, library, source, &ids, request, &joined));
    job->plan.measured = joined.values;
    for (size_t p = 0; p < library->property_count; p++) TRY(check_spikes(ctx, job, p));
    return LOAM_OK;
}

/* Reads the source, so that whatever is wrong with the input is known before the first prediction. */
static loam_status open_stream(loam_context *ctx, stream *job, loam_source *source,
                               const loam_table *const *spikes, size_t spike_count)
{
    loam_options options = job->plan.options;
    TRY(model_check_request(ctx, job->plan.model, spike_count > 0, options));
    TRY(option_switch(ctx, options, "wide", &job->is_wide));
    TRY(option_count(ctx, options, "at-once", 1, UINT32_MAX, &job->plan.piece_size));
    TRY(kept_parse(ctx, job->memory, options, &job->kept));
    gather_request request;
    TRY(model_gathering(ctx, job->plan.model, &request));
    source->wanted_columns = job->kept.names;
    loam_status status = scan_set_read(ctx, job->memory, source, &request, options, &job->scans);
    source->wanted_columns = NULL;
    TRY(status);
    job->plan.samples = job->scans->tally.ids.count;
    TRY(screen_notes(ctx, job->scans));
    TRY(kept_collect(ctx, job->memory, source, &job->scans->tally, &job->kept));
    return spike_count ? join_spikes(ctx, job, source, spikes, spike_count) : LOAM_OK;
}

static loam_status average_scans(loam_context *ctx, pool *owner, void *state, const size_t *samples,
                                 size_t count, loam_spectra **out)
{
    return screened_means(ctx, owner, ((stream *)state)->scans, samples, count, out);
}

static loam_status lay_out_piece(loam_context *ctx, void *state, const predicted_piece *piece)
{
    SCOPED_POOL(scratch);
    const stream *job = state;
    loam_result *result = result_new(&scratch);
    loam_table *wide = job->is_wide ? result_table(result, "wide") : NULL;
    TRY(append_piece(ctx, piece, result));
    loam_table *predictions = result_table(result, "predictions");
    size_t properties = job->plan.model->library.property_count;
    if (wide) widen(predictions, &job->kept, piece->first, properties, wide);
    add_kept(&job->kept, piece->first, properties, predictions);
    TRY(list_faulty_scans(ctx, job->scans, piece->first, piece->end, rescan_table(result)));
    TRY(result_status(ctx, result));
    return job->receive(ctx, result, job->user);
}

/* A helper of a crew reads nothing, and is left without `scans`. */
static loam_status run_stream(loam_context *ctx, stream *job, const loam_model *model, loam_source *source,
                              const loam_table *const *spikes, size_t spike_count, loam_options options)
{
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_predict_options())));
    const char *checksum = model->checksum ? model->checksum : "";
    TRY(crew_agree(ctx, XXH3_64bits(checksum, strlen(checksum)), "model"));
    if (crew_place(ctx) != LEADER) return pieces_serve(ctx, model, options);
    job->plan = (batch_plan){model, options, .fetch = average_scans, .deliver = lay_out_piece, .user = job};
    TRY(open_stream(ctx, job, source, spikes, spike_count));
    return predict_in_rounds(ctx, &job->plan);
}

loam_status loam_predict_stream(loam_context *ctx, const loam_model *model, loam_source *source,
                                const loam_table *const *spikes, size_t spike_count, loam_options options,
                                loam_piece_callback receive, void *user)
{
    SCOPED_POOL(scratch);
    stream job = {.memory = &scratch, .receive = receive, .user = user};
    return run_stream(ctx, &job, model, source, spikes, spike_count, options);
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
    loam_result *result = result_new(&scratch);
    stream job = {.memory = &scratch, .receive = collect_piece, .user = result};
    TRY(run_stream(ctx, &job, model, source, spikes, spike_count, options));
    if (job.scans) {
        loam_spectra *spectra;
        TRY(screened_means(ctx, &scratch, job.scans, NULL, job.plan.samples, &spectra));
        result_keep_spectra(result, &scratch, spectra);
    }
    return result_finish(ctx, &scratch, result, out);
}
