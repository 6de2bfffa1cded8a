#include "model/recipe.h"

#include <stdint.h>
#include <string.h>

#include "base/name_index.h"
#include "base/text.h"
#include "loamspec/model.h"
#include "model/learner.h"
#include "model/working_grid.h"
#include "spectra/peaks.h"
#include "spectra/steps.h"

/* The first is the default. */
static const learner *const methods[] = {
    &auto_learner, &local_learner, &pls_learner, &bayes_learner, &line_learner,
};

enum { METHOD_COUNT = sizeof methods / sizeof(const learner *) };

static const loam_option_info train_options[] = {
    {"property", "A[,B...]", "The columns of the sheet to predict."},
    {"group", "COLUMN", "Samples that share a value here, such as a site, are held out together."},
    {"where", "COLUMN=VALUE", "Use only these rows of the sheet; != leaves rows out. May repeat."},
    {"method", "auto|local|pls|bayes|line",
     "auto (the default): a blend of several learners, weighted by cross-validation; local: weighted-average "
     "PLS of each sample's neighbours; pls: one global model; bayes: "
     "Bayesian regression; line: least squares on one peak."},
    {"preset", "summerauer2021|teickner2022", "A published recipe. Other options override it."},
    {"steps", "STEPS",
     "The pretreatment, such as resample:4000:600:16,savgol:2:2:17,msc; none; or auto, the default."},
    {"transform", "auto|none|sqrt|log",
     "The scale on which a property is modelled. auto, the default, takes the square root of a skewed one."},
    {"bounds", "LOW:HIGH|none",
     "Limits of predictions; either may be left empty. By default 0 if no library value is negative, and 100 "
     "for a percentage."},
    {"components", "FEWEST:MOST",
     "The PLS components that are averaged (local) or chosen from (pls); or one number."},
    {"pls", "standard|modified", "Whether PLS weights are covariances or correlations."},
    {"scale", NULL, "Divide bands by their sd before PLS. --scale=false undoes a preset's."},
    {"scale-on", "kept|all",
     "Whether steps and scaling learn from the samples with a value (the default) or from every spectrum "
     "given."},
    {"distance", "NAME", "moving-correlation:WINDOW, correlation, euclidean, cosine, pca[:N] or pls[:N]."},
    {"k", "SIZES",
     "Neighbours per sample: 100, 50,80,120 or 150:500:10. Of several, each batch gets the one that "
     "validates best."},
    {"threshold", "D", "Instead of --k, take the neighbours within this dissimilarity."},
    {"k-limits", "LEAST:MOST", "Bounds on the size of a neighbourhood under --threshold. Default 50:500."},
    {"family", "gaussian|beta|dirichlet",
     "The likelihood (bayes). beta keeps a property within its bounds, and dirichlet the sum of several."},
    {"prior", "normal:SD|horseshoe:RELEVANT",
     "The slopes' prior (bayes). horseshoe, the default, expects few to matter: 8 unless told."},
    {"chains", "N", "Markov chains (bayes). Default 4."},
    {"draws", "N", "Draws kept from each chain. Default 1000."},
    {"thin", "N", "Iterations for each draw. Default 2, and more if the chains have not converged."},
    {"no-refit", NULL, "Do not refit without each sample or group whose Pareto k is above 0.7 (bayes)."},
    {"keep-unconverged", NULL,
     "Keep a model whose chains have not converged, to look into it. Its predictions say so."},
    {"level", "SHARE", "The share of values that an interval should hold. Default 0.9."},
    {"remark", "TEXT",
     "A line that every prediction of the model carries, such as what it is not meant for."},
    {"seed", "N", "Starts the random numbers. Default 1."},
    {NULL, NULL, NULL},
};

/* The options that every method takes, written as learner.h says. */
static const char *const common_options[] = {
    "property=",     "group=",    "where=",  "method=", "preset=", "bounds=auto",
    "scale-on=kept", "level=0.9", "remark=", "seed=1",  NULL};

