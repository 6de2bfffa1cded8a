#include "spectra/replicates.h"

#include <string.h>

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

/* Two tables, or two folders, may use one id for different soils. */
static void watch_origin(replicate_tally *tally, size_t row, const gridded_batch *batch)
{
    sample_tally *sample = &tally->samples[row];
    if (sample->origin == batch->origin) return;
    size_t length = folder_length(batch->origin);
    if (!tally->namesakes[0] && !batch->ids_by_pattern && !sample->is_from_table && batch->scans.count == 1 &&
        strcmp(basename(sample->origin), basename(batch->origin)) == 0) {
        tally->namesakes[0] = sample->origin;
        tally->namesakes[1] = batch->origin;
    }
    if (sample->is_scattered) return;
    sample->is_scattered = sample->is_from_table || batch->scans.count > 1 ||
                           length != folder_length(sample->origin) ||
                           strncmp(sample->origin, batch->origin, length) != 0;
    if (!sample->is_scattered || tally->scattered_count++ > 0) return;
    tally->scattered[0] = tally->ids.names[row];
    tally->scattered[1] = sample->origin;
    tally->scattered[2] = batch->origin;
}

size_t tally_scan(replicate_tally *tally, const gridded_batch *batch, size_t row, size_t *previous)
{
    size_t known = tally->ids.count, sample = name_index_add(&tally->ids, batch->scans.ids[row]);
    if (sample == NOT_FOUND) return NOT_FOUND;
    if (sample == known) {
        tally->samples = pool_grow(tally->ids.owner, tally->samples, known, sizeof *tally->samples);
        if (!tally->samples) return NOT_FOUND;
        tally->samples[sample] = (sample_tally){batch->origin, NOT_FOUND, 0, batch->scans.count > 1, false};
    }
    watch_origin(tally, sample, batch);
    if (previous) *previous = tally->samples[sample].last_scan;
    tally->samples[sample].last_scan = tally->scans++;
    tally->samples[sample].scans++;
    return sample;
}

loam_status review_replicates(loam_context *ctx, const replicate_tally *tally)
{
    const name_index *ids = &tally->ids;
    if (tally->scans == ids->count) return LOAM_OK;
    if (tally->namesakes[0])
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "%s and %s have the same name, and may be two soils or two scans of one; give "
                    "--id-pattern '([^/]+/[^/.]+)[^/]*$' to make the folder part of each id, or "
                    "--id-pattern '^[^.]+' to average them",
                    tally->namesakes[0], tally->namesakes[1]);
    if (tally->scattered_count)
        note(ctx, "%zu id%s in more than one table or folder, and taken for replicates, as '%s' in %s and %s",
             tally->scattered_count, tally->scattered_count == 1 ? " is" : "s are", tally->scattered[0],
             tally->scattered[1], tally->scattered[2]);
    size_t fewest = 0, most = 0;
    for (size_t row = 1; row < ids->count; row++) {
        if (tally->samples[row].scans < tally->samples[fewest].scans) fewest = row;
        if (tally->samples[row].scans > tally->samples[most].scans) most = row;
    }
    if (fewest == most)
        note(ctx, "averaged %zu scans into %zu sample%s, %u scans each", tally->scans, ids->count,
             plural(ids->count), tally->samples[0].scans);
    else
        note(ctx, "averaged %zu scans into %zu samples, from %u (%s) to %u (%s) scans each", tally->scans,
             ids->count, tally->samples[fewest].scans, ids->names[fewest], tally->samples[most].scans,
             ids->names[most]);
    return LOAM_OK;
}
