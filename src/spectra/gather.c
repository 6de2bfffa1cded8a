/* Collecting gridded batches, and averaging replicates. */
#include "spectra/gather.h"

#include <string.h>

#include "base/statistics.h"
#include "spectra/replicates.h"

typedef struct {
    loam_spectra *sums; /* Its arrays grow in place, so that no second copy is needed. */
    replicate_tally tally;
    size_t room, first_band, end_band;
    bool keeps_replicates;
} collection;

static bool make_room(collection *all, size_t more)
{
    loam_spectra *sums = all->sums;
    if (sums->count + more <= all->room) return true;
    all->room = max_size(2 * all->room, sums->count + more);
    sums->values = pool_resize(&sums->memory, sums->values, all->room, sums->grid.bands * sizeof(double));
    sums->ids = pool_resize(&sums->memory, sums->ids, all->room, sizeof *sums->ids);
    return sums->values && sums->ids;
}

static loam_status collect(loam_context *ctx, void *state, const gridded_batch *batch)
{
    collection *all = state;
    loam_spectra *sums = all->sums;
    if (all->tally.scans == 0) {
        sums->grid = batch->scans.grid;
        sums->grid.axis = pool_copy(&sums->memory, sums->grid.axis, sums->grid.bands, sizeof(double));
    }
    if (!sums->grid.axis || !make_room(all, batch->scans.count)) return OUT_OF_MEMORY(ctx);
    size_t first = all->first_band = batch->first_band, end = all->end_band = batch->end_band;
    for (size_t i = 0; i < batch->scans.count; i++) {
        size_t id = tally_scan(&all->tally, batch, i, NULL);
        if (id == NOT_FOUND) return OUT_OF_MEMORY(ctx);
        size_t row = all->keeps_replicates ? sums->count : id;
        double *sum = spectrum_at(sums, row);
        const double *scan = spectrum_at(&batch->scans, i);
        if (row < sums->count) {
            for (size_t b = first; b < end; b++) sum[b] += scan[b];
        } else {
            memcpy(sum + first, scan + first, (end - first) * sizeof *sum);
            sums->ids[sums->count++] = all->tally.ids.names[id];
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
        double *mean = sums->values + row * bands;
        double count = all->keeps_replicates ? 1 : all->tally.samples[row].scans;
        if (bands < sums->grid.bands)
            memmove(mean, spectrum_at(sums, row) + all->first_band, bands * sizeof *mean);
        for (size_t b = 0; count > 1 && b < bands; b++) mean[b] /= count;
    }
    sums->grid.axis += all->first_band;
    sums->grid.bands = bands;
    sums->values = pool_resize(&sums->memory, sums->values, sums->count, bands * sizeof(double));
    return sums->values ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

loam_status spectra_gather(loam_context *ctx, pool *owner, loam_source *source, const gather_request *request,
                           loam_spectra **out)
{
    SCOPED_POOL(scratch);
    loam_spectra *spectra = pool_object(&scratch, sizeof *spectra);
    if (!spectra) return OUT_OF_MEMORY(ctx);
    collection all = {
        .sums = spectra, .tally.ids.owner = &spectra->memory, .keeps_replicates = request->keeps_replicates};
    TRY(gather_batches(ctx, source, request, collect, &all));
    TRY(finish_means(ctx, &all));
    if (!all.keeps_replicates) TRY(review_replicates(ctx, &all.tally));
    *out = pool_adopt(owner, pool_disown(&scratch, spectra), pool_object_free);
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}
