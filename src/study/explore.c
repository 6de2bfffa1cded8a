/* `explore`: principal components of one or more sets of spectra. */
#include <stdio.h>
#include <string.h>

#include "base/name_index.h"
#include "base/statistics.h"
#include "kernels/dense.h"
#include "linear/pca.h"
#include "loamspec/study.h"
#include "spectra/pretreatment.h"
#include "study/inputs.h"

enum { DEFAULT_COMPONENTS = 10, MOST_COMPONENTS = 1000, MOST_MEANS = 100 };

const loam_option_info *loam_explore_options(void)
{
    static const loam_option_info options[] = {
        {"steps", "STEPS", "Pretreatments, learned from the first set. Default: none."},
        {"preset", "NAME", "Take the steps of this preset of train."},
        {"components", "N", "How many principal components. Default 10."},
        {"group", "COLUMN", "A column of the sheets to carry along, such as the region."},
        {NULL, NULL, NULL},
    };
    return options;
}

/* The treated spectra of every set, one after another. */
typedef struct {
    loam_spectra *spectra;
    const char **sets, **groups; /* [row]; `groups` is NULL without --group. */
} pooled_sets;

/* Grows the first set's spectra in place. `flaws` gets only those of the set being added. */
static loam_status append_block(loam_context *ctx, void *state, size_t first, size_t total,
                                const loam_spectra *block)
{
    loam_spectra *all = state;
    size_t size = all->grid.bands * sizeof(double);
    if (first == 0) {
        all->values = pool_resize(&all->memory, all->values, all->count + total, size);
        all->ids = pool_resize(&all->memory, all->ids, all->count + total, sizeof *all->ids);
        all->flaws = POOL_NEW(&all->memory, const char *, all->count + total);
        if (all->memory.failed) return OUT_OF_MEMORY(ctx);
    }
    memcpy(spectrum_at(all, all->count), block->values, block->count * size);
    for (size_t i = 0; i < block->count; i++, all->count++) {
        all->ids[all->count] = pool_text(&all->memory, block->ids[i]);
        all->flaws[all->count] = block->flaws[i];
    }
    return all->memory.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static loam_status pool_sets(loam_context *ctx, pool *owner, const steps *chain,
                             const loam_named_source *sets, size_t count, pooled_sets *out)
{
    SCOPED_POOL(scratch);
    pretreatment treatment;
    *out = (pooled_sets){0};
    TRY(pretreatment_new(ctx, &scratch, chain, &treatment));
    treatment.is_last = count == 1;
    TRY(pretreat(ctx, owner, &treatment, sets[0].source, &out->spectra));
    for (size_t s = 0, row = 0; s < count; s++) {
        if (s) TRY(pretreat_blocks(ctx, &treatment, sets[s].source, append_block, out->spectra));
        steps_note_flaws(ctx, out->spectra);
        out->sets = pool_resize(owner, out->sets, out->spectra->count, sizeof *out->sets);
        if (!out->sets) return OUT_OF_MEMORY(ctx);
        while (row < out->spectra->count) out->sets[row++] = sets[s].name;
    }
    return LOAM_OK;
}

/* The sheets are joined to all sets at once, since each may cover only one of them. */
static loam_status join_groups(loam_context *ctx, pool *owner, const loam_named_source *sets,
                               size_t set_count, const loam_table *const *sheets, size_t sheet_count,
                               const char *column, pooled_sets *pooled)
{
    loam_source all = *sets[0].source;
    all.tables = NULL;
    all.table_count = 0;
    for (size_t s = 0; s < set_count; s++)
        for (size_t t = 0; t < sets[s].source->table_count; t++) {
            all.tables = pool_resize(owner, all.tables, all.table_count + 1, sizeof(loam_table *));
            if (!all.tables) return OUT_OF_MEMORY(ctx);
            all.tables[all.table_count++] = sets[s].source->tables[t];
        }
    return sheets_label(ctx, owner, &all, pooled->spectra, sheets, sheet_count, column, &pooled->groups);
}

static size_t add_component_columns(loam_table *table, size_t components)
{
    size_t first = table ? table->column_count : 0;
    for (size_t c = 0; c < components; c++) {
        char name[32];
        snprintf(name, sizeof name, "pc%zu", c + 1);
        table_add_column(table, name, false);
    }
    return first;
}

static loam_status put_scores(loam_context *ctx, const pooled_sets *pooled, const pca *model,
                              loam_table *table)
{
    SCOPED_POOL(scratch);
    const dense_kernels *dense = KERNELS(ctx, dense);
    const loam_spectra *spectra = pooled->spectra;
    size_t bands = model->columns, components = model->components, first = 0;
    double *scores = POOL_MATRIX(&scratch, double, spectra->count, components);
    double *residual = POOL_NEW(&scratch, double, bands);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(pca_scores(ctx, model, spectra->values, spectra->count, scores));
    for (size_t row = 0; row < spectra->count; row++, scores += components) {
        for (size_t j = 0; j < bands; j++) residual[j] = spectrum_at(spectra, row)[j] - model->mean[j];
        for (size_t c = 0; c < components; c++)
            dense->add_scaled(residual, -scores[c], model->loadings + c * bands, bands);
        table_put_text(table, row, "sample_id", spectra->ids[row]);
        table_put_text(table, row, "set", pooled->sets[row]);
        if (pooled->groups) table_put_text(table, row, "group", pooled->groups[row]);
        table_put_number(table, row, "q", dense->dot(residual, residual, bands));
        if (row == 0) first = add_component_columns(table, components);
        for (size_t c = 0; c < components; c++) table_set_number(table, row, first + c, scores[c]);
    }
    return LOAM_OK;
}

static void put_components(const spectral_grid *grid, const pca *model, loam_result *result)
{
    loam_table *variance = result_table(result, "variance"), *loadings = result_table(result, "loadings");
    for (size_t j = 0; j < grid->bands; j++) table_put_number(loadings, j, "position", grid->axis[j]);
    size_t first = add_component_columns(loadings, model->components);
    double cumulative = 0;
    for (size_t c = 0; c < model->components; c++) {
        double share = model->sd[c] * model->sd[c] / model->total_variance;
        cumulative += share;
        table_put_number(variance, c, "component", (double)(c + 1));
        table_put_number(variance, c, "variance_share", share);
        table_put_number(variance, c, "cumulative_share", cumulative);
        table_put_number(variance, c, "sd", model->sd[c]);
        for (size_t j = 0; j < grid->bands; j++)
            table_set_number(loadings, j, first + c, model->loadings[c * grid->bands + j]);
    }
}

/* Numbers each pair of set and group, and returns how many there are. */
static size_t number_parts(pool *owner, const pooled_sets *pooled, const char *const *groups, size_t *parts)
{
    name_index index = {.owner = owner};
    for (size_t row = 0; row < pooled->spectra->count && !owner->failed; row++) {
        const char *key =
            pool_printf(owner, "%s\n%s", pooled->sets[row], groups && groups[row] ? groups[row] : "");
        if (key) parts[row] = name_index_add(&index, key);
    }
    return index.count;
}

static loam_status put_means(loam_context *ctx, const pooled_sets *pooled, loam_table *table)
{
    SCOPED_POOL(scratch);
    const loam_spectra *spectra = pooled->spectra;
    const char *const *groups = pooled->groups;
    size_t *parts = POOL_NEW(&scratch, size_t, spectra->count), bands = spectra->grid.bands;
    size_t count = number_parts(&scratch, pooled, groups, parts);
    if (groups && count > MOST_MEANS) {
        note(ctx, "with more than %d groups, mean spectra are given by set only", MOST_MEANS);
        groups = NULL;
        count = number_parts(&scratch, pooled, groups, parts);
    }
    double *sums = POOL_MATRIX(&scratch, double, count, bands);
    size_t *sizes = POOL_NEW(&scratch, size_t, count), *members = POOL_NEW(&scratch, size_t, count);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < spectra->count; row++) {
        KERNELS(ctx, dense)->add_scaled(sums + parts[row] * bands, 1, spectrum_at(spectra, row), bands);
        sizes[parts[row]]++;
        members[parts[row]] = row;
    }
    for (size_t row = 0; row < count * bands; row++) {
        size_t part = row / bands;
        table_put_text(table, row, "set", pooled->sets[members[part]]);
        if (groups) table_put_text(table, row, "group", groups[members[part]]);
        table_put_number(table, row, "position", spectra->grid.axis[row % bands]);
        table_put_number(table, row, "mean", sums[row] / (double)sizes[part]);
    }
    return LOAM_OK;
}

