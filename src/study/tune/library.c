#include "study/tune/library.h"

#include "base/statistics.h"

enum { LEAST_SAMPLES = 5, DEFAULT_SAMPLES = 10000 };

/* Keeps at most --samples of `count` rows, at random. */
static loam_status thin_rows(loam_context *ctx, loam_options options, const char *what, size_t *rows,
                             size_t *count)
{
    SCOPED_POOL(scratch);
    size_t most = DEFAULT_SAMPLES, seed;
    TRY(option_count(ctx, options, "samples", LEAST_SAMPLES, UINT32_MAX, &most));
    TRY(study_seed(ctx, options, &seed));
    if (*count <= most) return LOAM_OK;
    const size_t *kept = study_sample(&scratch, seed, *count, most);
    if (!kept) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < most; i++) rows[i] = rows[kept[i]];
    note(ctx, "tuning on a random %zu of the %zu %s; --samples takes more", most, *count, what);
    *count = most;
    return LOAM_OK;
}

loam_status load_tuning_library(loam_context *ctx, pool *owner, const library_inputs *inputs,
                                loam_options options, const model_recipe *recipe, soil_library *out)
{
    SCOPED_POOL(scratch);
    size_t measured = 0, count = 0;
    pending_library all;
    TRY(library_read(ctx, owner, &scratch, recipe, inputs, MODEST_HOLDING, &all));
    size_t total = all.outline.spectra->count, *rows = POOL_NEW(&scratch, size_t, total);
    if (!rows) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++) {
        measured += has_any_value(&all.outline, row);
        if (has_every_value(&all.outline, row)) rows[count++] = row;
    }
    if (count < LEAST_SAMPLES)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "tuning needs at least %d samples with every property, but has %zu", LEAST_SAMPLES,
                    count);
    if (count < measured) note(ctx, "tuning on the %zu samples that have every property", count);
    TRY(thin_rows(ctx, options, "samples", rows, &count));
    TRY(library_fill(ctx, owner, &all, rows, count, out));
    for (size_t p = 0; p < out->property_count; p++)
        if (sd_of(out->values[p], count) == 0)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "%s is the same in every sample, so there is nothing to tune for", out->names[p]);
    return LOAM_OK;
}

loam_status load_new_spectra(loam_context *ctx, pool *owner, loam_source *source,
                             const gather_request *request, loam_options options, loam_spectra **out)
{
    SCOPED_POOL(scratch);
    scan_set *set;
    TRY(scan_set_read(ctx, &scratch, source, request, NULL, &set));
    TRY(screen_notes(ctx, set));
    size_t count = set->tally.ids.count, *samples = POOL_NEW(&scratch, size_t, count);
    if (!samples) return OUT_OF_MEMORY(ctx);
    for (size_t sample = 0; sample < count; sample++) samples[sample] = sample;
    TRY(thin_rows(ctx, options, "new samples", samples, &count));
    return means_collect(ctx, owner, set, samples, count, NULL, out);
}
