#include "model/methods/pls_options.h"

#include "base/text.h"

enum { MOST_COMPONENTS = 500 };

loam_status option_span(loam_context *ctx, loam_options options, const char *name, size_t limit,
                        size_t *least, size_t *most)
{
    const char *text = option_text(options, name);
    if (!text) return LOAM_OK;
    SCOPED_POOL(scratch);
    size_t count;
    const char **parts = text_split(&scratch, text, ':', &count);
    if (!parts) return OUT_OF_MEMORY(ctx);
    if (count <= 2 && text_to_count(parts[0], least) && text_to_count(parts[count - 1], most) &&
        1 <= *least && *least <= *most && *most <= limit)
        return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE,
                "--%s takes a number or a rising pair such as 5:30, from 1 to %zu, not '%s'", name, limit,
                text);
}

loam_status read_pls_options(loam_context *ctx, loam_options options, weighted_settings *out)
{
    *out = (weighted_settings){{1, false, false}, 1};
    int modified = 0;
    TRY(option_span(ctx, options, "components", MOST_COMPONENTS, &out->fewest_components,
                    &out->pls.components));
    TRY(option_choice(ctx, options, "pls", "standard|modified", &modified));
    out->pls.modified = modified;
    return option_switch(ctx, options, "scale", &out->pls.scale);
}
