/* Sets up the neighbourhoods, lets nearest-neighbour validation choose their size, and fills the tables. */
#include <math.h>

#include "model/methods/local.h"
#include "model/methods/local_race.h"

enum { MOST_LISTED = 100000 };

/* Properties that have the same distance and the same spikes have the same neighbourhoods. */
typedef struct {
    const training_set *data;
    const local_model *model;
    const prediction_job *job;
    size_t *properties, property_count;
    local_design design;
    local_samples samples;
    local_search *search;
    size_t *sizes, size_count;
    size_t *spike_rows;
    neighbour *nearest;
} team;

static bool same_neighbourhoods(const local_model *model, const prediction_job *job, size_t a, size_t b)
{
    for (size_t i = 0; job->spikes && i < job->spectra->count; i++)
        if (is_spike(job, a, i) != is_spike(job, b, i)) return false;
    return model->distances[a] == model->distances[b];
}

static loam_status collect_spikes(loam_context *ctx, pool *owner, team *t)
{
    size_t count = 0, first = t->properties[0];
    double **responses = POOL_NEW(owner, double *, t->property_count);
    t->spike_rows = POOL_NEW(owner, size_t, t->samples.spectra->count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < t->samples.spectra->count; i++)
        if (is_spike(t->job, first, i)) t->spike_rows[count++] = i;
    if (count == 0) return LOAM_OK;
    for (size_t r = 0; r < t->property_count; r++) {
        size_t p = t->properties[r];
        if (!(responses[r] = POOL_NEW(owner, double, count))) return OUT_OF_MEMORY(ctx);
        for (size_t i = 0; i < count; i++)
            responses[r][i] = property_forward(&t->data->properties[p], t->job->spikes[p][t->spike_rows[i]]);
    }
    t->design.spike_responses = (const double *const *)responses;
    t->design.spikes = spectra_pick(owner, t->samples.spectra, t->spike_rows, count);
    return t->design.spikes ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status settle_sizes(loam_context *ctx, pool *owner, team *t)
{
    const local_settings *settings = &t->model->settings;
    size_t spikes = t->design.spikes ? t->design.spikes->count : 0;
    if (!(t->sizes = pool_copy(owner, settings->sizes, settings->size_count, sizeof *t->sizes)))
        return OUT_OF_MEMORY(ctx);
    t->size_count = sizes_that_fit(t->sizes, settings->size_count, t->data->spectra->count + spikes);
    t->design.largest = t->sizes[t->size_count - 1];
    t->design.least = min_size(max_size(settings->least, spikes + 1), t->design.largest);
    if (t->design.largest <= spikes)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "%zu spikes leave no room for the library in neighbourhoods of %zu; train with a larger "
                    "--k, or with those samples in the library",
                    spikes, t->design.largest);
    if (t->sizes[0] <= spikes)
        note(ctx, "sizes of --k up to %zu are dropped: the spikes alone would fill them", spikes);
    for (; t->sizes[0] <= spikes; t->size_count--) t->sizes++;
    return LOAM_OK;
}

static loam_status set_up(loam_context *ctx, pool *owner, team *t)
{
    size_t samples = t->samples.spectra->count;
    if (!(t->nearest = POOL_NEW(owner, neighbour, samples))) return OUT_OF_MEMORY(ctx);
    TRY(local_design_of(ctx, owner, t->data, t->model, t->properties, t->property_count, &t->design));
    TRY(collect_spikes(ctx, owner, t));
    TRY(settle_sizes(ctx, owner, t));
    local_design *design = &t->design;
    size_t reads = search_reads(&design->search, samples, design->largest) + 2 * samples * design->largest;
    TRY(lazy_expect(ctx, owner, reads, &design->library));
    design->search.rows = design->library;
    return local_search_new(ctx, owner, &t->design, &t->samples, &t->search);
}

static double member_value(const team *t, size_t property, size_t member)
{
    size_t library_size = t->data->spectra->count;
    return member < library_size ? t->data->values[property][member]
                                 : t->job->spikes[property][t->spike_rows[member - library_size]];
}

static const char *member_id(const team *t, size_t member)
{
    size_t library_size = t->data->spectra->count;
    return member < library_size ? t->data->spectra->ids[member]
                                 : t->samples.spectra->ids[t->spike_rows[member - library_size]];
}

