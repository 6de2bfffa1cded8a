/* Each region predicted three ways: from the outside library, from that and the other regions, and from those
 * with more and more spikes of its own. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "study/inputs.h"
#include "study/select/space.h"
#include "study/validate/figures.h"
#include "study/validate/trial.h"

enum { FROM_OUTSIDE = 1, WITH_OTHER_REGIONS, WITH_SPIKES };
enum { LEAST_SCORED = 2 };

typedef struct {
    const validation *run;
    name_index names;
    size_t *region_of; /* [row]; NOT_FOUND in the outside library. */
    size_t outside_count, spikes;
    const loam_model *outside_model;
    size_t done, total;
} regional_study;

typedef struct {
    size_t number;
    const char *place;
    size_t *rows; /* The library's rows to score, and after them the spikes in their order. */
    size_t scored;
} region;

static bool is_listed(const char *name, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, list[i]) == 0) return true;
    return false;
}

static loam_status number_regions(loam_context *ctx, pool *owner, const char *const *cells,
                                  regional_study *study)
{
    const soil_library *library = &study->run->library;
    size_t rows = library->spectra->count, listed;
    const char **outside = option_texts(owner, study->run->options, "outside", &listed);
    name_index all = {.owner = owner};
    study->region_of = POOL_NEW(owner, size_t, rows);
    for (size_t row = 0; row < rows && !owner->failed; row++) {
        bool inside = cells[row] && !is_listed(cells[row], outside, listed);
        if (cells[row]) name_index_add(&all, cells[row]);
        study->region_of[row] = inside ? name_index_add(&study->names, cells[row]) : NOT_FOUND;
        study->outside_count += !inside && has_any_value(library, row);
    }
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < listed; i++)
        if (name_index_find(&all, outside[i]) == NOT_FOUND)
            return FAIL(ctx, LOAM_ERROR_INPUT, "--outside: there is no region '%s'; %s", outside[i],
                        text_advice(owner, outside[i], all.names, all.count));
    if (study->names.count + (study->outside_count > 0) < 2)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "this needs at least 2 regions, or 1 and an outside library of samples without a region; "
                    "there %s %zu region%s and %zu such samples",
                    study->names.count == 1 ? "is" : "are", study->names.count, plural(study->names.count),
                    study->outside_count);
    if (!study->outside_count)
        note(ctx,
             "every sample has a region, so there is no outside library and no strategy 1; see --outside");
    return LOAM_OK;
}

/* Spikes are chosen among the samples that have every property. */
static loam_status check_sizes(loam_context *ctx, const regional_study *study)
{
    SCOPED_POOL(scratch);
    const soil_library *library = &study->run->library;
    size_t *sizes = POOL_NEW(&scratch, size_t, study->names.count);
    if (!sizes) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < library->spectra->count; row++)
        if (study->region_of[row] != NOT_FOUND) sizes[study->region_of[row]] += has_every_value(library, row);
    size_t smallest = 0;
    for (size_t r = 0; r < study->names.count; r++)
        if (sizes[r] < sizes[smallest]) smallest = r;
    if (sizes[smallest] >= study->spikes + LEAST_SCORED) return LOAM_OK;
    return FAIL(
        ctx, LOAM_ERROR_INPUT,
        "region '%s' has %zu sample%s with every property, and needs %zu: %zu spikes and %d to score; "
        "merge regions or lower --spikes",
        study->names.names[smallest], sizes[smallest], plural(sizes[smallest]), study->spikes + LEAST_SCORED,
        study->spikes, LEAST_SCORED);
}

