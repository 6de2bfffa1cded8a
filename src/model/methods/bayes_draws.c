/* A Bayesian model's draws as a table, in the layout of R's posterior package. */
#include <string.h>

#include "bayes/predictive.h"
#include "loamspec/peat.h"
#include "model/methods/bayes.h"
#include "model/model.h"
#include "spectra/steps.h"

/* A column per sample and property would make larger tables than anything reads. */
enum { MOST_SAMPLES = 2000 };

static void put_column(loam_table *table, const char *name, const double *draws, size_t count)
{
    size_t column = table_add_column(table, name, false);
    for (size_t i = 0; i < count; i++) table_set_number(table, i, column, draws[i]);
}

/* With several properties, a variable's name starts with its own. Dirichlet parts share their precision. */
static loam_status put_parameters(loam_context *ctx, const model_part *part, bool several,
                                  const bayes_fit *fit, loam_table *table)
{
    SCOPED_POOL(scratch);
    double *draws = POOL_NEW(&scratch, double, fit->draws.draws);
    for (size_t p = 0; draws && p <= fit->parts; p++)
        for (size_t own = 0; own < (p < fit->parts ? variables_per_part(&fit->draws) : 1); own++) {
            const char *name = bayes_variable(&scratch, part->state, fit, p, own, draws);
            const soil_property *property =
                &part->data.properties[fit->first_property + (p < fit->parts ? p : 0)];
            if (name && several && (p < fit->parts || fit->parts == 1))
                name = pool_printf(&scratch, "%s_%s", property->name, name);
            if (name) put_column(table, name, draws, fit->draws.draws);
        }
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

typedef struct {
    size_t cells;
    double *values; /* [sample][part][draw] */
} collection;

static void collect(void *user, size_t row, double *draws)
{
    const collection *all = user;
    memcpy(all->values + row * all->cells, draws, all->cells * sizeof *draws);
}

static loam_status put_predictions(loam_context *ctx, const model_part *part, const loam_spectra *spectra,
                                   const bayes_fit *fit, loam_table *table)
{
    SCOPED_POOL(scratch);
    loam_spectra *treated;
    size_t count = fit->draws.draws;
    double *x, *remainder = POOL_NEW(&scratch, double, count);
    collection all = {fit->parts * count, POOL_NEW(&scratch, double, spectra->count * fit->parts * count)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(training_apply_steps(ctx, &scratch, &part->data, spectra, &treated));
    TRY(bayes_standardise(ctx, &scratch, part->state, treated, NULL, treated->count, &x));
    TRY(predictive_draws(ctx, &fit->draws, part->data.recipe->seed, x, treated->count, collect, &all));
    if (part->slots[fit->first_property] == 0) steps_note_flaws(ctx, treated);
    for (size_t sample = 0; sample < spectra->count; sample++) {
        for (size_t i = 0; i < count; i++) remainder[i] = fit->span[0];
        for (size_t p = 0; p < fit->parts; p++) {
            const soil_property *property = &part->data.properties[fit->first_property + p];
            double *draws = all.values + sample * all.cells + p * count;
            for (size_t i = 0; i < count; i++) {
                draws[i] = property_clamp(property, bayes_unscale(&part->data, fit, p, draws[i]));
                remainder[i] = remainder[i] > draws[i] ? remainder[i] - draws[i] : 0;
            }
            const char *name = pool_printf(&scratch, "%s[%s]", property->name, spectra->ids[sample]);
            if (name) put_column(table, name, draws, count);
        }
        const char *name =
            fit->parts > 1 ? pool_printf(&scratch, "remainder[%s]", spectra->ids[sample]) : NULL;
        if (name) put_column(table, name, remainder, count);
    }
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

loam_status loam_draws(loam_context *ctx, const loam_model *model, loam_source *source, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    TRY(bayes_require(ctx, &model->recipe, "the model"));
    loam_spectra *spectra = NULL;
    if (source) TRY(model_gather(ctx, &scratch, model, source, &spectra));
    if (spectra && spectra->count > MOST_SAMPLES)
        return FAIL(ctx, LOAM_ERROR_INPUT, "draws are written for at most %d samples at a time, not %zu",
                    MOST_SAMPLES, spectra->count);
    model_note_remark(ctx, model);
    loam_result *result = result_new(&scratch);
    loam_table *table = result_table(result, "draws");
    const sampling_plan *plan = &((const bayes_model *)model->parts[0].state)->settings.plan;
    for (size_t chain = 0, row = 0; chain < plan->chains; chain++)
        for (size_t draw = 0; draw < plan->draws; draw++, row++) {
            table_put_number(table, row, ".chain", (double)chain + 1);
            table_put_number(table, row, ".iteration", (double)draw + 1);
            table_put_number(table, row, ".draw", (double)row + 1);
        }
    for (const model_part *part = model->parts; part < model->parts + model->part_count; part++) {
        const bayes_model *state = part->state;
        for (const bayes_fit *fit = state->fits; fit < state->fits + state->fit_count; fit++)
            TRY(spectra ? put_predictions(ctx, part, spectra, fit, table)
                        : put_parameters(ctx, part, model->library.property_count > 1, fit, table));
    }
    return result_finish(ctx, &scratch, result, out);
}