static const struct {
    const char *name;
    loam_options options;
} presets[] = {
    {"summerauer2021",
     (const char *const[]){"method=local", "steps=resample:4000:600:16,savgol:2:2:17,msc",
                           "distance=moving-correlation:71", "k=150:500:10", "components=5:30",
                           "pls=standard", "scale=true", "transform=none", NULL}},
    {"teickner2022",
     (const char *const[]){"method=bayes", ("steps=" PEAKS_RESAMPLE "," TEICKNER_BASELINE ",bin:20"),
                           "family=beta", "prior=horseshoe:8", "scale-on=all", "bounds=0:100", NULL}},
};

const loam_option_info *loam_train_options(void)
{
    return train_options;
}

/* The position of the option's value among `names`; `*out` is left alone if it was not given. */
static loam_status choose_name(loam_context *ctx, loam_options options, const char *option,
                               const char *const *names, size_t count, int *out)
{
    SCOPED_POOL(scratch);
    const char *choices = names[0];
    for (size_t i = 1; choices && i < count; i++) choices = pool_printf(&scratch, "%s|%s", choices, names[i]);
    return choices ? option_choice(ctx, options, option, choices, out) : OUT_OF_MEMORY(ctx);
}

loam_status recipe_find_preset(loam_context *ctx, loam_options options, loam_options *out)
{
    const char *names[COUNT_OF(presets)];
    for (size_t i = 0; i < COUNT_OF(presets); i++) names[i] = presets[i].name;
    int chosen = -1;
    TRY(choose_name(ctx, options, "preset", names, COUNT_OF(presets), &chosen));
    *out = chosen < 0 ? NULL : presets[chosen].options;
    return LOAM_OK;
}

static loam_status find_method(loam_context *ctx, loam_options options, const learner **out)
{
    const char *names[METHOD_COUNT];
    for (size_t i = 0; i < METHOD_COUNT; i++) names[i] = methods[i]->name;
    int chosen = 0;
    TRY(choose_name(ctx, options, "method", names, METHOD_COUNT, &chosen));
    *out = methods[chosen];
    return LOAM_OK;
}

/* The first of the given options that the method does not take, or NULL. */
static const char *foreign_option(const learner *method, loam_options given)
{
    for (const loam_option_info *info = train_options; info->name; info++)
        if (option_text(given, info->name) && !option_text(common_options, info->name) &&
            !option_text(method->options, info->name))
            return info->name;
    return NULL;
}

/* Without --method, options that the default does not take choose the one method that takes them all. */
static loam_status infer_method(loam_context *ctx, loam_options given, const learner **method)
{
    const char *foreign = foreign_option(*method, given), *names[METHOD_COUNT];
    if (!foreign) return LOAM_OK;
    size_t count = 0;
    for (size_t i = 0; i < METHOD_COUNT; i++)
        if (!foreign_option(methods[i], given)) names[count++] = (*method = methods[i])->name;
    SCOPED_POOL(scratch);
    if (count == 0)
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "no method takes --%s together with the other options; name one with --method", foreign);
    if (count > 1)
        return FAIL(ctx, LOAM_ERROR_USAGE,
                    "--%s does not apply to the default method; add --method with one of %s", foreign,
                    text_list(&scratch, names, count, count));
    note(ctx, "using --method %s, as --%s asks for it", names[0], foreign);
    return LOAM_OK;
}

