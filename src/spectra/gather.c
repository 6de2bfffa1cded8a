#include "spectra/gather.h"

#include <string.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "spectra/gather_units.h"
#include "spectra/shape.h"

enum { ROWS_PER_TASK = 8, KEPT_MOVES = 8, SIGNAL_KINDS = LOAM_SIGNAL_TRANSMITTANCE_PERCENT + 1 };

/* Soils of any kind agree with a soil library above 0, and upside down below it. Noise lies on either side,
 * so one scan stops a run only if it is plainly so, and a weaker sign must be in most scans. */
static const double PLAINLY_UPSIDE_DOWN = -0.5, LIKELY_UPSIDE_DOWN = -0.15;

/* The move from one stored axis to the grid. It costs more to plan than to apply, so a few are kept. */
typedef struct {
    pool memory;
    spectral_grid stored;
    const resampler *plan;
    const survey_plan *survey;
    size_t first_band, end_band;     /* Of the grid. */
    size_t first_needed, end_needed; /* The stored bands that these depend on. */
    bool interpolates;
} axis_move;

/* What is worth a note at the end. */
typedef struct {
    size_t delivered, converted[SIGNAL_KINDS], from_kubelka_munk, other_unit, interpolated;
    size_t untold, judged, upside_down;
    const char *overriding_file, *narrowing_file, *upside_down_message;
} gather_tally;

typedef struct {
    pool *memory;
    loam_source *source;
    const gather_request *request;
    gridded_visitor visit;
    void *state;
    spectral_grid grid;
    bool grid_is_fixed;
    size_t first_band, end_band; /* What every scan so far covers. */
    library_shape shape;
    gather_tally tally;

    file_units units;
    bool skips_file;
    axis_move *move, *moves[KEPT_MOVES];
    size_t moves_made;

    const scan_batch *batch;
    double *converted, *gridded, *agreements;
    double *result; /* `gridded`, or the batch's own values. */
    scan_survey *surveys;
    bool *usable;
    const char **ids;
    size_t room_rows, room_bands;
} gridding;

/* The stored grid in the unit of the result; its axis is NULL if memory runs out. */
static spectral_grid in_grid_unit(pool *owner, const gridding *job, const spectral_grid *stored)
{
    loam_axis_unit unit = job->grid.unit;
    double *axis = pool_copy(owner, stored->axis, stored->bands, sizeof *axis);
    if (axis && unit && job->units.unit && unit != job->units.unit)
        for (size_t b = 0; b < stored->bands; b++) axis[b] = in_other_unit(axis[b]);
    return (spectral_grid){stored->bands, axis, unit, job->grid.signal};
}

static loam_status adopt_first_file(loam_context *ctx, gridding *job, const spectral_grid *stored)
{
    if (!job->grid.unit) job->grid.unit = job->units.unit;

    if (!job->grid.bands) {
        spectral_grid first = in_grid_unit(job->memory, job, stored);
        if (!first.axis) return OUT_OF_MEMORY(ctx);
        size_t start, end;
        bands_between(&first, job->request->crop_low, job->request->crop_high, &start, &end);
        /* A range that misses the axis is left for the step to refuse. */
        if (end - start >= 2) first.axis += start, first.bands = end - start;
        job->grid = first;
        if (job->request->choose_grid) TRY(job->request->choose_grid(ctx, job->memory, &first, &job->grid));
        job->grid.signal = first.signal;
        if (!job->grid.unit) job->grid.unit = first.unit;
    }
    job->end_band = job->grid.bands;
    return LOAM_OK;
}

