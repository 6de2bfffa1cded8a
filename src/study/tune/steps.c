/* `tune steps`: the candidates, rated side by side and ranked. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "loamspec/study.h"
#include "spectra/stretches.h"
#include "spectra/units.h"
#include "study/folds.h"
#include "study/tune/library.h"
#include "study/tune/rating.h"

enum { DEFAULT_COMPONENTS = 20, MOST_COMPONENTS = 100, MOST_FOLDS = 50, MOST_CANDIDATES = 10000 };
enum { WIDEST_WINDOW = 35, USUAL_BANDS = 300 };

const loam_option_info *loam_tune_steps_options(void)
{
    static const loam_option_info options[] = {
        {"property", "A[,B]", "The columns of the sheets to tune for. Samples need all of them."},
        {"candidate", "STEPS",
         "A chain to try; may repeat. Default: SNV, MSC and detrending, before and after first and second "
         "derivatives over 3 to 35 points."},
        {"first", "STEPS",
         "Steps that every candidate starts with. The default candidates start with a resample to at most "
         "300 "
         "bands."},
        {"components", "N", "Components of the PLS model. Default 20."},
        {"folds", "N", "Folds of the cross-validation. Default 10."},
        {"group", "COLUMN", "Hold samples of one group, such as a site, out together."},
        {"where", "COLUMN=VALUE", "Use only these rows of the sheets; may repeat."},
        SAMPLES_OPTION,
        {"seed", "N", "Seed of the folds and of --samples. Default 1."},
        {NULL, NULL, NULL},
    };
    return options;
}

typedef struct {
    const char *text; /* Without the shared first steps. */
    const steps *chain;
    size_t order;
    chain_rating rating;
} candidate;

typedef struct {
    loam_options options;
    const char *first;
    candidate *candidates;
    size_t count, folds;
    rating_data data;
} search;

static loam_status add_candidate(loam_context *ctx, pool *owner, search *job, const char *text)
{
    candidate *next = &job->candidates[job->count];
    *next = (candidate){.text = text, .order = job->count++};
    return text ? steps_parse(ctx, owner, text, &next->chain) : OUT_OF_MEMORY(ctx);
}

/* The grid of Summerauer et al. (2021), without windows that would leave under half of the bands. */
static loam_status add_usual_candidates(loam_context *ctx, pool *owner, search *job, size_t bands)
{
    static const char *const corrections[] = {"snv", "msc", "detrend:2", "snv,detrend:2"};
    TRY(add_candidate(ctx, owner, job, "none"));
    for (size_t c = 0; c < COUNT_OF(corrections); c++) TRY(add_candidate(ctx, owner, job, corrections[c]));
    for (size_t derivative = 1; derivative <= 2; derivative++)
        for (size_t window = 3; window <= min_size(WIDEST_WINDOW, bands / 2); window += 2) {
            const char *filter = pool_printf(owner, "savgol:%zu:2:%zu", derivative, window);
            TRY(add_candidate(ctx, owner, job, filter));
            for (size_t c = 0; c < COUNT_OF(corrections); c++) {
                TRY(add_candidate(ctx, owner, job, pool_printf(owner, "%s,%s", filter, corrections[c])));
                TRY(add_candidate(ctx, owner, job, pool_printf(owner, "%s,%s", corrections[c], filter)));
            }
        }
    return LOAM_OK;
}

/* A resample to round numbers within the scans; in the mid-infrared, within what every instrument covers. */
static const char *usual_first_step(pool *owner, const spectral_grid *grid)
{
    double low = axis_low(grid), high = axis_high(grid);
    bool wavenumbers = grid->unit == LOAM_AXIS_WAVENUMBER;
    if (wavenumbers && low < 2000 && high > 2000) {
        low = low <= 608 ? 600 : low;
        high = high >= 3992 ? 4000 : high;
    }
    if (high - low < USUAL_BANDS) return "none";
    double least = (high - low) / (USUAL_BANDS - 1), spacing = 1;
    least = fmax(least, (axis_high(grid) - axis_low(grid)) / (double)(grid->bands - 1));
    while (spacing < least) spacing *= 2;
    low = ceil(low);
    high = floor(high);
    return pool_printf(owner, "resample:%.0f:%.0f:%.0f", wavenumbers ? high : low, wavenumbers ? low : high,
                       spacing);
}

