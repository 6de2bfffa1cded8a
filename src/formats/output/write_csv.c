#include <csv.h>
#include <math.h>

#include "base/output_file.h"
#include "base/parallel.h"
#include "base/statistics.h"
#include "base/table.h"
#include "base/text.h"
#include "formats/output/write.h"
#include "formats/text/decimal.h"
#include "formats/text/formula_guard.h"
#include "spectra/spectra.h"

/* A number takes at most 25 bytes with its comma. */
enum { NUMBER_WIDTH = 25, CELLS_PER_PIECE = 1 << 15, PIECES_PER_THREAD = 4 };

/* Each of the next three ends its cells with commas. */
static void put_text(text_buffer *buffer, const char *text, bool may_be_number)
{
    size_t length = strlen(text), room = 2 * length + 4;
    char *to = text_reserve(buffer, room);
    if (!to) return;
    bool guarded = needs_guard(text) && !(may_be_number && text_to_number(text, &(double){0}));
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
    char *to = text_reserve(buffer, count * NUMBER_WIDTH + DECIMAL_ROOM);
    if (to) buffer->size = (size_t)(decimal_write_run(to, values, count, digits) - buffer->bytes);
}

/* Infinity is spelt as R and Python read it. */
static void put_number(text_buffer *buffer, double value, int digits)
{
    char *to = text_reserve(buffer, DECIMAL_ROOM);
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
    output_file *file;
    size_t first_line, lines_per_piece;
    text_buffer **pieces;
} csv_job;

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
    return text_pack_for(piece, job->file) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status write_lines(loam_context *ctx, csv_job *job, output_file *file)
{
    SCOPED_POOL(scratch);
    job->file = file;
    job->lines_per_piece = 1 + CELLS_PER_PIECE / max_size(1, job->columns);
    size_t piece_count = ctx->threads > 1 ? PIECES_PER_THREAD * ctx->threads : 1;
    job->pieces = POOL_NEW(&scratch, text_buffer *, piece_count);
    for (size_t i = 0; job->pieces && i < piece_count; i++)
        job->pieces[i] = pool_object(&scratch, sizeof(text_buffer));
    if (!job->pieces || scratch.failed) return OUT_OF_MEMORY(ctx);

    for (; job->columns && job->first_line < job->lines;
         job->first_line += piece_count * job->lines_per_piece) {
        if (file->target && job->first_line > 1) TRY(checkpoint(ctx, "Writing", job->first_line, job->lines));
        size_t count = min_size(piece_count, (job->lines - job->first_line - 1) / job->lines_per_piece + 1);
        TRY(parallel_for(ctx, NULL, count, fill_piece, job));
        for (size_t i = 0; i < count; i++)
            TRY(output_write(ctx, file, job->pieces[i]->bytes, job->pieces[i]->size));
    }
    return LOAM_OK;
}

static void put_table_line(text_buffer *buffer, const void *data, size_t line, int digits)
{
    const loam_table *table = data;
    for (size_t c = 0; c < table->column_count; c++) {
        const table_column *column = &table->columns[c];
        if (line == 0)
            put_text(buffer, column->name, false);
        else if (column->texts)
            put_text(buffer, column->texts[line - 1] ? column->texts[line - 1] : "", column->is_carried);
        else
            put_number(buffer, column->numbers[line - 1], digits);
    }
}

static void put_spectra_line(text_buffer *buffer, const void *data, size_t line, int digits)
{
    const loam_spectra *spectra = data;
    put_text(buffer, line ? spectra->ids[line - 1] : "sample_id", false);
    if (line == 0) digits = axis_digits(digits);
    put_numbers(buffer, line ? spectrum_at(spectra, line - 1) : spectra->grid.axis, spectra->grid.bands,
                digits);
}

loam_status csv_add_rows(loam_context *ctx, output_file *file, const loam_table *rows, bool with_header,
                         int digits)
{
    csv_job job = {.put_line = put_table_line,
                   .data = rows,
                   .first_line = !with_header,
                   .lines = rows->rows + 1,
                   .columns = rows->column_count,
                   .digits = digits};
    return write_lines(ctx, &job, file);
}

loam_status loam_spectra_write(loam_context *ctx, const loam_spectra *spectra, const char *path, int digits)
{
    csv_job job = {.put_line = put_spectra_line,
                   .data = spectra,
                   .lines = spectra->count + 1,
                   .columns = spectra->grid.bands + 1,
                   .digits = digits};
    TRY(check_digits(ctx, digits));
    SCOPED_POOL(scratch);
    output_file *file;
    TRY(output_open(ctx, &scratch, path, &file));
    TRY(write_lines(ctx, &job, file));
    return output_commit(ctx, file);
}
