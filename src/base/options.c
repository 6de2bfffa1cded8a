#include "base/options.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum { MOST_COUNTS = 10000 };

static const char *const lost_options[] = {"(out of memory)", NULL};

loam_options options_or_lost(loam_options options)
{
    return options ? options : lost_options;
}

static size_t options_length(loam_options options)
{
    size_t length = 0;
    while (options && options[length]) length++;
    return length;
}

/* The value in `option` if it has this name, else NULL. */
static const char *value_if_named(const char *option, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(option, name, length) != 0) return NULL;
    if (option[length] == '=') return option + length + 1;
    return option[length] ? NULL : "";
}

static const loam_option_info *find_info(const char *option, const loam_option_info *const *groups)
{
    for (; *groups; groups++)
        for (const loam_option_info *info = *groups; info->name; info++)
            if (value_if_named(option, info->name)) return info;
    return NULL;
}

static loam_status refuse_unknown(loam_context *ctx, const char *option,
                                  const loam_option_info *const *groups)
{
    SCOPED_POOL(scratch);
    const char *typed = pool_text_part(&scratch, option, strcspn(option, "="));
    const char **names = NULL;
    size_t count = 0;
    for (; *groups; groups++)
        for (const loam_option_info *info = *groups; info->name; info++) {
            names = pool_grow(&scratch, names, count, sizeof *names);
            if (!names) return OUT_OF_MEMORY(ctx);
            names[count++] = info->name;
        }
    if (!typed) return OUT_OF_MEMORY(ctx);
    const char *closest = text_closest(typed, names, count);
    if (closest)
        return FAIL(ctx, LOAM_ERROR_USAGE, "unknown option --%s; did you mean --%s?", typed, closest);
    return FAIL(ctx, LOAM_ERROR_USAGE, "unknown option --%s", typed);
}

loam_status options_check(loam_context *ctx, loam_options options, const loam_option_info *const *groups)
{
    for (; options && *options; options++) {
        if (strcmp(*options, lost_options[0]) == 0) return OUT_OF_MEMORY(ctx);
        const loam_option_info *info = find_info(*options, groups);
        if (!info) return refuse_unknown(ctx, *options, groups);
        const char *value = value_if_named(*options, info->name);
        if (info->value && !(value && *value))
            return FAIL(ctx, LOAM_ERROR_USAGE, "--%s needs a value: %s", info->name, info->value);
    }
    return LOAM_OK;
}

loam_options options_select(pool *owner, loam_options options, const loam_option_info *const *groups)
{
    size_t length = options_length(options), count = 0;
    const char **selected = POOL_NEW(owner, const char *, length + 1);
    for (size_t i = 0; selected && i < length; i++)
        if (find_info(options[i], groups)) selected[count++] = options[i];
    return selected;
}

loam_options options_join(pool *owner, loam_options first, loam_options second)
{
    size_t head = options_length(first), total = head + options_length(second);
    const char **joined = POOL_NEW(owner, const char *, total + 1);
    for (size_t i = 0; joined && i < total; i++) {
        joined[i] = pool_text(owner, i < head ? first[i] : second[i - head]);
        if (!joined[i]) return NULL;
    }
    return joined;
}

const char *option_text(loam_options options, const char *name)
{
    for (size_t i = options_length(options); i-- > 0;) {
        const char *value = value_if_named(options[i], name);
        if (value) return value;
    }
    return NULL;
}

const char **option_texts(pool *owner, loam_options options, const char *name, size_t *count)
{
    size_t length = options_length(options);
    const char **values = POOL_NEW(owner, const char *, length + 1);
    *count = 0;
    for (size_t i = 0; values && i < length; i++) {
        const char *value = value_if_named(options[i], name);
        if (value) values[(*count)++] = value;
    }
    return values;
}

loam_status option_switch(loam_context *ctx, loam_options options, const char *name, bool *out)
{
    const char *text = option_text(options, name);
    int choice = text ? true : *out;
    if (text && *text) TRY(option_choice(ctx, options, name, "false|true", &choice));
    *out = choice;
    return LOAM_OK;
}

loam_status option_count(loam_context *ctx, loam_options options, const char *name, size_t least, size_t most,
                         size_t *out)
{
    const char *text = option_text(options, name);
    if (!text || (text_to_count(text, out) && *out >= least && *out <= most)) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "--%s takes a whole number from %zu to %zu, not '%s'", name, least,
                most, text);
}

loam_status option_number(loam_context *ctx, loam_options options, const char *name, double least,
                          double most, double *out)
{
    const char *text = option_text(options, name);
    if (!text || (text_to_number(text, out) && *out >= least && *out <= most)) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "--%s takes a number from %g to %g, not '%s'", name, least, most,
                text);
}

loam_status option_choice(loam_context *ctx, loam_options options, const char *name, const char *choices,
                          int *out)
{
    const char *text = option_text(options, name);
    if (!text) return LOAM_OK;
    SCOPED_POOL(scratch);
    size_t count;
    const char **names = text_split(&scratch, choices, '|', &count);
    if (!names) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(text, names[i]) == 0) {
            *out = (int)i;
            return LOAM_OK;
        }
    return FAIL(ctx, LOAM_ERROR_USAGE, "--%s cannot be '%s'; %s", name, text,
                text_advice(&scratch, text, names, count));
}

/* Appends the numbers of one N, FROM:TO or FROM:TO:STEP; false if it is none of these or too long. */
static bool append_range(pool *scratch, const char *text, size_t *values, size_t *count)
{
    size_t part_count, numbers[3] = {0, 0, 1};
    const char **parts = text_split(scratch, text, ':', &part_count);
    if (!parts || part_count > 3) return false;
    for (size_t i = 0; i < part_count; i++)
        if (!text_to_count(parts[i], &numbers[i]) || numbers[i] == 0) return false;
    size_t first = numbers[0], last = part_count > 1 ? numbers[1] : first;
    for (size_t value = first; value <= last; value += numbers[2]) {
        if (*count == MOST_COUNTS) return false;
        values[(*count)++] = value;
    }
    return first <= last;
}

static int compare_counts(const void *a, const void *b)
{
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    return (left > right) - (left < right);
}

loam_status option_counts(loam_context *ctx, pool *owner, loam_options options, const char *name,
                          size_t **out, size_t *count)
{
    const char *text = option_text(options, name);
    if (!text) return LOAM_OK;
    SCOPED_POOL(scratch);
    size_t range_count, found = 0;
    const char **ranges = text_split(&scratch, text, ',', &range_count);
    size_t *values = pool_resize(&scratch, NULL, MOST_COUNTS, sizeof *values);
    if (!ranges || !values) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < range_count; i++)
        if (!append_range(&scratch, ranges[i], values, &found))
            return scratch.failed ? OUT_OF_MEMORY(ctx)
                                  : FAIL(ctx, LOAM_ERROR_USAGE,
                                         "--%s takes up to %d positive whole numbers, as in 50,80,120 or "
                                         "150:500:10, not '%s'",
                                         name, MOST_COUNTS, text);
    qsort(values, found, sizeof *values, compare_counts);
    *count = 0;
    for (size_t i = 0; i < found; i++)
        if (i == 0 || values[i] != values[*count - 1]) values[(*count)++] = values[i];
    *out = pool_copy(owner, values, *count, sizeof *values);
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}