/* Gives each option that the method takes its one value: the user's, else the preset's, else the default. */
static loam_status resolve(loam_context *ctx, pool *owner, loam_options given, loam_options preset,
                           model_recipe *recipe)
{
    loam_options defaults = options_join(owner, common_options, recipe->method->options);
    size_t condition_count, count = 0;
    const char **conditions = option_texts(owner, given, "where", &condition_count);
    const char **resolved = POOL_NEW(owner, const char *, COUNT_OF(train_options) + condition_count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (const loam_option_info *info = train_options; info->name; info++) {
        const char *value = option_text(given, info->name), *fallback = option_text(defaults, info->name);
        if (value && !fallback)
            return FAIL(ctx, LOAM_ERROR_USAGE, "--%s does not apply to --method %s", info->name,
                        recipe->method->name);
        if (!fallback || strcmp(info->name, "where") == 0) continue;
        if (!value && strcmp(info->name, "k") == 0 && option_text(given, "threshold")) continue;
        if (!value) value = option_text(preset, info->name);
        if (value && !*value) value = "true";
        if (!value) value = strcmp(info->name, "method") == 0 ? recipe->method->name : fallback;
        if (*value) resolved[count++] = pool_printf(owner, "%s=%s", info->name, value);
    }
    for (size_t i = 0; i < condition_count; i++)
        resolved[count++] = pool_printf(owner, "where=%s", conditions[i]);
    recipe->options = resolved;
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static loam_status list_properties(loam_context *ctx, pool *owner, const char *list, model_recipe *recipe)
{
    if (!list) return FAIL(ctx, LOAM_ERROR_USAGE, "name the column to predict with --property");
    size_t count;
    const char **names = text_split(owner, list, ',', &count);
    name_index distinct = {.owner = owner};
    for (size_t i = 0; names && i < count; i++) {
        if (!*names[i]) return FAIL(ctx, LOAM_ERROR_USAGE, "--property '%s' has an empty name in it", list);
        name_index_add(&distinct, names[i]);
    }
    recipe->properties = distinct.names;
    recipe->property_count = distinct.count;
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

/* A repeated --property adds to the list, where other options override. */
static loam_options merge_properties(pool *owner, loam_options options)
{
    size_t count;
    const char **lists = option_texts(owner, options, "property", &count);
    if (!lists || count < 2) return options;
    const char *merged = pool_printf(owner, "property=%s", lists[0]);
    for (size_t i = 1; merged && i < count; i++) merged = pool_printf(owner, "%s,%s", merged, lists[i]);
    return options_join(owner, options, (const char *[]){merged, NULL});
}

static loam_status plan_gathering(loam_context *ctx, pool *owner, model_recipe *recipe)
{
    const char *text = option_text(recipe->options, "steps");
    if (!text || strcmp(text, "auto") == 0) {
        recipe->gathering = (gather_request){.choose_grid = working_grid};
    } else {
        const steps *chain;
        TRY(steps_parse(ctx, owner, text, &chain));
        recipe->gathering = steps_gathering(chain);
    }
    recipe->gathering.needs_unit = true;
    recipe->gathering.grid.signal = LOAM_SIGNAL_ABSORBANCE;
    return LOAM_OK;
}

loam_status recipe_parse(loam_context *ctx, pool *owner, loam_options options, model_recipe *out)
{
    *out = (model_recipe){0};
    TRY(options_check(ctx, options, OPTION_GROUPS(train_options)));
    loam_options given = merge_properties(owner, options), preset;
    TRY(recipe_find_preset(ctx, given, &preset));
    TRY(find_method(ctx, option_text(given, "method") ? given : preset, &out->method));
    if (!preset && !option_text(given, "method")) TRY(infer_method(ctx, given, &out->method));
    TRY(resolve(ctx, owner, given, preset, out));
    TRY(list_properties(ctx, owner, option_text(out->options, "property"), out));

    int scale_on = 0;
    TRY(option_choice(ctx, out->options, "scale-on", "kept|all", &scale_on));
    TRY(option_count(ctx, out->options, "seed", 0, UINT32_MAX, &out->seed));
    out->scale_on_all = scale_on == 1;
    out->group = option_text(out->options, "group");
    TRY(property_check_options(ctx, out->options));
    TRY(read_level(ctx, out->options, NULL, &(double){0}));
    if (out->method->check) TRY(out->method->check(ctx, out->options));
    return plan_gathering(ctx, owner, out);
}

loam_status recipe_settle_steps(loam_context *ctx, pool *owner, const spectral_grid *grid,
                                model_recipe *recipe)
{
    size_t count = 0;
    while (recipe->options[count]) count++;
    const char **options = pool_copy(owner, recipe->options, count + 1, sizeof *options);
    for (size_t i = 0; options && i < count; i++)
        if (strcmp(options[i], "steps=auto") == 0)
            options[i] = pool_printf(owner, "steps=%s", default_steps(grid));
    recipe->options = options;
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}
