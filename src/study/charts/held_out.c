/* Charts of errors on held-out samples: for `train`, `validate` and `compare`. */
#include <math.h>

#include "loamspec/charts.h"
#include "loamspec/peat.h"
#include "model/model.h"
#include "model/trust/intervals.h"
#include "study/charts/curves.h"
#include "study/charts/traits.h"
#include "study/inputs.h"
#include "study/validate/figures.h"
#include "study/validate/fold_trials.h"

/* Enough library samples to show how the error depends on the size of the neighbourhood. */
enum { SIZE_TRIALS = 200 };

static library_inputs trait_inputs(const loam_source *source, const loam_table *const *sheets,
                                   size_t sheet_count, const char *const *columns)
{
    library_inputs inputs = {(loam_source *)source, sheets, sheet_count, columns, 0};
    while (columns && columns[inputs.label_count]) inputs.label_count++;
    return inputs;
}

/* A library sample is its own nearest neighbour, so this validation leaves it, and its group, out. */
static loam_status put_sizes(loam_context *ctx, const loam_model *model, loam_result *result)
{
    SCOPED_POOL(scratch);
    const loam_spectra *library = model->library.spectra;
    size_t rows[SIZE_TRIALS], count = 0;
    for (size_t row = 0; row < library->count; row += stride_for(library->count, SIZE_TRIALS))
        rows[count++] = row;
    const loam_spectra *samples = spectra_rows(&scratch, library, rows, count);
    loam_result *predicted = result_new(&scratch);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    loam_context quiet;
    context_quiet(ctx, &quiet);
    TRY(adopt_status(ctx, &quiet, model_predict(&quiet, model, samples, NULL, NULL, predicted)));
    const loam_table *sizes = loam_result_find(predicted, "validation");
    for (size_t row = 0; sizes && row < sizes->rows; row++)
        copy_columns(sizes, row, (const char *[]){"property", "k", "nn_rmse", NULL},
                     result_table(result, "sizes"), row);
    return LOAM_OK;
}

static loam_status put_leave_one_out(loam_context *ctx, const loam_model *model, loam_table *table)
{
    SCOPED_POOL(scratch);
    loam_result *compared;
    TRY(loam_compare(ctx, &model, (const char *[]){"the model"}, 1, &compared));
    if (!pool_adopt(&scratch, compared, pool_object_free)) return OUT_OF_MEMORY(ctx);
    const loam_table *left_out = loam_result_find(compared, "pointwise");
    const double *means = loam_table_numbers(left_out, loam_table_find(left_out, "loo_mean"));
    for (size_t row = 0; row < left_out->rows; row++) {
        copy_columns(left_out, row, (const char *[]){"sample_id", "property", "measured", NULL}, table, row);
        table_put_number(table, row, "prediction", means[row]);
    }
    return LOAM_OK;
}

/* In the order of the model's properties. */
static loam_status put_calibration(loam_context *ctx, const loam_model *model, loam_table *table)
{
    for (size_t slot = 0; slot < model->library.property_count; slot++)
        for (const model_part *part = model->parts; part < model->parts + model->part_count; part++)
            for (size_t p = 0; p < part->data.property_count; p++)
                if (part->slots[p] == slot) TRY(intervals_list_held_out(ctx, &part->data, p, table));
    return LOAM_OK;
}

/* For a method that keeps no held-out predictions. */
static loam_status cross_validate(loam_context *ctx, const loam_model *model, loam_table *table)
{
    SCOPED_POOL(scratch);
    const soil_library *library = &model->library;
    validation run = {
        .recipe = model->recipe, .library = *library, .result = result_new(&scratch), .told.owner = &scratch};
    fold_plan folds;
    TRY(folds_deal(ctx, &scratch, library, DEFAULT_FOLDS, false, model->recipe.seed, &folds));
    loam_status status = trials_of_folds(ctx, &run, &folds, library, NULL);
    if (status == LOAM_ERROR_INPUT) locate_error(ctx, "the report's validation");
    TRY(status);
    const loam_table *predictions = result_table(run.result, "predictions");
    table_append(table, predictions, 0, predictions->rows);
    return LOAM_OK;
}

static loam_status put_held_out(loam_context *ctx, const loam_model *model, loam_table *table)
{
    const learner *method = model->recipe.method;
    if (!method->has_own_intervals) return put_calibration(ctx, model, table);
    loam_context quiet;
    context_quiet(ctx, &quiet);
    return adopt_status(
        ctx, &quiet, (method == &bayes_learner ? put_leave_one_out : cross_validate)(&quiet, model, table));
}

static loam_status put_groups(loam_context *ctx, const soil_library *library, loam_table *held_out,
                              loam_table *figures)
{
    SCOPED_POOL(scratch);
    name_index ids = {.owner = &scratch};
    for (size_t row = 0; row < library->spectra->count; row++)
        name_index_add(&ids, library->spectra->ids[row]);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    const char *const *samples = loam_table_texts(held_out, loam_table_find(held_out, "sample_id"));
    for (size_t row = 0; row < held_out->rows; row++)
        table_put_text(held_out, row, "group", library->groups[name_index_find(&ids, samples[row])]);
    return summarise_by(ctx, held_out, (const char *[]){"property", "group", NULL}, false, figures);
}

