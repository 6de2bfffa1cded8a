/* A table is written as a list of columns. A column of text is its distinct `texts` and a number for each
 * cell, which keeps a page of 10,000 samples small. */
#include "report/page.h"

#include <errno.h>
#include <jansson.h>
#include <string.h>
#include <time.h>

#include "base/name_index.h"
#include "base/output_file.h"
#include "base/table.h"
#include "formats/output/write.h"
#include "report/paths.h"
#include "report/thinning.h"

extern const unsigned char report_template[];
extern const size_t report_template_size;

#define DATA_MARK "{\"tables go\": \"here\"}"
enum { PAGE_DIGITS = 5 };

typedef struct {
    pool *memory;
    const path_list *paths;
    json_t *tables;
    const page_part *parts;
    size_t part_count;
    loam_result *run;
} page_data;

static void release_json(void *value)
{
    json_decref(value);
}

/* A file's name need not be UTF-8, and JSON must be. */
static json_t *json_of_text(const page_data *data, const char *text)
{
    char *shown = paths_shorten(data->memory, data->paths, text);
    errno = 0;
    json_t *value = json_string(shown);
    if (value || !shown || errno == ENOMEM) return value;
    for (char *c = shown; *c; c++)
        if (*c & 0x80) *c = '?';
    return json_string(shown);
}

static json_t *json_of_cell(const page_data *data, const table_column *column, size_t row, name_index *seen,
                            json_t *texts)
{
    if (column->numbers) {
        double value = column->numbers[row];
        if (!isfinite(value)) return json_null();
        return is_whole(value) ? json_integer((json_int_t)value) : json_real(value);
    }
    if (!column->texts[row]) return json_null();
    size_t known = seen->count, number = name_index_add(seen, column->texts[row]);
    if (number == known && json_array_append_new(texts, json_of_text(data, column->texts[row])) != 0)
        return NULL;
    return number == NOT_FOUND ? NULL : json_integer((json_int_t)number);
}

/* Of the rows that are shown, or of all if that is NULL. NULL if memory runs out. */
static json_t *json_of_column(const page_data *data, const table_column *column, size_t rows,
                              const bool *is_shown)
{
    SCOPED_POOL(scratch);
    name_index seen = {.owner = &scratch};
    json_t *cells = pool_adopt(&scratch, json_array(), release_json);
    json_t *texts = column->numbers ? NULL : pool_adopt(&scratch, json_array(), release_json);
    if (scratch.failed) return NULL;
    for (size_t row = 0; row < rows; row++)
        if ((!is_shown || is_shown[row]) &&
            json_array_append_new(cells, json_of_cell(data, column, row, &seen, texts)) != 0)
            return NULL;
    return json_pack("{s:o, s:O, s:O*}", "name", json_of_text(data, column->name), "cells", cells, "texts",
                     texts);
}

static bool is_left_out(const page_part *part, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(part->left_out); i++)
        if (part->left_out[i] && strcmp(name, part->left_out[i]) == 0) return true;
    return false;
}

static void add_tables(const page_data *data, const page_part *part)
{
    for (size_t t = 0; part->result && t < loam_result_count(part->result); t++) {
        const loam_table *table = loam_result_table(part->result, t);
        if (is_left_out(part, table->name)) continue;
        const char *name = pool_printf(data->memory, "%s%s", part->prefix ? part->prefix : "", table->name);
        if (strcmp(table->name, "predictions") == 0)
            count_verdicts(table, result_table(data->run, "verdicts"));
        const bool *is_shown = rows_on_page(data->memory, table, data->parts, data->part_count,
                                            result_table(data->run, "thinned"));
        json_t *columns = json_array();
        for (size_t c = 0; c < table->column_count; c++)
            data->memory->failed |=
                json_array_append_new(columns,
                                      json_of_column(data, &table->columns[c], table->rows, is_shown)) != 0;
        data->memory->failed |= json_object_set_new(data->tables, name, columns) != 0;
    }
}

static loam_status describe_run(invocation *call, loam_result **out)
{
    SCOPED_POOL(scratch);
    char date[32];
    struct tm today;
    strftime(date, sizeof date, "%Y-%m-%d %H:%M", localtime_r(&(time_t){time(NULL)}, &today));
    size_t skipped = 0;
    for (size_t i = 0; i < call->source_count; i++) skipped += loam_source_skipped(call->sources[i]);

    loam_result *result = result_new(&scratch);
    loam_table *table = result_table(result, "run");
    table_put_text(table, 0, "command", call->name);
    table_put_text(table, 0, "version", loam_version());
    table_put_text(table, 0, "date", date);
    table_put_number(table, 0, "skipped", (double)skipped);

    table = result_table(result, "arguments");
    for (size_t i = 0; i < call->input_count; i++) table_put_text(table, i, "value", call->inputs[i]);
    for (loam_options option = call->options; *option; option++) {
        size_t row = table_next_row(table), length = strcspn(*option, "=");
        table_put_text(table, row, "option", pool_text_part(&scratch, *option, length));
        table_put_text(table, row, "value", (*option)[length] ? *option + length + 1 : NULL);
    }
    table = result_table(result, "notes");
    for (size_t i = 0; i < call->notes.count; i++) table_put_text(table, i, "note", call->notes.names[i]);
    if (scratch.failed || call->memory.failed) return OUT_OF_MEMORY(call->ctx);
    return result_finish(call->ctx, &scratch, result, out);
}

/* With every "<" spelt as an escape, no text can end the element that holds the JSON. Jansson overlooks some
 * failures to append, so they are kept in the buffer's pool. */
static int append_for_script(const char *json, size_t size, void *state)
{
    static const char escape[] = "\\u003c";
    text_buffer *buffer = state;
    char *end = text_reserve(buffer, size * strlen(escape) + 1);
    if (!end) return -1;
    for (size_t i = 0; i < size; i++) end = json[i] == '<' ? stpcpy(end, escape) : mempcpy(end, json + i, 1);
    buffer->size = (size_t)(end - buffer->bytes);
    return 0;
}

static loam_status write_around(loam_context *ctx, const char *path, const text_buffer *json)
{
    SCOPED_POOL(scratch);
    const char *start = (const char *)report_template, *end = start + report_template_size;
    const char *mark = strstr(start, DATA_MARK), *rest = mark + strlen(DATA_MARK);
    output_file *file;
    TRY(output_open(ctx, &scratch, path, &file));
    TRY(output_write(ctx, file, start, (size_t)(mark - start)));
    TRY(output_write(ctx, file, json->bytes, json->size));
    TRY(output_write(ctx, file, rest, (size_t)(end - rest)));
    return output_commit(ctx, file);
}

loam_status write_page(invocation *call, const page_part *parts, size_t count)
{
    SCOPED_POOL(scratch);
    loam_result *run;
    TRY(describe_run(call, &run));
    KEEP(call, run);
    page_data data = {&scratch,
                      paths_of_call(&scratch, call),
                      pool_adopt(&scratch, json_object(), release_json),
                      parts,
                      count,
                      run};
    if (scratch.failed) return OUT_OF_MEMORY(call->ctx);
    for (size_t i = 0; i < count; i++) add_tables(&data, &parts[i]);
    TRY(result_status(call->ctx, run));
    add_tables(&data, &(page_part){.result = run});
    text_buffer *json = pool_object(&scratch, sizeof *json);
    size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(PAGE_DIGITS);
    if (scratch.failed || json_dump_callback(data.tables, append_for_script, json, flags) != 0 ||
        json->memory.failed)
        return OUT_OF_MEMORY(call->ctx);
    return write_around(call->ctx, option_text(call->options, "report"), json);
}
