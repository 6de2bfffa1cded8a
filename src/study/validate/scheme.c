#include "study/validate/scheme.h"

#include <stdint.h>
#include <string.h>

#include "base/text.h"
#include "loamspec/study.h"

enum { MOST_FOLDS = 1000, LISTED_FOLDS = 12, DEFAULT_SPIKES = 20 };

const loam_option_info *loam_validate_options(void)
{
    static const loam_option_info options[] = {
        {"folds", "N|each|COLUMN|FOLDS.csv",
         "N random folds, with each --group whole (the default is 10); each group or sample by itself; or "
         "the folds in a column, or in a file of sample_id and fold. Fold 0 is only trained on."},
        {"test-where", "COLUMN=VALUE", "Predict these samples from the others, instead of folds."},
        {"regions", "COLUMN",
         "Predict each region from the outside library, with the other regions, and with spikes."},
        {"outside", "REGION",
         "A region that belongs to the outside library, as samples without one do; may repeat."},
        {"spikes", "N", "The most spikes per region. Default 20."},
        {"held-out", "N|all",
         "Predict at most N held-out samples of each property, drawn at random; with --regions, N of each "
         "region. Default: all of a --test set and of up to 5000; of more, 5000, or 250 of each region."},
        {"by", "COLUMN", "Give figures for each value of this column. Default: --group, or given folds."},
        {NULL, NULL, NULL},
    };
    return options;
}

static loam_status refuse_mixed_schemes(loam_context *ctx, loam_options options, bool has_test)
{
    static const char *const names[] = {"folds", "test-where", "regions"};
    const char *chosen = has_test ? "test" : NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!option_text(options, names[i])) continue;
        if (chosen) return FAIL(ctx, LOAM_ERROR_USAGE, "give either --%s or --%s", chosen, names[i]);
        chosen = names[i];
    }
    bool regions = option_text(options, "regions");
    if (!regions && (option_text(options, "outside") || option_text(options, "spikes")))
        return FAIL(ctx, LOAM_ERROR_USAGE, "--outside and --spikes go with --regions");
    if (regions && option_text(options, "by"))
        return FAIL(ctx, LOAM_ERROR_USAGE, "--regions gives figures by region; leave out --by");
    return LOAM_OK;
}

static loam_status read_held_out(loam_context *ctx, loam_options options, size_t *out)
{
    const char *value = option_text(options, "held-out");
    if (value && strcmp(value, "all") == 0)
        *out = SIZE_MAX;
    else if (option_count(ctx, options, "held-out", 1, UINT32_MAX, out) != LOAM_OK)
        return FAIL(ctx, LOAM_ERROR_USAGE, "--held-out needs a number of samples or 'all', not '%s'", value);
    return LOAM_OK;
}

