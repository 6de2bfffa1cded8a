/* Evens out a derivative: weak peaks count as much as strong ones, and a drifting gain cancels. */
#include "kernels/contrast.h"

#include "spectra/steps/step.h"

/* The moving mean reaches this fraction of the spectrum to either side. */
enum { PARTS = 18 };

/* Keeps the noise of a stretch without peaks from being blown up. */
static const double quiet_floor = 0.01;

static loam_status prepare_contrast(loam_context *ctx, pool *owner, stage *ready)
{
    (void)owner;
    if (ready->from.bands < PARTS)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it needs %d bands, but the spectra have %zu", PARTS,
                    ready->from.bands);
    ready->scratch_bytes = contrast_scratch(ready->from.bands) * sizeof(double);
    return LOAM_OK;
}

static loam_status apply_contrast(loam_context *ctx, const stage *ready, const row_block *rows)
{
    size_t bands = ready->from.bands;
    contrast_plan plan = {bands, bands / PARTS, quiet_floor};
    KERNELS(ctx, contrast)->apply(&plan, rows->values, rows->count, rows->scratch, rows->out);
    return LOAM_OK;
}

const step_kind contrast_step = {
    .name = "contrast", .usage = "contrast", .prepare = prepare_contrast, .apply = apply_contrast};
