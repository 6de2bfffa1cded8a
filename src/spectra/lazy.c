#include "spectra/lazy.h"

/* In reads of every row: filling fresh memory takes about as long as the steps do. */
enum { COST_OF_KEEPING = 2 };

static loam_status treat(loam_context *ctx, pool *owner, const lazy_spectra *lazy, const loam_spectra *some,
                         const loam_spectra **out)
{
    if (!(*out = some)) return OUT_OF_MEMORY(ctx);
    if (!lazy->pending) return LOAM_OK;
    loam_spectra *treated;
    TRY(steps_apply(ctx, owner, lazy->pending, &lazy->learned, some, &treated));
    *out = treated;
    return LOAM_OK;
}

loam_status lazy_expect(loam_context *ctx, pool *owner, size_t reads, lazy_spectra *lazy)
{
    if (reads / COST_OF_KEEPING < lazy->spectra->count) return LOAM_OK;
    TRY(treat(ctx, owner, lazy, lazy->spectra, &lazy->spectra));
    lazy->pending = NULL;
    return LOAM_OK;
}

loam_status lazy_rows(loam_context *ctx, pool *owner, const lazy_spectra *lazy, const size_t *rows,
                      size_t count, const loam_spectra **out)
{
    return treat(ctx, owner, lazy, spectra_pick(owner, lazy->spectra, rows, count), out);
}

loam_status lazy_slice(loam_context *ctx, pool *owner, const lazy_spectra *lazy, size_t first, size_t count,
                       const loam_spectra **out)
{
    loam_spectra slice = spectra_slice(lazy->spectra, first, count);
    return treat(ctx, owner, lazy, pool_copy(owner, &slice, 1, sizeof slice), out);
}