static loam_status plan_survey(loam_context *ctx, axis_move *move, size_t first, size_t end)
{
    move->survey = survey_plan_new(&move->memory, &move->stored, first, end);
    return move->survey ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status plan_move(loam_context *ctx, gridding *job, const spectral_grid *stored)
{
    axis_move *move = job->move = job->moves[job->moves_made++ % KEPT_MOVES];
    pool_free(&move->memory);
    *move = (axis_move){.stored = *stored, .end_band = job->grid.bands};
    move->stored.unit = job->units.unit;
    move->stored.axis = pool_copy(&move->memory, stored->axis, stored->bands, sizeof(double));
    spectral_grid from = in_grid_unit(&move->memory, job, stored), to = job->grid;
    if (move->memory.failed) return OUT_OF_MEMORY(ctx);
    if (axis_first_disorder(from.axis, from.bands) < from.bands)
        return FAIL(ctx, LOAM_ERROR_INPUT, "bands at or below 0 cannot be converted to %s",
                    axis_unit_name(to.unit));

    if (job->request->only_surveys) return plan_survey(ctx, move, 0, from.bands);

    /* Half a step of slack keeps the end bands of axes that differ only by rounding or calibration. */
    double step = (axis_high(&from) - axis_low(&from)) / (double)max_size(1, from.bands - 1);
    double slack = fmin(step / 2, 2);
    if (!job->grid_is_fixed) {
        bands_between(&to, axis_low(&from) - slack, axis_high(&from) + slack, &move->first_band,
                      &move->end_band);
        size_t first = max_size(move->first_band, job->first_band),
               end = min_size(move->end_band, job->end_band);
        /* A stray file from another kind of instrument must not leave a model a sliver of its range. */
        size_t least = max_size(min_size(2, to.bands), job->request->choose_grid ? to.bands / 4 : 0);
        if (end < first + least)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "its range, %g to %g, shares too little with the earlier scans' %g to %g",
                        from.axis[0], from.axis[from.bands - 1], to.axis[job->first_band],
                        to.axis[job->end_band - 1]);
        to.axis += move->first_band;
        to.bands = move->end_band - move->first_band;
    }
    bands_between(&from, axis_low(&to) - step * 0.999, axis_high(&to) + step * 0.999, &move->first_needed,
                  &move->end_needed);
    if (move->first_needed == move->end_needed) move->first_needed = 0, move->end_needed = from.bands;
    size_t start, end;
    bands_between(&from, axis_low(&to), axis_high(&to), &start, &end);
    move->interpolates =
        end - start != to.bands || memcmp(from.axis + start, to.axis, to.bands * sizeof(double)) != 0;
    TRY(resampler_new(ctx, &move->memory, &from, &to, job->request->method, &move->plan));
    return job->request->surveys ? plan_survey(ctx, move, move->first_needed, move->end_needed) : LOAM_OK;
}

static bool recall_move(gridding *job, const spectral_grid *stored)
{
    for (size_t m = 0; m < KEPT_MOVES; m++) {
        axis_move *move = job->move = job->moves[m];
        bool overlaps =
            max_size(move->first_band, job->first_band) + 1 < min_size(move->end_band, job->end_band);
        if ((move->plan || move->survey) && overlaps && move->stored.bands == stored->bands &&
            move->stored.unit == job->units.unit &&
            memcmp(move->stored.axis, stored->axis, stored->bands * sizeof(double)) == 0)
            return true;
    }
    return false;
}

static loam_status fit_file(loam_context *ctx, gridding *job, const scan_batch *batch)
{
    if (batch->other_signal && !job->units.signal && job->grid.signal)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it holds %s, not a finished spectrum that converts to %s",
                    batch->other_signal, signal_name(job->grid.signal));
    if (!recall_move(job, &batch->scans.grid)) TRY(plan_move(ctx, job, &batch->scans.grid));
    if (job->move->first_band > job->first_band || job->move->end_band < job->end_band)
        job->tally.narrowing_file = batch->origin;
    job->first_band = max_size(job->first_band, job->move->first_band);
    job->end_band = min_size(job->end_band, job->move->end_band);
    return LOAM_OK;
}

