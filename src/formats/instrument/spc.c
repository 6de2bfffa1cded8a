/* Galactic (GRAMS) SPC: a header, perhaps an array of positions, and subfiles of one spectrum each. */
#include <math.h>
#include <string.h>

#include "formats/instrument/instrument.h"
#include "formats/table/headings.h"

enum { VERSION_LITTLE_ENDIAN = 0x4B, VERSION_BIG_ENDIAN = 0x4C, VERSION_OLD = 0x4D };
enum { SHORT_VALUES = 1, SEVERAL = 4, OWN_LABELS = 32, AXIS_PER_SUBFILE = 64, LISTED_AXIS = 128 };
enum { HEADER_SIZE = 512, OLD_HEADER_SIZE = 224, SUBHEADER_SIZE = 32, LABELS_SIZE = 30, COMMENT_SIZE = 130 };
enum { FLOAT_EXPONENT = -128 };

typedef struct {
    size_t flags, subfiles, next; /* `next` is where the next subfile starts. */
    int exponent;
    bool is_old, is_big_endian;
    data_block shared;
} spc_header;

static bool recognises(byte_span head)
{
    /* Text may have K, L or M as its second letter, but never three zero bytes in a row. P starts a ZIP. */
    size_t version = u8_at(head, 1);
    return version >= VERSION_LITTLE_ENDIAN && version <= VERSION_OLD && u8_at(head, 0) != 'P' &&
           memmem(head.bytes, head.size, "\0\0\0", 3);
}

static int exponent_at(byte_span file, size_t offset)
{
    int byte = (int)u8_at(file, offset);
    return byte < 128 ? byte : byte - 256;
}

static void read_units(size_t x_type, size_t y_type, data_block *block)
{
    static const position_kind kinds[] = {POSITIONS_UNSTATED, POSITIONS_WAVENUMBER, POSITIONS_MICROMETRE,
                                          POSITIONS_NANOMETRE};
    block->positions = x_type < COUNT_OF(kinds) ? kinds[x_type] : POSITIONS_OTHER;
    switch (y_type) {
    case 2:
    case 10:
        block->signal = LOAM_SIGNAL_ABSORBANCE;
        break; /* 10 is log(1/R). */
    case 128:
        block->signal = LOAM_SIGNAL_TRANSMITTANCE;
        break;
    case 129:
        block->signal = LOAM_SIGNAL_REFLECTANCE;
        break;
    case 1:
        block->other_signal = "interferogram";
        break;
    case 3:
        block->other_signal = KUBELKA_MUNK;
        break;
    case 4:
        block->other_signal = "counts";
        break;
    case 130:
        block->other_signal = "single-channel";
        break;
    default:
        break;
    }
}

/* The labels of the two axes, one after the other, say what the codes leave open. */
static void read_labels(pool *owner, byte_span labels, data_block *block)
{
    const char *x = span_text(owner, labels);
    const char *y = span_text(
        owner, span_part(labels, strnlen((const char *)labels.bytes, labels.size) + 1, LABELS_SIZE));
    if (x && block->positions == POSITIONS_UNSTATED) block->positions = positions_in_words(x);
    if (y && !block->signal && !block->other_signal) block->signal = signal_in_words(y);
}

static loam_status read_old_header(loam_context *ctx, byte_span file, instrument_file *out,
                                   spc_header *header)
{
    double points = number_at(file, 4, NUMBER_FLOAT, false);
    if (file.size < OLD_HEADER_SIZE || !(points >= 1 && points <= (double)file.size))
        return refuse_cut_off(ctx, out, "spectrum");
    header->flags &= SHORT_VALUES | SEVERAL | OWN_LABELS;
    header->exponent = exponent_at(file, 2);
    header->next = OLD_HEADER_SIZE;
    header->shared.points = (size_t)points;
    header->shared.first = number_at(file, 8, NUMBER_FLOAT, false);
    header->shared.last = number_at(file, 12, NUMBER_FLOAT, false);
    size_t each = SUBHEADER_SIZE + header->shared.points * (header->flags & SHORT_VALUES ? 2 : 4);
    header->subfiles = (file.size - OLD_HEADER_SIZE) / each;
    read_units(u8_at(file, 16), u8_at(file, 17), &header->shared);
    if (header->flags & OWN_LABELS)
        read_labels(out->memory, span_part(file, 194, LABELS_SIZE), &header->shared);
    out->sample = span_text(out->memory, span_part(file, 64, COMMENT_SIZE));
    return LOAM_OK;
}

