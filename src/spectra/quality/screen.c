#include "spectra/quality/screen.h"

enum { MOST_NAMED = 10 };

loam_table *rescan_table(loam_result *result)
{
    loam_table *table = result_table(result, "rescan");
    table_add_column(table, "sample_id", true);
    table_add_column(table, "scan", false);
    table_add_column(table, "file", true);
    table_add_column(table, "fault", true);
    table_add_column(table, "reason", true);
    table_add_column(table, "sound_scans", false);
    return table;
}

void put_faulty_scan(loam_table *table, const scan_set *set, size_t sample, size_t index, size_t sound,
                     const char *reason)
{
    size_t row = table_next_row(table);
    table_put_text(table, row, "sample_id", set->tally.ids.names[sample]);
    table_put_number(table, row, "scan", (double)index + 1);
    table_put_text(table, row, "file", set->judged[index].origin);
    table_put_text(table, row, "fault", fault_name(set->judged[index].fault));
    table_put_text(table, row, "reason", reason);
    table_put_number(table, row, "sound_scans", (double)sound);
}

/* A result must not depend on the batch, so a scan under two ids gets no more than a note. */
static void note_duplicates(loam_context *ctx, const scan_set *set)
{
    const duplicate_scan *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < set->duplicate_count; i++) {
        const duplicate_scan *twin = &set->duplicates[i];
        if (twin->sample != twin->twin_sample && count++ == 0) first = twin;
    }
    if (first)
        note(ctx, "%zu scans have exactly the values of another sample's, as '%s' and '%s'; check lists them",
             count, set->tally.ids.names[first->sample], set->tally.ids.names[first->twin_sample]);
}

loam_status list_faulty_scans(loam_context *ctx, scan_set *set, size_t first, size_t end, loam_table *table)
{
    SCOPED_POOL(scratch);
    for (size_t sample = first, sound; sample < end; sample++) {
        TRY(scan_set_judge(ctx, set, sample, &sound));
        for (size_t i = 0; i < set->tally.samples[sample].scans; i++)
            if (set->judged[i].fault)
                put_faulty_scan(table, set, sample, i, sound, fault_reason(&scratch, &set->judged[i], sound));
    }
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

loam_status screen_notes(loam_context *ctx, scan_set *set)
{
    SCOPED_POOL(scratch);
    TRY(review_replicates(ctx, &set->tally));
    size_t left_out = 0;
    for (size_t sample = 0; sample < set->tally.ids.count; sample++) {
        size_t sound = 0, scans = set->tally.samples[sample].scans;
        if (scans > 1) TRY(scan_set_judge(ctx, set, sample, &sound));
        for (size_t i = 0; sound && i < scans; i++) {
            if (!set->judged[i].fault || left_out++ >= MOST_NAMED) continue;
            const char *reason = fault_reason(&scratch, &set->judged[i], sound);
            if (!reason) return OUT_OF_MEMORY(ctx);
            note(ctx, "left out scan %zu of '%s' (%s), which %s", i + 1, set->tally.ids.names[sample],
                 set->judged[i].origin, reason);
        }
    }
    if (left_out > MOST_NAMED)
        note(ctx, "left out %zu more faulty scan%s; check lists them", left_out - MOST_NAMED,
             plural(left_out - MOST_NAMED));
    note_duplicates(ctx, set);
    return LOAM_OK;
}

/* Later faults do less harm. */
static const judged_scan *least_faulty(const judged_scan *scans, size_t count)
{
    const judged_scan *best = scans;
    for (size_t i = 1; i < count && best->fault; i++)
        if (!scans[i].fault || scans[i].fault > best->fault) best = &scans[i];
    return best;
}

static loam_status flaw_row(loam_context *ctx, loam_spectra *means, size_t row, const judged_scan *scan,
                            size_t scans)
{
    pool *memory = &means->memory;
    const char *reason = fault_reason(memory, scan, 0);
    const char *subject = scan->fault == FAULT_DISAGREES ? "the sample"
                          : scans > 1                    ? "the best scan"
                                                         : "the scan";
    if (!means->flaws) means->flaws = POOL_NEW(memory, const char *, means->count);
    if (means->flaws && reason) means->flaws[row] = pool_printf(memory, "%s %s", subject, reason);
    return memory->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static loam_status average_sample(loam_context *ctx, scan_set *set, size_t sample, double *space,
                                  loam_spectra *means, size_t row)
{
    size_t sound, scans = set->tally.samples[sample].scans, used = 0, bands = set->grid.bands;
    TRY(scan_set_judge(ctx, set, sample, &sound));
    const judged_scan *best = least_faulty(set->judged, scans);
    double *mean = spectrum_at(means, row);
    for (size_t i = 0; i < scans; i++) {
        if (set->judged[i].fault != best->fault) continue;
        TRY(scan_set_values(ctx, set, set->judged[i].number, used++ ? space : mean));
        for (size_t b = 0; used > 1 && b < bands; b++) mean[b] += space[b];
    }
    for (size_t b = 0; used > 1 && b < bands; b++) mean[b] /= (double)used;
    if (!(means->ids[row] = pool_text(&means->memory, set->tally.ids.names[sample])))
        return OUT_OF_MEMORY(ctx);
    return sound ? LOAM_OK : flaw_row(ctx, means, row, best, scans);
}

loam_status screened_means(loam_context *ctx, pool *owner, scan_set *set, const size_t *samples, size_t count,
                           loam_spectra **out)
{
    SCOPED_POOL(scratch);
    double *space = POOL_NEW(&scratch, double, set->grid.bands);
    if (!space || !(*out = spectra_new(owner, &set->grid, count))) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row++)
        TRY(average_sample(ctx, set, samples ? samples[row] : row, space, *out, row));
    return LOAM_OK;
}

loam_status screened_gather(loam_context *ctx, pool *owner, loam_source *source,
                            const gather_request *request, loam_options options, loam_spectra **out)
{
    SCOPED_POOL(scratch);
    scan_set *set;
    TRY(scan_set_read(ctx, &scratch, source, request, options, &set));
    TRY(screen_notes(ctx, set));
    return screened_means(ctx, owner, set, NULL, set->tally.ids.count, out);
}