static loam_status start_file(loam_context *ctx, gridding *job, const scan_batch *batch)
{
    TRY(settle_units(ctx, job->source, job->request, batch, &job->units));
    if (job->units.overrides_option) job->tally.overriding_file = batch->origin;
    if (!job->grid.signal) job->grid.signal = job->units.signal;
    if (job->end_band == 0) TRY(adopt_first_file(ctx, job, &batch->scans.grid));
    loam_status status = fit_file(ctx, job, batch);
    if (status == LOAM_ERROR_INPUT) locate_error(ctx, "%s", batch->origin);
    job->skips_file = status == LOAM_ERROR_INPUT && job->source->has_several_files;
    if (job->skips_file && job->request->needs_every_table && batch->scans.count > 1)
        return FAIL(ctx, status,
                    "%s; leave this table out, or start --steps with a range that all tables have",
                    ctx->error);
    if (job->skips_file) source_skip(ctx, job->source);
    return job->skips_file ? LOAM_OK : status;
}

static bool converts(const gridding *job)
{
    return job->units.is_kubelka_munk ||
           (job->units.signal && job->grid.signal && job->units.signal != job->grid.signal);
}

/* Then the batch is passed on where it lies. */
static bool leaves_as_stored(const gridding *job)
{
    const axis_move *move = job->move;
    size_t bands = job->grid.bands;
    return move->plan && !converts(job) && !move->interpolates && move->stored.bands == bands &&
           move->end_band - move->first_band == bands;
}

static bool judges_shape(const gridding *job)
{
    return job->shape.parts && job->units.signal_told_by != TOLD_BY_FILE;
}

static void convert_row(const gridding *job, size_t row, double *out)
{
    size_t bands = job->batch->scans.grid.bands;
    const double *values = spectrum_at(&job->batch->scans, row);
    if (job->units.is_kubelka_munk) kubelka_munk_to_reflectance(values, bands, out);
    convert_signal(job->units.signal, job->grid.signal, job->units.is_kubelka_munk ? out : values, bands,
                   out);
}

/* Noise outside the needed bands does no harm: there a value without an answer takes its neighbour's. */
static bool mend_row(const axis_move *move, double *values)
{
    for (size_t b = move->first_needed; b < move->end_needed; b++)
        if (!isfinite(values[b])) {
            memset(values, 0, move->stored.bands * sizeof *values);
            return false;
        }
    for (size_t b = move->first_needed; b-- > 0;)
        if (!isfinite(values[b])) values[b] = values[b + 1];
    for (size_t b = move->end_needed; b < move->stored.bands; b++)
        if (!isfinite(values[b])) values[b] = values[b - 1];
    return true;
}

static loam_status grid_rows(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    const gridding *job = shared;
    const loam_spectra *scans = &job->batch->scans;
    size_t first = index * ROWS_PER_TASK, end = min_size(first + ROWS_PER_TASK, scans->count);
    size_t bands = job->grid.bands, covered = job->move->end_band - job->move->first_band;
    double *converted = job->converted + first * scans->grid.bands, *out = job->result + first * bands;
    for (size_t row = first; row < end; row++) {
        if (job->request->grid.signal) TRY(check_level(ctx, &job->units, job->batch, row));
        job->usable[row] = true;
        double *values = converts(job) ? job->converted + row * scans->grid.bands : spectrum_at(scans, row);
        if (converts(job)) convert_row(job, row, values);
        if (job->move->survey) survey_scan(ctx, job->move->survey, values, &job->surveys[row]);
        if (converts(job) && job->move->plan) job->usable[row] = mend_row(job->move, values);
    }
    if (!job->move->plan) return LOAM_OK;
    if (!leaves_as_stored(job))
        TRY(resampler_apply(ctx, job->move->plan, converts(job) ? converted : spectrum_at(scans, first),
                            end - first, out));
    for (size_t i = end - first; covered < bands && i-- > 0;)
        memmove(out + i * bands + job->move->first_band, out + i * covered, covered * sizeof *out);
    for (size_t row = first; judges_shape(job) && row < end; row++)
        job->agreements[row] = shape_agreement(&job->shape, job->result + row * bands, bands);
    return LOAM_OK;
}