loam_status loam_chart_training(loam_context *ctx, const loam_model *model, const loam_source *source,
                                const loam_table *const *sheets, size_t sheet_count,
                                const char *const *columns, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    loam_result *result = result_new(&scratch);
    loam_table *held_out = result_table(result, "held-out");
    TRY(put_held_out(ctx, model, held_out));
    TRY(summarise_by(ctx, held_out, (const char *[]){"property", NULL}, false,
                     result_table(result, "figures")));
    if (model->recipe.group)
        TRY(put_groups(ctx, &model->library, held_out, result_table(result, "by-group")));
    if (model->recipe.method == &local_learner) TRY(put_sizes(ctx, model, result));
    library_inputs inputs = trait_inputs(source, sheets, sheet_count, columns);
    TRY(put_traits(ctx, model->library.spectra, &inputs, result));
    put_axis(result, &model->library.spectra->grid);
    return result_finish(ctx, &scratch, result, out);
}

loam_status loam_chart_validation(loam_context *ctx, const loam_result *validated, const loam_source *source,
                                  const loam_table *const *sheets, size_t sheet_count,
                                  const char *const *columns, loam_result **out)
{
    static const char *const shown[] = {"sample_id", "property",   "unit",  "group", "region",  "strategy",
                                        "measured",  "prediction", "lower", "upper", "verdict", NULL};
    SCOPED_POOL(scratch);
    *out = NULL;
    const loam_spectra *spectra;
    TRY(kept_spectra(ctx, validated, "figures", "loam_validate", &spectra));
    const loam_table *predictions = loam_result_find(validated, "predictions");
    const double *spikes = loam_table_numbers(predictions, loam_table_find(predictions, "spikes"));
    double most = 0;
    for (size_t row = 0; spikes && row < predictions->rows; row++) most = fmax(most, spikes[row]);

    loam_result *result = result_new(&scratch);
    loam_table *held_out = result_table(result, "held-out");
    for (size_t row = 0; row < predictions->rows; row++)
        if (!spikes || spikes[row] == 0 || spikes[row] == most)
            copy_columns(predictions, row, shown, held_out, table_next_row(held_out));
    library_inputs inputs = trait_inputs(source, sheets, sheet_count, columns);
    TRY(put_traits(ctx, spectra, &inputs, result));
    return result_finish(ctx, &scratch, result, out);
}

static void append_for_model(const char *name, const loam_table *from, const char *const *columns,
                             loam_table *to)
{
    for (size_t from_row = 0; from && from_row < from->rows; from_row++) {
        size_t row = table_next_row(to);
        table_put_text(to, row, "model", name);
        copy_columns(from, from_row, columns, to, row);
    }
}

static loam_status put_model(loam_context *ctx, const loam_model *model, const char *name,
                             loam_source *source, loam_result *result)
{
    SCOPED_POOL(scratch);
    loam_result *described, *predicted;
    TRY(loam_model_describe(ctx, model, &described));
    if (!pool_adopt(&scratch, described, pool_object_free)) return OUT_OF_MEMORY(ctx);
    append_for_model(name, loam_result_find(described, "properties"),
                     (const char *[]){"property", "unit", NULL}, result_table(result, "units"));
    append_for_model(name, loam_result_find(described, "coefficients"),
                     (const char *[]){"property", "band", "median", "lower", "upper", "important", NULL},
                     result_table(result, "coefficients"));
    if (!source) return LOAM_OK;
    TRY(loam_predict(ctx, model, source, NULL, 0, NULL, &predicted));
    if (!pool_adopt(&scratch, predicted, pool_object_free)) return OUT_OF_MEMORY(ctx);
    append_for_model(name, loam_result_find(predicted, "predictions"),
                     (const char *[]){"sample_id", "property", "prediction", "verdict", NULL},
                     result_table(result, "new"));
    return LOAM_OK;
}

loam_status loam_chart_comparison(loam_context *ctx, const loam_model *const *models,
                                  const char *const *names, size_t count, loam_source *source,
                                  loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    if (count == 0) return FAIL(ctx, LOAM_ERROR_USAGE, "give the models to compare");
    loam_result *result = result_new(&scratch);
    const loam_spectra *largest = models[0]->library.spectra;
    for (size_t m = 0; m < count; m++) {
        /* Every model reads the same scans, and what there is to say of them is said once. */
        loam_context quiet;
        context_quiet(ctx, &quiet);
        loam_status status = put_model(m ? &quiet : ctx, models[m], names[m], source, result);
        TRY(m ? adopt_status(ctx, &quiet, status) : status);
        if (models[m]->library.spectra->count > largest->count) largest = models[m]->library.spectra;
    }
    TRY(put_traits(ctx, largest, &(library_inputs){0}, result));
    put_axis(result, &largest->grid);
    return result_finish(ctx, &scratch, result, out);
}