/* From the region's spectra alone, as `select` would with the same steps. */
static loam_status choose_spikes(loam_context *ctx, const regional_study *study, const size_t *rows,
                                 size_t count, size_t *spikes)
{
    SCOPED_POOL(scratch);
    model_recipe recipe = study->run->recipe;
    loam_spectra *spectra = spectra_rows(&scratch, study->run->library.spectra, rows, count), *treated;
    selection_request request = {
        .wanted = study->spikes, .taken = POOL_NEW(&scratch, bool, count), .seed = recipe.seed};
    selection chosen = {.rows = POOL_NEW(&scratch, size_t, count)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    const steps *chain;
    sample_space space;
    TRY(recipe_settle_steps(ctx, &scratch, &spectra->grid, &recipe));
    TRY(study_steps(ctx, &scratch, recipe.options, &chain));
    TRY(treat_alone(ctx, &scratch, chain, spectra, &treated));
    TRY(space_new(ctx, &scratch, treated, (distance){.kind = DISTANCE_PCA}, NULL, &space));
    TRY(select_k_means(ctx, &space, &request, &chosen));
    for (size_t i = 0; i < chosen.count; i++) spikes[i] = rows[chosen.rows[i]];
    return LOAM_OK;
}

static loam_status split_region(loam_context *ctx, pool *owner, const regional_study *study, size_t number,
                                loam_table *spike_list, region *out)
{
    const soil_library *library = &study->run->library;
    size_t total = library->spectra->count, count = 0, spikes[MOST_SPIKES] = {0};
    *out = (region){.number = number,
                    .place = pool_printf(owner, "region %s", study->names.names[number]),
                    .rows = POOL_NEW(owner, size_t, total)};
    bool *is_spike = POOL_NEW(owner, bool, total);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++)
        if (study->region_of[row] == number && has_every_value(library, row)) out->rows[count++] = row;
    if (study->spikes) TRY(choose_spikes(ctx, study, out->rows, count, spikes));
    for (size_t s = 0; s < study->spikes; s++) {
        size_t row = table_next_row(spike_list);
        table_put_text(spike_list, row, "sample_id", library->spectra->ids[spikes[s]]);
        table_put_text(spike_list, row, "region", study->names.names[number]);
        table_put_number(spike_list, row, "order", (double)(s + 1));
        is_spike[spikes[s]] = true;
    }
    for (size_t row = 0; row < total; row++)
        if (study->region_of[row] == number && has_any_value(library, row) && !is_spike[row])
            out->rows[out->scored++] = row;
    memcpy(out->rows + out->scored, spikes, study->spikes * sizeof *spikes);
    return LOAM_OK;
}

/* The measured values of the samples after the first `scored`, and NaN for those. */
static double **values_after(pool *owner, const soil_library *samples, size_t scored)
{
    double **values = POOL_NEW(owner, double *, samples->property_count);
    for (size_t p = 0; values && p < samples->property_count; p++) {
        values[p] = pool_copy(owner, samples->values[p], samples->spectra->count, sizeof(double));
        for (size_t i = 0; values[p] && i < scored; i++) values[p][i] = NAN;
    }
    return values;
}

static loam_status predict_region(loam_context *ctx, regional_study *study, const region *area,
                                  const loam_model *model, int strategy, size_t spikes)
{
    SCOPED_POOL(scratch);
    size_t sent = study->run->recipe.method->takes_spikes ? spikes : 0;
    soil_library samples;
    TRY(checkpoint(ctx, "Validating regions", study->done++, study->total));
    TRY(library_rows(ctx, &scratch, &study->run->library, area->rows, area->scored + sent, &samples));
    loam_table *tags = table_new(&scratch, "tags");
    table_put_text(tags, 0, "region", study->names.names[area->number]);
    table_put_number(tags, 0, "strategy", strategy);
    table_put_number(tags, 0, "spikes", (double)spikes);
    trial batch = {.samples = &samples,
                   .scored = area->scored,
                   .spikes = sent ? values_after(&scratch, &samples, area->scored) : NULL,
                   .tags = tags,
                   .place = area->place};
    return scratch.failed ? OUT_OF_MEMORY(ctx) : trial_predict(ctx, study->run, model, &batch);
}

