/* JCAMP-DX: labelled records ("##LABEL= value"), of which XYDATA and XYPOINTS hold spectra. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "formats/input_limits.h"
#include "formats/instrument/instrument.h"
#include "formats/instrument/jcamp_table.h"
#include "formats/table/headings.h"
#include "formats/text/decimal.h"

enum { FIRSTX, LASTX, NPOINTS, XFACTOR, YFACTOR, NUMBER_COUNT };
static const char *const NUMBER_LABELS[] = {"FIRSTX", "LASTX", "NPOINTS", "XFACTOR", "YFACTOR"};

/* Repeats let a short table stand for many points, but a whole file only for so many. */
enum { MOST_POINTS_PER_BYTE = 16, LONGEST_LABEL = 40 };

typedef struct {
    char label[LONGEST_LABEL + 1]; /* In capitals, without spaces, dashes, slashes and underscores. */
    byte_span value;               /* The rest of the label's line. */
    const char *below, *end;
    size_t line;
} jcamp_record;

typedef struct {
    double numbers[NUMBER_COUNT];
    data_block block;
    size_t points_left;
} jcamp_state;

static bool recognises(byte_span head)
{
    char text[HEAD_SIZE + 1] = {0};
    if (head.size) memcpy(text, head.bytes, head.size);
    const char *start = text + strspn(text, "\xEF\xBB\xBF \t\r\n");
    return (start[0] == '#' || start[0] == '$') && start[1] == start[0] &&
           (strcasestr(text, "##TITLE") || strcasestr(text, "##JCAMP"));
}

/* A copy with comments and stray NULs turned into spaces. */
static char *without_comments(pool *owner, byte_span file)
{
    char *text = pool_copy(owner, file.bytes, file.size + 1, 1);
    bool in_comment = false;
    for (size_t i = 0; text && i < file.size; i++) {
        in_comment =
            text[i] != '\n' && text[i] != '\r' && (in_comment || (text[i] == '$' && text[i + 1] == '$'));
        if (in_comment || !text[i]) text[i] = ' ';
    }
    return text;
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\r\n");
    return at + (at[0] == '\r' && at[1] == '\n' ? 2 : *at != '\0');
}

/* The "##" of the first label from this line on, or the end of the text. */
static const char *next_label(const char *at, size_t *line)
{
    for (; *at; at = next_line(at), ++*line) {
        at += strspn(at, "\xEF\xBB\xBF \t");
        if (at[0] == '#' && at[1] == '#') break;
    }
    return at;
}

static jcamp_record read_record(const char *at, size_t *line)
{
    jcamp_record record = {.line = (*line)++, .below = next_line(at)};
    size_t length = 0;
    for (at += 2; !strchr("=\r\n", *at); at++)
        if (!strchr(" -/_", *at) && length < LONGEST_LABEL)
            record.label[length++] = (char)toupper((unsigned char)*at);
    at += *at == '=';
    record.value = (byte_span){(const unsigned char *)at, strcspn(at, "\r\n")};
    record.end = next_label(record.below, line);
    return record;
}

static void start_block(jcamp_state *state)
{
    *state = (jcamp_state){{NAN, NAN, NAN, 1, 1}, {.name = "spectrum", .rank = 1}, state->points_left};
}

static loam_status read_table(loam_context *ctx, const jcamp_record *record, jcamp_state *state,
                              instrument_file *out)
{
    const double *numbers = state->numbers;
    bool is_even = memmem(record->value.bytes, record->value.size, "++", 2);
    for (size_t n = is_even ? FIRSTX : NPOINTS; n < NUMBER_COUNT; n++)
        if (isnan(numbers[n]))
            return FAIL(ctx, LOAM_ERROR_INPUT, "the JCAMP-DX file has no number for ##%s", NUMBER_LABELS[n]);
    jcamp_table table = {record->below,   record->end,    record->line + 1, 0,
                         numbers[FIRSTX], numbers[LASTX], numbers[XFACTOR]};
    double most = is_even && jcamp_is_compressed(&table) ? (double)state->points_left
                                                         : (double)(table.end - table.start);
    if (!(numbers[NPOINTS] >= 1 && numbers[NPOINTS] <= fmin(most, (double)state->points_left)))
        return refuse_cut_off(ctx, out, "NPOINTS points");
    data_block block = state->block;
    block.points = table.points = (size_t)numbers[NPOINTS];
    state->points_left -= block.points;
    double *values = POOL_NEW(out->memory, double, (is_even ? 1 : 2) * block.points);
    if (!values) return OUT_OF_MEMORY(ctx);
    block.first = table.first;
    block.last = table.last;
    block.values = (number_array){.bytes = values, .type = NUMBER_HOST_DOUBLE, .scale = numbers[YFACTOR]};
    if (is_even) {
        TRY(jcamp_decode_values(ctx, out->memory, &table, values, &out->warning));
    } else {
        block.axis = (number_array){
            .bytes = values + block.points, .type = NUMBER_HOST_DOUBLE, .scale = numbers[XFACTOR]};
        TRY(jcamp_decode_pairs(ctx, &table, values + block.points, values));
    }
    return add_block(ctx, out, &block);
}

static bool is(const jcamp_record *record, const char *label)
{
    return strcmp(record->label, label) == 0;
}

static loam_status take_record(loam_context *ctx, const jcamp_record *record, jcamp_state *state,
                               instrument_file *out)
{
    if (is(record, "XYDATA") || is(record, "XYPOINTS")) return read_table(ctx, record, state, out);
    if (is(record, "NTUPLES"))
        return FAIL(ctx, LOAM_ERROR_INPUT, "JCAMP-DX files of NTUPLES cannot be read; export single spectra");
    if (is(record, "TITLE")) start_block(state);
    const char *value = span_text(out->memory, record->value);
    if (!value) return LOAM_OK;
    for (size_t n = 0; n < NUMBER_COUNT; n++)
        if (is(record, NUMBER_LABELS[n]) && !decimal_read_cell(value, &state->numbers[n]))
            state->numbers[n] = NAN;
    if (is(record, "XUNITS")) state->block.positions = positions_in_words(value);
    if (is(record, "YUNITS")) {
        state->block.signal = signal_in_words(value);
        state->block.other_signal = strcasestr(value, "KUBELKA") ? KUBELKA_MUNK : NULL;
    }
    if (is(record, "TITLE") && !out->sample) out->sample = value;
    if (is(record, "SPECTROMETERDATASYSTEM")) out->instrument = value;
    if (is(record, "LONGDATE") || (is(record, "DATE") && !out->date)) out->date = value;
    return LOAM_OK;
}

static loam_status parse(loam_context *ctx, byte_span file, instrument_file *out)
{
    SCOPED_POOL(scratch);
    const char *text = without_comments(&scratch, file);
    if (!text) return OUT_OF_MEMORY(ctx);
    jcamp_state state = {.points_left = MOST_BANDS + MOST_POINTS_PER_BYTE * file.size};
    start_block(&state);
    size_t line = 1;
    for (const char *at = next_label(text, &line); *at;) {
        jcamp_record record = read_record(at, &line);
        TRY(take_record(ctx, &record, &state, out));
        at = record.end;
        /* A file that stops within its last number has the right count, but a wrong value. */
        if (!*at && strncmp(record.label, "XY", 2) == 0 && !strchr("\r\n", at[-1]))
            return refuse_cut_off(ctx, out, "last line");
    }
    out->is_series = out->block_count > 1;
    return LOAM_OK;
}

const instrument_format jcamp_format = {"JCAMP-DX", recognises, parse};
