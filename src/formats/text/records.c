#include "formats/text/records.h"

#include <csv.h>
#include <string.h>
#include <strings.h>

#include "base/statistics.h"
#include "formats/input_limits.h"
#include "formats/text/decimal.h"
#include "formats/text/formula_guard.h"

enum { BLOCK_SIZE = 2 * MEGABYTE, SAMPLED_LINES = 400, SAMPLED_BYTES = 1 << 17, LEAST_SAMPLED_LINES = 8 };

static bool make_room(record_reader *reader, size_t more)
{
    size_t needed = reader->size + more + DECIMAL_OVERREAD;
    if (needed <= reader->room) return true;
    reader->room = needed + needed / 4;
    return (reader->text = pool_resize(reader->memory, reader->text, reader->room, 1));
}

/* Replaces the last `size` bytes read, which lie past the text's end, with their UTF-8. */
static loam_status decode_block(loam_context *ctx, record_reader *reader, size_t size)
{
    size_t total = reader->raw_size + size, used = total, written;
    reader->raw = pool_resize(reader->memory, reader->raw, total, 1);
    if (!reader->raw || !make_room(reader, MOST_BYTES_PER_BYTE * total)) return OUT_OF_MEMORY(ctx);
    memcpy(reader->raw + reader->raw_size, reader->text + reader->size, size);
    TRY(decode_text(ctx, &reader->decoder, reader->raw, &used, reader->text + reader->size, &written));
    reader->size += written;
    reader->raw_size = total - used;
    memmove(reader->raw, reader->raw + used, reader->raw_size);
    if (reader->raw_size == 0 || !reader->is_last_block) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "it ends in the middle of a character of %s", reader->decoder.name);
}

/* Drops the records already given out, and appends text. */
static loam_status read_block(loam_context *ctx, record_reader *reader)
{
    reader->size -= reader->used;
    if (reader->used) memmove(reader->text, reader->text + reader->used, reader->size);
    reader->used = 0;
    if (reader->size > MOST_LINE_BYTES)
        return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu is longer than the limit of %d MB; is a quote left open?",
                    reader->rows + 1, MOST_LINE_BYTES / MEGABYTE);
    size_t wanted = max_size(min_size(BLOCK_SIZE - 1, stream_size(reader->stream)) + 1, reader->size), got;
    if (!make_room(reader, wanted)) return OUT_OF_MEMORY(ctx);
    TRY(stream_read(ctx, reader->stream, reader->text + reader->size, wanted, &got));
    reader->is_last_block = got < wanted;
    bool is_unopened = reader->decoder.name && !reader->decoder.converter;
    if (reader->raw_size == 0 && !is_unopened && is_plain_ascii(reader->text + reader->size, got))
        reader->size += got;
    else
        TRY(decode_block(ctx, reader, got));
    memset(reader->text + reader->size, 0, DECIMAL_OVERREAD);
    return LOAM_OK;
}

static const char *find_byte(const char *from, const char *end, char byte)
{
    const char *found = memchr(from, byte, (size_t)(end - from));
    return found ? found : end;
}

/* Whether a quote here opens a cell, and is not one in mid-cell as in 6" core. */
static bool opens_cell(const char *start, const char *quote, char separator)
{
    while (quote > start && quote[-1] == ' ' && separator != ' ') quote--;
    if (quote == start || quote[-1] == separator) return true;
    return separator ? separator == ' ' && quote[-1] == '\t' : strchr(",;\t|", quote[-1]) != NULL;
}

/* The quote that closes the cell opened at `quote`, or `end`. */
static const char *closing_quote(const char *quote, const char *end)
{
    do quote = find_byte(quote + 1, end, '"');
    while (quote + 1 < end && quote[1] == '"' && ++quote);
    return quote;
}

/* The break that ends the record, `end` if the text ends first, or NULL if it does so inside quotes. */
static const char *record_end(const record_reader *reader, const char *start, const char *end)
{
    const char *stop = find_byte(start, end, reader->line_end);
    for (const char *at = start; (at = find_byte(at, stop, '"')) < stop; at++) {
        if (!opens_cell(start, at, reader->separator)) continue;
        if ((at = closing_quote(at, end)) == end) return NULL;
        if (at > stop) stop = find_byte(at, end, reader->line_end);
    }
    return stop;
}

