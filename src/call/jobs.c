/* Each job hands a call's inputs and options to one public function. */
#include <string.h>

#include "base/text.h"
#include "call/call.h"
#include "model/model.h"

/* What most jobs start from. */
typedef struct {
    loam_source *source;
    call_sheets sheets;
    loam_options options; /* The job's own, without those of reading. */
} arguments;

static loam_status own_options(loam_call *call, loam_options *out)
{
    const loam_option_info *tables[MOST_JOB_OPTIONS + 1] = {NULL};
    for (size_t t = 0; t < MOST_JOB_OPTIONS && call->job->options[t]; t++)
        tables[t] = call->job->options[t]();
    *out = options_select(&call->memory, call->options, tables);
    return *out ? LOAM_OK : OUT_OF_MEMORY(call->ctx);
}

static loam_status open_arguments(loam_call *call, const char *sheet_role, arguments *out)
{
    *out = (arguments){0};
    TRY(role_sheets(call, sheet_role, &out->sheets));
    TRY(option_sheet(call, "folds", &out->sheets));
    TRY(option_sheet(call, "analysed", &out->sheets));
    TRY(needed_source(call, &out->source));
    return own_options(call, &out->options);
}

static size_t count_role(loam_call *call, const char *role)
{
    size_t count = 0;
    for (const call_input *input = call->inputs; input; input = input->next)
        count += !strcmp(input->role, role);
    return count;
}

static loam_status run_read(loam_call *call)
{
    arguments a;
    TRY(open_arguments(call, "lab", &a));
    return loam_source_load(call->ctx, a.source, a.options, &call->spectra);
}

static const loam_option_info *steps_options(void)
{
    static const loam_option_info options[] = {
        {"steps", "STEPS", "Steps in order, such as resample:4000:600:16,savgol:2:2:17,msc."},
        {NULL, NULL, NULL}};
    return options;
}

static loam_status run_preprocess(loam_call *call)
{
    loam_source *source, *library;
    TRY(needed_source(call, &source));
    TRY(optional_source(call, "fit-on", &library));
    return loam_preprocess(call->ctx, source, option_text(call->options, "steps"), library, &call->spectra);
}

static loam_status run_fit_steps(loam_call *call)
{
    loam_source *source;
    TRY(needed_source(call, &source));
    return loam_steps_fit(call->ctx, source, option_text(call->options, "steps"), &call->result);
}

static loam_status run_apply_steps(loam_call *call)
{
    arguments a;
    TRY(open_arguments(call, "learned", &a));
    if (a.sheets.count != 1) return FAIL(call->ctx, LOAM_ERROR_USAGE, "fit the steps first");
    return loam_steps_apply(call->ctx, a.source, option_text(a.options, "steps"), a.sheets.list[0],
                            &call->spectra);
}

static loam_status run_describe(loam_call *call)
{
    const loam_model *model;
    loam_source *source;
    TRY(optional_source(call, "spectra", &source));
    if (source) return loam_source_describe(call->ctx, source, &call->result);
    TRY(needed_model(call, &model));
    return loam_model_describe(call->ctx, model, &call->result);
}

static loam_status run_train(loam_call *call)
{
    arguments a;
    TRY(open_arguments(call, "lab", &a));
    return loam_train(call->ctx, a.source, a.sheets.list, a.sheets.count, a.options, &call->model);
}

static loam_status run_extend(loam_call *call)
{
    const loam_model *old;
    arguments a;
    TRY(needed_model(call, &old));
    TRY(open_arguments(call, "lab", &a));
    return loam_extend(call->ctx, old, a.source, a.sheets.list, a.sheets.count, a.options, &call->model,
                       &call->result);
}

static loam_status only_path(loam_call *call, const char *role, const char **out)
{
    const call_input *input = input_with_role(call->inputs, role);
    if (!input || input->path_count != 1)
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "%s needs the path of one file", call->job->name);
    *out = input->paths[0];
    return LOAM_OK;
}

static loam_status run_load(loam_call *call)
{
    const char *path;
    TRY(only_path(call, "model", &path));
    return loam_model_load(call->ctx, path, &call->model);
}

static loam_status run_save(loam_call *call)
{
    const char *path;
    const loam_model *model;
    TRY(only_path(call, "output", &path));
    TRY(needed_model(call, &model));
    return loam_model_save(call->ctx, model, path);
}

