#include "study/inputs.h"

#include <stdint.h>
#include <string.h>

#include "base/random.h"
#include "formats/lab/join.h"

loam_status sheets_set_apart(loam_context *ctx, pool *owner, const loam_table *const *sheets, size_t count,
                             const char *name, sheet_list *rest, const loam_table **named)
{
    size_t found = count;
    for (size_t i = 0; name && i < count; i++)
        if (strcmp(sheets[i]->name, name) == 0) found = i;
    *named = found < count ? sheets[found] : NULL;
    *rest = (sheet_list){.list = POOL_NEW(owner, const loam_table *, count)};
    if (!rest->list) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++)
        if (i != found) rest->list[rest->count++] = sheets[i];
    return LOAM_OK;
}

loam_status sheets_label(loam_context *ctx, pool *owner, const loam_source *source,
                         const loam_spectra *spectra, const loam_table *const *sheets, size_t count,
                         const char *column, const char ***out)
{
    lab_request request = {.sheets = sheets, .sheet_count = count, .labels = &column, .label_count = 1};
    lab_values joined;
    TRY(lab_join(ctx, owner, source, spectra, &request, &joined));
    *out = joined.labels[0];
    return LOAM_OK;
}

loam_status study_steps(loam_context *ctx, pool *owner, loam_options options, const steps **out)
{
    loam_options preset;
    TRY(recipe_find_preset(ctx, options, &preset));
    const char *text = option_text(option_text(options, "steps") ? options : preset, "steps");
    return steps_parse(ctx, owner, text ? text : "none", out);
}

loam_status study_seed(loam_context *ctx, loam_options options, size_t *out)
{
    *out = 1;
    return option_count(ctx, options, "seed", 0, UINT32_MAX, out);
}

size_t *study_sample(pool *owner, size_t seed, size_t total, size_t count)
{
    size_t *sample = POOL_NEW(owner, size_t, count);
    random_stream random = random_start(seed, UINT64_MAX); /* Folds and starts take the low streams. */
    for (size_t next = 0, taken = 0; sample && taken < count; next++)
        if (random_below(&random, total - next) < count - taken) sample[taken++] = next;
    return sample;
}

loam_status treat_alone(loam_context *ctx, pool *owner, const steps *chain, const loam_spectra *spectra,
                        loam_spectra **out)
{
    SCOPED_POOL(scratch);
    shelf learned = {.store = store_new(&scratch)};
    if (!learned.store) return OUT_OF_MEMORY(ctx);
    return steps_fit(ctx, owner, chain, &learned, spectra, out);
}

loam_status library_where(loam_context *ctx, pool *owner, const soil_library *from, const bool *wanted,
                          soil_library *out)
{
    size_t *rows = POOL_NEW(owner, size_t, from->spectra->count), count = 0;
    if (!rows) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < from->spectra->count; row++)
        if (wanted[row]) rows[count++] = row;
    return library_rows(ctx, owner, from, rows, count, out);
}
