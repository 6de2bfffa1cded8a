/* Collecting gridded batches, and averaging replicates. */
#include "spectra/gather.h"

#include <string.h>

#include "base/name_index.h"
#include "base/statistics.h"

typedef struct {
    size_t scans;
    const char *origin; /* Of its first scan. */
    bool is_from_table, is_scattered;
} sample_tally;

typedef struct {
    pool *scratch;
    loam_spectra *sums; /* Its arrays grow in place, so that no second copy is needed. */
    name_index ids;
    sample_tally *samples;
    const char *scattered[3]; /* The first id that is in two places, and the places. */
    size_t scattered_count, room, scans, first_band, end_band;
    bool keeps_replicates;
} collection;

static bool make_room(collection *all, size_t more)
{
    loam_spectra *sums = all->sums;
    if (sums->count + more <= all->room) return true;
    all->room = max_size(2 * all->room, sums->count + more);
    sums->values = pool_resize(&sums->memory, sums->values, all->room, sums->grid.bands * sizeof(double));
    sums->ids = pool_resize(&sums->memory, sums->ids, all->room, sizeof *sums->ids);
    all->samples = pool_resize(all->scratch, all->samples, all->room, sizeof *all->samples);
    return sums->values && sums->ids && all->samples;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) : 0;
}

/* Two tables, or two folders, may use one id for different soils. */
static void watch_origin(collection *all, size_t row, const gridded_batch *batch)
{
    sample_tally *sample = &all->samples[row];
    if (sample->is_scattered || sample->origin == batch->origin) return;
    size_t length = folder_length(batch->origin);
    sample->is_scattered = sample->is_from_table || batch->scans.count > 1 ||
                           length != folder_length(sample->origin) ||
                           strncmp(sample->origin, batch->origin, length) != 0;
    if (!sample->is_scattered || all->scattered_count++ > 0) return;
    all->scattered[0] = all->sums->ids[row];
    all->scattered[1] = sample->origin;
    all->scattered[2] = batch->origin;
}

static loam_status collect(loam_context *ctx, void *state, const gridded_batch *batch)
{
    collection *all = state;
    loam_spectra *sums = all->sums;
    if (all->scans == 0) {
        sums->grid = batch->scans.grid;
        sums->grid.axis = pool_copy(&sums->memory, sums->grid.axis, sums->grid.bands, sizeof(double));
    }
    if (!sums->grid.axis || !make_room(all, batch->scans.count)) return OUT_OF_MEMORY(ctx);
    size_t first = all->first_band = batch->first_band, end = all->end_band = batch->end_band;
    for (size_t i = 0; i < batch->scans.count; i++, all->scans++) {
        size_t id = name_index_add(&all->ids, batch->scans.ids[i]);
        if (id == NOT_FOUND) return OUT_OF_MEMORY(ctx);
        size_t row = all->keeps_replicates ? sums->count : id;
        double *sum = spectrum_at(sums, row);
        const double *scan = spectrum_at(&batch->scans, i);
        if (row < sums->count) {
            for (size_t b = first; b < end; b++) sum[b] += scan[b];
            all->samples[row].scans++;
            watch_origin(all, row, batch);
        } else {
            memcpy(sum + first, scan + first, (end - first) * sizeof *sum);
            sums->ids[sums->count++] = all->ids.names[id];
            all->samples[row] = (sample_tally){1, batch->origin, batch->scans.count > 1, false};
        }
    }
    return LOAM_OK;
}

/* Turns sums into means, on the bands that all scans cover. */
static loam_status finish_means(loam_context *ctx, collection *all)
{
    loam_spectra *sums = all->sums;
    size_t bands = all->end_band - all->first_band;
    for (size_t row = 0; row < sums->count; row++) {
        double *mean = sums->values + row * bands, count = (double)all->samples[row].scans;
        if (bands < sums->grid.bands)
            memmove(mean, spectrum_at(sums, row) + all->first_band, bands * sizeof *mean);
        for (size_t b = 0; count > 1 && b < bands; b++) mean[b] /= count;
    }
    sums->grid.axis += all->first_band;
    sums->grid.bands = bands;
    sums->values = pool_resize(&sums->memory, sums->values, sums->count, bands * sizeof(double));
    return sums->values ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static void note_replicates(loam_context *ctx, const collection *all)
{
    const loam_spectra *means = all->sums;
    if (all->scans == means->count) return;
    if (all->scattered_count)
        note(ctx, "%zu id%s in more than one table or folder, and taken for replicates, as '%s' in %s and %s",
             all->scattered_count, all->scattered_count == 1 ? " is" : "s are", all->scattered[0],
             all->scattered[1], all->scattered[2]);
    size_t fewest = 0, most = 0;
    for (size_t row = 1; row < means->count; row++) {
        if (all->samples[row].scans < all->samples[fewest].scans) fewest = row;
        if (all->samples[row].scans > all->samples[most].scans) most = row;
    }
    if (fewest == most)
        note(ctx, "averaged %zu scans into %zu sample%s, %zu scans each", all->scans, means->count,
             plural(means->count), all->samples[0].scans);
    else
        note(ctx, "averaged %zu scans into %zu samples, from %zu (%s) to %zu (%s) scans each", all->scans,
             means->count, all->samples[fewest].scans, means->ids[fewest], all->samples[most].scans,
             means->ids[most]);
}

loam_status spectra_gather(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                           loam_spectra **out)
{
    SCOPED_POOL(scratch);
    loam_spectra *spectra = pool_object(&scratch, sizeof *spectra);
    if (!spectra) return OUT_OF_MEMORY(ctx);
    collection all = {.scratch = &scratch,
                      .sums = spectra,
                      .ids.owner = &spectra->memory,
                      .keeps_replicates = request->keeps_replicates};
    TRY(gather_batches(ctx, source, request, collect, &all));
    TRY(finish_means(ctx, &all));
    note_replicates(ctx, &all);
    *out = pool_adopt(owner, pool_disown(&scratch, spectra), pool_object_free);
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}