/* The chain that says how to read the scans: the shared steps, or a candidate if all start alike. */
static const char *gathering_steps(const search *job)
{
    if (job->first || !job->count) return job->first ? job->first : "none";
    gather_request first = steps_gathering(job->candidates[0].chain);
    for (size_t c = 1; c < job->count; c++) {
        gather_request other = steps_gathering(job->candidates[c].chain);
        if (!same_axis(&first.grid, &other.grid) || first.method != other.method) return "none";
        if (first.crop_low != other.crop_low || first.crop_high != other.crop_high) return "none";
    }
    return job->candidates[0].text;
}

static loam_status read_options(loam_context *ctx, pool *owner, loam_options options, search *job)
{
    *job = (search){.options = options,
                    .first = option_text(options, "first"),
                    .folds = DEFAULT_FOLDS,
                    .data.components = DEFAULT_COMPONENTS};
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_tune_steps_options())));
    TRY(option_count(ctx, options, "components", 1, MOST_COMPONENTS, &job->data.components));
    TRY(option_count(ctx, options, "folds", 2, MOST_FOLDS, &job->folds));
    size_t count;
    const char **texts = option_texts(owner, options, "candidate", &count);
    job->candidates = POOL_NEW(owner, candidate, MOST_CANDIDATES);
    if (!texts || !job->candidates) return OUT_OF_MEMORY(ctx);
    if (count > MOST_CANDIDATES)
        return FAIL(ctx, LOAM_ERROR_USAGE, "at most %d candidates can be tried at once", MOST_CANDIDATES);
    for (size_t c = 0; c < count; c++) TRY(add_candidate(ctx, owner, job, texts[c]));
    return LOAM_OK;
}

static loam_status load_library(loam_context *ctx, pool *owner, const library_inputs *inputs,
                                loam_options options, const search *job, model_recipe *recipe,
                                soil_library *out)
{
    static const loam_option_info shared[] = {
        {.name = "property"}, {.name = "group"}, {.name = "where"}, {.name = "seed"}, {0}};
    const char *own[] = {"method=pls", pool_printf(owner, "steps=%s", gathering_steps(job)), NULL};
    loam_options train = options_join(owner, own, options_select(owner, options, OPTION_GROUPS(shared)));
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(recipe_parse(ctx, owner, train, recipe));
    return load_tuning_library(ctx, owner, inputs, options, recipe, out);
}

/* Runs the shared first steps once, for all candidates. */
static loam_status prepare_spectra(loam_context *ctx, pool *owner, const loam_spectra *library,
                                   gather_request request, loam_source *new_source, search *job)
{
    loam_spectra *treated, *gathered;
    shelf learned = {.store = store_new(owner)};
    const steps *first;
    if (!job->first && !job->count) {
        job->first = usual_first_step(owner, &library->grid);
        if (!job->first) return OUT_OF_MEMORY(ctx);
        TRY(steps_parse(ctx, owner, job->first, &first));
        TRY(treat_alone(ctx, owner, first, library, &treated));
        library = treated;
    }
    if (!learned.store) return OUT_OF_MEMORY(ctx);
    TRY(steps_parse(ctx, owner, job->first ? job->first : "none", &first));
    TRY(steps_fit(ctx, owner, first, &learned, library, &treated));
    job->data.library = treated;
    if (!new_source) return LOAM_OK;

    request.grid = library->grid;
    request.library = library;
    TRY(load_new_spectra(ctx, owner, new_source, &request, job->options, &gathered));
    if (gathered->count < 3)
        return FAIL(ctx, LOAM_ERROR_INPUT, "the score needs at least 3 new samples, but has %zu",
                    gathered->count);
    TRY(steps_apply(ctx, owner, first, &learned, gathered, &treated));
    job->data.new_spectra = treated;
    return LOAM_OK;
}

