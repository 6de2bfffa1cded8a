#include "spectra/quality/scan_set.h"

#include <stdlib.h>

/* In the spool, each is followed by the scan's values. */
typedef struct {
    judged_scan scan;
    size_t previous; /* The same sample's scan before this one. */
} scan_record;

typedef struct {
    uint64_t fingerprint;
    uint32_t sample, scan;
} scan_print;

typedef struct {
    scan_set *set;
    pool *scratch;
    scan_print *prints;
} reading;

static loam_status put_aside(loam_context *ctx, void *state, const gridded_batch *batch)
{
    reading *job = state;
    scan_set *set = job->set;
    for (size_t row = 0; row < batch->scans.count; row++) {
        size_t number = set->tally.scans;
        if (number == UINT32_MAX)
            return FAIL(ctx, LOAM_ERROR_INPUT, "there are more than %u scans; split them", UINT32_MAX);
        scan_record record = {
            .scan = {.survey = batch->surveys[row], .origin = batch->origin, .number = number}};
        size_t sample = tally_scan(&set->tally, batch, row, &record.previous);
        job->prints = pool_grow(job->scratch, job->prints, number, sizeof *job->prints);
        if (sample == NOT_FOUND || !job->prints) return OUT_OF_MEMORY(ctx);
        job->prints[number] =
            (scan_print){record.scan.survey.fingerprint, (uint32_t)sample, (uint32_t)number};
        TRY(spool_append(ctx, set->records, &record, sizeof record));
        TRY(spool_append(ctx, set->records, spectrum_at(&batch->scans, row),
                         set->grid.bands * sizeof(double)));
    }
    return LOAM_OK;
}

static int by_fingerprint(const void *left, const void *right)
{
    const scan_print *a = left, *b = right;
    if (a->fingerprint != b->fingerprint) return a->fingerprint < b->fingerprint ? -1 : 1;
    return (a->scan > b->scan) - (a->scan < b->scan);
}

static int by_scan(const void *left, const void *right)
{
    const duplicate_scan *a = left, *b = right;
    return (a->scan > b->scan) - (a->scan < b->scan);
}

/* Adds the duplicates among scans with one fingerprint. */
static bool add_twins(scan_set *set, const scan_print *twins, size_t count)
{
    size_t stranger = 1; /* The first that belongs to another sample. */
    while (stranger < count && twins[stranger].sample == twins[0].sample) stranger++;
    for (size_t i = stranger == count; i < count; i++) {
        size_t known = set->duplicate_count++;
        set->duplicates = pool_grow(&set->memory, set->duplicates, known, sizeof *set->duplicates);
        if (!set->duplicates) return false;
        size_t twin = stranger < count && twins[i].sample == twins[0].sample ? stranger : 0;
        set->duplicates[known] = (duplicate_scan){twins[i].scan, twins[i].sample, twins[twin].sample};
    }
    return true;
}

static loam_status find_duplicates(loam_context *ctx, scan_set *set, scan_print *prints)
{
    size_t count = set->tally.scans;
    if (!prints || (set->allowed >> FAULT_DUPLICATE) & 1) return LOAM_OK;
    qsort(prints, count, sizeof *prints, by_fingerprint);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && prints[end].fingerprint == prints[first].fingerprint) end++;
        if (!add_twins(set, prints + first, end - first)) return OUT_OF_MEMORY(ctx);
    }
    if (set->duplicates) qsort(set->duplicates, set->duplicate_count, sizeof *set->duplicates, by_scan);
    return LOAM_OK;
}

loam_status scan_set_read(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                          loam_options options, scan_set **out)
{
    SCOPED_POOL(scratch);
    scan_set *set = *out = pool_object(owner, sizeof *set);
    if (!set || !(set->records = spool_new(&set->memory))) return OUT_OF_MEMORY(ctx);
    set->grid = request->grid;
    set->tally.ids.owner = &set->memory;
    TRY(read_allowed_faults(ctx, options, &set->allowed));
    if (request->library) TRY(add_usual_faults(ctx, request->library, &set->allowed));
    gather_request surveying = *request;
    surveying.surveys = true;
    reading job = {.set = set, .scratch = &scratch};
    TRY(gather_batches(ctx, source, &surveying, put_aside, &job));
    return find_duplicates(ctx, set, job.prints);
}

static size_t record_offset(const scan_set *set, size_t scan)
{
    return scan * (sizeof(scan_record) + set->grid.bands * sizeof(double));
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
        TRY(spool_read(ctx, set->records, record_offset(set, record.previous), sizeof record, &record));
    *sound = judge_scans(set->judged, tally->scans, set->allowed);
    return LOAM_OK;
}

loam_status scan_set_values(loam_context *ctx, const scan_set *set, size_t scan, double *out)
{
    return spool_read(ctx, set->records, record_offset(set, scan) + sizeof(scan_record),
                      set->grid.bands * sizeof *out, out);
}