loam_status loam_explore(loam_context *ctx, const loam_named_source *sets, size_t set_count,
                         const loam_table *const *sheets, size_t sheet_count, loam_options options,
                         loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    size_t wanted = DEFAULT_COMPONENTS;
    const char *group = option_text(options, "group");
    const steps *chain;
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_explore_options())));
    TRY(option_count(ctx, options, "components", 1, MOST_COMPONENTS, &wanted));
    TRY(study_steps(ctx, &scratch, options, &chain));
    if (!set_count) return FAIL(ctx, LOAM_ERROR_USAGE, "there are no spectra to explore");
    if (sheet_count && !group) return FAIL(ctx, LOAM_ERROR_USAGE, "--lab has no use here without --group");

    pooled_sets pooled;
    TRY(pool_sets(ctx, &scratch, chain, sets, set_count, &pooled));
    if (group) TRY(join_groups(ctx, &scratch, sets, set_count, sheets, sheet_count, group, &pooled));
    const loam_spectra *spectra = pooled.spectra;
    pca model;
    TRY(pca_fit(ctx, &scratch, spectra->values, spectra->count, spectra->grid.bands, wanted, &model));
    if (!model.components)
        return FAIL(ctx, LOAM_ERROR_INPUT, "principal components need at least 2 different spectra");
    if (model.components < wanted)
        note(ctx, "the spectra have only %zu principal component%s", model.components,
             plural(model.components));

    loam_result *result = result_new(&scratch);
    TRY(put_scores(ctx, &pooled, &model, result_table(result, "scores")));
    put_components(&spectra->grid, &model, result);
    TRY(put_means(ctx, &pooled, result_table(result, "means")));
    result_keep_spectra(result, &scratch, pooled.spectra);
    return result_finish(ctx, &scratch, result, out);
}