static loam_status prepare_values(loam_context *ctx, pool *owner, const soil_library *library,
                                  bool folds_given, size_t seed, search *job)
{
    size_t rows = library->spectra->count, count = library->property_count;
    fold_plan folds;
    TRY(folds_deal(ctx, owner, library, job->folds, folds_given, seed, &folds));
    double *values = POOL_MATRIX(owner, double, rows, count), *sd = POOL_NEW(owner, double, count);
    double *errors = POOL_MATRIX(owner, double, job->count, count);
    size_t *sizes = POOL_NEW(owner, size_t, folds.count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < rows; row++)
        if (++sizes[folds.of_row[row]] + 2 > rows)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "cross-validation needs at least 2 samples outside each group");
    for (size_t p = 0; p < count; p++) {
        sd[p] = sd_of(library->values[p], rows);
        for (size_t row = 0; row < rows; row++) values[row * count + p] = library->values[p][row];
    }
    for (size_t c = 0; c < job->count; c++) job->candidates[c].rating.cv_rmse = errors + c * count;
    if (job->data.components >= rows) {
        job->data.components = rows - 1;
        note(ctx, "%zu samples allow only %zu components", rows, rows - 1);
    }
    job->data.property_count = count;
    job->data.values = values;
    job->data.sd = sd;
    job->data.folds = folds.of_row;
    job->data.fold_count = folds.count;
    return LOAM_OK;
}

static loam_status rate_candidate(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    search *job = shared;
    return rate_chain(ctx, &job->data, job->candidates[index].chain, &job->candidates[index].rating);
}

/* By score, and by cross-validated error where there is none. */
static int better_first(const void *a, const void *b)
{
    const candidate *left = a, *right = b;
    const chain_rating *x = &left->rating, *y = &right->rating;
    if (!isnan(x->score) != !isnan(y->score)) return isnan(x->score) ? 1 : -1;
    if (!isnan(x->score) && x->score != y->score) return x->score < y->score ? -1 : 1;
    if (x->cv_error != y->cv_error) return x->cv_error < y->cv_error ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static const char *whole_chain(pool *owner, const char *first, const char *rest)
{
    if (!first || strcmp(first, "none") == 0) return rest;
    return strcmp(rest, "none") == 0 ? first : pool_printf(owner, "%s,%s", first, rest);
}

static loam_status tabulate(loam_context *ctx, const search *job, const soil_library *library,
                            loam_table *table)
{
    for (size_t row = 0; row < job->count; row++) {
        SCOPED_POOL(scratch);
        const chain_rating *rating = &job->candidates[row].rating;
        table_put_number(table, row, "rank", (double)(row + 1));
        table_put_text(table, row, "steps", whole_chain(&scratch, job->first, job->candidates[row].text));
        if (job->data.new_spectra) {
            table_put_number(table, row, "score", rating->score);
            table_put_number(table, row, "q_mean", rating->q_mean);
            table_put_number(table, row, "q_over_range", rating->q_over_range);
        }
        table_put_number(table, row, "cv_error", rating->cv_error);
        for (size_t p = 0; p < library->property_count; p++) {
            const char *name = pool_printf(&scratch, "cv_rmse_%s", library->names[p]);
            if (scratch.failed) return OUT_OF_MEMORY(ctx);
            table_put_number(table, row, name, rating->cv_rmse[p]);
        }
        table_put_number(table, row, "cv_components", (double)rating->cv_components);
        table_put_number(table, row, "flawed", (double)rating->flawed);
    }
    return LOAM_OK;
}

loam_status loam_tune_steps(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                            size_t sheet_count, loam_source *new_spectra, loam_options options,
                            loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    search job;
    model_recipe recipe;
    soil_library library;
    library_inputs inputs = {.source = source, .sheets = sheets, .sheet_count = sheet_count};
    TRY(read_options(ctx, &scratch, options, &job));
    TRY(load_library(ctx, &scratch, &inputs, options, &job, &recipe, &library));
    recipe.gathering.library_stored_as = source->stored_as;
    TRY(prepare_spectra(ctx, &scratch, library.spectra, recipe.gathering, new_spectra, &job));
    if (!job.count) TRY(add_usual_candidates(ctx, &scratch, &job, job.data.library->grid.bands));
    TRY(prepare_values(ctx, &scratch, &library, option_text(options, "folds"), recipe.seed, &job));
    TRY(parallel_for(ctx, "Trying steps", job.count, rate_candidate, &job));

    qsort(job.candidates, job.count, sizeof *job.candidates, better_first);
    loam_result *result = result_new(&scratch);
    TRY(tabulate(ctx, &job, &library, result_table(result, "steps")));
    return result_finish(ctx, &scratch, result, out);
}
