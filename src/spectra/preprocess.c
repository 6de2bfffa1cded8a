#include "spectra/pretreatment.h"

loam_status loam_preprocess(loam_context *ctx, loam_source *source, const char *chain, loam_source *fit_on,
                            loam_spectra **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    const steps *parsed;
    pretreatment treatment;
    loam_spectra *treated;
    TRY(steps_parse(ctx, &scratch, chain ? chain : "none", &parsed));
    TRY(pretreatment_new(ctx, &scratch, parsed, &treatment));
    if (fit_on) TRY(pretreat_blocks(ctx, &treatment, fit_on, NULL, NULL));
    treatment.is_last = true;
    TRY(pretreat(ctx, &scratch, &treatment, source, &treated));
    steps_note_flaws(ctx, treated);
    *out = pool_disown(&scratch, treated);
    return LOAM_OK;
}