static loam_status run_library(loam_call *call)
{
    const loam_model *model;
    TRY(needed_model(call, &model));
    const loam_spectra *library = model->library.spectra;
    SCOPED_POOL(scratch);
    loam_spectra *copy = spectra_like(&scratch, library, &library->grid);
    if (!copy) return OUT_OF_MEMORY(call->ctx);
    call->spectra = pool_disown(&scratch, copy);
    memcpy(call->spectra->values, library->values, library->count * library->grid.bands * sizeof(double));
    return LOAM_OK;
}

static loam_status run_predict(loam_call *call)
{
    const loam_model *model;
    arguments a;
    TRY(needed_model(call, &model));
    TRY(open_arguments(call, "spike", &a));
    return loam_predict(call->ctx, model, a.source, a.sheets.list, a.sheets.count, a.options, &call->result);
}

static loam_status run_validate(loam_call *call)
{
    arguments a;
    loam_source *test;
    call_sheets test_sheets = {0};
    TRY(open_arguments(call, "lab", &a));
    TRY(optional_source(call, "test", &test));
    TRY(role_sheets(call, "test-lab", &test_sheets));
    if (!test && test_sheets.count)
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "--test-lab needs the scans too, with --test");
    if (!test)
        return loam_validate(call->ctx, a.source, a.sheets.list, a.sheets.count, a.options, &call->result);
    if (!test_sheets.count && !input_with_role(call->inputs, "test")->table) test_sheets = a.sheets;
    return loam_validate_on(call->ctx, a.source, a.sheets.list, a.sheets.count, test, test_sheets.list,
                            test_sheets.count, a.options, &call->result);
}

static loam_status run_tune_steps(loam_call *call)
{
    arguments a;
    loam_source *new_spectra;
    TRY(open_arguments(call, "lab", &a));
    TRY(optional_source(call, "new", &new_spectra));
    return loam_tune_steps(call->ctx, a.source, a.sheets.list, a.sheets.count, new_spectra, a.options,
                           &call->result);
}

static loam_status run_tune_window(loam_call *call)
{
    arguments a;
    TRY(open_arguments(call, "lab", &a));
    return loam_tune_window(call->ctx, a.source, a.sheets.list, a.sheets.count, a.options, &call->result);
}

static loam_status run_select(loam_call *call)
{
    arguments a;
    TRY(open_arguments(call, "lab", &a));
    return loam_select(call->ctx, a.source, a.sheets.list, a.sheets.count, a.options, &call->result);
}

static loam_status run_explore(loam_call *call)
{
    loam_named_source *sets = POOL_NEW(&call->memory, loam_named_source, count_role(call, "spectra"));
    if (!sets) return OUT_OF_MEMORY(call->ctx);
    size_t count = 0;
    for (call_input *input = call->inputs; (input = input_with_role(input, "spectra")); input = input->next) {
        sets[count].name = input->name;
        TRY(input_source(call, input, &sets[count++].source));
    }
    if (count == 0) return FAIL(call->ctx, LOAM_ERROR_USAGE, "explore needs spectra");
    arguments a = {0};
    TRY(role_sheets(call, "lab", &a.sheets));
    TRY(own_options(call, &a.options));
    return loam_explore(call->ctx, sets, count, a.sheets.list, a.sheets.count, a.options, &call->result);
}

static loam_status run_peaks(loam_call *call)
{
    arguments a;
    TRY(open_arguments(call, "lab", &a));
    return loam_peaks(call->ctx, a.source, a.options, &call->result);
}

static loam_status run_check(loam_call *call)
{
    arguments a;
    TRY(open_arguments(call, "lab", &a));
    return loam_check(call->ctx, a.source, a.options, &call->result);
}

static loam_status run_compare(loam_call *call)
{
    size_t room = count_role(call, "model"), count = 0;
    const loam_model **models = POOL_NEW(&call->memory, const loam_model *, room);
    const char **names = POOL_NEW(&call->memory, const char *, room);
    if (!models || !names) return OUT_OF_MEMORY(call->ctx);
    for (call_input *input = call->inputs; (input = input_with_role(input, "model")); input = input->next) {
        names[count] = input->name;
        TRY(input_model(call, input, &models[count++]));
    }
    if (count == 0) return FAIL(call->ctx, LOAM_ERROR_USAGE, "compare needs models");
    return loam_compare(call->ctx, models, names, count, &call->result);
}

