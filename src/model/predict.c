/* From new scans to the table of predictions, whatever the method. */
#include <math.h>

#include "base/text.h"
#include "model/model.h"
#include "model/trust/intervals.h"
#include "model/trust/verdicts.h"
#include "spectra/quality/screen.h"

static const loam_option_info predict_options[] = {
    {"level", "SHARE", "The share of values that an interval should hold. By default that of train."},
    {"list-neighbours", "N",
     "List each sample's N nearest library soils (local method). Default with --neighbours: 10."},
    {"validate-nearest", NULL,
     "Run the nearest-neighbour validation even when there is only one size to choose from."},
    {"best-k-only", NULL,
     "Stop validating a size once it cannot win. The predictions are the same and come sooner, but its error "
     "stays blank."},
    {"wide", NULL, "A row per sample, with each property's value, interval and verdict side by side."},
    {"keep", "COLUMN[,COLUMN...]",
     "Carry these columns of the scans' tables over to the predictions. 'file' names each sample's first "
     "file."},
    ALLOW_OPTION,
    {"at-once", "N", "Samples to hold in memory at a time. Default 1024, or more with a very large library."},
    {NULL, NULL, NULL},
};

const loam_option_info *loam_predict_options(void)
{
    return predict_options;
}

loam_status model_gathering(loam_context *ctx, const loam_model *model, gather_request *out)
{
    *out = (gather_request){.grid = model->library.spectra->grid,
                            .method = model->recipe.gathering.method,
                            .needs_unit = true,
                            .library = model->library.spectra};
    shelf learned = {.store = model->learned};
    if (shelf_has(&learned, STORED_SIGNAL)) {
        stored_matrix stored;
        TRY(shelf_get(ctx, &learned, STORED_SIGNAL, 1, 1, &stored));
        if (*stored.values >= 0 && *stored.values <= LOAM_SIGNAL_TRANSMITTANCE_PERCENT)
            out->library_stored_as = (loam_signal)*stored.values;
    }
    return LOAM_OK;
}

loam_status model_gather(loam_context *ctx, pool *owner, const loam_model *model, loam_source *source,
                         loam_spectra **out)
{
    gather_request request;
    TRY(model_gathering(ctx, model, &request));
    return screened_gather(ctx, owner, source, &request, NULL, out);
}

const char *model_note_remark(loam_context *ctx, const loam_model *model)
{
    const char *remark = option_text(model->recipe.options, "remark");
    if (remark) note(ctx, "%s", remark);
    return remark;
}

static void start_table(const loam_model *model, const loam_spectra *spectra, loam_table *table)
{
    size_t properties = model->library.property_count;
    for (size_t row = 0; row < spectra->count * properties; row++) {
        table_put_text(table, row, "sample_id", spectra->ids[row / properties]);
        table_put_text(table, row, "property", model->properties[row % properties].name);
        table_put_number(table, row, "prediction", NAN);
        table_put_number(table, row, "lower", NAN);
        table_put_number(table, row, "upper", NAN);
        table_put_text(table, row, "verdict", NULL);
        table_put_text(table, row, "reason", NULL);
        table_put_text(table, row, "unit", model->properties[row % properties].unit);
    }
}

/* Keeps the estimates within their bounds, and puts measured values in the place of their predictions. */
static void settle_estimates(loam_context *ctx, const loam_model *model, double *const *spikes,
                             prediction_batch *batch, loam_table *table)
{
    static const char *const estimates[] = {"prediction", "lower", "upper"};
    size_t properties = model->library.property_count;
    for (size_t p = 0; p < properties; p++) {
        const soil_property *property = &model->properties[p];
        size_t *moved = &batch->properties[p].moved_to_bound;
        for (size_t e = 0; e < COUNT_OF(estimates); e++) {
            size_t column = loam_table_find(table, estimates[e]);
            for (size_t row = p; row < table->rows; row += properties) {
                double *cell = &table->columns[column].numbers[row],
                       bounded = property_clamp(property, *cell);
                double measured = spikes ? spikes[p][row / properties] : NAN;
                *moved +=
                    e == 0 && is_own_sample(batch, row / properties) && isnan(measured) && bounded != *cell;
                *cell = isnan(measured) ? bounded : measured;
            }
        }
        if (*moved && batch->is_last)
            note(ctx, "%zu prediction%s of %s fell outside its bounds and %s set to the bound", *moved,
                 plural(*moved), property->name, *moved == 1 ? "was" : "were");
    }
    for (size_t p = 0; spikes && p < properties; p++)
        for (size_t row = p; row < table->rows; row += properties)
            table_put_text(table, row, "basis",
                           isnan(spikes[p][row / properties]) ? "predicted" : "measured");
}

