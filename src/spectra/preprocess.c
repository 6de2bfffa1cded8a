#include "spectra/steps.h"

static loam_status preprocess(loam_context *ctx, pool *owner, loam_source *source, const char *text,
                              loam_source *fit_on, loam_spectra **out)
{
    const steps *chain;
    TRY(steps_parse(ctx, owner, text, &chain));
    shelf learned = {.store = store_new(owner)};
    if (!learned.store) return OUT_OF_MEMORY(ctx);

    gather_request request = steps_gathering(chain);
    loam_spectra *library, *spectra;
    TRY(spectra_gather(ctx, owner, fit_on ? fit_on : source, &request, &library));
    TRY(steps_fit(ctx, owner, chain, &learned, library, out));
    if (!fit_on) return LOAM_OK;

    request.grid = library->grid;
    request.library = library;
    TRY(spectra_gather(ctx, owner, source, &request, &spectra));
    return steps_apply(ctx, owner, chain, &learned, spectra, out);
}

loam_status loam_preprocess(loam_context *ctx, loam_source *source, const char *chain, loam_source *fit_on,
                            loam_spectra **out)
{
    SCOPED_POOL(scratch);
    loam_spectra *treated;
    *out = NULL;
    TRY(preprocess(ctx, &scratch, source, chain ? chain : "none", fit_on, &treated));
    steps_note_flaws(ctx, treated);
    *out = pool_disown(&scratch, treated);
    return LOAM_OK;
}