loam_status scheme_read(loam_context *ctx, pool *owner, const library_inputs *inputs, loam_options options,
                        bool has_test, scheme *out)
{
    TRY(refuse_mixed_schemes(ctx, options, has_test));
    const char *folds = option_text(options, "folds"), *condition = option_text(options, "test-where");
    *out = (scheme){.folds = DEFAULT_FOLDS,
                    .spikes = DEFAULT_SPIKES,
                    .has_given_folds = folds,
                    .column = option_text(options, "regions"),
                    .by = option_text(options, "by")};
    TRY(option_count(ctx, options, "spikes", 0, MOST_SPIKES, &out->spikes));
    TRY(read_held_out(ctx, options, &out->held_out));
    TRY(sheets_set_apart(ctx, owner, inputs->sheets, inputs->sheet_count, folds, &out->sheets,
                         &out->fold_sheet));
    out->outside = option_texts(owner, options, "outside", &out->outside_count);
    double number;
    if (has_test || out->column) {
        out->kind = has_test ? BY_TEST_SET : BY_REGIONS;
    } else if (condition) {
        TRY(condition_parse(ctx, owner, "test-where", condition, &out->test));
        out->kind = BY_CONDITION;
        out->column = out->test.column;
    } else if (out->fold_sheet) {
        out->kind = BY_FOLD_SHEET;
    } else if (folds && text_to_number(folds, &number)) {
        TRY(option_count(ctx, options, "folds", 2, MOST_FOLDS, &out->folds));
    } else if (folds && strcmp(folds, "each") == 0) {
        out->folds = FOLD_PER_GROUP;
    } else if (folds) {
        out->kind = BY_FOLD_COLUMN;
        out->column = folds;
    }
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static bool is_zero(const char *cell)
{
    double number;
    return text_to_number(cell, &number) && number == 0;
}

/* A fold per distinct cell, but for empty cells and, unless `zero_too`, those of 0. */
static loam_status folds_from_cells(loam_context *ctx, pool *owner, const soil_library *library,
                                    const char *const *cells, bool zero_too, fold_plan *out)
{
    size_t rows = library->spectra->count, kept = 0;
    name_index index = {.owner = owner};
    out->of_row = POOL_NEW(owner, size_t, rows);
    for (size_t row = 0; row < rows; row++)
        if (cells[row] && has_any_value(library, row) && (zero_too || !is_zero(cells[row])))
            name_index_add(&index, cells[row]);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++) {
        out->of_row[row] = cells[row] ? name_index_find(&index, cells[row]) : NOT_FOUND;
        kept += out->of_row[row] == NOT_FOUND && has_any_value(library, row);
    }
    out->count = index.count;
    out->names = index.names;
    if (out->count + (kept > 0) < 2)
        return FAIL(
            ctx, LOAM_ERROR_INPUT,
            "at least 2 folds are needed, or 1 and samples in fold 0, but the samples with values have %zu",
            out->count);
    note(ctx, "%zu fold%s: %s", index.count, plural(index.count),
         text_list(owner, index.names, index.count, LISTED_FOLDS));
    if (kept)
        note(ctx, "%zu sample%s in fold 0 or in none, and only trained on", kept,
             kept == 1 ? " is" : "s are");
    return LOAM_OK;
}

static loam_status fold_from_condition(loam_context *ctx, pool *owner, const soil_library *library,
                                       const scheme *plan, fold_plan *out)
{
    static const char *names[] = {"test"};
    size_t rows = library->spectra->count, counts[2] = {0, 0};
    *out = (fold_plan){1, POOL_NEW(owner, size_t, rows), names};
    if (!out->of_row) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++) {
        bool tested = condition_holds(&plan->test, library->labels[0][row]);
        out->of_row[row] = tested ? 0 : NOT_FOUND;
        counts[tested] += has_any_value(library, row);
    }
    if (counts[0] && counts[1]) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT,
                "%s sample with a value has %s%s=%s; at least 1 is needed on each side",
                counts[1] ? "every" : "no", plan->column, plan->test.negated ? "!" : "", plan->test.value);
}

loam_status scheme_folds(loam_context *ctx, pool *owner, const scheme *plan, const model_recipe *recipe,
                         const soil_library *library, const loam_source *source, fold_plan *out)
{
    if (plan->kind == BY_CONDITION) return fold_from_condition(ctx, owner, library, plan, out);
    if (plan->kind == BY_DEALT_FOLDS)
        return folds_deal(ctx, owner, library, plan->folds, plan->has_given_folds, recipe->seed, out);
    if (plan->kind == BY_FOLD_COLUMN) {
        bool are_groups = recipe->group && strcmp(recipe->group, plan->column) == 0;
        return folds_from_cells(ctx, owner, library, library->labels[0], are_groups, out);
    }
    /* A file of folds rightly lists samples that have no values, which is not worth a note. */
    const char **cells;
    loam_context quiet;
    context_quiet(ctx, &quiet);
    TRY(adopt_status(
        ctx, &quiet,
        sheets_label(&quiet, owner, source, library->spectra, &plan->fold_sheet, 1, "fold", &cells)));
    return folds_from_cells(ctx, owner, library, cells, false, out);
}
