#include "command.h"
#include "ranks/ranks.h"
#include "report/report.h"

static const loam_option_info options[] = {
    {"spike", "LAB.csv",
     "Measured values of some of the new samples, which then help to predict the others. May repeat."},
    {"neighbours", "FILE", "Write each sample's nearest library soils (local method)."},
    {"validation", "FILE", "Write the nearest-neighbour validation (local method)."},
    {NULL, NULL, NULL},
};

static const char *const side_tables[] = {"neighbours", "validation"};

/* The side files need work that the library does only when asked. */
static loam_options library_options(invocation *call)
{
    const char *implied[3] = {NULL};
    size_t count = 0;
    if (option_text(call->options, "neighbours")) implied[count++] = "list-neighbours=10";
    if (option_text(call->options, "validation")) implied[count++] = "validate-nearest";
    return options_or_lost(options_join(&call->memory, implied, CALL_OPTIONS(call, loam_predict_options())));
}

/* The files that the pieces go to. They are opened by the first. */
typedef struct {
    invocation *call;
    pool *files;
    loam_writer *main, *sides[COUNT_OF(side_tables)];
} outputs;

static loam_status open_writer(outputs *out, const char *path, bool is_json, loam_writer **writer)
{
    invocation *call = out->call;
    TRY(loam_writer_open(call->ctx, path, is_json ? LOAM_FORMAT_JSON : LOAM_FORMAT_CSV, call->digits,
                         writer));
    return pool_adopt(out->files, *writer, pool_object_free) ? LOAM_OK : OUT_OF_MEMORY(call->ctx);
}

static loam_status open_outputs(outputs *out, const loam_result *first)
{
    invocation *call = out->call;
    for (size_t s = 0; s < COUNT_OF(side_tables); s++) {
        const char *path = option_text(call->options, side_tables[s]);
        if (path) TRY(check_side_table(call, first, side_tables[s]));
        if (path) TRY(open_writer(out, path, false, &out->sides[s]));
    }
    show_table(call, "Nearest-neighbour validation:", loam_result_find(first, "validation"));
    return open_writer(out, call->output, call->json, &out->main);
}

static loam_status write_piece(loam_context *ctx, const loam_result *piece, void *state)
{
    outputs *out = state;
    if (!out->main) TRY(open_outputs(out, piece));
    if (!out->call->output) terminal_clear_progress();
    for (size_t t = 0; t < loam_result_count(piece); t++)
        TRY(loam_writer_add(ctx, out->main, loam_result_table(piece, t)));
    for (size_t s = 0; s < COUNT_OF(side_tables); s++) {
        const loam_table *rows = loam_result_find(piece, side_tables[s]);
        if (out->sides[s] && rows) TRY(loam_writer_add(ctx, out->sides[s], rows));
    }
    return LOAM_OK;
}

/* A report needs the whole result, which `whole` then receives. */
static loam_status predict(invocation *call, const loam_model *model, loam_source *source,
                           loam_result **whole)
{
    SCOPED_POOL(files);
    outputs out = {.call = call, .files = &files};
    const loam_table *const *spikes;
    size_t spike_count;
    loam_options asked = library_options(call);
    TRY(read_sheets(call, "spike", &spikes, &spike_count));
    if (option_text(call->options, "report")) {
        TRY(loam_predict(call->ctx, model, source, spikes, spike_count, asked, whole));
        KEEP(call, *whole);
        TRY(write_piece(call->ctx, *whole, &out));
    } else {
        TRY(loam_predict_stream(call->ctx, model, source, spikes, spike_count, asked, write_piece, &out));
    }
    for (size_t s = 0; s < COUNT_OF(side_tables); s++)
        if (out.sides[s]) TRY(loam_writer_finish(call->ctx, out.sides[s]));
    return loam_writer_finish(call->ctx, out.main);
}

static loam_status run(invocation *call)
{
    loam_model *model;
    loam_source *source;
    loam_result *whole = NULL;
    TRY(loam_model_load(call->ctx, call->inputs[0], &model));
    KEEP(call, model);
    if (is_helper(call))
        return loam_predict_stream(call->ctx, model, NULL, NULL, 0, library_options(call), NULL, NULL);
    TRY(open_source(call, call->inputs + 1, call->input_count - 1, &source));
    TRY(predict(call, model, source, &whole));
    return report_predictions(call, model, source, whole);
}

/* Only the first rank reads the scans, so they may come from anywhere. */
static bool can_share(const invocation *call)
{
    (void)call;
    return true;
}

const command predict_command = {
    .name = "predict",
    .arguments = "MODEL.loam SPECTRA... [-o OUT.csv]",
    .summary = "Predict the model's properties for new scans.",
    .example = "loamspec predict soils.loam new_scans/ -o predictions.csv",
    .least_inputs = 2,
    .own_options = options,
    .library_options = {report_predict_options, loam_predict_options, loam_read_options},
    .run = run,
    .can_share = can_share,
};
