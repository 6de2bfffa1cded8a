#include <string.h>

#include "base/statistics.h"
#include "base/table.h"
#include "formats/output/write.h"

/* A gzipped CSV is packed in runs of this many rows, so that its bytes do not depend on how they arrive. */
enum { PACKED_ROWS = 16384 };

struct loam_writer {
    pool memory;
    output_file *file;
    int digits;
    json_writer *json;   /* NULL for CSV. */
    loam_table *heading; /* The columns of the CSV, once it has any. */
    loam_table *unpacked;
    bool has_header;
};

loam_status loam_writer_open(loam_context *ctx, const char *path, loam_format format, int digits,
                             loam_writer **out)
{
    *out = NULL;
    TRY(check_digits(ctx, digits));
    SCOPED_POOL(scratch);
    loam_writer *writer = pool_object(&scratch, sizeof *writer);
    if (!writer || (path && !(path = pool_text(&writer->memory, path)))) return OUT_OF_MEMORY(ctx);
    writer->digits = digits;
    TRY(output_open(ctx, &writer->memory, path, &writer->file));
    if (format == LOAM_FORMAT_JSON &&
        !(writer->json = json_writer_new(&writer->memory, writer->file, digits)))
        return OUT_OF_MEMORY(ctx);
    *out = pool_disown(&scratch, writer);
    return LOAM_OK;
}

/* The same columns, without rows. */
static loam_table *table_like(pool *owner, const loam_table *like)
{
    loam_table *table = table_new(owner, like->name);
    for (size_t c = 0; c < like->column_count; c++)
        table_add_like(table, like->columns[c].name, &like->columns[c]);
    return table;
}

static bool same_columns(const loam_table *a, const loam_table *b)
{
    for (size_t c = 0; c < a->column_count && c < b->column_count; c++)
        if (strcmp(a->columns[c].name, b->columns[c].name) != 0) return false;
    return a->column_count == b->column_count;
}

static loam_status write_rows(loam_context *ctx, loam_writer *writer, const loam_table *rows)
{
    TRY(table_status(ctx, rows));
    TRY(csv_add_rows(ctx, writer->file, rows, !writer->has_header, writer->digits));
    writer->has_header = true;
    return LOAM_OK;
}

static loam_status pack_rows(loam_context *ctx, loam_writer *writer, const loam_table *rows)
{
    for (size_t done = 0;;) {
        if (!writer->unpacked) writer->unpacked = table_like(&writer->memory, writer->heading);
        TRY(table_status(ctx, writer->unpacked));
        size_t first = writer->unpacked->rows, count = min_size(PACKED_ROWS - first, rows->rows - done);
        for (size_t c = 0; c < rows->column_count; c++)
            for (size_t i = 0; i < count; i++)
                table_set_like(writer->unpacked, first + i, c, &rows->columns[c], done + i);
        if ((done += count) == rows->rows) return table_status(ctx, writer->unpacked);
        TRY(write_rows(ctx, writer, writer->unpacked));
        pool_object_free(pool_disown(&writer->memory, writer->unpacked));
        writer->unpacked = NULL;
    }
}

loam_status loam_writer_add(loam_context *ctx, loam_writer *writer, const loam_table *rows)
{
    if (writer->json) return json_add_rows(ctx, writer->json, rows);
    if (!writer->heading) writer->heading = table_like(&writer->memory, rows);
    TRY(table_status(ctx, writer->heading));
    if (strcmp(rows->name, writer->heading->name) != 0) return LOAM_OK;
    if (!same_columns(rows, writer->heading))
        return FAIL(ctx, LOAM_ERROR_USAGE, "cannot add to %s: the columns have changed", writer->file->name);
    return (is_gzipped(writer->file) ? pack_rows : write_rows)(ctx, writer, rows);
}

loam_status loam_writer_finish(loam_context *ctx, loam_writer *writer)
{
    if (writer->json) TRY(json_finish(ctx, writer->json));
    if (writer->unpacked) TRY(write_rows(ctx, writer, writer->unpacked));
    return output_commit(ctx, writer->file);
}

void loam_writer_free(loam_writer *writer)
{
    pool_object_free(writer);
}

static loam_status open_in(loam_context *ctx, pool *owner, const char *path, loam_format format, int digits,
                           loam_writer **out)
{
    TRY(loam_writer_open(ctx, path, format, digits, out));
    return pool_adopt(owner, *out, pool_object_free) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

loam_status loam_table_write(loam_context *ctx, const loam_table *table, const char *path, int digits)
{
    SCOPED_POOL(scratch);
    loam_writer *writer;
    TRY(open_in(ctx, &scratch, path, LOAM_FORMAT_CSV, digits, &writer));
    TRY(loam_writer_add(ctx, writer, table));
    return loam_writer_finish(ctx, writer);
}

loam_status loam_result_write_json(loam_context *ctx, const loam_result *result, const char *path, int digits)
{
    SCOPED_POOL(scratch);
    loam_writer *writer;
    TRY(open_in(ctx, &scratch, path, LOAM_FORMAT_JSON, digits, &writer));
    for (size_t t = 0; t < loam_result_count(result); t++)
        TRY(loam_writer_add(ctx, writer, loam_result_table(result, t)));
    return loam_writer_finish(ctx, writer);
}
