/* Putting a call together. The first failure is kept, and makes all that follows do nothing. */
#include <string.h>

#include "base/text.h"
#include "call/call.h"
#include "spectra/source.h"

static bool is_open(loam_call *call)
{
    if (call->status == LOAM_OK && call->memory.failed) call->status = OUT_OF_MEMORY(call->ctx);
    return call->status == LOAM_OK;
}

loam_status call_set_option(loam_call *call, const char *option)
{
    loam_options longer =
        option ? options_join(&call->memory, call->options, (const char *[]){option, NULL}) : NULL;
    if (!longer) return OUT_OF_MEMORY(call->ctx);
    call->options = longer;
    return LOAM_OK;
}

/* How the job's option of that name is written, such as "FROM:TO"; "" for a switch or an unknown one. */
static const char *form_of(const call_job *job, const char *name)
{
    const loam_option_info *tables[OPTION_TABLES];
    job_option_tables(job, tables);
    for (size_t t = 0; tables[t]; t++)
        for (const loam_option_info *info = tables[t]; info->name; info++)
            if (info->value && strcmp(info->name, name) == 0) return info->value;
    return "";
}

/* As R's 5:30 arrives. */
static bool counts_up(const char *const *values, size_t count)
{
    size_t first = 0, value;
    for (size_t i = 0; i < count; i++) {
        if (!text_to_count(values[i], &value) || (i > 0 && value != first + i)) return false;
        if (i == 0) first = value;
    }
    return true;
}

static const char *join_values(pool *owner, const char *name, char mark, const char *const *values,
                               size_t count)
{
    size_t size = strlen(name) + 1;
    for (size_t i = 0; i < count; i++) size += strlen(values[i]) + 1;
    char *option = POOL_NEW(owner, char, size), *end = option ? stpcpy(option, name) : NULL;
    for (size_t i = 0; end && i < count; i++) {
        *end++ = (char)(i ? mark : '=');
        end = stpcpy(end, values[i]);
    }
    return option;
}

/* Whether an option is given once for each value, since a value may have a comma in it. */
static bool is_repeating(const char *name)
{
    static const char *const names[] = {"where", "candidate", "ignore", "rename", "outside"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

static loam_status add_option(loam_call *call, const char *typed, const char *const *values, size_t count)
{
    pool *memory = &call->memory;
    char *name = pool_text(memory, typed);
    if (!name) return OUT_OF_MEMORY(call->ctx);
    for (char *mark = name; (mark = strchr(mark, '_'));) *mark = '-';
    for (size_t i = 0; i < count; i++)
        if (!values[i]) return FAIL(call->ctx, LOAM_ERROR_USAGE, "--%s has a missing value", name);

    bool repeats = is_repeating(name);
    for (size_t i = 0; repeats && i < count; i++)
        TRY(call_set_option(call, join_values(memory, name, ',', values + i, 1)));
    if (repeats) return LOAM_OK;
    if (count == 0) return FAIL(call->ctx, LOAM_ERROR_USAGE, "--%s has no value", name);

    const char *colon = strchr(form_of(call->job, name), ':');
    if (colon && !strchr(colon + 1, ':') && count > 2 && counts_up(values, count))
        return call_set_option(call, pool_printf(memory, "%s=%s:%s", name, values[0], values[count - 1]));
    return call_set_option(call, join_values(memory, name, colon ? ':' : ',', values, count));
}

void loam_call_add_option(loam_call *call, const char *name, const char *const *values, size_t count)
{
    if (is_open(call)) call->status = add_option(call, name, values, count);
}

/* NULL once the call has failed. */
static call_input *add_input(loam_call *call, const char *role, const char *name)
{
    if (!is_open(call)) return NULL;
    call_input *input = POOL_NEW(&call->memory, call_input, 1);
    const char *word = pool_printf(&call->memory, " %s ", role);
    if (input)
        *input = (call_input){.role = pool_text(&call->memory, role),
                              .name = pool_text(&call->memory, name ? name : role)};
    if (!is_open(call) || !input) return NULL;
    if (!strstr(call->job->roles, word)) {
        call->status = FAIL(call->ctx, LOAM_ERROR_USAGE, "%s takes no %s", call->job->name, role);
        return NULL;
    }
    *(call->last_input ? &call->last_input->next : &call->inputs) = input;
    return call->last_input = input;
}

static const char **copy_texts(pool *owner, const char *const *texts, size_t count)
{
    const char **copies = POOL_NEW(owner, const char *, count + 1);
    for (size_t i = 0; copies && i < count; i++) copies[i] = pool_text(owner, texts[i]);
    return copies;
}

void loam_call_add_files(loam_call *call, const char *role, const char *name, const char *const *paths,
                         size_t count)
{
    call_input *input = add_input(call, role, name);
    if (!input) return;
    input->paths = copy_texts(&call->memory, paths, count);
    input->path_count = count;
    bool has_gap = count == 0;
    for (size_t i = 0; i < count; i++) has_gap |= !paths[i];
    if (has_gap) call->status = FAIL(call->ctx, LOAM_ERROR_USAGE, "a path for %s is missing", role);
}

void loam_call_add_model(loam_call *call, const char *role, const char *name, const loam_model *model)
{
    call_input *input = add_input(call, role, name);
    if (input) input->model = model;
}

void loam_call_add_matrix(loam_call *call, const char *role, const char *name, const loam_matrix *matrix)
{
    call_input *input = add_input(call, role, name);
    if (!input) return;
    input->is_matrix = true;
    input->matrix = *matrix;
    input->matrix.ids = matrix->ids ? copy_texts(&call->memory, matrix->ids, matrix->count)
                                    : numbered_ids(&call->memory, matrix->count);
}

void loam_call_add_table(loam_call *call, const char *role, const char *name)
{
    call_input *input = add_input(call, role, name);
    if (input) input->table = table_new(&call->memory, input->name);
}

/* The table that takes a column of this length, or NULL once the call has failed. */
static loam_table *table_for_column(loam_call *call, const char *column, size_t rows)
{
    if (!is_open(call)) return NULL;
    call_input *input = call->last_input;
    if (input && input->is_matrix && !input->table) {
        if (!(input->matrix.columns = input->table = table_new(&call->memory, "the spectra"))) return NULL;
        call->status = loam_table_add_texts(call->ctx, input->table, "sample_id", input->matrix.ids,
                                            input->matrix.count);
    }
    if (!input || !input->table)
        call->status = FAIL(call->ctx, LOAM_ERROR_USAGE, "the column %s belongs to no table", column);
    else if (input->table->column_count && rows != input->table->rows)
        call->status =
            FAIL(call->ctx, LOAM_ERROR_INPUT, "%s has %zu value%s for %zu row%s of %s", column, rows,
                 plural(rows), input->table->rows, plural(input->table->rows), input->table->name);
    return call->status == LOAM_OK ? input->table : NULL;
}

void loam_call_add_numbers(loam_call *call, const char *column, const double *values, size_t rows)
{
    loam_table *table = table_for_column(call, column, rows);
    if (table) call->status = loam_table_add_numbers(call->ctx, table, column, values, rows);
}

void loam_call_add_texts(loam_call *call, const char *column, const char *const *values, size_t rows)
{
    loam_table *table = table_for_column(call, column, rows);
    if (table) call->status = loam_table_add_texts(call->ctx, table, column, values, rows);
}
