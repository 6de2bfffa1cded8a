/* What a chain learns, as a plain table that a host language can keep and save. */
#include <string.h>

#include "spectra/pretreatment.h"

static void put_values(loam_table *table, const char *name, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t row = table_next_row(table);
        table_put_text(table, row, "name", name);
        table_put_number(table, row, "value", values[i]);
    }
}

loam_status loam_steps_fit(loam_context *ctx, loam_source *library, const char *chain, loam_result **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    const steps *parsed;
    TRY(steps_parse(ctx, &scratch, chain ? chain : "none", &parsed));
    pretreatment treatment;
    TRY(pretreatment_new(ctx, &scratch, parsed, &treatment));
    TRY(pretreat_blocks(ctx, &treatment, library, NULL, NULL));

    /* This mean stands for the library when new scans are checked against it. */
    const loam_spectra *spectra = treatment.request.library;
    const store *learned = treatment.learned.store;
    const spectral_grid *grid = &spectra->grid;
    double *mean = POOL_NEW(&scratch, double, grid->bands);
    if (!mean) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < spectra->count; row++)
        for (size_t b = 0; b < grid->bands; b++) mean[b] += spectrum_at(spectra, row)[b];
    for (size_t b = 0; b < grid->bands; b++) mean[b] /= (double)spectra->count;

    loam_result *result = result_new(&scratch);
    loam_table *table = result_table(result, "learned");
    put_values(table, "kinds", (double[]){grid->unit, grid->signal}, 2);
    put_values(table, "axis", grid->axis, grid->bands);
    put_values(table, "mean", mean, grid->bands);
    put_values(table, "treated axis", treatment.treated_grid.axis, treatment.treated_grid.bands);
    for (const stored_matrix *m = learned->matrices; m < learned->matrices + learned->count; m++)
        put_values(table, m->name, m->values, m->rows * m->columns);
    return result_finish(ctx, &scratch, result, out);
}

static loam_status not_learned(loam_context *ctx)
{
    return FAIL(ctx, LOAM_ERROR_INPUT, "this is not what a chain of steps has learned; fit the steps again");
}

/* Each run of one name becomes a matrix of one row, which is all that steps learn. */
static loam_status shelve_table(loam_context *ctx, const loam_table *table, const shelf *learned)
{
    const char *const *names = loam_table_texts(table, loam_table_find(table, "name"));
    const double *values = loam_table_numbers(table, loam_table_find(table, "value"));
    if (!names || !values) return not_learned(ctx);
    for (size_t first = 0, end = 0; first < table->rows; first = end) {
        if (!names[first]) return not_learned(ctx);
        while (end < table->rows && names[end] && strcmp(names[end], names[first]) == 0) end++;
        TRY(shelf_put(ctx, learned, names[first], 1, end - first, values + first));
    }
    return LOAM_OK;
}

static loam_status mean_of_library(loam_context *ctx, const shelf *learned, loam_spectra *out)
{
    stored_matrix kinds, axis, mean;
    TRY(shelf_get(ctx, learned, "kinds", 1, 2, &kinds));
    TRY(shelf_get(ctx, learned, "axis", 1, ANY_SIZE, &axis));
    TRY(shelf_get(ctx, learned, "mean", 1, axis.columns, &mean));
    double unit = kinds.values[0], signal = kinds.values[1];
    if (!(unit >= 0 && unit <= LOAM_AXIS_NANOMETRE && signal >= 0 &&
          signal <= LOAM_SIGNAL_TRANSMITTANCE_PERCENT) ||
        axis_first_disorder(axis.values, axis.columns) < axis.columns)
        return not_learned(ctx);
    *out = (loam_spectra){.grid = {axis.columns, axis.values, (loam_axis_unit)unit, (loam_signal)signal},
                          .count = 1,
                          .values = mean.values};
    return LOAM_OK;
}

loam_status loam_steps_apply(loam_context *ctx, loam_source *source, const char *chain,
                             const loam_table *learned, loam_spectra **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    const steps *parsed;
    TRY(steps_parse(ctx, &scratch, chain ? chain : "none", &parsed));
    pretreatment treatment;
    loam_spectra library, *treated;
    TRY(pretreatment_new(ctx, &scratch, parsed, &treatment));
    TRY(shelve_table(ctx, learned, &treatment.learned));
    TRY(mean_of_library(ctx, &treatment.learned, &library));
    treatment.request.grid = library.grid;
    treatment.request.library = &library;
    TRY(pretreat(ctx, &scratch, &treatment, source, &treated));
    steps_note_flaws(ctx, treated);
    *out = pool_disown(&scratch, treated);
    return LOAM_OK;
}
