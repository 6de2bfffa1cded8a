/* Thermo OMNIC: a list of keyed entries, among them a header and the values of each spectrum. */
#include <time.h>

#include "formats/instrument/instrument.h"

enum { TITLE_AT = 30, TITLE_SIZE = 256, COUNT_AT = 294, TIME_AT = 296, ENTRIES_AT = 304, ENTRY_SIZE = 16 };
enum { KEY_HEADER = 2, KEY_VALUES = 3, SPECTRUM_HEADER_SIZE = 24 };

static bool recognises(byte_span head)
{
    return span_starts_with(head, "Spectral Data File");
}

static void read_units(byte_span header, data_block *block)
{
    switch (u8_at(header, 8)) {
    case 1:
        block->positions = POSITIONS_WAVENUMBER;
        break;
    case 3:
        block->positions = POSITIONS_NANOMETRE;
        break;
    case 4:
        block->positions = POSITIONS_MICROMETRE;
        break;
    default:
        block->positions = POSITIONS_OTHER;
    }
    switch (u8_at(header, 12)) {
    case 12: /* log(1/R) */
    case 17:
        block->signal = LOAM_SIGNAL_ABSORBANCE;
        break;
    case 11:
        block->signal = LOAM_SIGNAL_REFLECTANCE_PERCENT;
        break;
    case 16:
        block->signal = LOAM_SIGNAL_TRANSMITTANCE_PERCENT;
        break;
    case 21:
        block->signal = LOAM_SIGNAL_REFLECTANCE;
        break;
    case 15:
        block->other_signal = "single-channel";
        break;
    case 20:
        block->other_signal = KUBELKA_MUNK;
        break;
    case 22:
        block->other_signal = "volts";
        break;
    case 26:
        block->other_signal = "photoacoustic";
        break;
    default:
        break;
    }
}

/* The contents of the next entry with this key, from the entry `*next` on. */
static bool next_entry(byte_span file, size_t key, size_t *next, byte_span *out)
{
    for (size_t count = u16_at(file, COUNT_AT); *next < count;) {
        size_t at = ENTRIES_AT + ENTRY_SIZE * (*next)++;
        if (u8_at(file, at) != key) continue;
        *out = span_part(file, u32_at(file, at + 2), u32_at(file, at + 6));
        return true;
    }
    return false;
}

static const char *date_of(pool *owner, size_t seconds)
{
    const time_t from_1899_to_1970 = 2209075200;
    time_t time = (time_t)seconds - from_1899_to_1970;
    struct tm parts;
    char text[32];
    return time > 0 && strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S UTC", gmtime_r(&time, &parts))
               ? pool_text(owner, text)
               : NULL;
}

static loam_status parse(loam_context *ctx, byte_span file, instrument_file *out)
{
    if (!span_holds(file, ENTRIES_AT, u16_at(file, COUNT_AT), ENTRY_SIZE))
        return refuse_cut_off(ctx, out, "directory");
    out->sample = span_text(out->memory, span_part(file, TITLE_AT, TITLE_SIZE));
    out->date = date_of(out->memory, u32_at(file, TIME_AT));
    byte_span header, values;
    for (size_t next_header = 0, next_values = 0, used = 0;
         next_entry(file, KEY_HEADER, &next_header, &header);) {
        size_t points = u32_at(header, 4);
        used += 4 * points;
        if (header.size < SPECTRUM_HEADER_SIZE || !next_entry(file, KEY_VALUES, &next_values, &values) ||
            !span_holds(values, 0, points, 4) || used > file.size)
            return refuse_cut_off(ctx, out, "spectrum");
        data_block block = {.name = "spectrum",
                            .points = points,
                            .first = number_at(header, 16, NUMBER_FLOAT, false),
                            .last = number_at(header, 20, NUMBER_FLOAT, false),
                            .values = {.bytes = values.bytes, .type = NUMBER_FLOAT, .scale = 1},
                            .rank = 1};
        read_units(header, &block);
        TRY(add_block(ctx, out, &block));
    }
    out->is_series = out->block_count > 1;
    return LOAM_OK;
}

const instrument_format spa_format = {"Thermo OMNIC", recognises, parse};
