#include "base/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 8 };

loam_table *table_new(pool *owner, const char *name)
{
    loam_table *table = pool_object(owner, sizeof *table);
    if (!table) return NULL;
    table->name = pool_text(&table->memory, name);
    table->capacity = FIRST_CAPACITY;
    return table;
}

static bool is_sound(const loam_table *table)
{
    return table && !table->memory.failed;
}

loam_status table_status(loam_context *ctx, const loam_table *table)
{
    return is_sound(table) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

/* Gives a column `capacity` cells, those from `first_new` on missing. */
static bool grow_column(pool *memory, table_column *column, bool is_text, size_t first_new, size_t capacity)
{
    if (is_text) {
        const char **texts = pool_resize(memory, column->texts, capacity, sizeof *texts);
        if (!texts) return false;
        for (size_t row = first_new; row < capacity; row++) texts[row] = NULL;
        column->texts = texts;
    } else {
        double *numbers = pool_resize(memory, column->numbers, capacity, sizeof *numbers);
        if (!numbers) return false;
        for (size_t row = first_new; row < capacity; row++) numbers[row] = NAN;
        column->numbers = numbers;
    }
    return true;
}

size_t table_add_column(loam_table *table, const char *name, bool is_text)
{
    if (!is_sound(table)) return 0;
    size_t index = table->column_count;
    table_column *columns = pool_grow(&table->memory, table->columns, index, sizeof *columns);
    if (!columns) return 0;
    table->columns = columns;
    table->columns[index] = (table_column){.name = pool_text(&table->memory, name)};
    if (grow_column(&table->memory, &table->columns[index], is_text, 0, table->capacity))
        table->column_count++;
    return index;
}

static bool reach_row(loam_table *table, size_t row)
{
    if (!is_sound(table)) return false;
    if (row >= table->capacity) {
        size_t capacity = row < 2 * table->capacity ? 2 * table->capacity : row + 1;
        for (size_t c = 0; c < table->column_count; c++) {
            table_column *column = &table->columns[c];
            if (!grow_column(&table->memory, column, column->texts, table->capacity, capacity)) return false;
        }
        table->capacity = capacity;
    }
    if (row >= table->rows) table->rows = row + 1;
    return true;
}

void table_set_number(loam_table *table, size_t row, size_t column, double value)
{
    if (reach_row(table, row)) table->columns[column].numbers[row] = value;
}

void table_set_text(loam_table *table, size_t row, size_t column, const char *text)
{
    if (reach_row(table, row)) table->columns[column].texts[row] = pool_text(&table->memory, text);
}

void table_set_file_row(loam_table *table, size_t row, size_t file_row)
{
    if (!is_sound(table)) return;
    table->file_rows = pool_grow(&table->memory, table->file_rows, row, sizeof(size_t));
    if (table->file_rows) table->file_rows[row] = file_row;
}

size_t table_named_column(loam_table *table, const char *name, bool is_text)
{
    if (!is_sound(table)) return 0;
    size_t column = loam_table_find(table, name);
    return column < table->column_count ? column : table_add_column(table, name, is_text);
}

void table_put_number(loam_table *table, size_t row, const char *column, double value)
{
    table_set_number(table, row, table_named_column(table, column, false), value);
}

void table_put_text(loam_table *table, size_t row, const char *column, const char *text)
{
    table_set_text(table, row, table_named_column(table, column, true), text);
}

size_t table_add_like(loam_table *table, const char *name, const table_column *like)
{
    size_t column = table_add_column(table, name, like->texts);
    if (is_sound(table)) table->columns[column].is_carried = like->is_carried;
    return column;
}

void table_set_like(loam_table *table, size_t row, size_t column, const table_column *from, size_t from_row)
{
    if (from->texts)
        table_set_text(table, row, column, from->texts[from_row]);
    else
        table_set_number(table, row, column, from->numbers[from_row]);
}

/* The column with the name of `like`, added if need be. */
static size_t matching_column(loam_table *table, const table_column *like)
{
    size_t column = loam_table_find(table, like->name);
    return column < table->column_count ? column : table_add_like(table, like->name, like);
}

void table_append(loam_table *table, const loam_table *from, size_t first, size_t count)
{
    size_t start = table_next_row(table);
    for (size_t c = 0; c < from->column_count && is_sound(table); c++) {
        size_t column = matching_column(table, &from->columns[c]);
        for (size_t i = 0; i < count; i++)
            table_set_like(table, start + i, column, &from->columns[c], first + i);
    }
}

void table_append_in_order(loam_table *table, const loam_table *from, const char *key,
                           const name_index *names)
{
    if (!is_sound(table)) return;
    SCOPED_POOL(scratch);
    const char *const *keys = loam_table_texts(from, loam_table_find(from, key));
    size_t *starts = POOL_NEW(&scratch, size_t, names->count + 1);
    size_t *places = POOL_NEW(&scratch, size_t, from->rows);
    table->memory.failed |= scratch.failed;
    if (scratch.failed) return;
    starts[0] = table->rows;
    for (size_t row = 0; row < from->rows; row++)
        if ((places[row] = name_index_find(names, keys[row])) != NOT_FOUND) starts[places[row] + 1]++;
    for (size_t name = 0; name < names->count; name++) starts[name + 1] += starts[name];
    for (size_t row = 0; row < from->rows; row++)
        if (places[row] != NOT_FOUND) places[row] = starts[places[row]]++;
    for (size_t c = 0; c < from->column_count && is_sound(table); c++) {
        size_t column = matching_column(table, &from->columns[c]);
        for (size_t row = 0; row < from->rows; row++)
            if (places[row] != NOT_FOUND) table_set_like(table, places[row], column, &from->columns[c], row);
    }
}

size_t table_next_row(const loam_table *table)
{
    return table ? table->rows : 0;
}

void table_put_fact(loam_table *table, const char *item, const char *format, ...)
{
    char value[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    size_t row = table_next_row(table);
    table_put_text(table, row, "item", item);
    table_put_text(table, row, "value", value);
}

loam_status loam_table_new(loam_context *ctx, const char *name, loam_table **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    loam_table *table = table_new(&scratch, name ? name : "the table");
    TRY(table_status(ctx, table));
    *out = pool_disown(&scratch, table);
    return LOAM_OK;
}

void loam_table_free(loam_table *table)
{
    pool_object_free(table);
}

loam_status loam_table_add_numbers(loam_context *ctx, loam_table *table, const char *column,
                                   const double *values, size_t rows)
{
    size_t index = table_add_column(table, column, false);
    for (size_t row = 0; row < rows; row++) table_set_number(table, row, index, values[row]);
    return table_status(ctx, table);
}

loam_status loam_table_add_texts(loam_context *ctx, loam_table *table, const char *column,
                                 const char *const *values, size_t rows)
{
    size_t index = table_add_column(table, column, true);
    for (size_t row = 0; row < rows; row++) table_set_text(table, row, index, values[row]);
    return table_status(ctx, table);
}

const char *loam_table_name(const loam_table *table)
{
    return table->name;
}

size_t loam_table_rows(const loam_table *table)
{
    return table->rows;
}

size_t loam_table_columns(const loam_table *table)
{
    return table->column_count;
}

const char *loam_table_column_name(const loam_table *table, size_t column)
{
    return column < table->column_count ? table->columns[column].name : NULL;
}

size_t loam_table_find(const loam_table *table, const char *column)
{
    size_t index = 0;
    while (index < table->column_count && strcmp(table->columns[index].name, column) != 0) index++;
    return index;
}

const double *loam_table_numbers(const loam_table *table, size_t column)
{
    return column < table->column_count ? table->columns[column].numbers : NULL;
}

const char *const *loam_table_texts(const loam_table *table, size_t column)
{
    return column < table->column_count ? table->columns[column].texts : NULL;
}
