#include "study/extend/extend.h"

#include "loamspec/study.h"
#include "spectra/quality/judge.h"

enum { COMPARED_FOLDS = 5, MOST_FOLDS = 1000 };

const loam_option_info *loam_extend_options(void)
{
    static const loam_option_info options[] = {
        {"where", "COLUMN=VALUE", "Use only these rows of the sheet; != leaves rows out. May repeat."},
        {"replace", NULL,
         "With --extend: let a repeated id replace the library's even if their scans are unlike."},
        {"folds", "N",
         "With --extend: the folds that compare the old library with the new. Default 5; 0 skips it."},
        ALLOW_OPTION,
        {NULL, NULL, NULL},
    };
    return options;
}

/* The new model is worth having even where its library is too small to split. */
static loam_status compare(loam_context *ctx, const loam_model *old, const grown_library *grown, size_t folds,
                           loam_result *result)
{
    loam_status status = judge_gain(ctx, old, grown, folds, result_table(result, "extension"));
    if (status != LOAM_ERROR_INPUT) return status;
    note(ctx, "cannot tell whether validation improved: %s", ctx->error);
    return LOAM_OK;
}

loam_status loam_extend(loam_context *ctx, const loam_model *old, loam_source *source,
                        const loam_table *const *sheets, size_t sheet_count, loam_options options,
                        loam_model **out, loam_result **summary)
{
    *out = NULL;
    *summary = NULL;
    size_t folds = COMPARED_FOLDS;
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_extend_options())));
    TRY(option_count(ctx, options, "folds", 0, MOST_FOLDS, &folds));
    if (folds == 1) return FAIL(ctx, LOAM_ERROR_USAGE, "--folds takes 0, or 2 and more");
    SCOPED_POOL(scratch);
    loam_model *model = pool_object(&scratch, sizeof *model);
    if (!model) return OUT_OF_MEMORY(ctx);
    TRY(recipe_parse(ctx, &model->memory, old->recipe.options, &model->recipe));
    grown_library grown;
    library_inputs inputs = {.source = source, .sheets = sheets, .sheet_count = sheet_count};
    TRY(grow_library(ctx, &model->memory, old, &inputs, options, &grown));
    model->library = grown.library;
    TRY(model_learn(ctx, model));
    gather_request reading;
    TRY(model_gathering(ctx, old, &reading));
    if (reading.library_stored_as)
        TRY(shelf_put(ctx, &(shelf){.store = model->learned}, STORED_SIGNAL, 1, 1,
                      &(double){reading.library_stored_as}));

    loam_result *result;
    TRY(loam_model_describe(ctx, model, &result));
    if (!pool_adopt(&scratch, result, pool_object_free)) return OUT_OF_MEMORY(ctx);
    if (folds) TRY(compare(ctx, old, &grown, folds, result));
    TRY(result_finish(ctx, &scratch, result, summary));
    *out = pool_disown(&scratch, model);
    return LOAM_OK;
}
