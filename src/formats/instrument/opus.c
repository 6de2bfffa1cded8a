/* Bruker OPUS: a directory of typed blocks. Each block of data has a block of parameters whose type code is
 * the same but for its parameter field. */
#include <string.h>

#include "formats/instrument/instrument.h"

enum { HEADER_SIZE = 24, ENTRY_SIZE = 12, MOST_ENTRIES = 4096 };

/* The fields of a type code. */
enum {
    ROLE_SHIFT = 2,
    ROLE_MASK = 3,
    PARAMETERS_SHIFT = 4,
    PARAMETERS_MASK = 0x3F,
    KIND_SHIFT = 10,
    KIND_MASK = 0x1F,
    CHANNEL_SHIFT = 15,
    CHANNEL_MASK = 3,
    DERIVATIVE_SHIFT = 17,
    DERIVATIVE_MASK = 3,
    EXTENSION_SHIFT = 19,
    EXTENSION_MASK = 0x7FF, /* Reports, logs and series. */
    ORIGINAL_BIT = 1 << 30  /* As measured; a processed copy lacks it. */
};
enum { ROLE_SAMPLE = 1, ROLE_REFERENCE = 2 };
enum { OF_DATA = 1, OF_INSTRUMENT = 2, OF_SAMPLE = 10 };

#define FIELD(code, name) ((code) >> name##_SHIFT & name##_MASK)

static const struct {
    const char *name;
    loam_signal signal;
    int rank;
} KINDS[KIND_MASK + 1] = {
    [1] = {"single-channel", 0, 0},
    [2] = {"interferogram", 0, 0},
    [3] = {"phase", 0, 0},
    [4] = {"absorbance", LOAM_SIGNAL_ABSORBANCE, 7},
    [5] = {"transmittance", LOAM_SIGNAL_TRANSMITTANCE, 3},
    [6] = {KUBELKA_MUNK, 0, 1},
    [7] = {"trace", 0, 0},
    [10] = {"raman", 0, 0},
    [11] = {"emission", 0, 0},
    [12] = {"reflectance", LOAM_SIGNAL_REFLECTANCE, 4},
    [14] = {"power", 0, 0},
    [15] = {"log-reflectance", LOAM_SIGNAL_ABSORBANCE, 6},
    [16] = {"atr", LOAM_SIGNAL_ABSORBANCE, 5},
    [17] = {"photoacoustic", 0, 1},
    [18] = {"calculated-transmittance", LOAM_SIGNAL_TRANSMITTANCE, 2},
    [19] = {"calculated-absorbance", LOAM_SIGNAL_ABSORBANCE, 2},
};

typedef struct {
    size_t code;
    byte_span bytes;
    bool is_paired;
} entry;

static bool recognises(byte_span head)
{
    return span_starts_with(head, "\n\n\xFE\xFE");
}

/* A parameter is a name of three letters, a type, a size in 16-bit words and a value. */
static byte_span find_parameter(byte_span block, const char *name, size_t *type)
{
    enum { MOST_PARAMETERS = 512 };
    for (size_t at = 0, seen = 0; span_holds(block, at, 8, 1) && seen < MOST_PARAMETERS; seen++) {
        size_t size = 2 * u16_at(block, at + 6);
        *type = u16_at(block, at + 4);
        if (memcmp(block.bytes + at, name, 3) == 0) return span_part(block, at + 8, size);
        if (memcmp(block.bytes + at, "END", 3) == 0) break;
        at += 8 + size;
    }
    return span_part(block, 0, 0);
}

static double number_parameter(byte_span block, const char *name, double otherwise)
{
    size_t type = 0;
    byte_span value = find_parameter(block, name, &type);
    return value.size && type <= 1 ? number_at(value, 0, type ? NUMBER_DOUBLE : NUMBER_INT32, false)
                                   : otherwise;
}

static const char *text_parameter(pool *owner, byte_span block, const char *name)
{
    size_t type = 0;
    byte_span value = find_parameter(block, name, &type);
    return type > 1 ? span_text(owner, value) : NULL;
}

static position_kind positions_of(const char *unit)
{
    if (!unit || strcmp(unit, "WN") == 0) return POSITIONS_WAVENUMBER;
    if (strcmp(unit, "MI") == 0) return POSITIONS_MICROMETRE;
    return strcmp(unit, "NM") == 0 ? POSITIONS_NANOMETRE : POSITIONS_OTHER;
}