static void skip_unconvertible(loam_context *ctx, gridding *job, size_t row)
{
    const spectral_grid *grid = &job->batch->scans.grid;
    size_t count = 0, first = 0, last = 0;
    convert_row(job, row, job->converted);
    for (size_t b = job->move->first_needed; b < job->move->end_needed; b++)
        if (!isfinite(job->converted[b])) {
            if (count++ == 0) first = b;
            last = b;
        }
    set_error(ctx, "'%s' in %s: its %s is zero or negative at %zu band%s, from %g to %g, and has no %s there",
              job->batch->scans.ids[row], job->batch->origin,
              job->units.is_kubelka_munk ? KUBELKA_MUNK : signal_name(job->units.signal), count,
              plural(count), grid->axis[first], grid->axis[last], signal_name(job->grid.signal));
    source_skip(ctx, job->source);
}

/* The checks deal with a few inverted scans. A table that is mostly so is in another signal. */
static bool is_stray(const gridding *job, size_t row)
{
    if (!job->surveys || !((job->surveys[row].faults >> FAULT_INVERTED) & 1)) return false;
    size_t count = job->batch->scans.count, inverted = 0;
    for (size_t other = 0; other < count; other++) inverted += job->agreements[other] < PLAINLY_UPSIDE_DOWN;
    return inverted == 1 || 2 * inverted <= count;
}

static loam_status judge_shape(loam_context *ctx, gridding *job, size_t row)
{
    gather_tally *tally = &job->tally;
    tally->judged++;
    if (!(job->agreements[row] < LIKELY_UPSIDE_DOWN)) return LOAM_OK;
    loam_status status = refuse_shape(ctx, &job->units, job->batch, row);
    if (job->agreements[row] < PLAINLY_UPSIDE_DOWN && !is_stray(job, row)) return status;
    if (tally->upside_down++ == 0 && !(tally->upside_down_message = pool_text(job->memory, ctx->error)))
        return OUT_OF_MEMORY(ctx);
    return LOAM_OK;
}

static bool make_room(gridding *job, const loam_spectra *scans)
{
    if (scans->count <= job->room_rows && scans->grid.bands <= job->room_bands) return true;
    size_t rows = job->room_rows = scans->count + scans->count / 8;
    job->room_bands = scans->grid.bands;
    job->converted = pool_resize(job->memory, job->converted, rows, job->room_bands * sizeof(double));
    job->gridded = pool_resize(job->memory, job->gridded, rows, job->grid.bands * sizeof(double));
    job->agreements = pool_resize(job->memory, job->agreements, rows, sizeof(double));
    if (job->move->survey) job->surveys = pool_resize(job->memory, job->surveys, rows, sizeof(scan_survey));
    job->usable = pool_resize(job->memory, job->usable, rows, sizeof(bool));
    job->ids = pool_resize(job->memory, job->ids, rows, sizeof(char *));
    return !job->memory->failed;
}

static void count_scans(gridding *job, size_t count)
{
    gather_tally *tally = &job->tally;
    tally->delivered += count;
    if (!job->units.signal) tally->untold += count;
    if (job->units.is_kubelka_munk)
        tally->from_kubelka_munk += count;
    else if (converts(job))
        tally->converted[job->units.signal] += count;
    if (job->units.unit && job->grid.unit && job->units.unit != job->grid.unit) tally->other_unit += count;
    if (job->move->interpolates && !job->grid_is_fixed && !job->request->choose_grid)
        tally->interpolated += count;
}

static loam_status grid_batch(loam_context *ctx, void *state, const scan_batch *batch)
{
    gridding *job = state;
    if (batch->starts_file) TRY(start_file(ctx, job, batch));
    if (job->skips_file) return LOAM_OK;
    if (!make_room(job, &batch->scans)) return OUT_OF_MEMORY(ctx);
    job->batch = batch;
    job->result = leaves_as_stored(job) ? batch->scans.values : job->gridded;
    TRY(parallel_for(ctx, NULL, (batch->scans.count + ROWS_PER_TASK - 1) / ROWS_PER_TASK, grid_rows, job));

    gridded_batch out = {.scans = {.grid = job->grid, .values = job->result, .ids = job->ids},
                         .origin = batch->origin,
                         .ids_by_pattern = batch->ids_by_pattern,
                         .first_band = job->first_band,
                         .end_band = job->end_band,
                         .surveys = job->surveys};
    for (size_t row = 0; row < batch->scans.count; row++) {
        if (!job->usable[row]) {
            skip_unconvertible(ctx, job, row);
            continue;
        }
        if (judges_shape(job)) TRY(judge_shape(ctx, job, row));
        if (out.scans.count < row)
            memcpy(spectrum_at(&out.scans, out.scans.count), spectrum_at(&out.scans, row),
                   job->grid.bands * sizeof(double));
        if (job->surveys) job->surveys[out.scans.count] = job->surveys[row];
        job->ids[out.scans.count++] = batch->scans.ids[row];
    }
    count_scans(job, out.scans.count);
    return out.scans.count ? job->visit(ctx, job->state, &out) : LOAM_OK;
}