/* Of a prediction of the sample's nearest member, in the original unit. Spikes do not count. */
static double squared_error(const void *members, size_t sample, size_t response, double predicted)
{
    const team *t = members;
    size_t p = t->properties[response];
    if (is_spike(t->job, p, sample)) return 0;
    if (isinf(predicted)) return INFINITY;
    double error =
        property_back(&t->data->properties[p], predicted) - member_value(t, p, t->nearest[sample].row);
    return error * error;
}

static property_tally *tally_of(const team *t, size_t response)
{
    return &t->job->batch->properties[t->job->slots[t->properties[response]]];
}

/* All sizes are judged on the same samples: those, spikes aside, that the smallest size could validate. */
static loam_status add_errors(loam_context *ctx, const team *t, size_t response, const double *validated)
{
    SCOPED_POOL(scratch);
    prediction_batch *batch = t->job->batch;
    size_t slot = t->job->slots[t->properties[response]];
    double *errors = POOL_NEW(&scratch, double, t->size_count);
    if (!errors || !batch_size_errors(batch, slot, t->size_count)) return OUT_OF_MEMORY(ctx);
    for (size_t i = batch->first; i < batch->end; i++) {
        const double *own = validated + i * t->size_count * t->property_count + response;
        if (is_spike(t->job, t->properties[response], i) || isnan(*own)) continue;
        for (size_t s = 0; s < t->size_count; s++)
            errors[s] = squared_error(t, i, response, own[s * t->property_count]);
        batch_add_errors(batch, slot, errors);
    }
    return LOAM_OK;
}

/* Adds a property's rows to the table "validation", and returns the index of the size with the least error.
 */
static size_t choose_size(loam_context *ctx, const team *t, size_t response)
{
    const soil_property *property = &t->data->properties[t->properties[response]];
    const property_tally *tally = tally_of(t, response);
    loam_table *table = result_table(t->job->result, "validation");
    size_t first_row = table_next_row(table), judged = tally->validated, best = t->size_count - 1;
    double least = INFINITY;
    for (size_t s = 0; s < t->size_count; s++) {
        double squares = tally->size_errors[s];
        double rmse = judged && isfinite(squares) ? sqrt(squares / (double)judged) : NAN;
        table_put_text(table, first_row + s, "property", property->name);
        table_put_number(table, first_row + s, "k", t->design.threshold > 0 ? NAN : (double)t->sizes[s]);
        table_put_number(table, first_row + s, "nn_rmse", rmse);
        if (!(rmse < least)) continue;
        least = rmse;
        best = s;
    }
    table_put_text(table, first_row + best, "chosen", "yes");
    if (judged == 0)
        note(ctx,
             "%s: no neighbourhood reaches beyond one group, so none was validated and the largest size is "
             "used",
             property->name);
    return best;
}

static void list_neighbours(const team *t, const local_sweep *sweep)
{
    loam_table *table = result_table(t->job->result, "neighbours");
    for (size_t i = 0; i < t->samples.spectra->count; i++)
        for (size_t r = 0; r < sweep->response_count; r++)
            for (size_t rank = 0; rank < sweep->listed; rank++) {
                size_t p = t->properties[sweep->responses[r]], row = table_next_row(table);
                neighbour near = sweep->neighbours[i * sweep->listed + rank];
                table_put_text(table, row, "sample_id", t->samples.spectra->ids[i]);
                table_put_text(table, row, "property", t->data->properties[p].name);
                table_put_number(table, row, "rank", (double)rank + 1);
                table_put_text(table, row, "neighbour_id", member_id(t, near.row));
                table_put_number(table, row, "dissimilarity", near.dissimilarity);
                table_put_number(table, row, "value", member_value(t, p, near.row));
            }
}

/* Predicts the responses that chose size `s`. `validated` may be NULL. */
static loam_status predict_at(loam_context *ctx, const team *t, size_t s, const size_t *responses,
                              size_t count, const double *validated)
{
    SCOPED_POOL(scratch);
    size_t samples = t->samples.spectra->count, listed = 0;
    size_t from_library = t->design.largest - (t->design.spikes ? t->design.spikes->count : 0);
    TRY(option_count(ctx, t->job->options, "list-neighbours", 0, MOST_LISTED, &listed));
    listed = min_size(listed, from_library);
    local_sweep sweep = {t->sizes + s,
                         1,
                         responses,
                         count,
                         false,
                         POOL_MATRIX(&scratch, double, samples, count),
                         t->nearest,
                         POOL_NEW(&scratch, size_t, samples),
                         POOL_NEW(&scratch, neighbour, samples * listed),
                         listed,
                         NULL};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(local_run(ctx, t->search, &sweep));
    if (listed) list_neighbours(t, &sweep);

    loam_table *table = t->job->predictions;
    for (size_t i = 0; i < samples; i++)
        for (size_t r = 0; r < count; r++) {
            size_t p = t->properties[responses[r]], row = prediction_row(t->job, i, p);
            const soil_property *property = &t->data->properties[p];
            table_put_number(table, row, "prediction",
                             property_back(property, sweep.predictions[i * count + r]));
            table_put_number(table, row, "k", (double)sweep.used[i]);
            table_put_text(table, row, "nearest_id", member_id(t, t->nearest[i].row));
            table_put_number(table, row, "nearest_dissimilarity", t->nearest[i].dissimilarity);
            table_put_number(table, row, "nearest_value", member_value(t, p, t->nearest[i].row));
            if (validated)
                table_put_number(
                    table, row, "nearest_prediction",
                    property_back(property,
                                  validated[(i * t->size_count + s) * t->property_count + responses[r]]));
        }
    return LOAM_OK;
}