static void name_block(pool *owner, size_t code, bool is_superseded, data_block *block)
{
    size_t kind = FIELD(code, KIND), role = FIELD(code, ROLE), derivative = FIELD(code, DERIVATIVE);
    const char *name = KINDS[kind].name ? KINDS[kind].name : pool_printf(owner, "type-%zu", kind);
    bool is_plain = role != ROLE_REFERENCE && derivative == 0;
    block->name = pool_printf(owner, "%s%s%s%s%s",
                              role == ROLE_REFERENCE                     ? "reference-"
                              : role == ROLE_SAMPLE && !KINDS[kind].rank ? "sample-"
                                                                         : "",
                              name ? name : "", FIELD(code, CHANNEL) ? "-other-channel" : "",
                              derivative ? "-derivative" : "", is_superseded ? "-original" : "");
    block->signal = derivative ? LOAM_SIGNAL_UNKNOWN : KINDS[kind].signal;
    block->other_signal = block->signal ? NULL : derivative ? "a derivative" : name;
    /* Whatever OPUS processed, as by atmospheric compensation, goes before what it measured. */
    if (is_plain && KINDS[kind].rank)
        block->rank = KINDS[kind].rank + (code & ORIGINAL_BIT ? 0 : 10) + (FIELD(code, CHANNEL) ? 0 : 20);
}

static loam_status add_data(loam_context *ctx, instrument_file *out, entry *entries, size_t count,
                            const entry *data)
{
    entry *status = NULL;
    bool is_superseded = false;
    for (size_t e = 0; e < count; e++) {
        if (!status && !entries[e].is_paired && entries[e].code == (data->code | OF_DATA << PARAMETERS_SHIFT))
            status = &entries[e];
        is_superseded |= (data->code & ORIGINAL_BIT) && entries[e].code == (data->code ^ ORIGINAL_BIT);
    }
    data_block block = {0};
    name_block(out->memory, data->code, is_superseded, &block);
    if (!block.name) return OUT_OF_MEMORY(ctx);
    byte_span parameters = status ? status->bytes : span_part(data->bytes, 0, 0);
    double points = number_parameter(parameters, "NPT", 0);
    /* A spoilt result must not let an older one take its place unnoticed. Other blocks can be done without.
     */
    if (!status || !(points >= 1 && 4 * points <= (double)data->bytes.size))
        return block.rank ? refuse_cut_off(ctx, out, block.name) : LOAM_OK;
    status->is_paired = true;
    block.points = (size_t)points;
    block.first = number_parameter(parameters, "FXV", 0);
    block.last = number_parameter(parameters, "LXV", 0);
    block.positions = positions_of(text_parameter(out->memory, parameters, "DXU"));
    block.values =
        (number_array){.bytes = data->bytes.bytes,
                       .type = number_parameter(parameters, "DPF", 1) == 2 ? NUMBER_INT32 : NUMBER_FLOAT,
                       .scale = number_parameter(parameters, "CSF", 1)};
    if (FIELD(data->code, ROLE) != ROLE_REFERENCE && (!out->date || block.rank)) {
        const char *date = text_parameter(out->memory, parameters, "DAT"),
                   *time = text_parameter(out->memory, parameters, "TIM");
        if (date) out->date = pool_printf(out->memory, "%s %s", date, time ? time : "");
    }
    return add_block(ctx, out, &block);
}

static loam_status parse(loam_context *ctx, byte_span file, instrument_file *out)
{
    size_t directory = u32_at(file, 12), count = u32_at(file, 20);
    if (file.size < HEADER_SIZE || count > MOST_ENTRIES || !span_holds(file, directory, count, ENTRY_SIZE))
        return refuse_cut_off(ctx, out, "directory");
    entry *entries = POOL_NEW(out->memory, entry, count);
    if (!entries) return OUT_OF_MEMORY(ctx);
    for (size_t e = 0; e < count; e++) {
        size_t at = directory + e * ENTRY_SIZE, size = 4 * u32_at(file, at + 4);
        entries[e] = (entry){.code = u32_at(file, at), .bytes = span_part(file, u32_at(file, at + 8), size)};
        if (entries[e].bytes.size < size && entries[e].code && !FIELD(entries[e].code, EXTENSION))
            return refuse_cut_off(ctx, out, "blocks");
    }
    for (const entry *next = entries; next < entries + count; next++) {
        size_t parameters = FIELD(next->code, PARAMETERS);
        if (FIELD(next->code, EXTENSION)) continue;
        if (parameters == 0 && FIELD(next->code, KIND) && FIELD(next->code, ROLE))
            TRY(add_data(ctx, out, entries, count, next));
        if (FIELD(next->code, ROLE) == ROLE_REFERENCE) continue;
        if (parameters == OF_INSTRUMENT) out->instrument = text_parameter(out->memory, next->bytes, "INS");
        if (parameters == OF_SAMPLE) out->sample = text_parameter(out->memory, next->bytes, "SNM");
    }
    return LOAM_OK;
}

const instrument_format opus_format = {"Bruker OPUS", recognises, parse};
