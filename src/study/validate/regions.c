/* Each region predicted three ways: from the outside library, from that and the other regions, and from those
 * with more and more spikes of its own. */
#include "study/validate/regions.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "base/text.h"
#include "study/select/space.h"
#include "study/validate/figures.h"
#include "study/validate/sampling.h"

enum { FROM_OUTSIDE = 1, WITH_OTHER_REGIONS, WITH_SPIKES };
enum { LEAST_SCORED = 2 };

typedef struct {
    const char *name, *place;
    size_t *spikes; /* Rows of the library, in their order. */
} region;

typedef struct {
    validation *run;
    name_index names;
    region *regions;
    size_t *region_of; /* [row]; NOT_FOUND in the outside library. */
    size_t *scored_in; /* Likewise, and NOT_FOUND for a spike too. */
    soil_library scored;
    size_t outside_count, spikes;
} regional_study;

static bool is_listed(const char *name, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, list[i]) == 0) return true;
    return false;
}

static loam_status number_regions(loam_context *ctx, pool *owner, const scheme *plan, regional_study *study)
{
    const soil_library *library = &study->run->library;
    size_t rows = library->spectra->count, listed = plan->outside_count;
    const char *const *cells = library->labels[0], *const *outside = plan->outside;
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

static loam_status split_region(loam_context *ctx, pool *owner, regional_study *study, size_t number)
{
    SCOPED_POOL(scratch);
    const soil_library *library = &study->run->library;
    const char *name = study->names.names[number];
    region *area = &study->regions[number];
    *area = (region){name, pool_printf(owner, "region %s", name), POOL_NEW(owner, size_t, study->spikes)};
    size_t count = 0, *rows = POOL_NEW(&scratch, size_t, library->spectra->count);
    if (!rows || owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < library->spectra->count; row++)
        if (study->region_of[row] == number && has_every_value(library, row)) rows[count++] = row;
    if (study->spikes) TRY(choose_spikes(ctx, study, rows, count, area->spikes));
    for (size_t s = 0; s < study->spikes; s++) study->scored_in[area->spikes[s]] = NOT_FOUND;
    return LOAM_OK;
}

/* Into spikes and the samples to score. */
static loam_status split_regions(loam_context *ctx, pool *owner, regional_study *study, size_t held_out)
{
    const validation *run = study->run;
    size_t rows = run->library.spectra->count;
    study->regions = POOL_NEW(owner, region, study->names.count);
    study->scored_in = pool_copy(owner, study->region_of, rows, sizeof(size_t));
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(crew_agree(ctx, XXH3_64bits(study->region_of, rows * sizeof(size_t)), "list of regions"));
    for (size_t r = 0; r < study->names.count; r++) TRY(split_region(ctx, owner, study, r));
    sampling wanted = {study->scored_in, study->names.count, held_out, run->recipe.seed, 0};
    return sample_held_out(ctx, owner, &run->library, wanted, &study->scored);
}

static void list_spikes(const regional_study *study, loam_table *table)
{
    for (const region *area = study->regions; area < study->regions + study->names.count; area++)
        for (size_t s = 0; s < study->spikes; s++) {
            size_t row = table_next_row(table);
            table_put_text(table, row, "sample_id", study->run->library.spectra->ids[area->spikes[s]]);
            table_put_text(table, row, "region", area->name);
            table_put_number(table, row, "order", (double)(s + 1));
        }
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

typedef struct {
    size_t region;
    int strategy;
    size_t spikes;
} regional_trial;

static size_t outside_trials(const regional_study *study)
{
    return study->outside_count ? study->names.count : 0;
}

/* Trials with the same model follow each other, so that only one model is held at a time. */
static regional_trial trial_at(const regional_study *study, size_t index)
{
    if (index < outside_trials(study)) return (regional_trial){index, FROM_OUTSIDE, 0};
    index -= outside_trials(study);
    size_t spikes = index % (study->spikes + 1);
    return (regional_trial){index / (study->spikes + 1), spikes ? WITH_SPIKES : WITH_OTHER_REGIONS, spikes};
}

/* A method with no place for spikes has them added to its library. */
static size_t spikes_trained_on(const regional_study *study, regional_trial step)
{
    return study->run->recipe.method->takes_spikes ? 0 : step.spikes;
}

static loam_status train_for(loam_context *ctx, pool *owner, const regional_study *study, regional_trial step,
                             const loam_model **out)
{
    const region *area = &study->regions[step.region];
    size_t rows = study->run->library.spectra->count;
    bool *training = POOL_NEW(owner, bool, rows), outside = step.strategy == FROM_OUTSIDE;
    if (!training) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++)
        training[row] = outside ? study->region_of[row] == NOT_FOUND : study->region_of[row] != step.region;
    TRY(hold_groups_whole(ctx, study->run, training));
    for (size_t s = 0; s < spikes_trained_on(study, step); s++) training[area->spikes[s]] = true;
    return trial_train(ctx, owner, study->run, training, outside ? "the outside library" : area->place, out);
}

static loam_status predict_region(loam_context *ctx, const regional_study *study, regional_trial step,
                                  const loam_model *model)
{
    SCOPED_POOL(scratch);
    const region *area = &study->regions[step.region];
    size_t total = study->scored.spectra->count, scored = 0, *rows = POOL_NEW(&scratch, size_t, total);
    size_t sent = step.spikes - spikes_trained_on(study, step);
    if (!rows) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++)
        if (study->scored_in[row] == step.region && has_any_value(&study->scored, row)) rows[scored++] = row;
    memcpy(rows + scored, area->spikes, sent * sizeof *rows);
    soil_library samples;
    TRY(library_rows(ctx, &scratch, &study->scored, rows, scored + sent, &samples));
    loam_table *tags = table_new(&scratch, "tags");
    table_put_text(tags, 0, "region", area->name);
    table_put_number(tags, 0, "strategy", step.strategy);
    table_put_number(tags, 0, "spikes", (double)step.spikes);
    trial batch = {.samples = &samples,
                   .scored = scored,
                   .spikes = sent ? values_after(&scratch, &samples, scored) : NULL,
                   .tags = tags,
                   .place = area->place};
    return scratch.failed ? OUT_OF_MEMORY(ctx) : trial_predict(ctx, study->run, model, &batch);
}