static loam_status read_header(loam_context *ctx, byte_span file, instrument_file *out, spc_header *header)
{
    bool big = header->is_big_endian;
    if (file.size < HEADER_SIZE) return refuse_cut_off(ctx, out, "header");
    header->exponent = exponent_at(file, 3);
    header->subfiles = unsigned_at(file, 24, 4, big);
    header->next = HEADER_SIZE;
    data_block *shared = &header->shared;
    shared->points = unsigned_at(file, 4, 4, big);
    shared->first = number_at(file, 8, NUMBER_DOUBLE, big);
    shared->last = number_at(file, 16, NUMBER_DOUBLE, big);
    read_units(u8_at(file, 28), u8_at(file, 29), shared);
    if (header->flags & OWN_LABELS) read_labels(out->memory, span_part(file, 218, LABELS_SIZE), shared);
    if ((header->flags & LISTED_AXIS) && !(header->flags & AXIS_PER_SUBFILE)) {
        if (!span_holds(file, HEADER_SIZE, shared->points, 4)) return refuse_cut_off(ctx, out, "positions");
        shared->axis = (number_array){file.bytes + HEADER_SIZE, NUMBER_FLOAT, 1, big};
        header->next += 4 * shared->points;
    }
    size_t date = unsigned_at(file, 32, 4, big);
    if (date >> 20)
        out->date = pool_printf(out->memory, "%04zu-%02zu-%02zu %02zu:%02zu", date >> 20, date >> 16 & 15,
                                date >> 11 & 31, date >> 6 & 31, date & 63);
    out->instrument = span_text(out->memory, span_part(file, 45, 9));
    out->sample = span_text(out->memory, span_part(file, 88, COMMENT_SIZE));
    return LOAM_OK;
}

static loam_status read_subfile(loam_context *ctx, byte_span file, instrument_file *out, spc_header *header)
{
    data_block block = header->shared;
    bool big = header->is_big_endian;
    size_t at = header->next + SUBHEADER_SIZE;
    int exponent = header->flags & SEVERAL ? exponent_at(file, header->next + 1) : header->exponent;
    if (header->flags & AXIS_PER_SUBFILE) {
        block.points = unsigned_at(file, header->next + 16, 4, big);
        if (!span_holds(file, at, block.points, 4)) return refuse_cut_off(ctx, out, "positions");
        block.axis = (number_array){file.bytes + at, NUMBER_FLOAT, 1, big};
        at += 4 * block.points;
    }
    number_type type = exponent == FLOAT_EXPONENT || header->exponent == FLOAT_EXPONENT ? NUMBER_FLOAT
                       : header->flags & SHORT_VALUES                                   ? NUMBER_INT16
                       : header->is_old ? NUMBER_INT32_HIGH_WORD_FIRST
                                        : NUMBER_INT32;
    if (!span_holds(file, at, block.points, number_size(type))) return refuse_cut_off(ctx, out, "spectra");
    /* Whole numbers are fractions of 2^exponent. */
    double scale = type == NUMBER_FLOAT ? 1 : ldexp(1, exponent - 8 * (int)number_size(type));
    block.values = (number_array){file.bytes + at, type, scale, big};
    header->next = at + block.points * number_size(type);
    return add_block(ctx, out, &block);
}

static loam_status parse(loam_context *ctx, byte_span file, instrument_file *out)
{
    spc_header header = {.flags = u8_at(file, 0),
                         .is_old = u8_at(file, 1) == VERSION_OLD,
                         .is_big_endian = u8_at(file, 1) == VERSION_BIG_ENDIAN,
                         .shared = {.name = "spectrum", .rank = 1}};
    TRY(header.is_old ? read_old_header(ctx, file, out, &header) : read_header(ctx, file, out, &header));
    if (!(header.flags & SEVERAL) || header.subfiles == 0) header.subfiles = 1;
    if (!span_holds(file, header.next, header.subfiles, SUBHEADER_SIZE))
        return refuse_cut_off(ctx, out, "spectra");
    for (size_t s = 0; s < header.subfiles; s++) TRY(read_subfile(ctx, file, out, &header));
    out->is_series = header.subfiles > 1;
    return LOAM_OK;
}

const instrument_format spc_format = {"Galactic SPC", recognises, parse};
