/* A source as plain spectra: the library's side of `loamspec read`. */
#include <math.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "spectra/quality/means.h"

enum { MOST_GRID_BANDS = 1000000 };

const loam_option_info *loam_load_options(void)
{
    static const loam_option_info options[] = {
        {"average", NULL, "Average scans that have the same id."},
        {"to-signal", SIGNAL_CHOICES, "Convert the values. Default: the signal of the first scan."},
        {"to-axis", AXIS_CHOICES, "Convert the positions. Default: the unit of the first scan."},
        {"grid", "FROM:TO:STEP",
         "Put every scan on these positions. Default: the first scan's, cut to the range that all cover."},
        {NULL, NULL, NULL},
    };
    return options;
}

static loam_status parse_grid(loam_context *ctx, pool *owner, const char *text, spectral_grid *grid)
{
    size_t count;
    const char **parts = text_split(owner, text, ':', &count);
    if (!parts) return OUT_OF_MEMORY(ctx);
    double from, to, step;
    if (count != 3 || !text_to_number(parts[0], &from) || !text_to_number(parts[1], &to) ||
        !text_to_number(parts[2], &step) || !(fabs(to - from) / fabs(step) < MOST_GRID_BANDS))
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "--grid takes FROM:TO:STEP with up to %d bands, as in 4000:600:2, not '%s'",
                    MOST_GRID_BANDS, text);
    step = copysign(step, to - from);
    grid->bands = (size_t)((to - from) / step + 1e-9) + 1;
    double *axis = POOL_NEW(owner, double, grid->bands);
    if (!(grid->axis = axis)) return OUT_OF_MEMORY(ctx);
    for (size_t b = 0; b < grid->bands; b++) axis[b] = from + step * (double)b;
    return LOAM_OK;
}

typedef struct {
    loam_spectra *scans;
    size_t first_band, end_band;
} collection;

static loam_status collect(loam_context *ctx, void *state, const gridded_batch *batch)
{
    collection *job = state;
    loam_spectra *all = job->scans;
    size_t size = batch->scans.grid.bands * sizeof(double);
    if (all->count == 0) {
        all->grid = batch->scans.grid;
        all->grid.axis = pool_copy(&all->memory, all->grid.axis, 1, size);
    }
    job->first_band = batch->first_band;
    job->end_band = batch->end_band;
    for (size_t row = 0; row < batch->scans.count; row++, all->count++) {
        all->values = pool_grow(&all->memory, all->values, all->count, size);
        all->ids = pool_grow(&all->memory, all->ids, all->count, sizeof *all->ids);
        const char *id = pool_text(&all->memory, batch->scans.ids[row]);
        if (all->memory.failed) return OUT_OF_MEMORY(ctx);
        memcpy(spectrum_at(all, all->count), spectrum_at(&batch->scans, row), size);
        all->ids[all->count] = id;
    }
    return LOAM_OK;
}

/* A row per scan, on the bands that all cover. */
static loam_status load_scans(loam_context *ctx, loam_source *source, const gather_request *request,
                              loam_spectra **out)
{
    SCOPED_POOL(scratch);
    loam_spectra *all = pool_object(&scratch, sizeof *all);
    if (!all) return OUT_OF_MEMORY(ctx);
    collection job = {.scans = all};
    TRY(gather_batches(ctx, source, request, collect, &job));
    size_t bands = job.end_band - job.first_band;
    for (size_t row = 0; bands < all->grid.bands && row < all->count; row++)
        memmove(all->values + row * bands, spectrum_at(all, row) + job.first_band, bands * sizeof(double));
    all->grid.axis += job.first_band;
    all->grid.bands = bands;
    if (!(all->values = pool_resize(&all->memory, all->values, all->count, bands * sizeof(double))))
        return OUT_OF_MEMORY(ctx);
    *out = pool_disown(&scratch, all);
    return LOAM_OK;
}

static loam_status load_means(loam_context *ctx, loam_source *source, const gather_request *request,
                              loam_spectra **out)
{
    SCOPED_POOL(scratch);
    scan_set *set;
    TRY(scan_set_hold(ctx, &scratch, source, request, (holding){.bytes = SIZE_MAX}, &set));
    TRY(review_replicates(ctx, &set->tally));
    return means_collect(ctx, NULL, set, NULL, set->tally.ids.count, NULL, out);
}

loam_status loam_source_load(loam_context *ctx, loam_source *source, loam_options options, loam_spectra **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_load_options())));
    int unit = -1, signal = -1; /* The choices follow the enums, after "unknown". */
    bool averages = false;
    TRY(option_choice(ctx, options, "to-axis", AXIS_CHOICES, &unit));
    TRY(option_choice(ctx, options, "to-signal", SIGNAL_CHOICES, &signal));
    TRY(option_switch(ctx, options, "average", &averages));
    gather_request request = {
        .grid = {.unit = (loam_axis_unit)(unit + 1), .signal = (loam_signal)(signal + 1)}};
    const char *grid = option_text(options, "grid");
    if (grid) TRY(parse_grid(ctx, &scratch, grid, &request.grid));
    return (averages ? load_means : load_scans)(ctx, source, &request, out);
}
