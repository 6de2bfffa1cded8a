#include "spectra/quality/screen.h"

#include "base/statistics.h"
#include "base/text.h"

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
    for (size_t i = 0; i < set->duplicates.count; i++) {
        const duplicate_scan *twin = &set->duplicates.scans[i];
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

loam_status screened_gather(loam_context *ctx, pool *owner, loam_source *source,
                            const gather_request *request, loam_options options, loam_spectra **out)
{
    SCOPED_POOL(scratch);
    scan_set *set;
    TRY(scan_set_read(ctx, &scratch, source, request, options, &set));
    TRY(screen_notes(ctx, set));
    return screened_means(ctx, owner, set, NULL, set->tally.ids.count, out);
}

/* Judges by first scans, since which replicates to average depends on the answer. */
static loam_status allow_usual_faults(loam_context *ctx, scan_set *set)
{
    SCOPED_POOL(scratch);
    const loam_spectra *held = set->held.scans;
    loam_spectra *some = spectra_new(&scratch, &set->grid, min_size(held->count, LIBRARY_SCANS_SURVEYED));
    if (!some) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < some->count; i++)
        TRY(scan_set_values(ctx, set, set->held.numbers[i * held->count / some->count],
                            spectrum_at(some, i)));
    return add_usual_faults(ctx, some, &set->allowed);
}

/* Where no majority agrees, the mean would be of a soil and something else. */
static loam_status list_usable(loam_context *ctx, scan_set *set, name_index *torn, screened_library *out)
{
    out->count = 0;
    for (size_t sample = 0; sample < set->tally.ids.count; sample++) {
        size_t scans = set->tally.samples[sample].scans, sound = 1;
        if (scans > 1) TRY(scan_set_judge(ctx, set, sample, &sound));
        bool is_torn = false;
        for (size_t i = 0; !sound && i < scans; i++) is_torn |= set->judged[i].fault == FAULT_DISAGREES;
        if (!is_torn)
            out->samples[out->count++] = sample;
        else if (name_index_add(torn, set->tally.ids.names[sample]) == NOT_FOUND)
            return OUT_OF_MEMORY(ctx);
    }
    return LOAM_OK;
}

loam_status screen_library(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                           size_t held_bytes, screened_library *out)
{
    SCOPED_POOL(scratch);
    gather_request reading = *request;
    reading.surveys = reading.needs_every_table = true;
    TRY(scan_set_hold(ctx, owner, source, &reading, (holding){.bytes = held_bytes}, &out->scans));
    scan_set *set = out->scans;
    size_t total = set->tally.ids.count;
    if (!(out->samples = POOL_NEW(owner, size_t, total))) return OUT_OF_MEMORY(ctx);
    if (set->tally.scans > total) TRY(allow_usual_faults(ctx, set));
    name_index torn = {.owner = &scratch};
    TRY(list_usable(ctx, set, &torn, out));
    bool is_usual = 4 * torn.count > total;
    if (is_usual) {
        set->allowed |= 1U << FAULT_DISAGREES;
        TRY(list_usable(ctx, set, &torn, out));
    }
    TRY(screen_notes(ctx, set));
    if (is_usual)
        note(ctx,
             "the replicates of %zu of the %zu samples disagree, so that is not held against any; see check",
             torn.count, total);
    else if (torn.count)
        note(ctx, "left out %zu sample%s whose replicates disagree, with no majority: %s", torn.count,
             plural(torn.count), text_list(&scratch, torn.names, torn.count, MOST_NAMED));
    return LOAM_OK;
}
