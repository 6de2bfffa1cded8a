/* ASD (Indico): a fixed header, the spectrum, and from version 2 on the white reference. */
#include <string.h>

#include "formats/instrument/instrument.h"

enum {
    COMMENT_AT = 3,
    COMMENT_SIZE = 157,
    TIME_AT = 160,
    KIND_AT = 186,
    FIRST_AT = 191,
    STEP_AT = 195,
    TYPE_AT = 199,
    POINTS_AT = 204,
    SERIAL_AT = 400,
    HEADER_SIZE = 484,
    REFERENCE_HEADER_SIZE = 20
};
enum { KIND_REFLECTANCE = 1, KIND_TRANSMITTANCE = 6, KIND_ABSORBANCE = 8 };

static bool recognises(byte_span head)
{
    bool is_versioned = span_starts_with(head, "as") && u8_at(head, 2) >= '1' && u8_at(head, 2) <= '9';
    return (is_versioned || span_starts_with(head, "ASD") || span_starts_with(head, "asd")) &&
           memchr(head.bytes, '\0', head.size);
}

static double mean_value(const data_block *block)
{
    double sum = 0, value;
    for (size_t b = 0; b < block->points; b++) {
        decode_numbers(&block->values, b, 1, &value);
        sum += value;
    }
    return sum / (double)block->points;
}

static void read_details(byte_span file, instrument_file *out)
{
    size_t time[6]; /* As in a struct tm: seconds first. */
    for (size_t i = 0; i < COUNT_OF(time); i++) time[i] = u16_at(file, TIME_AT + 2 * i);
    out->date = pool_printf(out->memory, "%04zu-%02zu-%02zu %02zu:%02zu:%02zu", 1900 + time[5], time[4] + 1,
                            time[3], time[2], time[1], time[0]);
    out->instrument = pool_printf(out->memory, "ASD %zu", u16_at(file, SERIAL_AT));
    out->sample = span_text(out->memory, span_part(file, COMMENT_AT, COMMENT_SIZE));
}

static loam_status parse(loam_context *ctx, byte_span file, instrument_file *out)
{
    static const number_type types[] = {NUMBER_FLOAT, NUMBER_INT16, NUMBER_DOUBLE};
    if (file.size < HEADER_SIZE || u8_at(file, TYPE_AT) >= COUNT_OF(types))
        return refuse_cut_off(ctx, out, "header");
    number_type type = types[u8_at(file, TYPE_AT)];
    size_t points = u16_at(file, POINTS_AT), kind = u8_at(file, KIND_AT),
           at = HEADER_SIZE + points * number_size(type);
    if (points == 0 || at > file.size) return refuse_cut_off(ctx, out, "spectrum");
    read_details(file, out);
    data_block raw = {.name = "raw",
                      .points = points,
                      .first = number_at(file, FIRST_AT, NUMBER_FLOAT, false),
                      .values = {.bytes = file.bytes + HEADER_SIZE, .type = type, .scale = 1},
                      .positions = POSITIONS_NANOMETRE,
                      .other_signal = "counts"};
    raw.last = raw.first + number_at(file, STEP_AT, NUMBER_FLOAT, false) * (double)(points - 1);

    data_block result = raw, white = raw;
    result.other_signal = NULL;
    result.rank = 1;
    result.signal = kind == KIND_TRANSMITTANCE ? LOAM_SIGNAL_TRANSMITTANCE : LOAM_SIGNAL_REFLECTANCE;
    /* Whatever kind the header names, the values are mostly counts; old files hold the result itself. */
    if ((kind == KIND_REFLECTANCE || kind == KIND_TRANSMITTANCE || kind == KIND_ABSORBANCE) &&
        mean_value(&raw) < 4) {
        if (kind == KIND_ABSORBANCE) result.signal = LOAM_SIGNAL_ABSORBANCE;
        result.name = signal_name(result.signal);
        return add_block(ctx, out, &result);
    }
    TRY(add_block(ctx, out, &raw));
    if (span_starts_with(file, "ASD")) return LOAM_OK;
    size_t white_at = at + REFERENCE_HEADER_SIZE + u16_at(file, at + REFERENCE_HEADER_SIZE - 2);
    if (!span_holds(file, white_at, points, number_size(type)))
        return refuse_cut_off(ctx, out, "white reference");
    if (u16_at(file, at) == 0) return LOAM_OK; /* No reference was taken. */
    white.name = "white-reference";
    white.values.bytes = file.bytes + white_at;
    result.name = signal_name(result.signal);
    result.divisors = white.values;
    TRY(add_block(ctx, out, &white));
    return add_block(ctx, out, &result);
}

const instrument_format asd_format = {"ASD", recognises, parse};