static bool is_blank(const char *at, const char *end)
{
    while (at < end && strchr(",;\t \"\x1a", *at)) at++;
    return at == end;
}

static loam_status cut_records(loam_context *ctx, record_reader *reader)
{
    const char *at = reader->text + reader->used, *end = reader->text + reader->size;
    for (reader->count = 0; at < end;) {
        const char *stop = record_end(reader, at, end);
        if ((!stop || stop == end) && !reader->is_last_block) break;
        if (!stop)
            return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu opens a quote that is never closed",
                        reader->rows + 1);
        text_record record = {at, stop, ++reader->rows, reader->after_blank};
        at = stop + (stop < end);
        while (record.end > record.start && (record.end[-1] == '\r' || record.end[-1] == ' ')) record.end--;
        if ((reader->after_blank = is_blank(record.start, record.end))) continue;
        if (reader->count == reader->record_room) {
            reader->record_room = 2 * reader->record_room + 256;
            reader->all_records =
                pool_resize(reader->memory, reader->all_records, reader->record_room, sizeof record);
            if (!reader->all_records) return OUT_OF_MEMORY(ctx);
        }
        reader->all_records[reader->count++] = record;
    }
    reader->records = reader->all_records;
    reader->used = (size_t)(at - reader->text);
    return LOAM_OK;
}

loam_status records_next(loam_context *ctx, record_reader *reader)
{
    do {
        TRY(checkpoint(ctx, NULL, 0, 0));
        TRY(read_block(ctx, reader));
        TRY(cut_records(ctx, reader));
    } while (reader->count == 0 && !reader->is_last_block);
    return LOAM_OK;
}

/* In order of preference: a comma may be a decimal mark, and a space may be anywhere. */
static const char SEPARATORS[] = "\t;|, ";
enum { SEPARATOR_COUNT = sizeof SEPARATORS - 1 };

static void count_separators(const text_record *record, size_t counts[SEPARATOR_COUNT])
{
    size_t seen[256] = {0};
    bool in_gap = true;
    for (const char *at = record->start; at < record->end; at++) {
        if (*at == '"' && (in_gap || opens_cell(record->start, at, 0))) at = closing_quote(at, record->end);
        if (!(in_gap && *at == ' ')) seen[(unsigned char)*at]++;
        in_gap = *at == ' ' || *at == '\t';
    }
    for (size_t s = 0; s < SEPARATOR_COUNT; s++) counts[s] = seen[(unsigned char)SEPARATORS[s]];
}

/* Two numbers with decimal commas and spaces between them also have a steady count of commas. */
static bool has_spaced_decimal_commas(const text_record *record)
{
    const char *at = record->start;
    double numbers[2];
    return decimal_read_run(&at, record->end, ' ', 2, numbers) == 2;
}

/* The separator that most lines have equally often. */
static char find_separator(const record_reader *reader)
{
    size_t counts[SAMPLED_LINES][SEPARATOR_COUNT], lines = 0, best_score = 0;
    for (; lines < min_size(reader->count, SAMPLED_LINES); lines++) {
        if (lines >= LEAST_SAMPLED_LINES && reader->records[lines].start - reader->text > SAMPLED_BYTES)
            break;
        count_separators(&reader->records[lines], counts[lines]);
    }
    char best = ',';
    for (size_t s = 0; s < SEPARATOR_COUNT; s++) {
        size_t score = 0, present = 0;
        for (size_t line = 0; line < lines; line++) {
            present += counts[line][s] > 0;
            score += line > 0 && counts[line][s] > 0 && counts[line][s] == counts[line - 1][s];
        }
        score += present;
        /* Spaces separate only where nothing else does, since ids and headings have them too. */
        bool spaces_lose = SEPARATORS[s] == ' ' && 2 * best_score > score;
        if (score > best_score && !spaces_lose) best = SEPARATORS[s], best_score = score;
    }
    return best == ',' && lines && has_spaced_decimal_commas(&reader->records[lines - 1]) ? ' ' : best;
}

