#include "study/validate/fold_trials.h"

#include <xxhash.h>

static loam_status run_fold(loam_context *ctx, validation *run, const fold_plan *folds, size_t fold,
                            const soil_library *scored, const char *const *groups)
{
    SCOPED_POOL(scratch);
    size_t total = scored->spectra->count, count = 0, *rows = POOL_NEW(&scratch, size_t, total);
    bool *training = POOL_NEW(&scratch, bool, total);
    const char **own_groups = groups ? POOL_NEW(&scratch, const char *, total) : NULL;
    const char *place = pool_printf(&scratch, "fold %s", folds->names[fold]);
    loam_table *tags = table_new(&scratch, "tags");
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++) {
        training[row] = folds->of_row[row] != fold;
        if (training[row] || !has_any_value(scored, row)) continue;
        if (groups) own_groups[count] = groups[row];
        rows[count++] = row;
    }
    table_put_text(tags, 0, "fold", folds->names[fold]);

    soil_library samples;
    const loam_model *model;
    TRY(library_rows(ctx, &scratch, scored, rows, count, &samples));
    TRY(hold_groups_whole(ctx, run, training));
    TRY(trial_train(ctx, &scratch, run, training, place, &model));
    return trial_predict(ctx, run, model, &(trial){&samples, count, NULL, own_groups, tags, place});
}

loam_status trials_of_folds(loam_context *ctx, validation *run, const fold_plan *folds,
                            const soil_library *scored, const char *const *groups)
{
    SCOPED_POOL(scratch);
    size_t rows = scored->spectra->count, count = 0, *needed = POOL_NEW(&scratch, size_t, folds->count);
    bool *has_samples = POOL_NEW(&scratch, bool, folds->count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(crew_agree(ctx, XXH3_64bits(folds->of_row, rows * sizeof *folds->of_row), "list of folds"));
    for (size_t row = 0; row < rows; row++)
        if (folds->of_row[row] != NOT_FOUND) has_samples[folds->of_row[row]] |= has_any_value(scored, row);
    for (size_t fold = 0; fold < folds->count; fold++)
        if (has_samples[fold]) needed[count++] = fold;
    crew_share own = crew_deal(ctx, count, &run->squad);
    for (size_t i = own.first; i < own.end; i++) {
        TRY(checkpoint(ctx, "Validating", i, own.end));
        TRY(run_fold(ctx, run, folds, needed[i], scored, groups));
    }
    TRY(trials_collect(ctx, run));
    return checkpoint(ctx, "Validating", 1, 1);
}