bool local_validates(const void *state, loam_options options)
{
    return ((const local_model *)state)->settings.size_count > 1 || option_text(options, "validate-nearest");
}

/* Fills `validated`, [sample][size][response]: afresh, or as the rehearsal left it. `responses` is space. */
static loam_status validate_sizes(loam_context *ctx, team *t, size_t *responses, double *validated)
{
    prediction_batch *batch = t->job->batch;
    size_t samples = t->samples.spectra->count,
           bytes = samples * t->size_count * t->property_count * sizeof *validated;
    if (batch->pass == PASS_FINAL) {
        batch->replayed += bytes;
        return spool_read(ctx, batch->rehearsed, batch->replayed - bytes, bytes, validated);
    }
    bool racing = false;
    TRY(option_switch(ctx, t->job->options, "best-k-only", &racing));
    for (size_t r = 0; r < t->property_count; r++) responses[r] = r;
    local_sweep sweep = {t->sizes,  t->size_count,        responses, t->property_count, true,
                         validated, .nearest = t->nearest};
    TRY(racing && batch->pass == PASS_ONLY
            ? race_sizes(ctx, &(size_race){t->search, &sweep, samples, squared_error, t})
            : local_run(ctx, t->search, &sweep));
    for (size_t r = 0; r < t->property_count; r++) TRY(add_errors(ctx, t, r, validated));
    return batch->pass == PASS_REHEARSAL ? spool_append(ctx, batch->rehearsed, validated, bytes) : LOAM_OK;
}

static loam_status predict_team(loam_context *ctx, team t)
{
    SCOPED_POOL(scratch);
    TRY(set_up(ctx, &scratch, &t));
    bool validating = false;
    TRY(option_switch(ctx, t.job->options, "validate-nearest", &validating));
    validating |= t.size_count > 1;
    size_t *responses = POOL_NEW(&scratch, size_t, t.property_count),
           *chosen = POOL_NEW(&scratch, size_t, t.property_count);
    double *validated = validating ? POOL_MATRIX(&scratch, double, (t.samples.spectra->count * t.size_count),
                                                 t.property_count)
                                   : NULL;
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    if (validating) TRY(validate_sizes(ctx, &t, responses, validated));
    if (t.job->batch->pass == PASS_REHEARSAL) return LOAM_OK;
    for (size_t r = 0; validating && r < t.property_count; r++) chosen[r] = choose_size(ctx, &t, r);
    for (size_t s = 0; s < t.size_count; s++) {
        size_t count = 0;
        for (size_t r = 0; r < t.property_count; r++)
            if (chosen[r] == s) responses[count++] = r;
        if (count) TRY(predict_at(ctx, &t, s, responses, count, validated));
    }
    return LOAM_OK;
}

loam_status local_predict(loam_context *ctx, const training_set *data, const void *state,
                          const prediction_job *job)
{
    SCOPED_POOL(scratch);
    loam_spectra *treated;
    TRY(prediction_treat(ctx, &scratch, data, job, &treated));
    size_t *properties = POOL_NEW(&scratch, size_t, data->property_count);
    bool *done = POOL_NEW(&scratch, bool, data->property_count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t first = 0; first < data->property_count; first++) {
        if (done[first]) continue;
        team t = {.data = data,
                  .model = state,
                  .job = job,
                  .properties = properties,
                  .samples = {treated, {treated, NULL}}};
        for (size_t p = first; p < data->property_count; p++)
            if (same_neighbourhoods(t.model, job, first, p)) done[properties[t.property_count++] = p] = true;
        TRY(predict_team(ctx, t));
    }
    return LOAM_OK;
}