loam_status records_open(loam_context *ctx, pool *owner, byte_stream *stream, const char *encoding,
                         char separator, record_reader *out)
{
    *out = (record_reader){.separator = separator,
                           .memory = owner,
                           .stream = stream,
                           .decoder = {.owner = owner, .name = encoding}};
    /* The first block holds enough lines to tell the layout by, however long they are. */
    do {
        out->rows = out->used = 0;
        TRY(read_block(ctx, out));
        if (strncmp(out->text, "\xEF\xBB\xBF", 3) == 0) out->used = 3;
        out->line_end =
            memchr(out->text, '\n', out->size) || !memchr(out->text, '\r', out->size) ? '\n' : '\r';
        TRY(cut_records(ctx, out));
    } while (out->count < LEAST_SAMPLED_LINES && !out->is_last_block && out->size <= MOST_LINE_BYTES);
    if (out->count == 0 && !out->is_last_block) TRY(records_next(ctx, out));
    if (out->count == 0) return FAIL(ctx, LOAM_ERROR_INPUT, "it is empty");
    if (!separator) out->separator = find_separator(out);
    return LOAM_OK;
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static bool is_no_break_space(const char *text)
{
    return text[0] == '\xC2' && text[1] == '\xA0';
}

const char *trim_cell(const char *text, size_t *size)
{
    const char *end = text + *size;
    while (text < end && (is_space(*text) || (end - text > 1 && is_no_break_space(text))))
        text += is_space(*text) ? 1 : 2;
    while (text < end && (is_space(end[-1]) || (end - text > 1 && is_no_break_space(end - 2))))
        end -= is_space(end[-1]) ? 1 : 2;
    *size = (size_t)(end - text);
    return text;
}

typedef struct {
    cell_list *list;
    char *space;
    size_t room;
} cell_collector;

static void collect_cell(void *bytes, size_t size, void *state)
{
    cell_collector *collector = state;
    if (collector->list->count == collector->room) return;
    if (size) {
        const char *text = trim_cell(bytes, &size);
        memcpy(collector->space, text, size);
    }
    collector->space[size] = '\0';
    collector->list->cells[collector->list->count++] = without_guard(collector->space);
    collector->space += size + 1;
}

/* libcsv knows one separator at a time, so each gap outside quotes becomes one tab. */
static size_t gaps_to_tabs(const text_record *record, char *to)
{
    size_t size = 0;
    bool quoted = false;
    for (const char *at = record->start; at < record->end; at++) {
        quoted ^= *at == '"';
        if (quoted || (*at != ' ' && *at != '\t'))
            to[size++] = *at;
        else if (size > 0 && to[size - 1] != '\t')
            to[size++] = '\t';
    }
    return size;
}

static int is_never(unsigned char byte)
{
    (void)byte;
    return 0;
}

loam_status record_split(loam_context *ctx, pool *owner, const text_record *record, char separator,
                         cell_list *out)
{
    const char *text = record->start;
    size_t size = (size_t)(record->end - text), room = 1;
    if (separator == ' ') {
        char *tabbed = pool_resize(owner, NULL, size, 1);
        if (!tabbed) return OUT_OF_MEMORY(ctx);
        size = gaps_to_tabs(record, tabbed);
        text = tabbed;
        separator = '\t';
    }
    for (size_t i = 0; i < size; i++) room += text[i] == separator;
    if (room > MOST_COLUMNS)
        return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu has more than the limit of %d cells", record->row,
                    MOST_COLUMNS);
    *out = (cell_list){.cells = pool_resize(owner, NULL, room, sizeof(char *))};
    cell_collector collector = {out, pool_resize(owner, NULL, size + room, 1), room};
    struct csv_parser parser;
    if (!out->cells || !collector.space || csv_init(&parser, 0) != 0) return OUT_OF_MEMORY(ctx);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_term_func(&parser, is_never);
    csv_set_blk_size(&parser, size + 2);
    bool parsed = csv_parse(&parser, text, size, collect_cell, NULL, &collector) == size &&
                  csv_fini(&parser, collect_cell, NULL, &collector) == 0;
    csv_free(&parser);
    return parsed ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

bool is_missing_cell(const char *cell)
{
    static const char *const marks[] = {"",        "NA",   "N/A",  "n.a.", "n.a",          "NaN",
                                        "null",    "None", "-",    "--",   "\xE2\x80\x93", "\xE2\x80\x94",
                                        ".",       "?",    "#N/A", "#NV",  "#VALUE!",      "#DIV/0!",
                                        "missing", "<NA>"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strcasecmp(cell, marks[i]) == 0) return true;
    return false;
}
