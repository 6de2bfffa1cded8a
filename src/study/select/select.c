/* `select`: from the options and sheets to a table of chosen samples. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "formats/lab/join.h"
#include "loamspec/study.h"
#include "spectra/pretreatment.h"
#include "study/inputs.h"
#include "study/select/space.h"

#define METHODS "k-means|kennard-stone|duplex"
enum { K_MEANS, KENNARD_STONE, DUPLEX };
enum { MOST_WANTED = 10000000 };

const loam_option_info *loam_select_options(void)
{
    static const loam_option_info options[] = {
        {"n", "N", "How many samples to choose for calibration. Duplex adds as many for validation."},
        {"method", METHODS, "k-means, the default, takes typical samples; the others start at the extremes."},
        {"random", "N", "Also draw N samples at random, as an independent test set."},
        {"steps", "STEPS", "Pretreatments, such as resample:4000:600:16,snv. Default: none."},
        {"preset", "NAME", "Take the steps of this preset of train."},
        {"distance", "NAME",
         "pca (scaled scores that hold 99 % of the variance; the default of k-means), pca:N or euclidean "
         "(the "
         "default of the others). These also take cosine, correlation and moving-correlation:WINDOW."},
        {"group", "COLUMN", "Choose whole groups, such as profiles or sites."},
        {"analysed", "LAB.csv", "Samples listed here are analysed already: choose others, unlike them."},
        {"property", "COLUMN", "Count as analysed only the samples with a value in this column."},
        {"seed", "N", "Seed of the random choices. Default 1."},
        {NULL, NULL, NULL},
    };
    return options;
}

typedef struct {
    size_t wanted, random, seed;
    int method;
    distance measure;
    const steps *chain;
} settings;

static loam_status read_settings(loam_context *ctx, pool *owner, loam_options options, settings *out)
{
    *out = (settings){.method = K_MEANS};
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_select_options())));
    TRY(option_count(ctx, options, "n", 1, MOST_WANTED, &out->wanted));
    TRY(option_count(ctx, options, "random", 1, MOST_WANTED, &out->random));
    if (!out->wanted && !out->random)
        return FAIL(ctx, LOAM_ERROR_USAGE, "say how many samples to choose, with --n or --random");
    TRY(option_choice(ctx, options, "method", METHODS, &out->method));
    TRY(study_seed(ctx, options, &out->seed));

    const char *measure = option_text(options, "distance");
    out->measure.kind = out->method == K_MEANS ? DISTANCE_PCA : DISTANCE_EUCLIDEAN;
    if (measure) TRY(distance_parse(ctx, measure, &out->measure));
    if (out->measure.kind == DISTANCE_PLS)
        return FAIL(ctx, LOAM_ERROR_USAGE, "--distance pls needs laboratory values; to select, use pca");
    if (out->method == K_MEANS && out->measure.kind != DISTANCE_PCA &&
        out->measure.kind != DISTANCE_EUCLIDEAN)
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "k-means takes --distance pca, pca:N or euclidean; for '%s' use --method kennard-stone",
                    measure);
    return study_steps(ctx, owner, options, &out->chain);
}

/* The samples that can be trusted, and what the sheets say of them. */
typedef struct {
    loam_spectra *spectra;
    const char **groups; /* NULL without --group. */
    bool *analysed;
} candidates;

static loam_status join_sheets(loam_context *ctx, pool *owner, const loam_source *source,
                               const loam_table *const *sheets, size_t sheet_count, loam_options options,
                               candidates *set)
{
    const char *group = option_text(options, "group"), *property = option_text(options, "property");
    const char *name = option_text(options, "analysed");
    sheet_list rest;
    const loam_table *listed;
    TRY(sheets_set_apart(ctx, owner, sheets, sheet_count, name, &rest, &listed));
    if (name && !listed) return FAIL(ctx, LOAM_ERROR_USAGE, "--analysed: no sheet is called '%s'", name);
    if (rest.count && !group && !(property && !listed))
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "--lab has no use here without --group or --property; a list of "
                    "analysed samples goes to --analysed");
    if (group)
        TRY(sheets_label(ctx, owner, source, set->spectra, rest.list, rest.count, group, &set->groups));
    if (!listed && !property) return LOAM_OK;

    lab_request request = {.sheets = listed ? &listed : rest.list,
                           .sheet_count = listed ? 1 : rest.count,
                           .properties = &property,
                           .property_count = property != NULL,
                           .few_expected = true};
    lab_values joined;
    TRY(lab_join(ctx, owner, source, set->spectra, &request, &joined));
    for (size_t row = 0; row < set->spectra->count; row++)
        set->analysed[row] = property ? !isnan(joined.values[0][row]) : joined.matched[row];
    return LOAM_OK;
}

/* A bad scan is as far from the rest as can be, and would be chosen first. */
static void drop_flawed(loam_context *ctx, candidates *set)
{
    loam_spectra *spectra = set->spectra;
    if (!spectra->flaws) return;
    steps_note_flaws(ctx, spectra);
    size_t count = 0;
    for (size_t row = 0; row < spectra->count; row++) {
        if (spectra->flaws[row]) continue;
        if (set->groups) set->groups[count] = set->groups[row];
        set->analysed[count] = set->analysed[row];
        spectra->ids[count] = spectra->ids[row];
        memmove(spectrum_at(spectra, count++), spectrum_at(spectra, row),
                spectra->grid.bands * sizeof(double));
    }
    note(ctx, "%zu untrusted sample%s cannot be chosen", spectra->count - count,
         plural(spectra->count - count));
    spectra->count = count;
    spectra->flaws = NULL;
}

