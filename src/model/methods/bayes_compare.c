/* Comparing Bayesian models by their leave-one-out densities. */
#include <math.h>
#include <string.h>

#include "base/name_index.h"
#include "loamspec/peat.h"
#include "model/methods/bayes.h"
#include "model/model.h"

/* One property of one model. */
typedef struct entry {
    const char *model;
    const training_set *data;
    const bayes_fit *fit;
    size_t part;
    name_index ids;
    struct entry *leader; /* The first entry of the same property, samples and groups. */
    struct entry *best;   /* These two are set in a leader. */
    double unit;
    double *elpd, total;
} entry;

static const soil_property *property_of(const entry *own)
{
    return &own->data->properties[own->fit->first_property + own->part];
}

static double measured(const entry *own, size_t i)
{
    return own->data->values[own->fit->first_property + own->part][own->fit->rows[i]];
}

static bool same_samples(const entry *a, const entry *b)
{
    if (a->ids.count != b->ids.count) return false;
    for (size_t i = 0; i < a->ids.count; i++) {
        size_t other = name_index_find(&b->ids, a->ids.names[i]);
        if (other == NOT_FOUND || fabs(measured(a, i) - measured(b, other)) > 1e-9 * fabs(measured(a, i)))
            return false;
    }
    return true;
}

/* For the same samples. Groups are numbered in order of appearance, which may differ between the two. */
static bool same_groups(pool *scratch, const entry *a, const entry *b)
{
    row_groups own = a->fit->groups, others = b->fit->groups;
    size_t *twins = POOL_NEW(scratch, size_t, own.count);
    if (!twins || own.count != others.count) return false;
    for (size_t i = 0, seen = 0; i < a->ids.count; i++) {
        size_t twin = others.of_row[name_index_find(&b->ids, a->ids.names[i])];
        if (own.of_row[i] == seen) twins[seen++] = twin;
        if (twins[own.of_row[i]] != twin) return false;
    }
    return true;
}

static size_t add_entries(pool *owner, const loam_model *model, const char *name, entry *out)
{
    for (const model_part *part = model->parts; part < model->parts + model->part_count; part++) {
        const bayes_model *state = part->state;
        for (const bayes_fit *fit = state->fits; fit < state->fits + state->fit_count; fit++)
            for (size_t p = 0; p < fit->parts; p++) {
                entry *own = out + part->slots[fit->first_property + p];
                *own = (entry){
                    .model = name, .data = &part->data, .fit = fit, .part = p, .ids.owner = owner, .unit = 1};
                for (size_t i = 0; i < fit->row_count; i++)
                    name_index_add(&own->ids, part->data.spectra->ids[fit->rows[i]]);
            }
    }
    return model->library.property_count;
}

/* Densities are compared on one scale: that of the first model with two bounds. */
static void find_leaders(loam_context *ctx, pool *scratch, entry *entries, size_t count)
{
    for (entry *own = entries; own < entries + count; own++) {
        const entry *namesake = NULL;
        own->leader = own;
        for (entry *other = entries; other < own && own->leader == own; other++) {
            if (strcmp(property_of(other)->name, property_of(own)->name) != 0) continue;
            if (!namesake) namesake = other;
            if (same_samples(own, other) && same_groups(scratch, own, other)) own->leader = other;
        }
        if (namesake && own->leader == own)
            note(ctx, "%s has other samples, groups or values of %s than %s, so the two are not compared",
                 own->model, property_of(own)->name, namesake->model);
        if (own->leader->unit == 1) own->leader->unit = bayes_density_unit(property_of(own));
    }
}

static loam_status put_entry(loam_context *ctx, const entry *own, loam_result *result)
{
    SCOPED_POOL(scratch);
    const entry *best = own->leader->best;
    size_t count = own->ids.count;
    double *differences = POOL_NEW(&scratch, double, count);
    if (!differences) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++)
        differences[i] = own->elpd[i] - best->elpd[name_index_find(&best->ids, own->ids.names[i])];
    double error, delta_error;
    TRY(bayes_error_of_sum(ctx, own->fit, own->elpd, &error));
    TRY(bayes_error_of_sum(ctx, own->fit, differences, &delta_error));
    loam_table *table = result_table(result, "comparison");
    size_t row = table_next_row(table);
    table_put_text(table, row, "model", own->model);
    table_put_text(table, row, "property", property_of(own)->name);
    table_put_number(table, row, "elpd", own->total);
    table_put_number(table, row, "se", error);
    table_put_number(table, row, "delta_elpd", own->total - best->total);
    table_put_number(table, row, "delta_se", delta_error);
    bayes_put_checks(table, row, own->fit);
    table_put_number(table, row, "samples", (double)count);
    table_put_number(table, row, "loo_rmse", bayes_loo_rmse(own->data, own->fit, own->part));
    table_put_text(table, row, "best", best->model);
    const char *remark = option_text(own->data->recipe->options, "remark");
    if (remark) table_put_text(table, row, "remark", remark);

    table = result_table(result, "pointwise");
    for (size_t i = 0; i < count; i++) {
        const loo_record *record = &own->fit->loo[i * own->fit->parts + own->part];
        row = table_next_row(table);
        table_put_text(table, row, "model", own->model);
        table_put_text(table, row, "property", property_of(own)->name);
        table_put_text(table, row, "sample_id", own->ids.names[i]);
        table_put_number(table, row, "measured", measured(own, i));
        table_put_number(table, row, "loo_mean", bayes_unscale(own->data, own->fit, own->part, record->mean));
        table_put_number(table, row, "elpd", own->elpd[i]);
        table_put_number(table, row, "pareto_k", record->pareto_k);
        table_put_number(table, row, "refitted", record->refitted);
    }
    return LOAM_OK;
}

loam_status loam_compare(loam_context *ctx, const loam_model *const *models, const char *const *names,
                         size_t count, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    if (count == 0) return FAIL(ctx, LOAM_ERROR_USAGE, "give the models to compare");
    size_t total = 0;
    for (size_t m = 0; m < count; m++) {
        TRY(bayes_require(ctx, &models[m]->recipe, names[m]));
        total += models[m]->library.property_count;
    }
    entry *entries = POOL_NEW(&scratch, entry, total);
    for (size_t m = 0, done = 0; entries && m < count; m++)
        done += add_entries(&scratch, models[m], names[m], entries + done);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (const entry *own = entries; own < entries + total; own++)
        if (own->ids.count != own->fit->row_count)
            return FAIL(ctx, LOAM_ERROR_INPUT, "%s is damaged: two of its samples have one id", own->model);
    find_leaders(ctx, &scratch, entries, total);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (entry *own = entries; own < entries + total; own++) {
        if (!(own->elpd = bayes_pointwise_elpd(&scratch, own->data, own->fit, own->part, own->leader->unit)))
            return OUT_OF_MEMORY(ctx);
        own->total = exact_sum(own->elpd, own->ids.count);
        if (!own->leader->best || own->total > own->leader->best->total) own->leader->best = own;
    }
    loam_result *result = result_new(&scratch);
    for (size_t i = 0; i < total; i++) TRY(put_entry(ctx, entries + i, result));
    return result_finish(ctx, &scratch, result, out);
}
