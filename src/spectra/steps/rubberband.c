/* The rubber band: a spectrum less its lower convex hull. */
#include "spectra/hull.h"
#include "spectra/steps/step.h"

loam_status step_needs_absorbance(loam_context *ctx, const stage *ready)
{
    loam_signal signal = ready->from.signal;
    if (signal != LOAM_SIGNAL_UNKNOWN && signal != LOAM_SIGNAL_ABSORBANCE)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "it needs absorbance, and the spectra hold %s; convert them with 'read'",
                    signal_name(signal));
    return LOAM_OK;
}

static loam_status prepare_rubberband(loam_context *ctx, pool *owner, stage *ready)
{
    (void)owner;
    ready->scratch_bytes = ready->from.bands * sizeof(size_t);
    return step_needs_absorbance(ctx, ready);
}

static loam_status apply_rubberband(loam_context *ctx, const stage *ready, const row_block *rows)
{
    (void)ctx;
    const double *x = ready->from.axis;
    size_t bands = ready->from.bands, *corners = rows->scratch;
    for (size_t r = 0; r < rows->count; r++) {
        const double *y = rows->values + r * bands;
        double *out = rows->out + r * bands;
        size_t count = hull_corners(&ready->from, y, HULL_LOWER, corners);
        for (size_t c = 0; c + 1 < count; c++) {
            size_t a = corners[c], b = corners[c + 1];
            double start = x[a], width = x[b] - start, height = y[a], rise = y[b] - height;
            for (size_t i = a + 1; i < b; i++) out[i] = y[i] - (height + rise * ((x[i] - start) / width));
        }
        for (size_t c = 0; c < count; c++) out[corners[c]] = 0;
        /* R's hyperSpec leaves an end as it was if the next band is a corner too. */
        if (!*ready->step->word || count < 2) continue;
        if (corners[1] == 1) out[0] = y[0];
        if (corners[count - 2] == bands - 2) out[bands - 1] = y[bands - 1];
    }
    return LOAM_OK;
}

const step_kind rubberband_step = {.name = "rubberband",
                                   .usage = "rubberband[:hyperspec]",
                                   .words = "hyperspec",
                                   .prepare = prepare_rubberband,
                                   .apply = apply_rubberband};
