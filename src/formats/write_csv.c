#include <csv.h>
#include <math.h>
#include <zlib.h>

#include "base/output_file.h"
#include "base/parallel.h"
#include "base/statistics.h"
#include "base/table.h"
#include "formats/text/decimal.h"
#include "formats/text/formula_guard.h"
#include "formats/write.h"
#include "spectra/spectra.h"

/* A number takes at most 25 bytes with its comma. */
enum { NUMBER_WIDTH = 25, CELLS_PER_PIECE = 1 << 15, PIECES_PER_THREAD = 4 };

typedef struct {
    pool memory;
    char *bytes;
    size_t size, room;
} text_buffer;

/* The end of the text, with room for `more` bytes; NULL if memory runs out. */
static char *reserve(text_buffer *buffer, size_t more)
{
    if (buffer->size + more > buffer->room) {
        size_t room = 2 * (buffer->size + more);
        char *bytes = pool_resize(&buffer->memory, buffer->bytes, room, 1);
        if (!bytes) return NULL;
        buffer->bytes = bytes;
        buffer->room = room;
    }
    return buffer->bytes + buffer->size;
}

/* Each of the next three ends its cells with commas. */
static void put_text(text_buffer *buffer, const char *text)
{
    size_t length = strlen(text), room = 2 * length + 4;
    char *to = reserve(buffer, room);
    if (!to) return;
    bool guarded = needs_guard(text);
    /* Where a spreadsheet splits at semicolons or tabs, those would start a cell too. */
    if (strpbrk(text, ",;\t\"\r\n") || (length > 0 && (text[0] == ' ' || text[length - 1] == ' '))) {
        length = csv_write(to + guarded, room, text, length) + guarded;
        if (guarded) to[0] = '"', to[1] = '\'';
    } else {
        to[0] = '\'';
        memcpy(to + guarded, text, length); // NOLINT(bugprone-not-null-terminated-result)
        length += guarded;
    }
    to[length] = ',';
    buffer->size += length + 1;
}

static void put_numbers(text_buffer *buffer, const double *values, size_t count, int digits)
{
    char *to = reserve(buffer, count * NUMBER_WIDTH + DECIMAL_ROOM);
    if (to) buffer->size = (size_t)(decimal_write_run(to, values, count, digits) - buffer->bytes);
}

/* Infinity is spelt as R and Python read it. */
static void put_number(text_buffer *buffer, double value, int digits)
{
    char *to = reserve(buffer, DECIMAL_ROOM);
    if (!to) return;
    if (isfinite(value)) to = decimal_write(to, value, digits_for(value, digits));
    if (isinf(value)) to = stpcpy(to, value > 0 ? "Inf" : "-Inf");
    *to = ',';
    buffer->size = (size_t)(to + 1 - buffer->bytes);
}

/* Line 0 is the header. */
typedef void (*line_writer)(text_buffer *buffer, const void *data, size_t line, int digits);

typedef struct {
    line_writer put_line;
    const void *data;
    size_t lines, columns;
    int digits;
    bool is_gzipped;
    size_t first_line, lines_per_piece;
    text_buffer **pieces;
} csv_job;

/* Makes the text one member of a gzip file, which may have any number of them. */
static bool deflate_piece(text_buffer *piece)
{
    enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
    z_stream stream = {0};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_in = (uInt)piece->size;
    stream.avail_out = (uInt)deflateBound(&stream, piece->size);
    char *packed = reserve(piece, stream.avail_out);
    stream.next_in = (Bytef *)piece->bytes;
    stream.next_out = (Bytef *)packed;
    bool done = packed && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    if (done) memmove(piece->bytes, packed, piece->size = stream.total_out);
    deflateEnd(&stream);
    return done;
}

static loam_status fill_piece(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    const csv_job *job = shared;
    text_buffer *piece = job->pieces[index];
    size_t first = job->first_line + index * job->lines_per_piece;
    piece->size = 0;
    for (size_t line = first; line < min_size(first + job->lines_per_piece, job->lines); line++) {
        job->put_line(piece, job->data, line, job->digits);
        if (piece->memory.failed) return OUT_OF_MEMORY(ctx);
        piece->bytes[piece->size - 1] = '\n';
    }
    return !job->is_gzipped || deflate_piece(piece) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status write_lines(loam_context *ctx, csv_job *job, const char *path)
{
    TRY(check_digits(ctx, job->digits));
    SCOPED_POOL(scratch);
    const char *extension = path ? strrchr(path, '.') : NULL;
    job->is_gzipped = extension && strcmp(extension, ".gz") == 0;
    job->lines_per_piece = 1 + CELLS_PER_PIECE / max_size(1, job->columns);
    size_t piece_count = ctx->threads > 1 ? PIECES_PER_THREAD * ctx->threads : 1;
    job->pieces = POOL_NEW(&scratch, text_buffer *, piece_count);
    for (size_t i = 0; job->pieces && i < piece_count; i++)
        job->pieces[i] = pool_object(&scratch, sizeof(text_buffer));
    if (!job->pieces || scratch.failed) return OUT_OF_MEMORY(ctx);

    output_file *file;
    TRY(output_open(ctx, &scratch, path, &file));
    for (; job->columns && job->first_line < job->lines;
         job->first_line += piece_count * job->lines_per_piece) {
        if (path) TRY(checkpoint(ctx, "Writing", job->first_line, job->lines));
        size_t count = min_size(piece_count, (job->lines - job->first_line - 1) / job->lines_per_piece + 1);
        TRY(parallel_for(ctx, NULL, count, fill_piece, job));
        for (size_t i = 0; i < count; i++)
            TRY(output_write(ctx, file, job->pieces[i]->bytes, job->pieces[i]->size));
    }
    return output_commit(ctx, file);
}

static void put_table_line(text_buffer *buffer, const void *data, size_t line, int digits)
{
    const loam_table *table = data;
    for (size_t c = 0; c < table->column_count; c++) {
        const table_column *column = &table->columns[c];
        if (line == 0)
            put_text(buffer, column->name);
        else if (column->texts)
            put_text(buffer, column->texts[line - 1] ? column->texts[line - 1] : "");
        else
            put_number(buffer, column->numbers[line - 1], digits);
    }
}

static void put_spectra_line(text_buffer *buffer, const void *data, size_t line, int digits)
{
    const loam_spectra *spectra = data;
    put_text(buffer, line ? spectra->ids[line - 1] : "sample_id");
    if (line == 0) digits = axis_digits(digits);
    put_numbers(buffer, line ? spectrum_at(spectra, line - 1) : spectra->grid.axis, spectra->grid.bands,
                digits);
}

loam_status loam_table_write(loam_context *ctx, const loam_table *table, const char *path, int digits)
{
    csv_job job = {.put_line = put_table_line,
                   .data = table,
                   .lines = table->rows + 1,
                   .columns = table->column_count,
                   .digits = digits};
    return write_lines(ctx, &job, path);
}

loam_status loam_spectra_write(loam_context *ctx, const loam_spectra *spectra, const char *path, int digits)
{
    csv_job job = {.put_line = put_spectra_line,
                   .data = spectra,
                   .lines = spectra->count + 1,
                   .columns = spectra->grid.bands + 1,
                   .digits = digits};
    return write_lines(ctx, &job, path);
}