static loam_status check_enough(loam_context *ctx, const settings *asked, const candidates *set)
{
    size_t needed = asked->wanted * (asked->method == DUPLEX ? 2 : 1) + asked->random, analysed = 0;
    for (size_t row = 0; row < set->spectra->count; row++) analysed += set->analysed[row];
    size_t left = set->spectra->count - analysed;
    if (left < needed && analysed)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "that needs %zu samples, but %zu of the %zu count as analysed, which leaves %zu", needed,
                    analysed, set->spectra->count, left);
    if (left < needed)
        return FAIL(ctx, LOAM_ERROR_INPUT, "that needs %zu samples%s, but there %s %zu", needed,
                    asked->method == DUPLEX ? " (duplex chooses two sets of --n)" : "",
                    left == 1 ? "is" : "are", left);
    if (analysed) note(ctx, "%zu sample%s analysed already", analysed, analysed == 1 ? " is" : "s are");
    return LOAM_OK;
}

static loam_status draw_at_random(loam_context *ctx, const sample_space *space, const settings *asked,
                                  bool *taken, selection *drawn)
{
    SCOPED_POOL(scratch);
    size_t *order = POOL_NEW(&scratch, size_t, space->group_count);
    if (!order) return OUT_OF_MEMORY(ctx);
    random_stream random = random_start(asked->seed, 0);
    random_order(&random, order, space->group_count);
    for (size_t i = 0; i < space->group_count && drawn->count < asked->random; i++)
        for (size_t m = space->member_start[order[i]]; m < space->member_start[order[i] + 1]; m++)
            selection_take(space, space->members[m], taken, drawn);
    return LOAM_OK;
}

enum { CALIBRATION, VALIDATION, TEST, PURPOSES };
static const char *const purposes[] = {"calibration", "validation", "test"};

static loam_status choose(loam_context *ctx, pool *owner, const settings *asked, const candidates *set,
                          selection *chosen)
{
    size_t count = set->spectra->count;
    sample_space space;
    distance measure = asked->wanted ? asked->measure : (distance){.kind = DISTANCE_EUCLIDEAN};
    TRY(space_new(ctx, owner, set->spectra, measure, set->groups, &space));
    selection_request request = {.wanted = asked->wanted,
                                 .taken = pool_copy(owner, set->analysed, count, sizeof(bool)),
                                 .analysed = {.rows = POOL_NEW(owner, size_t, count)},
                                 .seed = asked->seed};
    for (size_t p = 0; p < PURPOSES; p++) chosen[p] = (selection){.rows = POOL_NEW(owner, size_t, count)};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row++)
        if (set->analysed[row]) request.analysed.rows[request.analysed.count++] = row;

    /* The test set comes first, so that it is a fair sample and not what the method left over. */
    TRY(draw_at_random(ctx, &space, asked, request.taken, &chosen[TEST]));
    if (!asked->wanted) return LOAM_OK;
    if (asked->method == K_MEANS) return select_k_means(ctx, &space, &request, chosen);
    return select_farthest(ctx, &space, &request, chosen, asked->method == DUPLEX ? 2 : 1);
}

static loam_status tabulate(loam_context *ctx, const settings *asked, const candidates *set,
                            const selection *chosen, loam_table *table)
{
    const size_t wanted[] = {asked->wanted, asked->method == DUPLEX ? asked->wanted : 0, asked->random};
    for (size_t p = 0; p < PURPOSES; p++) {
        if (wanted[p] && !chosen[p].count)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "no group is left for %s: at least 1 more group is needed, or fewer samples",
                        purposes[p]);
        if (chosen[p].count != wanted[p])
            note(ctx, "whole groups make %zu sample%s for %s, not %zu", chosen[p].count,
                 plural(chosen[p].count), purposes[p], wanted[p]);
        for (size_t i = 0; i < chosen[p].count; i++) {
            size_t row = table_next_row(table);
            table_put_text(table, row, "sample_id", set->spectra->ids[chosen[p].rows[i]]);
            table_put_text(table, row, "purpose", purposes[p]);
            table_put_number(table, row, "order", (double)(i + 1));
            if (set->groups) table_put_text(table, row, "group", set->groups[chosen[p].rows[i]]);
        }
    }
    return LOAM_OK;
}

loam_status loam_select(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                        size_t sheet_count, loam_options options, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    settings asked;
    TRY(read_settings(ctx, &scratch, options, &asked));
    candidates set = {0};
    pretreatment treatment;
    TRY(pretreatment_new(ctx, &scratch, asked.chain, &treatment));
    treatment.is_last = true;
    TRY(pretreat(ctx, &scratch, &treatment, source, &set.spectra));
    set.analysed = POOL_NEW(&scratch, bool, set.spectra->count);
    if (!set.analysed) return OUT_OF_MEMORY(ctx);
    TRY(join_sheets(ctx, &scratch, source, sheets, sheet_count, options, &set));
    drop_flawed(ctx, &set);
    TRY(check_enough(ctx, &asked, &set));

    selection chosen[PURPOSES];
    TRY(choose(ctx, &scratch, &asked, &set, chosen));
    loam_result *result = result_new(&scratch);
    TRY(tabulate(ctx, &asked, &set, chosen, result_table(result, "selection")));
    result_keep_spectra(result, &scratch, set.spectra);
    return result_finish(ctx, &scratch, result, out);
}