static loam_status run_trials(loam_context *ctx, const regional_study *study)
{
    SCOPED_POOL(trained);
    const loam_model *model = NULL;
    size_t count = outside_trials(study) + study->names.count * (study->spikes + 1);
    crew_share own = crew_deal(ctx, count, &study->run->squad);
    for (size_t index = own.first; index < own.end; index++) {
        TRY(checkpoint(ctx, "Validating regions", index, own.end));
        regional_trial step = trial_at(study, index);
        if (!model || step.strategy == WITH_OTHER_REGIONS || spikes_trained_on(study, step)) {
            pool_free(&trained);
            TRY(train_for(ctx, &trained, study, step, &model));
        }
        TRY(predict_region(ctx, study, step, model));
    }
    pool_free(&trained);
    TRY(trials_collect(ctx, study->run));
    return checkpoint(ctx, "Validating regions", 1, 1);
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
    const loam_table *predictions = result_table(result, "predictions");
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

loam_status validate_regions(loam_context *ctx, validation *run, const scheme *plan)
{
    SCOPED_POOL(scratch);
    validation unsorted = *run;
    regional_study study = {.run = &unsorted, .names = {.owner = &scratch}, .spikes = plan->spikes};
    if (!(unsorted.result = result_new(&scratch))) return OUT_OF_MEMORY(ctx);
    TRY(number_regions(ctx, &scratch, plan, &study));
    TRY(check_sizes(ctx, &study));
    TRY(split_regions(ctx, &scratch, &study, plan->held_out));
    TRY(run_trials(ctx, &study));
    if (crew_place(ctx) != LEADER) return LOAM_OK;
    list_spikes(&study, result_table(run->result, "spikes"));
    for (size_t t = 0; t < loam_result_count(unsorted.result); t++) {
        const loam_table *rows = loam_result_table(unsorted.result, t);
        table_append_in_order(result_table(run->result, rows->name), rows, "region", &study.names);
    }
    return summarise(ctx, &study, run->result);
}
