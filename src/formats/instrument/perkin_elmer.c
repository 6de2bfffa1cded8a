/* PerkinElmer SP: the newer layout of nested blocks ("PEPE"), and the older of lines of text ("PE IR"). */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "formats/instrument/instrument.h"
#include "formats/table/headings.h"
#include "formats/text/decimal.h"

enum { SIGNATURE_SIZE = 44, BLOCK_HEADER_SIZE = 6, TYPE_SIZE = 2 };
enum {
    DATA_SET = 120,
    X_RANGE = 0x8B72,
    POINTS = 0x8B75,
    X_LABEL = 0x8B77,
    Y_LABEL = 0x8B78,
    VALUES = 0x8B7C,
    ALIAS = 0x8B81
};

static bool recognises(byte_span head)
{
    /* Ids such as PEPE1 may start a table too, but without a NUL. */
    if (span_starts_with(head, "PEPE")) return memchr(head.bytes, '\0', head.size);
    return span_starts_with(head, "PE ") && memmem(head.bytes, head.size, "PEDS", 4);
}

static void read_labels(const char *x, const char *y, data_block *block)
{
    block->positions = x ? positions_in_words(x) : POSITIONS_UNSTATED;
    if (!y) return;
    block->signal = signal_in_words(y);
    if (strcasecmp(y, "K-M") == 0 || strcasecmp(y, "KM") == 0) block->other_signal = KUBELKA_MUNK;
    if (strcasecmp(y, "EGY") == 0) block->other_signal = "single-channel";
}

/* The contents of the first block with this id, or as much as there is. */
static byte_span find_block(byte_span blocks, size_t id)
{
    for (size_t at = 0; span_holds(blocks, at, BLOCK_HEADER_SIZE, 1);
         at += BLOCK_HEADER_SIZE + u32_at(blocks, at + 2))
        if (u16_at(blocks, at) == id)
            return span_part(blocks, at + BLOCK_HEADER_SIZE, u32_at(blocks, at + 2));
    return span_part(blocks, 0, 0);
}

static const char *text_member(pool *owner, byte_span set, size_t id)
{
    byte_span member = find_block(set, id);
    return span_text(owner, span_part(member, TYPE_SIZE + 2, u16_at(member, TYPE_SIZE)));
}

static loam_status parse_blocks(loam_context *ctx, byte_span file, instrument_file *out)
{
    byte_span set = find_block(span_part(file, SIGNATURE_SIZE, file.size), DATA_SET);
    byte_span range = find_block(set, X_RANGE), member = find_block(set, VALUES);
    size_t points = u32_at(find_block(set, POINTS), TYPE_SIZE), size = u32_at(member, TYPE_SIZE);
    number_type type = size == 4 * points ? NUMBER_FLOAT : NUMBER_DOUBLE;
    byte_span values = span_part(member, TYPE_SIZE + 4, size);
    if (range.size < TYPE_SIZE + 16 || points == 0 || !span_holds(values, 0, points, number_size(type)))
        return refuse_cut_off(ctx, out, "spectrum");
    data_block block = {.name = "spectrum",
                        .points = points,
                        .first = number_at(range, TYPE_SIZE, NUMBER_DOUBLE, false),
                        .last = number_at(range, TYPE_SIZE + 8, NUMBER_DOUBLE, false),
                        .values = {.bytes = values.bytes, .type = type, .scale = 1},
                        .rank = 1};
    read_labels(text_member(out->memory, set, X_LABEL), text_member(out->memory, set, Y_LABEL), &block);
    out->sample = text_member(out->memory, set, ALIAS);
    return add_block(ctx, out, &block);
}

/* Takes a line off the front, without its break. */
static byte_span take_line(byte_span *rest)
{
    const unsigned char *end = memchr(rest->bytes, '\n', rest->size);
    byte_span line = {rest->bytes, end ? (size_t)(end - rest->bytes) : rest->size};
    *rest = span_part(*rest, line.size + 1, rest->size);
    return line;
}

static bool skip_past(byte_span *rest, const char *heading)
{
    while (rest->size > 0)
        if (span_starts_with(take_line(rest), heading)) return true;
    return false;
}

/* The ASCII variant has a position and a value on each line. */
static loam_status read_pairs(loam_context *ctx, byte_span rest, instrument_file *out, data_block *block)
{
    double *numbers = POOL_NEW(out->memory, double, 2 * block->points);
    if (!numbers) return OUT_OF_MEMORY(ctx);
    for (size_t b = 0; b < block->points; b++) {
        SCOPED_POOL(scratch);
        char *line = (char *)span_text(&scratch, take_line(&rest)), *gap = line ? strpbrk(line, " \t") : NULL;
        if (gap) *gap++ = '\0';
        if (!gap || !decimal_read_cell(line, &numbers[b]) ||
            !decimal_read_cell(gap + strspn(gap, " \t"), &numbers[block->points + b]))
            return refuse_cut_off(ctx, out, "spectrum");
    }
    block->axis = (number_array){.bytes = numbers, .type = NUMBER_HOST_DOUBLE, .scale = 1};
    block->values = (number_array){.bytes = numbers + block->points, .type = NUMBER_HOST_DOUBLE, .scale = 1};
    return LOAM_OK;
}

static loam_status parse_lines(loam_context *ctx, byte_span file, instrument_file *out)
{
    enum { SCALE, OFFSET, FIRST, STEP, COUNT, NUMBERS };
    byte_span rest = file, signature = take_line(&rest);
    take_line(&rest);
    out->sample = span_text(out->memory, take_line(&rest));
    out->date = span_text(out->memory, take_line(&rest));
    if (!skip_past(&rest, "#GR")) return refuse_cut_off(ctx, out, "header");
    data_block block = {.name = "spectrum", .rank = 1};
    const char *x_label = span_text(out->memory, take_line(&rest));
    read_labels(x_label, span_text(out->memory, take_line(&rest)), &block);
    double numbers[NUMBERS];
    for (size_t n = 0; n < NUMBERS; n++) {
        const char *line = span_text(out->memory, take_line(&rest));
        if (!line || !decimal_read_cell(line, &numbers[n])) return refuse_cut_off(ctx, out, "header");
    }
    if (!skip_past(&rest, "#DATA") || !(numbers[COUNT] >= 1 && 4 * numbers[COUNT] <= (double)rest.size))
        return refuse_cut_off(ctx, out, "spectrum");
    block.points = (size_t)numbers[COUNT];
    block.first = numbers[FIRST];
    block.last = numbers[FIRST] + numbers[STEP] * (double)(block.points - 1);
    block.values = (number_array){.bytes = rest.bytes, .type = NUMBER_INT32, .scale = numbers[SCALE]};
    if (memmem(signature.bytes, signature.size, "ASCII", 5))
        TRY(read_pairs(ctx, rest, out, &block));
    else if (numbers[OFFSET] != 0)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "its values have an offset, which cannot be read; export it as ASCII or JCAMP-DX");
    return add_block(ctx, out, &block);
}

static loam_status parse(loam_context *ctx, byte_span file, instrument_file *out)
{
    return span_starts_with(file, "PEPE") ? parse_blocks(ctx, file, out) : parse_lines(ctx, file, out);
}

const instrument_format perkin_elmer_format = {"PerkinElmer SP", recognises, parse};
