/* Jansson spells each row by itself, so that memory does not grow with the result. */
#include <jansson.h>
#include <string.h>

#include "base/output_file.h"
#include "base/table.h"
#include "formats/write.h"
#include "spectra/spectra.h"

enum { BUFFER_SIZE = 1 << 16 };

/* After a failure nothing more is written, and `status` keeps it. */
typedef struct {
    loam_context *ctx;
    output_file *file;
    int digits;
    loam_status status;
    size_t size;
    char bytes[BUFFER_SIZE];
} json_output;

static int put_bytes(const char *bytes, size_t size, void *state)
{
    json_output *out = state;
    for (size_t i = 0; i < size && out->status == LOAM_OK; i++) {
        out->bytes[out->size++] = bytes[i];
        if (out->size < BUFFER_SIZE) continue;
        out->status = output_write(out->ctx, out->file, out->bytes, out->size);
        out->size = 0;
    }
    return out->status == LOAM_OK ? 0 : -1;
}

static void put(json_output *out, const char *text)
{
    put_bytes(text, strlen(text), out);
}

/* Takes the value over. */
static void put_value(json_output *out, const char *before, json_t *value)
{
    put(out, before);
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(out->digits);
    if (json_dump_callback(value, put_bytes, out, flags) != 0 && out->status == LOAM_OK)
        out->status =
            FAIL(out->ctx, LOAM_ERROR_OUTPUT, "cannot write %s: some text is not UTF-8", out->file->name);
    json_decref(value);
}

static json_t *json_of_number(double value)
{
    if (!isfinite(value)) return json_null();
    return is_whole(value) ? json_integer((json_int_t)value) : json_real(value);
}

/* Takes both over; NULL if either is. */
static json_t *with_member(json_t *object, const char *name, json_t *value)
{
    if (json_object_set_new(object, name, value) == 0) return object;
    json_decref(object);
    return NULL;
}

static json_t *json_of_row(const loam_table *table, size_t row)
{
    json_t *object = json_object();
    for (size_t c = 0; c < table->column_count; c++) {
        const table_column *column = &table->columns[c];
        json_t *value = !column->texts       ? json_of_number(column->numbers[row])
                        : column->texts[row] ? json_string(column->texts[row])
                                             : json_null();
        object = with_member(object, column->name, value);
    }
    return object;
}

static void put_result(json_output *out, const void *data)
{
    const loam_result *result = data;
    put(out, "{");
    for (size_t t = 0; t < loam_result_count(result); t++) {
        const loam_table *table = loam_result_table(result, t);
        put_value(out, t ? ",\n  " : "\n  ", json_string(table->name));
        put(out, ": [");
        for (size_t row = 0; row < table->rows && out->status == LOAM_OK; row++)
            put_value(out, row ? ",\n    " : "\n    ", json_of_row(table, row));
        put(out, table->rows ? "\n  ]" : "]");
    }
    put(out, "\n}\n");
}

static json_t *json_of_numbers(const double *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(array, json_of_number(values[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    return array;
}

static void put_spectra(json_output *out, const void *data)
{
    const loam_spectra *spectra = data;
    const spectral_grid *grid = &spectra->grid;
    int digits = out->digits;
    put_value(out, "{\n  \"unit\": ", json_string(axis_unit_name(grid->unit)));
    put_value(out, ",\n  \"signal\": ", json_string(signal_name(grid->signal)));
    out->digits = axis_digits(digits);
    put_value(out, ",\n  \"axis\": ", json_of_numbers(grid->axis, grid->bands));
    out->digits = digits;
    put(out, ",\n  \"spectra\": [");
    for (size_t row = 0; row < spectra->count && out->status == LOAM_OK; row++) {
        json_t *object = with_member(json_object(), "sample_id", json_string(spectra->ids[row]));
        object = with_member(object, "values", json_of_numbers(spectrum_at(spectra, row), grid->bands));
        put_value(out, row ? ",\n    " : "\n    ", object);
    }
    put(out, "\n  ]\n}\n");
}

static loam_status write_json(loam_context *ctx, void (*put_all)(json_output *, const void *),
                              const void *data, const char *path, int digits)
{
    TRY(check_digits(ctx, digits));
    SCOPED_POOL(scratch);
    json_output *out = POOL_NEW(&scratch, json_output, 1);
    if (!out) return OUT_OF_MEMORY(ctx);
    out->ctx = ctx;
    out->digits = digits;
    TRY(output_open(ctx, &scratch, path, &out->file));
    put_all(out, data);
    TRY(out->status);
    TRY(output_write(ctx, out->file, out->bytes, out->size));
    return output_commit(ctx, out->file);
}

loam_status loam_result_write_json(loam_context *ctx, const loam_result *result, const char *path, int digits)
{
    return write_json(ctx, put_result, result, path, digits);
}

loam_status loam_spectra_write_json(loam_context *ctx, const loam_spectra *spectra, const char *path,
                                    int digits)
{
    return write_json(ctx, put_spectra, spectra, path, digits);
}
