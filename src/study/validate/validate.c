/* `validate`: from the inputs, through the trials of a scheme, to the figures. */
#include <stdint.h>

#include "loamspec/study.h"
#include "study/validate/figures.h"
#include "study/validate/fold_trials.h"
#include "study/validate/regions.h"
#include "study/validate/sampling.h"
#include "study/validate/test_set.h"

/* The library's first label is the scheme's column, if it has one, and its last is that of --by. */
static loam_status start(loam_context *ctx, pool *owner, library_inputs inputs, loam_options options,
                         bool has_test, scheme *plan, validation *run)
{
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_train_options(), loam_validate_options())));
    loam_options own = options_select(owner, options, OPTION_GROUPS(loam_validate_options()));
    loam_options train = options_select(owner, options, OPTION_GROUPS(loam_train_options()));
    *run = (validation){.result = result_new(owner), .told.owner = owner, .untold.owner = owner};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(recipe_parse(ctx, owner, train, &run->recipe));
    TRY(scheme_read(ctx, owner, &inputs, own, has_test, plan));

    /* The tables in their order, so that the main one is first. */
    result_table(run->result, "figures");
    result_table(run->result, plan->kind == BY_REGIONS ? "strategies" : "by-group");
    result_table(run->result, "predictions");
    static const char *const plain[] = {"best-k-only", NULL};
    static const char *const regional[] = {"best-k-only", "validate-nearest", NULL};
    run->predict_options = plan->kind == BY_REGIONS ? regional : plain;

    const char *labels[2];
    inputs = (library_inputs){inputs.source, plan->sheets.list, plan->sheets.count, labels, 0};
    if (plan->column) labels[inputs.label_count++] = plan->column;
    if (plan->by && !has_test) labels[inputs.label_count++] = plan->by;
    TRY(library_load(ctx, owner, &run->recipe, &inputs, &run->library));
    return trials_agree(ctx, &run->library, "library");
}

/* The column of the library that the figures by group go by, or NULL. */
static const char *const *reported_groups(const validation *run, const scheme *plan)
{
    const soil_library *library = &run->library;
    if (plan->by) return library->labels[library->label_count - 1];
    if (run->recipe.group) return library->groups;
    return plan->kind == BY_FOLD_COLUMN ? library->labels[0] : NULL;
}

static loam_status summarise(loam_context *ctx, loam_result *result)
{
    const loam_table *predictions = result_table(result, "predictions");
    if (crew_place(ctx) != LEADER) return LOAM_OK;
    TRY(summarise_by(ctx, predictions, (const char *[]){"property", NULL}, false,
                     result_table(result, "figures")));
    if (loam_table_find(predictions, "group") == predictions->column_count) return LOAM_OK;
    return summarise_by(ctx, predictions, (const char *[]){"property", "group", NULL}, false,
                        result_table(result, "by-group"));
}

static loam_status validate_by_folds(loam_context *ctx, validation *run, const scheme *plan,
                                     const loam_source *source)
{
    SCOPED_POOL(scratch);
    fold_plan folds;
    soil_library scored;
    TRY(scheme_folds(ctx, &scratch, plan, &run->recipe, &run->library, source, &folds));
    /* A fold of whole groups may have few of them, and would stand badly for the rest. */
    bool are_random = plan->kind == BY_DEALT_FOLDS && plan->folds != FOLD_PER_GROUP && !run->recipe.group;
    sampling wanted = {folds.of_row, 0, plan->held_out, run->recipe.seed, are_random ? folds.count : 0};
    TRY(sample_held_out(ctx, &scratch, &run->library, wanted, &scored));
    TRY(trials_of_folds(ctx, run, &folds, &scored, reported_groups(run, plan)));
    return summarise(ctx, run->result);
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
    TRY(plan.kind == BY_REGIONS ? validate_regions(ctx, &run, &plan)
                                : validate_by_folds(ctx, &run, &plan, source));
    result_keep_spectra(run.result, &scratch, run.library.spectra);
    return result_finish(ctx, &scratch, run.result, out);
}

static loam_status validate_on_test_set(loam_context *ctx, validation *run, const scheme *plan,
                                        const soil_library *test)
{
    SCOPED_POOL(scratch);
    bool *training = POOL_NEW(&scratch, bool, run->library.spectra->count);
    if (!training) return OUT_OF_MEMORY(ctx);
    TRY(trials_agree(ctx, test, "test set"));
    TRY(test_set_exclude(ctx, &run->library, test, training));
    soil_library scored, samples;
    sampling wanted = {.most = plan->held_out ? plan->held_out : SIZE_MAX, .seed = run->recipe.seed};
    TRY(sample_held_out(ctx, &scratch, test, wanted, &scored));
    TRY(library_measured(ctx, &scratch, &scored, &samples));

    const loam_model *model;
    crew_deal(ctx, 1, &run->squad);
    TRY(trial_train(ctx, &scratch, run, training, "the library", &model));
    TRY(trial_predict(ctx, run, model,
                      &(trial){.samples = &samples,
                               .scored = samples.spectra->count,
                               .groups = plan->by ? samples.labels[0] : NULL,
                               .place = "the test set"}));
    return summarise(ctx, run->result);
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
    library_inputs inputs = {test, test_sheets, test_sheet_count, &plan.by, plan.by != NULL};
    TRY(test_set_load(ctx, &scratch, &run.library, run.recipe.gathering, &inputs, &samples));
    TRY(validate_on_test_set(ctx, &run, &plan, &samples));
    result_keep_spectra(run.result, &scratch, samples.spectra);
    return result_finish(ctx, &scratch, run.result, out);
}