static loam_status run_draws(loam_call *call)
{
    const loam_model *model;
    loam_source *source;
    TRY(needed_model(call, &model));
    TRY(optional_source(call, "spectra", &source));
    return loam_draws(call->ctx, model, source, &call->result);
}

static const loam_option_info *listing_options(void)
{
    static const loam_option_info options[] = {{"of", "JOB", "The job whose options to list."},
                                               {NULL, NULL, NULL}};
    return options;
}

static loam_status run_options(loam_call *call)
{
    const call_job *job;
    const char *name = option_text(call->options, "of");
    TRY(find_job(call->ctx, name ? name : "", &job));
    const loam_option_info *tables[OPTION_TABLES];
    job_option_tables(job, tables);
    SCOPED_POOL(scratch);
    loam_result *result = result_new(&scratch);
    loam_table *table = result_table(result, "options");
    size_t row = 0;
    for (size_t t = 0; tables[t]; t++)
        for (const loam_option_info *info = tables[t]; info->name; info++, row++) {
            char *spelt = pool_text(&scratch, info->name);
            for (char *mark = spelt; mark && (mark = strchr(mark, '-'));) *mark = '_';
            table_put_text(table, row, "option", spelt);
            table_put_text(table, row, "value", info->value ? info->value : "true|false");
            table_put_text(table, row, "help", info->help);
        }
    return scratch.failed ? OUT_OF_MEMORY(call->ctx)
                          : result_finish(call->ctx, &scratch, result, &call->result);
}

static const call_job jobs[] = {
    {"read", " spectra ", run_read, {loam_load_options}},
    {"preprocess", " spectra fit-on ", run_preprocess, {steps_options}},
    {"fit-steps", " spectra ", run_fit_steps, {steps_options}},
    {"apply-steps", " spectra learned ", run_apply_steps, {steps_options}},
    {"describe", " spectra model ", run_describe, {NULL}},
    {"train", " spectra lab ", run_train, {loam_train_options}},
    {"extend", " model spectra lab ", run_extend, {loam_extend_options}},
    {"load", " model ", run_load, {NULL}},
    {"save", " model output ", run_save, {NULL}},
    {"library", " model ", run_library, {NULL}},
    {"predict", " model spectra spike ", run_predict, {loam_predict_options}},
    {"validate",
     " spectra lab test test-lab folds ",
     run_validate,
     {loam_validate_options, loam_train_options}},
    {"tune-steps", " spectra lab new ", run_tune_steps, {loam_tune_steps_options}},
    {"tune-window", " spectra lab ", run_tune_window, {loam_tune_window_options}},
    {"select", " spectra lab analysed ", run_select, {loam_select_options}},
    {"explore", " spectra lab ", run_explore, {loam_explore_options}},
    {"peaks", " spectra ", run_peaks, {loam_peaks_options}},
    {"check", " spectra ", run_check, {loam_check_options}},
    {"compare", " model ", run_compare, {NULL}},
    {"draws", " model spectra ", run_draws, {NULL}},
    {"options", "", run_options, {listing_options}},
};

loam_status find_job(loam_context *ctx, const char *name, const call_job **out)
{
    const char *names[COUNT_OF(jobs)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        names[i] = jobs[i].name;
        *out = &jobs[i];
        if (strcmp(name, names[i]) == 0) return LOAM_OK;
    }
    SCOPED_POOL(scratch);
    return FAIL(ctx, LOAM_ERROR_USAGE, "unknown job '%s'; %s", name,
                text_advice(&scratch, name, names, COUNT_OF(jobs)));
}

void job_option_tables(const call_job *job, const loam_option_info *tables[OPTION_TABLES])
{
    static const loam_option_info everywhere[] = {
        {"threads", "N", "How many cores to use. Default: all. Results do not depend on it."},
        {NULL, NULL, NULL}};
    size_t count = 0;
    for (; count < MOST_JOB_OPTIONS && job->options[count]; count++) tables[count] = job->options[count]();
    if (strstr(job->roles, " spectra ")) tables[count++] = loam_read_options();
    tables[count++] = everywhere;
    tables[count] = NULL;
}