static loam_status predict_part(loam_context *ctx, const loam_model *model, const model_part *part,
                                prediction_job job)
{
    SCOPED_POOL(scratch);
    const learner *method = model->recipe.method;
    likeness *alike = POOL_NEW(&scratch, likeness, job.spectra->count);
    double *novelty = POOL_NEW(&scratch, double, job.spectra->count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    const training_set *data = &part->data;
    if (job.batch->pass == PASS_REHEARSAL) return method->predict(ctx, data, part->state, &job);
    TRY(likeness_judge(ctx, data, job.spectra, alike));
    for (size_t sample = 0; sample < job.spectra->count; sample++)
        novelty[sample] = novelty_of(&alike[sample]);
    job.novelty = novelty;
    TRY(method->predict(ctx, data, part->state, &job));
    TRY(table_status(ctx, job.predictions));
    for (size_t p = 0; p < data->property_count; p++) {
        if (!method->has_own_intervals) TRY(intervals_put(ctx, data, p, &job));
        TRY(verdicts_put(ctx, data, p, &job, alike));
    }
    return table_status(ctx, job.predictions);
}

loam_status model_check_request(loam_context *ctx, const loam_model *model, bool has_spikes,
                                loam_options options)
{
    const learner *method = model->recipe.method;
    if (has_spikes && !method->takes_spikes)
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "--method %s cannot take spikes; train again with those samples in the library",
                    method->name);
    return read_level(ctx, NULL, options, &(double){0});
}

loam_status model_predict_piece(loam_context *ctx, const loam_model *model, const loam_spectra *spectra,
                                double *const *spikes, loam_options options, prediction_batch *batch,
                                loam_result *result)
{
    SCOPED_POOL(scratch);
    size_t properties = model->library.property_count;
    prediction_job job = {.spectra = spectra,
                          .spikes = spikes ? POOL_NEW(&scratch, const double *, properties) : NULL,
                          .options = options,
                          .batch = batch,
                          .result = result,
                          .predictions = result_table(result, "predictions"),
                          .flaws = POOL_NEW(&scratch, const char *, spectra->count),
                          .cautions = POOL_MATRIX(&scratch, const char *, spectra->count, properties),
                          .spreads = POOL_MATRIX(&scratch, double, spectra->count, properties),
                          .rows_per_sample = properties};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    start_table(model, spectra, job.predictions);
    TRY(table_status(ctx, job.predictions));
    if (spectra->count == 0) return LOAM_OK;

    prediction_keep_flaws(&job, spectra);
    for (const model_part *part = model->parts; part < model->parts + model->part_count; part++) {
        job.slots = part->slots;
        for (size_t p = 0; spikes && p < part->data.property_count; p++)
            job.spikes[p] = spikes[part->slots[p]];
        TRY(predict_part(ctx, model, part, job));
    }
    if (batch->pass == PASS_REHEARSAL) return LOAM_OK;
    settle_estimates(ctx, model, spikes, batch, job.predictions);
    TRY(verdicts_note(ctx, &job));
    const char *remark = model_note_remark(ctx, model);
    for (size_t row = 0; remark && row < job.predictions->rows; row++)
        table_put_text(job.predictions, row, "remark", remark);
    return table_status(ctx, job.predictions);
}

loam_status model_predict(loam_context *ctx, const loam_model *model, const loam_spectra *spectra,
                          double *const *spikes, loam_options options, loam_result *result)
{
    SCOPED_POOL(scratch);
    TRY(model_check_request(ctx, model, spikes, options));
    prediction_batch *batch = batch_new(&scratch, spectra->count, model->library.property_count);
    return batch ? model_predict_piece(ctx, model, spectra, spikes, options, batch, result)
                 : OUT_OF_MEMORY(ctx);
}
