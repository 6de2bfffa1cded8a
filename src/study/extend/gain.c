/* The old library and the grown one, trained without the same folds and judged on the same samples. */
#include <math.h>

#include "base/statistics.h"
#include "study/extend/extend.h"
#include "study/folds.h"
#include "study/inputs.h"

enum { BEFORE, AFTER, SIDES };
enum { NEW_SAMPLES, EARLIER_SAMPLES, ALL_SAMPLES, SAMPLE_KINDS };
enum { FEWEST_GROUPS = 5 };

typedef struct {
    const loam_model *old;
    const grown_library *grown;
    fold_plan folds;
    const size_t *groups;
    size_t group_count;
    double *errors[SIDES]; /* [row][property], squared. */
} comparison;

static loam_status try_side(loam_context *ctx, const comparison *job, size_t fold, int side)
{
    SCOPED_POOL(scratch);
    const soil_library *all = &job->grown->library;
    size_t rows = all->spectra->count, properties = all->property_count;
    bool *held = POOL_NEW(&scratch, bool, rows), *kept = POOL_NEW(&scratch, bool, rows);
    loam_result *result = result_new(&scratch);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++) kept[row] = !(held[row] = job->folds.of_row[row] == fold);
    soil_library training, test;
    const loam_model *model;
    TRY(library_where(ctx, &scratch, side == BEFORE ? &job->old->library : all, kept, &training));
    TRY(library_where(ctx, &scratch, all, held, &test));
    TRY(model_train(ctx, &scratch, &job->old->recipe, &training, &model));
    TRY(model_predict(ctx, model, test.spectra, NULL, (const char *[]){"best-k-only", NULL}, result));
    const loam_table *table = loam_result_table(result, 0);
    const double *predicted = loam_table_numbers(table, loam_table_find(table, "prediction"));
    for (size_t row = 0; row < rows; row++)
        for (size_t p = 0; held[row] && p < properties; p++)
            job->errors[side][row * properties + p] = pow(*predicted++ - all->values[p][row], 2);
    return LOAM_OK;
}

/* A paired t test at about 5 %, on each group's change in squared error. */
static const char *name_change(const double *changes, size_t groups)
{
    if (groups < FEWEST_GROUPS) return "too few to tell";
    double mean = mean_of(changes, groups), limit = 1.96 + 3.2 / (double)(groups - 1);
    if (fabs(mean) <= limit * sd_of(changes, groups) / sqrt((double)groups)) return "no clear change";
    return mean < 0 ? "better" : "worse";
}

static loam_status put_figures(loam_context *ctx, const comparison *job, size_t p, int kind,
                               loam_table *table)
{
    static const char *const kinds[SAMPLE_KINDS] = {"new", "earlier", "all"};
    SCOPED_POOL(scratch);
    const soil_library *all = &job->grown->library;
    double *changes = POOL_NEW(&scratch, double, job->group_count), sums[SIDES] = {0}, count = 0;
    size_t *slots = POOL_NEW(&scratch, size_t, job->group_count), groups = 0; /* Slots count from 1. */
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < all->spectra->count; row++) {
        if (isnan(all->values[p][row])) continue;
        if (kind != ALL_SAMPLES && job->grown->is_new[row] != (kind == NEW_SAMPLES)) continue;
        size_t cell = row * all->property_count + p, *slot = &slots[job->groups[row]];
        if (!*slot) *slot = ++groups;
        changes[*slot - 1] += job->errors[AFTER][cell] - job->errors[BEFORE][cell];
        for (int side = BEFORE; side < SIDES; side++) sums[side] += job->errors[side][cell];
        count++;
    }
    if (count == 0) return LOAM_OK;
    size_t row = table_next_row(table);
    table_put_text(table, row, "property", all->names[p]);
    table_put_text(table, row, "samples", kinds[kind]);
    table_put_number(table, row, "n", count);
    table_put_number(table, row, "rmse_before", sqrt(sums[BEFORE] / count));
    table_put_number(table, row, "rmse_after", sqrt(sums[AFTER] / count));
    table_put_text(table, row, "change", name_change(changes, groups));
    return LOAM_OK;
}

static void note_one_fold(loam_context *ctx, const comparison *job)
{
    size_t first = NOT_FOUND;
    for (size_t row = 0; row < job->grown->library.spectra->count; row++) {
        size_t fold = job->folds.of_row[row];
        if (!job->grown->is_new[row] || fold == NOT_FOUND) continue;
        if (first != NOT_FOUND && fold != first) return;
        first = fold;
    }
    if (first != NOT_FOUND)
        note(
            ctx,
            "the new samples are all held out together, so validation cannot show what they teach about each "
            "other");
}

static loam_status run_folds(loam_context *ctx, const comparison *job)
{
    loam_context quiet;
    context_quiet(ctx, &quiet);
    size_t total = SIDES * job->folds.count;
    for (size_t done = 0; done < total; done++) {
        TRY(checkpoint(ctx, "Comparing", done, total));
        TRY(adopt_status(ctx, &quiet, try_side(&quiet, job, done / SIDES, (int)(done % SIDES))));
    }
    return checkpoint(ctx, "Comparing", total, total);
}

loam_status judge_gain(loam_context *ctx, const loam_model *old, const grown_library *grown, size_t folds,
                       loam_table *table)
{
    SCOPED_POOL(scratch);
    const soil_library *all = &grown->library;
    comparison job = {.old = old, .grown = grown};
    job.groups = number_groups(&scratch, all->groups, all->spectra->count, &job.group_count);
    for (int side = BEFORE; side < SIDES; side++)
        job.errors[side] = POOL_NEW(&scratch, double, (all->spectra->count * all->property_count));
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(folds_deal(ctx, &scratch, all, folds, false, old->recipe.seed, &job.folds));
    TRY(run_folds(ctx, &job));
    note_one_fold(ctx, &job);
    for (size_t p = 0; p < all->property_count; p++)
        for (int kind = NEW_SAMPLES; kind < SAMPLE_KINDS; kind++) TRY(put_figures(ctx, &job, p, kind, table));
    return LOAM_OK;
}
