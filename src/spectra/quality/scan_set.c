#include "spectra/quality/scan_set.h"

#include <string.h>

/* In the spool, each is followed by the scan's values. */
typedef struct {
    judged_scan scan;
    size_t previous; /* The same sample's scan before this one. */
} scan_record;

typedef struct {
    scan_set *set;
    const gather_request *request;
    holding hold;
    pool *scratch;
    scan_print *prints;
    size_t end_band;
} reading;

static loam_status adopt_grid(loam_context *ctx, reading *job, const spectral_grid *grid)
{
    scan_set *set = job->set;
    if (job->request->only_surveys) return LOAM_OK;
    set->grid = *grid;
    set->grid.axis = pool_copy(&set->memory, grid->axis, grid->bands, sizeof(double));
    set->held.scans->grid.bands = set->stored_bands = grid->bands;
    if (job->hold.bytes_for) job->hold.bytes = job->hold.bytes_for(ctx, job->hold.state, grid);
    return set->grid.axis ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status hold_scan(loam_context *ctx, scan_set *set, const gridded_batch *batch, size_t row,
                             size_t number)
{
    held_scans *held = &set->held;
    loam_spectra *scans = held->scans;
    size_t count = scans->count++, size = set->stored_bands * sizeof(double);
    scans->values = pool_grow(&scans->memory, scans->values, count, size);
    held->numbers = pool_grow(&set->memory, held->numbers, count, sizeof *held->numbers);
    if (batch->surveys) held->surveys = pool_grow(&set->memory, held->surveys, count, sizeof *held->surveys);
    if (!scans->values || set->memory.failed) return OUT_OF_MEMORY(ctx);
    memcpy(spectrum_at(scans, count), spectrum_at(&batch->scans, row), size);
    held->numbers[count] = number;
    if (batch->surveys) held->surveys[count] = batch->surveys[row];
    return LOAM_OK;
}

static loam_status put_scan_aside(loam_context *ctx, reading *job, const gridded_batch *batch, size_t row)
{
    scan_set *set = job->set;
    size_t number = set->tally.scans, size = set->stored_bands * sizeof(double);
    if (number == UINT32_MAX)
        return FAIL(ctx, LOAM_ERROR_INPUT, "there are more than %u scans; split them", UINT32_MAX);
    scan_record record = {.scan = {.origin = batch->origin, .number = number}};
    size_t sample = tally_scan(&set->tally, batch, row, &record.previous);
    if (sample == NOT_FOUND) return OUT_OF_MEMORY(ctx);
    if (batch->surveys) {
        record.scan.survey = batch->surveys[row];
        job->prints = pool_grow(job->scratch, job->prints, number, sizeof *job->prints);
        if (!job->prints) return OUT_OF_MEMORY(ctx);
        job->prints[number] =
            (scan_print){record.scan.survey.fingerprint, (uint32_t)sample, (uint32_t)number};
    }
    if (record.previous == NOT_FOUND && sample * size < job->hold.bytes)
        return hold_scan(ctx, set, batch, row, number);
    TRY(spool_append(ctx, set->records, &record, sizeof record));
    return spool_append(ctx, set->records, spectrum_at(&batch->scans, row), size);
}

static loam_status put_aside(loam_context *ctx, void *state, const gridded_batch *batch)
{
    reading *job = state;
    if (job->set->tally.scans == 0) TRY(adopt_grid(ctx, job, &batch->scans.grid));
    job->set->first_band = batch->first_band;
    job->end_band = batch->end_band;
    for (size_t row = 0; row < batch->scans.count; row++) TRY(put_scan_aside(ctx, job, batch, row));
    return LOAM_OK;
}

static loam_status read_set(loam_context *ctx, pool *owner, loam_source *source, reading job,
                            fault_set allowed, scan_set **out)
{
    SCOPED_POOL(scratch);
    scan_set *set = job.set = *out = pool_object(owner, sizeof *set);
    if (!set || !(set->records = spool_new(&set->memory)) ||
        !(set->held.scans = pool_object(&set->memory, sizeof(loam_spectra))))
        return OUT_OF_MEMORY(ctx);
    set->tally.ids.owner = &set->memory;
    set->allowed = allowed;
    job.scratch = &scratch;
    TRY(gather_batches(ctx, source, job.request, put_aside, &job));
    if (set->stored_bands) {
        set->grid.axis += set->first_band;
        set->grid.bands = job.end_band - set->first_band;
    }
    if (!job.prints || (allowed >> FAULT_DUPLICATE) & 1) return LOAM_OK;
    return duplicates_find(ctx, &set->memory, job.prints, set->tally.scans, &set->duplicates);
}

loam_status scan_set_read(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                          loam_options options, scan_set **out)
{
    fault_set allowed = 0;
    TRY(read_allowed_faults(ctx, options, &allowed));
    if (request->library) TRY(add_usual_faults(ctx, request->library, &allowed));
    gather_request surveying = *request;
    surveying.surveys = true;
    return read_set(ctx, owner, source, (reading){.request = &surveying}, allowed, out);
}

loam_status scan_set_hold(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                          holding hold, scan_set **out)
{
    return read_set(ctx, owner, source, (reading){.request = request, .hold = hold}, 0, out);
}

/* Whether a scan is held. `place` receives its row there, or else the offset of its record in the spool. */
static bool locate_scan(const scan_set *set, size_t scan, size_t *place)
{
    const size_t *numbers = set->held.numbers;
    size_t count = set->held.scans->count, before = 0;
    for (size_t after = count; before < after;) {
        size_t middle = (before + after) / 2;
        if (numbers[middle] < scan)
            before = middle + 1;
        else
            after = middle;
    }
    bool is_held = before < count && numbers[before] == scan;
    *place = is_held ? before : (scan - before) * (sizeof(scan_record) + set->stored_bands * sizeof(double));
    return is_held;
}

static loam_status read_record(loam_context *ctx, const scan_set *set, size_t scan, scan_record *out)
{
    size_t place;
    if (!locate_scan(set, scan, &place)) return spool_read(ctx, set->records, place, sizeof *out, out);
    *out = (scan_record){.scan = {.origin = set->tally.samples[place].origin, .number = scan}};
    if (set->held.surveys) out->scan.survey = set->held.surveys[place];
    return LOAM_OK;
}

loam_status scan_set_judge(loam_context *ctx, scan_set *set, size_t sample, size_t *sound)
{
    const sample_tally *tally = &set->tally.samples[sample];
    if (tally->scans > set->judged_room) {
        set->judged = pool_resize(&set->memory, set->judged, tally->scans, sizeof *set->judged);
        set->judged_room = tally->scans;
    }
    if (!set->judged) return OUT_OF_MEMORY(ctx);
    scan_record record = {.previous = tally->last_scan};
    for (size_t i = tally->scans; i-- > 0; set->judged[i] = record.scan)
        TRY(read_record(ctx, set, record.previous, &record));
    *sound = judge_scans(set->judged, tally->scans, set->allowed);
    return LOAM_OK;
}

loam_status scan_set_values(loam_context *ctx, const scan_set *set, size_t scan, double *out)
{
    size_t place, size = set->grid.bands * sizeof *out;
    if (!locate_scan(set, scan, &place))
        return spool_read(ctx, set->records, place + sizeof(scan_record) + set->first_band * sizeof *out,
                          size, out);
    memcpy(out, spectrum_at(set->held.scans, place) + set->first_band, size);
    return LOAM_OK;
}
