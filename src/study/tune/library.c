#include "base/statistics.h"
#include "study/tune/rating.h"

enum { LEAST_SAMPLES = 5 };

loam_status load_complete_library(loam_context *ctx, pool *owner, const library_inputs *inputs,
                                  loam_options train_options, model_recipe *recipe, soil_library *out)
{
    soil_library all;
    TRY(recipe_parse(ctx, owner, train_options, recipe));
    TRY(library_load(ctx, owner, recipe, inputs, &all));
    size_t total = all.spectra->count, count = 0;
    bool *complete = POOL_NEW(owner, bool, total);
    if (!complete) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++) {
        complete[row] = has_every_value(&all, row);
        count += complete[row];
    }
    if (count < LEAST_SAMPLES)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "tuning needs at least %d samples with every property, but has %zu", LEAST_SAMPLES,
                    count);
    *out = all;
    if (count < total) {
        note(ctx, "tuning on the %zu samples that have every property", count);
        TRY(library_where(ctx, owner, &all, complete, out));
    }
    for (size_t p = 0; p < out->property_count; p++)
        if (sd_of(out->values[p], count) == 0)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "%s is the same in every sample, so there is nothing to tune for", out->names[p]);
    return LOAM_OK;
}