static loam_status study_region(loam_context *ctx, regional_study *study, size_t number,
                                loam_table *spike_list)
{
    SCOPED_POOL(scratch);
    const validation *run = study->run;
    region area;
    TRY(split_region(ctx, &scratch, study, number, spike_list, &area));
    if (study->outside_model) TRY(predict_region(ctx, study, &area, study->outside_model, FROM_OUTSIDE, 0));

    bool *training = POOL_NEW(&scratch, bool, run->library.spectra->count);
    if (!training) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < run->library.spectra->count; row++)
        training[row] = study->region_of[row] != number;
    TRY(hold_groups_whole(ctx, run, training));
    const loam_model *model;
    TRY(trial_train(ctx, &scratch, run, training, area.place, &model));
    TRY(predict_region(ctx, study, &area, model, WITH_OTHER_REGIONS, 0));
    for (size_t spikes = 1; spikes <= study->spikes; spikes++) {
        SCOPED_POOL(retrained);
        /* A method with no place for spikes has them added to its library. */
        training[area.rows[area.scored + spikes - 1]] = true;
        if (!run->recipe.method->takes_spikes)
            TRY(trial_train(ctx, &retrained, run, training, area.place, &model));
        TRY(predict_region(ctx, study, &area, model, WITH_SPIKES, spikes));
    }
    return LOAM_OK;
}

static loam_status train_outside(loam_context *ctx, pool *owner, regional_study *study)
{
    size_t rows = study->run->library.spectra->count;
    bool *training = POOL_NEW(owner, bool, rows);
    if (!training) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++) training[row] = study->region_of[row] == NOT_FOUND;
    TRY(hold_groups_whole(ctx, study->run, training));
    return trial_train(ctx, owner, study->run, training, "the outside library", &study->outside_model);
}

/* The figures with no spikes and with all of them, and only the columns that fit on a screen. */
static loam_status put_strategies(loam_context *ctx, const loam_table *figures, size_t most,
                                  loam_table *table)
{
    static const char *const shown[] = {"property", "region", "strategy", "spikes", "n",
                                        "rmse",     "bias",   "mae",      "r2",     "rpiq",
                                        "coverage", "width",  "nn_rmse"};
    TRY(table_status(ctx, figures));
    const double *spikes = loam_table_numbers(figures, loam_table_find(figures, "spikes"));
    for (size_t from = 0, row = 0; from < figures->rows; from++) {
        if (spikes[from] > 0 && spikes[from] < (double)most) continue;
        for (size_t i = 0; i < COUNT_OF(shown); i++) {
            size_t column = loam_table_find(figures, shown[i]);
            if (column < figures->column_count) copy_cell(figures, from, column, table, row);
        }
        row++;
    }
    return LOAM_OK;
}

static loam_status summarise(loam_context *ctx, const regional_study *study, loam_result *result)
{
    const loam_table *predictions = study->run->predictions;
    loam_table *figures = result_table(result, "figures");
    TRY(summarise_by(ctx, predictions, (const char *[]){"property", "region", "strategy", "spikes", NULL},
                     true, figures));
    size_t pooled = table_next_row(figures);
    if (study->names.count > 1)
        TRY(summarise_by(ctx, predictions, (const char *[]){"property", "strategy", "spikes", NULL}, true,
                         figures));
    for (size_t row = pooled; row < table_next_row(figures); row++)
        table_put_text(figures, row, "region", "(all)");
    return put_strategies(ctx, figures, study->spikes, result_table(result, "strategies"));
}

loam_status validate_regions(loam_context *ctx, const validation *run, const char *const *regions,
                             loam_result *result)
{

    SCOPED_POOL(scratch);
    regional_study study = {.run = run, .names = {.owner = &scratch}, .spikes = DEFAULT_SPIKES};

    TRY(option_count(ctx, run->options, "spikes", 0, MOST_SPIKES, &study.spikes));
    TRY(number_regions(ctx, &scratch, regions, &study));
    TRY(check_sizes(ctx, &study));
    if (study.outside_count) TRY(train_outside(ctx, &scratch, &study));
    study.total = study.names.count * (study.spikes + 1 + (study.outside_count > 0));
    for (size_t r = 0; r < study.names.count; r++)
        TRY(study_region(ctx, &study, r, result_table(result, "spikes")));
    TRY(checkpoint(ctx, "Validating regions", 1, 1));
    return summarise(ctx, &study, result);
}
