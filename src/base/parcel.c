#include "base/parcel.h"

#include <string.h>

void parcel_put(parcel *box, const void *from, size_t size)
{
    if (size == 0) return;
    if (size > box->room - box->size) {
        size_t room = 2 * box->size + size;
        char *bytes = pool_resize(box->owner, box->bytes, room, 1);
        if (!bytes) return;
        box->bytes = bytes;
        box->room = room;
    }
    memcpy(box->bytes + box->size, from, size);
    box->size += size;
}

void parcel_take(parcel *box, void *to, size_t size)
{
    if (to && size) memcpy(to, box->bytes + box->taken, size);
    box->taken += size;
}

void parcel_put_count(parcel *box, size_t count)
{
    parcel_put(box, &count, sizeof count);
}

size_t parcel_take_count(parcel *box)
{
    size_t count;
    parcel_take(box, &count, sizeof count);
    return count;
}

void parcel_put_text(parcel *box, const char *text)
{
    size_t size = text ? strlen(text) + 1 : 0;
    parcel_put_count(box, size);
    parcel_put(box, text, size);
}

const char *parcel_take_text(parcel *box)
{
    size_t size = parcel_take_count(box);
    box->taken += size;
    return size ? box->bytes + box->taken - size : NULL;
}

static void put_column(parcel *box, const table_column *column, size_t rows)
{
    parcel_put_text(box, column->name);
    parcel_put_count(box, column->texts != NULL);
    if (!column->texts) parcel_put(box, column->numbers, rows * sizeof *column->numbers);
    for (size_t row = 0; column->texts && row < rows; row++) parcel_put_text(box, column->texts[row]);
}

static void take_column(parcel *box, loam_table *table, size_t first, size_t rows)
{
    const char *name = parcel_take_text(box);
    bool is_text = parcel_take_count(box);
    size_t column = table_named_column(table, name, is_text);
    for (size_t row = first; row < first + rows; row++) {
        double number;
        if (is_text) {
            table_set_text(table, row, column, parcel_take_text(box));
        } else {
            parcel_take(box, &number, sizeof number);
            table_set_number(table, row, column, number);
        }
    }
}

void parcel_put_result(parcel *box, const loam_result *result)
{
    parcel_put_count(box, loam_result_count(result));
    for (size_t t = 0; t < loam_result_count(result); t++) {
        const loam_table *table = loam_result_table(result, t);
        parcel_put_text(box, table->name);
        parcel_put_count(box, table->rows);
        parcel_put_count(box, table->column_count);
        for (size_t c = 0; c < table->column_count; c++) put_column(box, &table->columns[c], table->rows);
    }
}

void parcel_take_result(parcel *box, loam_result *result)
{
    for (size_t tables = parcel_take_count(box); tables > 0; tables--) {
        loam_table *table = result_table(result, parcel_take_text(box));
        size_t first = table_next_row(table), rows = parcel_take_count(box);
        for (size_t columns = parcel_take_count(box); columns > 0; columns--)
            take_column(box, table, first, rows);
    }
}
