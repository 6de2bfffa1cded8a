/* A source as plain spectra: the library's side of `loamspec read`. */
#include <math.h>

#include "base/options.h"
#include "base/text.h"
#include "spectra/gather.h"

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
        .grid = {.unit = (loam_axis_unit)(unit + 1), .signal = (loam_signal)(signal + 1)},
        .keeps_replicates = !averages};
    const char *grid = option_text(options, "grid");
    if (grid) TRY(parse_grid(ctx, &scratch, grid, &request.grid));
    return spectra_gather(ctx, NULL, source, &request, out);
}
