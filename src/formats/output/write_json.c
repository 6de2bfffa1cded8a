/* Jansson spells each row by itself, so that memory does not grow with the result. */
#include <jansson.h>
#include <string.h>

#include "base/headroom.h"
#include "base/name_index.h"
#include "base/spool.h"
#include "base/statistics.h"
#include "base/table.h"
#include "formats/output/write.h"
#include "spectra/spectra.h"

enum { BUFFER_SIZE = 1 << 16 };

/* After a failure nothing more is written, and `status` keeps it. */
typedef struct {
    loam_context *ctx;
    output_file *file;
    int digits;
    text_buffer *text;
    spool *waiting; /* If set, it gets the text instead. */
    loam_status status;
} json_output;

static void flush(json_output *out)
{
    if (out->status != LOAM_OK || out->text->size == 0) return;
    out->status = text_pack_for(out->text, out->file)
                      ? output_write(out->ctx, out->file, out->text->bytes, out->text->size)
                      : OUT_OF_MEMORY(out->ctx);
    out->text->size = 0;
}

static int put_bytes(const char *bytes, size_t size, void *state)
{
    json_output *out = state;
    if (out->status != LOAM_OK) return -1;
    if (out->waiting) {
        out->status = spool_append(out->ctx, out->waiting, bytes, size);
    } else if (text_reserve(out->text, size + 1)) {
        memcpy(out->text->bytes + out->text->size, bytes, size);
        if ((out->text->size += size) >= BUFFER_SIZE) flush(out);
    } else {
        out->status = OUT_OF_MEMORY(out->ctx);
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
            unless_out_of_memory(out->ctx, FAIL(out->ctx, LOAM_ERROR_OUTPUT,
                                                "cannot write %s: some text is not UTF-8", out->file->name));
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

typedef struct {
    size_t rows;
    spool *waiting;
} json_table;

struct json_writer {
    pool memory;
    json_output out;
    name_index names;
    json_table *tables;
};

json_writer *json_writer_new(pool *owner, output_file *file, int digits)
{
    json_writer *writer = pool_object(owner, sizeof *writer);
    if (!writer) return NULL;
    writer->out = (json_output){
        .file = file, .digits = digits, .text = pool_object(&writer->memory, sizeof(text_buffer))};
    writer->names.owner = &writer->memory;
    return writer->out.text ? writer : NULL;
}

loam_status json_add_rows(loam_context *ctx, json_writer *writer, const loam_table *rows)
{
    json_output *out = &writer->out;
    size_t known = writer->names.count, t = name_index_add(&writer->names, rows->name);
    if (t == known && (writer->tables = pool_grow(&writer->memory, writer->tables, t, sizeof(json_table))))
        writer->tables[t] = (json_table){.waiting = t ? spool_new(&writer->memory) : NULL};
    if (t == NOT_FOUND || !writer->tables || (t && !writer->tables[t].waiting)) return OUT_OF_MEMORY(ctx);
    errno = 0;
    out->ctx = ctx;
    out->waiting = writer->tables[t].waiting;
    if (t == known) {
        put_value(out, t ? ",\n  " : "{\n  ", json_string(rows->name));
        put(out, ": [");
    }
    for (size_t row = 0; row < rows->rows && out->status == LOAM_OK; row++)
        put_value(out, writer->tables[t].rows++ ? ",\n    " : "\n    ", json_of_row(rows, row));
    return out->status;
}

loam_status json_finish(loam_context *ctx, json_writer *writer)
{
    json_output *out = &writer->out;
    char block[BUFSIZ];
    out->ctx = ctx;
    out->waiting = NULL;
    for (size_t t = 0; t < writer->names.count; t++) {
        const spool *waiting = writer->tables[t].waiting;
        for (size_t at = 0; waiting && at < spool_size(waiting); at += sizeof block) {
            size_t size = min_size(sizeof block, spool_size(waiting) - at);
            TRY(spool_read(ctx, waiting, at, size, block));
            put_bytes(block, size, out);
        }
        put(out, writer->tables[t].rows ? "\n  ]" : "]");
    }
    put(out, writer->names.count ? "\n}\n" : "{\n}\n");
    flush(out);
    return out->status;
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

static void put_spectra(json_output *out, const loam_spectra *spectra)
{
    const spectral_grid *grid = &spectra->grid;
    int digits = out->digits;
    errno = 0;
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

loam_status loam_spectra_write_json(loam_context *ctx, const loam_spectra *spectra, const char *path,
                                    int digits)
{
    TRY(check_digits(ctx, digits));
    SCOPED_POOL(scratch);
    json_output out = {.ctx = ctx, .digits = digits, .text = pool_object(&scratch, sizeof(text_buffer))};
    if (!out.text) return OUT_OF_MEMORY(ctx);
    TRY(output_open(ctx, &scratch, path, &out.file));
    put_spectra(&out, spectra);
    flush(&out);
    TRY(out.status);
    return output_commit(ctx, out.file);
}