static void note_changes(loam_context *ctx, const gridding *job)
{
    const gather_tally *tally = &job->tally;
    const char *signal = signal_name(job->grid.signal);
    if (tally->overriding_file)
        note(ctx,
             "--axis and --signal are for files that do not say; those that do, such as %s, were believed",
             tally->overriding_file);
    for (loam_signal from = LOAM_SIGNAL_ABSORBANCE; from <= LOAM_SIGNAL_TRANSMITTANCE_PERCENT; from++)
        if (tally->converted[from])
            note(ctx, "converted %zu scan%s from %s to %s", tally->converted[from],
                 plural(tally->converted[from]), signal_name(from), signal);
    if (tally->from_kubelka_munk)
        note(ctx, "converted %zu scan%s from " KUBELKA_MUNK " to %s", tally->from_kubelka_munk,
             plural(tally->from_kubelka_munk), signal);
    if (tally->untold && job->grid.signal)
        note(ctx, "%zu scan%s left as stored, though not known to be in %s like the others; --signal tells",
             tally->untold, tally->untold == 1 ? " was" : "s were", signal);
    if (tally->other_unit)
        note(ctx, "converted the axis of %zu scan%s to %s", tally->other_unit, plural(tally->other_unit),
             axis_unit_name(job->grid.unit));
    if (tally->interpolated)
        note(ctx, "put %zu scan%s with another axis on that of the first", tally->interpolated,
             plural(tally->interpolated));
    if (tally->narrowing_file)
        note(ctx, "kept %g to %g, the range that all scans cover (%s has the shortest)",
             job->grid.axis[job->first_band], job->grid.axis[job->end_band - 1], tally->narrowing_file);
}

loam_status gather_batches(loam_context *ctx, loam_source *source, const gather_request *request,
                           gridded_visitor visit, void *state)
{
    SCOPED_POOL(memory);

    gridding job = {.memory = &memory,
                    .source = source,
                    .request = request,
                    .visit = visit,
                    .state = state,
                    .grid = request->grid,
                    .grid_is_fixed = request->grid.bands > 0};
    for (size_t m = 0; m < KEPT_MOVES; m++)
        if (!(job.moves[m] = pool_object(&memory, sizeof(axis_move)))) return OUT_OF_MEMORY(ctx);
    if (request->library && request->grid.signal && request->library->grid.bands == request->grid.bands)
        job.shape = shape_of_library(request->library);
    scan_visitor visitor = {grid_batch, &job, request->grid.bands ? &request->grid : NULL};
    TRY(source_read(ctx, source, &visitor));
    if (job.tally.delivered == 0) {
        if (source->skipped == 0) return FAIL(ctx, LOAM_ERROR_INPUT, "there are no spectra");
        locate_error(ctx, "no spectra are left; the last to be skipped");
        return LOAM_ERROR_INPUT;
    }
    if (2 * job.tally.upside_down > job.tally.judged)
        return FAIL(ctx, LOAM_ERROR_INPUT, "%s", job.tally.upside_down_message);
    source->stored_as = job.grid.signal;
    for (loam_signal from = LOAM_SIGNAL_ABSORBANCE; from <= LOAM_SIGNAL_TRANSMITTANCE_PERCENT; from++)
        if (2 * job.tally.converted[from] > job.tally.delivered) source->stored_as = from;
    note_changes(ctx, &job);
    return LOAM_OK;
}
