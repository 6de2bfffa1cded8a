/* `tune window`: the window whose nearest neighbours differ least in their properties. */
#include <math.h>

#include "base/statistics.h"
#include "loamspec/study.h"
#include "study/tune/library.h"
#include "study/tune/nearest.h"

const loam_option_info *loam_tune_window_options(void)
{
    static const loam_option_info options[] = {
        {"property", "A[,B]", "The columns of the sheets to tune for. Samples need all of them."},
        {"windows", "LIST", "Odd numbers of bands, as 11,21 or FROM:TO:STEP. Default 31:121:10."},
        {"steps", "STEPS", "Pretreatments. Default: those of train --method local."},
        {"preset", "NAME", "Take the steps of this preset of train."},
        {"group", "COLUMN", "Take each sample's neighbour from another group, such as another site."},
        {"where", "COLUMN=VALUE", "Use only these rows of the sheets; may repeat."},
        SAMPLES_OPTION,
        {"seed", "N", "Seed of --samples. Default 1."},
        {NULL, NULL, NULL},
    };
    return options;
}

typedef struct {
    soil_library library;
    loam_spectra *treated;
    const size_t *groups;
    size_t *windows, window_count;
    neighbour *nearest; /* [window][row] */
} window_search;

static loam_status read_windows(loam_context *ctx, pool *owner, loam_options options, window_search *job)
{
    TRY(option_counts(ctx, owner, (const char *[]){"windows=31:121:10", NULL}, "windows", &job->windows,
                      &job->window_count));
    TRY(option_counts(ctx, owner, options, "windows", &job->windows, &job->window_count));
    for (size_t w = 0; w < job->window_count; w++)
        if (job->windows[w] < 3 || job->windows[w] % 2 == 0)
            return FAIL(ctx, LOAM_ERROR_USAGE, "--windows takes odd numbers from 3, not %zu",
                        job->windows[w]);
    return LOAM_OK;
}

static loam_status drop_wide_windows(loam_context *ctx, window_search *job)
{
    size_t bands = job->treated->grid.bands, fitting = 0;
    while (fitting < job->window_count && job->windows[fitting] <= bands) fitting++;
    if (!fitting)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "a window of %zu needs as many bands, but the steps leave %zu; "
                    "give smaller --windows",
                    job->windows[0], bands);
    if (fitting < job->window_count)
        note(ctx, "windows above the %zu bands that the steps leave are dropped", bands);
    job->window_count = fitting;
    return LOAM_OK;
}

static loam_status prepare(loam_context *ctx, pool *owner, const library_inputs *inputs, loam_options options,
                           window_search *job)
{
    static const loam_option_info shared[] = {{.name = "property"}, {.name = "steps"}, {.name = "group"},
                                              {.name = "where"},    {.name = "seed"},  {0}};
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_tune_window_options())));
    TRY(read_windows(ctx, owner, options, job));
    loam_options preset;
    TRY(recipe_find_preset(ctx, options, &preset));
    loam_options train =
        options_join(owner, (const char *[]){"method=local", NULL},
                     options_select(owner, options_join(owner, preset, options), OPTION_GROUPS(shared)));
    if (owner->failed) return OUT_OF_MEMORY(ctx);

    model_recipe recipe;
    const steps *chain;
    TRY(recipe_parse(ctx, owner, train, &recipe));
    TRY(load_tuning_library(ctx, owner, inputs, options, &recipe, &job->library));
    TRY(recipe_settle_steps(ctx, owner, &job->library.spectra->grid, &recipe));
    TRY(study_steps(ctx, owner, recipe.options, &chain));
    TRY(treat_alone(ctx, owner, chain, job->library.spectra, &job->treated));
    steps_note_flaws(ctx, job->treated);
    size_t group_count;
    job->groups = number_groups(owner, job->library.groups, job->treated->count, &group_count);
    if (!job->groups) return OUT_OF_MEMORY(ctx);
    if (group_count < 2)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "neighbours from another group need at least 2 groups, but there is 1");
    return drop_wide_windows(ctx, job);
}

/* Puts a row, and gives the root mean square difference over the properties, each divided by its sd. */
static loam_status rate_window(loam_context *ctx, const window_search *job, size_t index, loam_table *table,
                               double *overall)
{
    SCOPED_POOL(scratch);
    const soil_library *library = &job->library;
    size_t rows = job->treated->count;
    const neighbour *nearest = job->nearest + index * rows;
    table_put_number(table, index, "window", (double)job->windows[index]);
    double sum = 0;
    for (size_t p = 0; p < library->property_count; p++) {
        const double *values = library->values[p];
        const char *name = pool_printf(&scratch, "rmsd_%s", library->names[p]);
        if (!name) return OUT_OF_MEMORY(ctx);
        double squares = 0;
        for (size_t row = 0; row < rows; row++) squares += pow(values[row] - values[nearest[row].row], 2);
        table_put_number(table, index, name, sqrt(squares / (double)rows));
        sum += squares / pow(sd_of(values, rows), 2);
    }
    *overall = sqrt(sum / (double)(rows * library->property_count));
    table_put_number(table, index, "rmsd_standardised", *overall);
    return LOAM_OK;
}

loam_status loam_tune_window(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                             size_t sheet_count, loam_options options, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    window_search job;
    library_inputs inputs = {.source = source, .sheets = sheets, .sheet_count = sheet_count};
    TRY(prepare(ctx, &scratch, &inputs, options, &job));
    job.nearest = POOL_NEW(&scratch, neighbour, job.window_count * job.treated->count);
    if (!job.nearest) return OUT_OF_MEMORY(ctx);
    TRY(nearest_by_windows(ctx, job.treated, job.groups, job.windows, job.window_count, job.nearest));

    loam_result *result = result_new(&scratch);
    loam_table *table = result_table(result, "windows");
    size_t best = 0;
    double least = INFINITY, error;
    for (size_t w = 0; w < job.window_count; w++) {
        TRY(rate_window(ctx, &job, w, table, &error));
        if (error >= least) continue;
        least = error;
        best = w;
    }
    for (size_t w = 0; w < job.window_count; w++)
        table_put_text(table, w, "chosen", w == best ? "yes" : "no");
    return result_finish(ctx, &scratch, result, out);
}
