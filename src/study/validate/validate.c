/* `validate`: its options, and the schemes that hold out folds or a test set. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "formats/lab/condition.h"
#include "formats/lab/join.h"
#include "loamspec/study.h"
#include "study/folds.h"
#include "study/inputs.h"
#include "study/validate/figures.h"
#include "study/validate/trial.h"

enum { MOST_FOLDS = 1000, LISTED_FOLDS = 12 };

/* Copies of one scan differ by no more than this when they are saved with fewer digits. */
static const double same_absorbance = 1e-3;

const loam_option_info *loam_validate_options(void)
{
    static const loam_option_info options[] = {
        {"folds", "N|each|COLUMN|FOLDS.csv",
         "N random folds, with each --group whole (the default is 10); each group or sample by itself; or "
         "the "
         "folds in a column, or in a file of sample_id and fold. Fold 0 is only trained on."},
        {"test-where", "COLUMN=VALUE", "Predict these samples from the others, instead of folds."},
        {"regions", "COLUMN",
         "Predict each region from the outside library, with the other regions, and with spikes."},
        {"outside", "REGION",
         "A region that belongs to the outside library, as samples without one do; may repeat."},
        {"spikes", "N", "The most spikes per region. Default 20."},
        {"by", "COLUMN", "Give figures for each value of this column. Default: --group, or given folds."},
        {NULL, NULL, NULL},
    };
    return options;
}

typedef enum {
    BY_DEALT_FOLDS,
    BY_FOLD_COLUMN,
    BY_FOLD_SHEET,
    BY_CONDITION,
    BY_REGIONS,
    BY_TEST_SET
} scheme_kind;

typedef struct {
    scheme_kind kind;
    size_t folds;
    const char *column; /* The column that decides. */
    cell_condition test;
    const char *by;
    const loam_table *fold_sheet;
    sheet_list sheets; /* All but the sheet of folds. */
} scheme;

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
    size_t spikes;
    return option_count(ctx, options, "spikes", 0, MOST_SPIKES, &spikes);
}

static loam_status read_scheme(loam_context *ctx, pool *owner, const library_inputs *inputs,
                               loam_options options, bool has_test, scheme *out)
{
    TRY(refuse_mixed_schemes(ctx, options, has_test));
    const char *folds = option_text(options, "folds"), *condition = option_text(options, "test-where");
    *out = (scheme){
        .folds = DEFAULT_FOLDS, .column = option_text(options, "regions"), .by = option_text(options, "by")};
    TRY(sheets_set_apart(ctx, owner, inputs->sheets, inputs->sheet_count, folds, &out->sheets,
                         &out->fold_sheet));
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

/* The library's first label is the scheme's column, if it has one, and its last is that of --by. */
static loam_status start(loam_context *ctx, pool *owner, library_inputs inputs, loam_options options,
                         bool has_test, scheme *plan, validation *run)
{
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_train_options(), loam_validate_options())));
    *run = (validation){.options = options_select(owner, options, OPTION_GROUPS(loam_validate_options())),
                        .told = POOL_NEW(owner, name_index, 1)};
    loam_options train = options_select(owner, options, OPTION_GROUPS(loam_train_options()));
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    run->told->owner = owner;
    TRY(recipe_parse(ctx, owner, train, &run->recipe));
    TRY(read_scheme(ctx, owner, &inputs, run->options, has_test, plan));

    static const char *const plain[] = {"best-k-only", NULL}, *const regional[] = {"best-k-only",
                                                                                   "validate-nearest", NULL};
    run->predict_options = plan->kind == BY_REGIONS ? regional : plain;
    const char *labels[2];
    inputs = (library_inputs){inputs.source, plan->sheets.list, plan->sheets.count, labels, 0};
    if (plan->column) labels[inputs.label_count++] = plan->column;
    if (plan->by && !has_test) labels[inputs.label_count++] = plan->by;
    return library_load(ctx, owner, &run->recipe, &inputs, &run->library);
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

