/* From the text of a chain to its steps. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "spectra/steps/chain.h"

enum { MOST_STEPS = 32 };

loam_status step_check_whole(loam_context *ctx, const step *written, size_t index, const char *what,
                             size_t least, size_t most)
{
    double value = written->numbers[index];
    if (value == floor(value) && value >= (double)least && value <= (double)most) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "%s must be a whole number from %zu to %zu", what, least, most);
}

static loam_status find_kind(loam_context *ctx, const char *name, const step_kind **out)
{
    SCOPED_POOL(scratch);
    size_t count = 0;
    for (; step_kinds[count]; count++) {
        *out = step_kinds[count];
        if (strcasecmp(name, (*out)->name) == 0) return LOAM_OK;
    }
    const char **names = POOL_NEW(&scratch, const char *, count);
    if (!names) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++) names[i] = step_kinds[i]->name;
    return FAIL(ctx, LOAM_ERROR_USAGE, "there is no such step; %s",
                text_advice(&scratch, name, names, count));
}

/* The kind's spelling of `typed`, or NULL if it is none of its words. */
static const char *find_word(pool *owner, const step_kind *kind, const char *typed)
{
    size_t count;
    for (const char **word = kind->words ? text_split(owner, kind->words, '|', &count) : NULL; word && *word;
         word++)
        if (strcasecmp(*word, typed) == 0) return *word;
    return NULL;
}

static loam_status parse_step(loam_context *ctx, pool *owner, const char *text, step *out)
{
    size_t count;
    const char **parts = text_split(owner, text, ':', &count);
    if (!parts) return OUT_OF_MEMORY(ctx);
    TRY(find_kind(ctx, parts[0], &out->kind));
    const step_kind *kind = out->kind;
    const char *word = count > 1 ? find_word(owner, kind, parts[count - 1]) : NULL;
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    out->text = text;
    out->word = word ? word : "";
    out->number_count = count - 1 - (word != NULL);
    if (kind->takes_names && count > 1) {
        out->word = strchr(text, ':') + 1;
        out->number_count = 0;
    }

    bool well_formed = out->number_count >= kind->least_numbers && out->number_count <= kind->most_numbers;
    for (size_t i = 0; well_formed && i < out->number_count; i++)
        well_formed = text_to_number(parts[i + 1], &out->numbers[i]);
    if (!well_formed) return FAIL(ctx, LOAM_ERROR_USAGE, "write it as %s", kind->usage);
    return kind->check ? kind->check(ctx, owner, out) : LOAM_OK;
}

loam_status steps_parse(loam_context *ctx, pool *owner, const char *text, const steps **out)
{
    size_t count;
    const char **parts = text_split(owner, text, ',', &count);
    if (!parts) return OUT_OF_MEMORY(ctx);
    if (count > MOST_STEPS)
        return FAIL(ctx, LOAM_ERROR_USAGE, "a chain has at most %d steps, not %zu", MOST_STEPS, count);
    steps *chain = POOL_NEW(owner, steps, 1);
    step *list = POOL_NEW(owner, step, count);
    if (!chain || !list) return OUT_OF_MEMORY(ctx);

    chain->list = list;
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(parts[i], "none") == 0) continue;
        if (!*parts[i])
            return FAIL(ctx, LOAM_ERROR_USAGE,
                        "the steps '%s' have an empty place; write 'none' for no steps", text);
        TRY(blame_step(ctx, parts[i], parse_step(ctx, owner, parts[i], &list[chain->count++])));
    }
    *out = chain;
    return LOAM_OK;
}
