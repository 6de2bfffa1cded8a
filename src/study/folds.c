#include "study/folds.h"

#include "model/folds.h"
#include "study/inputs.h"

/* The rows that have a value, with their groups numbered afresh. */
typedef struct {
    size_t rows, group_count;
    size_t *groups;
    size_t *of_group;   /* [group of the library]: its new number, or NOT_FOUND. */
    const char **names; /* [new number] */
} measured_groups;

static measured_groups number_measured(pool *owner, const soil_library *library, const size_t *groups,
                                       size_t count)
{
    measured_groups out = {.groups = POOL_NEW(owner, size_t, library->spectra->count),
                           .of_group = POOL_NEW(owner, size_t, count),
                           .names = POOL_NEW(owner, const char *, count)};
    if (owner->failed) return out;
    for (size_t g = 0; g < count; g++) out.of_group[g] = NOT_FOUND;
    for (size_t row = 0; row < library->spectra->count; row++) {
        if (!has_any_value(library, row)) continue;
        size_t *number = &out.of_group[groups[row]];
        if (*number == NOT_FOUND) *number = out.group_count++;
        out.names[*number] = library->groups[row] ? library->groups[row] : library->spectra->ids[row];
        out.groups[out.rows++] = *number;
    }
    return out;
}

loam_status folds_deal(loam_context *ctx, pool *owner, const soil_library *library, size_t wanted,
                       bool exactly, size_t seed, fold_plan *out)
{
    size_t rows = library->spectra->count, group_count = 0;
    const size_t *groups = number_groups(owner, library->groups, rows, &group_count);
    measured_groups measured = number_measured(owner, library, groups, group_count);
    size_t count = measured.group_count, *fold_of_group = POOL_NEW(owner, size_t, count);
    *out =
        (fold_plan){wanted && wanted < count ? wanted : count, POOL_NEW(owner, size_t, rows), measured.names};
    if (owner->failed) return OUT_OF_MEMORY(ctx);

    const char *kind = count < measured.rows ? "groups" : "samples";
    size_t needed = exactly && wanted > 2 ? wanted : 2;
    if (count < needed)
        return FAIL(ctx, LOAM_ERROR_INPUT, "%zu folds need at least %zu %s, but there %s %zu", needed, needed,
                    kind, count == 1 ? "is" : "are", count);
    if (count < wanted) note(ctx, "there are only %zu %s, so each is a fold", count, kind);

    const size_t *dealt = measured.groups;
    if (out->count < count) {
        dealt = deal_folds(owner, measured.groups, measured.rows, count, out->count, seed);
        for (size_t f = 0; f < out->count; f++) out->names[f] = pool_printf(owner, "%zu", f + 1);
        if (owner->failed) return OUT_OF_MEMORY(ctx);
    }
    for (size_t i = 0; i < measured.rows; i++) fold_of_group[measured.groups[i]] = dealt[i];
    for (size_t row = 0; row < rows; row++) {
        size_t group = measured.of_group[groups[row]];
        out->of_row[row] = group == NOT_FOUND ? NOT_FOUND : fold_of_group[group];
    }
    return LOAM_OK;
}