static loam_status make_folds(loam_context *ctx, pool *owner, const validation *run, const scheme *plan,
                              const loam_source *source, fold_plan *out)
{
    const soil_library *library = &run->library;
    if (plan->kind == BY_CONDITION) return fold_from_condition(ctx, owner, library, plan, out);
    if (plan->kind == BY_DEALT_FOLDS)
        return folds_deal(ctx, owner, library, plan->folds, option_text(run->options, "folds"),
                          run->recipe.seed, out);
    if (plan->kind == BY_FOLD_COLUMN) {
        bool are_groups = run->recipe.group && strcmp(run->recipe.group, plan->column) == 0;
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

/* What the figures by group are grouped by, or NULL. */
static const char *const *reported_groups(const validation *run, const scheme *plan,
                                          const soil_library *samples)
{
    if (plan->by) return samples->labels[samples->label_count - 1];
    if (run->recipe.group) return samples->groups;
    return plan->kind == BY_FOLD_COLUMN ? samples->labels[0] : NULL;
}

static loam_status run_fold(loam_context *ctx, const validation *run, const scheme *plan,
                            const fold_plan *folds, size_t fold, const bool *training)
{
    SCOPED_POOL(scratch);
    bool *held = POOL_NEW(&scratch, bool, run->library.spectra->count);
    const char *place = pool_printf(&scratch, "fold %s", folds->names[fold]);
    loam_table *tags = table_new(&scratch, "tags");
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < run->library.spectra->count; row++)
        held[row] = folds->of_row[row] == fold && has_any_value(&run->library, row);
    table_put_text(tags, 0, "fold", folds->names[fold]);

    soil_library samples;
    const loam_model *model;
    TRY(library_where(ctx, &scratch, &run->library, held, &samples));
    TRY(trial_train(ctx, &scratch, run, training, place, &model));
    return trial_predict(ctx, run, model,
                         &(trial){.samples = &samples,
                                  .scored = samples.spectra->count,
                                  .groups = reported_groups(run, plan, &samples),
                                  .tags = tags,
                                  .place = place});
}

static loam_status run_folds(loam_context *ctx, const validation *run, const scheme *plan,
                             const loam_source *source)
{
    SCOPED_POOL(scratch);
    fold_plan folds;
    TRY(make_folds(ctx, &scratch, run, plan, source, &folds));
    size_t rows = run->library.spectra->count;
    bool *training = POOL_NEW(&scratch, bool, rows);
    if (!training) return OUT_OF_MEMORY(ctx);
    for (size_t fold = 0; fold < folds.count; fold++) {
        TRY(checkpoint(ctx, "Validating", fold, folds.count));
        for (size_t row = 0; row < rows; row++) training[row] = folds.of_row[row] != fold;
        TRY(hold_groups_whole(ctx, run, training));
        TRY(run_fold(ctx, run, plan, &folds, fold, training));
    }
    return checkpoint(ctx, "Validating", 1, 1);
}

/* The tables in their order, so that the main one is first. */
static loam_result *start_result(pool *owner, const char *second, validation *run)
{
    loam_result *result = result_new(owner);
    result_table(result, "figures");
    result_table(result, second);
    run->predictions = result_table(result, "predictions");
    run->result = result;
    return result;
}

static loam_status summarise(loam_context *ctx, const validation *run, loam_result *result)
{
    const loam_table *predictions = run->predictions;
    TRY(summarise_by(ctx, predictions, (const char *[]){"property", NULL}, false,
                     result_table(result, "figures")));
    if (loam_table_find(predictions, "group") == predictions->column_count) return LOAM_OK;
    return summarise_by(ctx, predictions, (const char *[]){"property", "group", NULL}, false,
                        result_table(result, "by-group"));
}

loam_status loam_validate(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                          size_t sheet_count, loam_options options, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    scheme plan;
    validation run;
    TRY(start(ctx, &scratch, (library_inputs){.source = source, .sheets = sheets, .sheet_count = sheet_count},
              options, false, &plan, &run));
    loam_result *result = start_result(&scratch, plan.kind == BY_REGIONS ? "strategies" : "by-group", &run);
    if (plan.kind == BY_REGIONS) {
        TRY(validate_regions(ctx, &run, run.library.labels[0], result));
    } else {
        TRY(run_folds(ctx, &run, &plan, source));
        TRY(summarise(ctx, &run, result));
    }
    result_keep_spectra(result, &scratch, run.library.spectra);
    return result_finish(ctx, &scratch, result, out);
}

/* The test samples that have values, on the library's grid. */
static loam_status load_test_set(loam_context *ctx, pool *owner, const validation *run, const scheme *plan,
                                 const library_inputs *inputs, soil_library *out)
{
    const soil_library *library = &run->library;
    gather_request request = run->recipe.gathering;
    request.grid = library->spectra->grid;
    request.library = library->spectra;
    soil_library all = {
        .property_count = library->property_count, .names = library->names, .units = library->units};
    TRY(screened_gather(ctx, owner, inputs->source, &request, NULL, &all.spectra));

    lab_values joined;
    TRY(lab_join(ctx, owner, inputs->source, all.spectra,
                 &(lab_request){.sheets = inputs->sheets,
                                .sheet_count = inputs->sheet_count,
                                .properties = library->names,
                                .property_count = library->property_count,
                                .labels = &plan->by,
                                .label_count = plan->by != NULL},
                 &joined));
    for (size_t p = 0; p < library->property_count; p++)
        if (*joined.units[p] && *library->units[p] && strcmp(joined.units[p], library->units[p]) != 0)
            return FAIL(ctx, LOAM_ERROR_INPUT, "%s is in %s in the library, but in %s in the test set",
                        library->names[p], library->units[p], joined.units[p]);
    all.values = joined.values;
    all.labels = joined.labels;
    all.label_count = plan->by != NULL;
    all.groups = POOL_NEW(owner, const char *, all.spectra->count);
    bool *measured = POOL_NEW(owner, bool, all.spectra->count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < all.spectra->count; row++) measured[row] = has_any_value(&all, row);
    TRY(library_where(ctx, owner, &all, measured, out));
    /* The result keeps these spectra, so they cannot stay a view. */
    if (!(out->spectra = spectra_rows(owner, out->spectra, NULL, out->spectra->count)))
        return OUT_OF_MEMORY(ctx);
    if (out->spectra->count) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "no test sample has a measured value; at least 1 is needed");
}

/* Two libraries may both number their soils from 1, so a shared id needs a shared value or scan too. */
static bool is_same_soil(const soil_library *library, size_t row, const soil_library *test, size_t namesake)
{
    for (size_t p = 0; p < library->property_count; p++)
        if (library->values[p][row] == test->values[p][namesake]) return true;
    const double *own = spectrum_at(library->spectra, row), *other = spectrum_at(test->spectra, namesake);
    for (size_t band = 0; band < library->spectra->grid.bands; band++)
        if (fabs(own[band] - other[band]) > same_absorbance) return false;
    return true;
}

static loam_status exclude_test_samples(loam_context *ctx, const soil_library *library,
                                        const soil_library *test, bool *training)
{
    SCOPED_POOL(scratch);
    name_index ids = {.owner = &scratch};
    for (size_t row = 0; row < test->spectra->count; row++) name_index_add(&ids, test->spectra->ids[row]);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    size_t shared = 0, namesakes = 0;
    for (size_t row = 0; row < library->spectra->count; row++) {
        size_t twin = name_index_find(&ids, library->spectra->ids[row]);
        training[row] = twin == NOT_FOUND || !is_same_soil(library, row, test, twin);
        shared += !training[row];
        namesakes += twin != NOT_FOUND && training[row];
    }
    if (shared == library->spectra->count)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "every library sample is also a test sample; to cross-validate, leave out --test");
    if (shared)
        note(ctx, "%zu test sample%s also in the library, and not trained on", shared,
             shared == 1 ? " is" : "s are");
    if (namesakes)
        note(ctx,
             "the library has %zu of the test ids with other scans and values; they count as other soils, "
             "and are trained on",
             namesakes);
    return LOAM_OK;
}

loam_status loam_validate_on(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                             size_t sheet_count, loam_source *test, const loam_table *const *test_sheets,
                             size_t test_sheet_count, loam_options options, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    scheme plan;
    validation run;
    soil_library samples;
    TRY(start(ctx, &scratch, (library_inputs){.source = source, .sheets = sheets, .sheet_count = sheet_count},
              options, true, &plan, &run));
    run.recipe.gathering.library_stored_as = source->stored_as;
    TRY(load_test_set(
        ctx, &scratch, &run, &plan,
        &(library_inputs){.source = test, .sheets = test_sheets, .sheet_count = test_sheet_count}, &samples));
    bool *training = POOL_NEW(&scratch, bool, run.library.spectra->count);
    if (!training) return OUT_OF_MEMORY(ctx);
    TRY(exclude_test_samples(ctx, &run.library, &samples, training));

    const loam_model *model;
    loam_result *result = start_result(&scratch, "by-group", &run);
    TRY(trial_train(ctx, &scratch, &run, training, "the library", &model));
    TRY(trial_predict(ctx, &run, model,
                      &(trial){.samples = &samples,
                               .scored = samples.spectra->count,
                               .groups = plan.by ? samples.labels[0] : NULL,
                               .place = "the test set"}));
    TRY(summarise(ctx, &run, result));
    result_keep_spectra(result, &scratch, samples.spectra);
    return result_finish(ctx, &scratch, result, out);
}
