#include "formats/text/xlsx.h"

#include <expat.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <zip.h>

#include "base/headroom.h"
#include "base/name_index.h"
#include "base/statistics.h"
#include "base/text.h"
#include "formats/input_limits.h"
#include "formats/text/decimal.h"

enum { CHUNK_SIZE = 1 << 16, MOST_SHEET_COLUMNS = 16384, MOST_SHEET_ROWS = 1 << 20, MOST_PADDING = 30 };

/* How a cell's style shows a number, where that changes what it says. A positive value is a count of
 * digits that leading zeros fill, as in the id 007. */
enum { SHOWN_PLAIN = 0, SHOWN_AS_DATE = -1, SHOWN_AS_PERCENT = -2 };

typedef struct {
    char *bytes;
    size_t size, room;
} growing;

typedef struct workbook workbook;

typedef struct {
    void (*start)(workbook *book, const char *element, const char **attributes);
    void (*end)(workbook *book, const char *element);
} part_handlers;

struct workbook {
    pool *memory;
    zip_t *archive;
    const part_handlers *handlers;
    bool too_large;

    const char *wanted_sheet, *relation, *sheet_name, *sheet_part;
    name_index sheet_names;
    bool counts_from_1904;

    growing strings, string_starts; /* The shared strings, each ending in NUL, and their offsets. */
    name_index format_ids;
    growing formats, styles; /* A SHOWN value per custom format, and per cell style. */
    bool in_cell_styles, in_text, in_phonetics;

    growing value, text;
    char cell_type;
    int cell_shown;
    size_t row, column, next_column, width;
};

static void append(workbook *book, growing *to, const void *bytes, size_t size)
{
    book->too_large |= to->size + size > MOST_WHOLE_FILE_BYTES;
    if (book->too_large) return;
    if (to->size + size >= to->room) {
        char *grown = pool_resize(book->memory, to->bytes, 2 * (to->size + size) + 1, 1);
        if (!grown) return;
        to->bytes = grown;
        to->room = 2 * (to->size + size) + 1;
    }
    memcpy(to->bytes + to->size, bytes, size);
    to->bytes[to->size += size] = '\0';
}

static const char *local_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static bool is(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (is(local_name(attributes[0]), name)) return attributes[1];
    return "";
}

static void on_start(void *state, const char *element, const char **attributes)
{
    workbook *book = state;
    element = local_name(element);
    if (is(element, "rPh")) book->in_phonetics = true;
    book->in_text = !book->in_phonetics && (is(element, "t") || is(element, "v"));
    book->handlers->start(book, element, attributes);
}

static void on_end(void *state, const char *element)
{
    workbook *book = state;
    element = local_name(element);
    if (is(element, "rPh")) book->in_phonetics = false;
    book->in_text = false;
    if (book->handlers->end) book->handlers->end(book, element);
}

static void on_text(void *state, const char *text, int size)
{
    workbook *book = state;
    if (book->in_text) append(book, &book->value, text, (size_t)size);
}

static void free_parser(void *parser)
{
    XML_ParserFree(parser);
}

static void close_part(void *part)
{
    zip_fclose(part);
}

static void close_archive(void *archive)
{
    zip_discard(archive);
}

/* A part that the workbook lacks counts as empty. */
static loam_status parse_part(loam_context *ctx, workbook *book, const char *name, part_handlers handlers)
{
    zip_stat_t about;
    if (zip_stat(book->archive, name, ZIP_FL_NOCASE, &about) != 0)
        return errno == ENOMEM ? OUT_OF_MEMORY(ctx) : LOAM_OK;
    SCOPED_POOL(scratch);
    XML_Parser parser = pool_adopt(&scratch, XML_ParserCreate(NULL), free_parser);
    char *chunk = pool_resize(&scratch, NULL, CHUNK_SIZE, 1);
    if (!parser || !chunk) return OUT_OF_MEMORY(ctx);
    zip_file_t *part = pool_adopt(&scratch, zip_fopen_index(book->archive, about.index, 0), close_part);
    book->handlers = &handlers;
    XML_SetUserData(parser, book);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    bool sound = part;
    book->too_large |= about.size > MOST_WHOLE_FILE_BYTES;
    for (zip_int64_t got = 1, total = 0; sound && got > 0 && !book->too_large; total += got) {
        TRY(checkpoint(ctx, NULL, 0, 0));
        got = zip_fread(part, chunk, CHUNK_SIZE);
        sound = got >= 0 && (zip_uint64_t)total <= about.size &&
                XML_Parse(parser, chunk, (int)got, got == 0) == XML_STATUS_OK;
        if (book->memory->failed) return OUT_OF_MEMORY(ctx);
    }
    if (book->too_large)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "it inflates past the limit of %d MB for a workbook; save it as CSV",
                    MOST_WHOLE_FILE_BYTES / MEGABYTE);
    return sound ? LOAM_OK : FAIL(ctx, LOAM_ERROR_INPUT, "the workbook is damaged, in its part %s", name);
}

static void start_in_workbook(workbook *book, const char *element, const char **attributes)
{
    if (is(element, "workbookPr")) book->counts_from_1904 = strpbrk(attribute(attributes, "date1904"), "1t");
    if (!is(element, "sheet")) return;
    const char *name = attribute(attributes, "name");
    bool visible = !strcasestr(attribute(attributes, "state"), "hidden");
    if (visible) name_index_add(&book->sheet_names, name);
    if (book->relation || !(book->wanted_sheet ? strcasecmp(name, book->wanted_sheet) == 0 : visible)) return;
    book->relation = pool_text(book->memory, attribute(attributes, "id"));
    book->sheet_name = pool_text(book->memory, name);
}

static void start_in_relations(workbook *book, const char *element, const char **attributes)
{
    if (book->sheet_part || !is(element, "Relationship") || !is(attribute(attributes, "Id"), book->relation))
        return;
    const char *target = attribute(attributes, "Target");
    book->sheet_part =
        pool_printf(book->memory, "%s%s", *target == '/' ? "" : "xl/", target + (*target == '/'));
}

static void start_in_strings(workbook *book, const char *element, const char **attributes)
{
    (void)attributes;
    if (is(element, "si")) book->value.size = 0;
}

static void end_in_strings(workbook *book, const char *element)
{
    if (!is(element, "si")) return;
    append(book, &book->string_starts, &book->strings.size, sizeof(size_t));
    if (book->value.size) append(book, &book->strings, book->value.bytes, book->value.size);
    append(book, &book->strings, "", 1);
}

static signed char shown_by_code(const char *code)
{
    size_t zeros = strspn(code, "0");
    if (zeros > 1 && zeros <= MOST_PADDING && !code[zeros]) return (signed char)zeros;
    for (const char *c = code; c && *c; c = c && *c ? c + 1 : c) {
        if (*c == '%') return SHOWN_AS_PERCENT;
        if (*c == 'y' || *c == 'Y') return SHOWN_AS_DATE;
        if (*c == '"' || *c == '[')
            c = strchr(c + 1, *c == '[' ? ']' : '"');
        else if (*c == '\\')
            c++;
    }
    return SHOWN_PLAIN;
}

static void start_in_styles(workbook *book, const char *element, const char **attributes)
{
    const char *id = attribute(attributes, "numFmtId");
    if (is(element, "numFmt") && name_index_add(&book->format_ids, id) == book->formats.size)
        append(book, &book->formats, &(signed char){shown_by_code(attribute(attributes, "formatCode"))}, 1);
    if (is(element, "xf") && book->in_cell_styles) {
        size_t custom = name_index_find(&book->format_ids, id);
        long built_in = strtol(id, NULL, 10);
        signed char shown = SHOWN_PLAIN;
        if (built_in == 9 || built_in == 10) shown = SHOWN_AS_PERCENT;
        if ((built_in >= 14 && built_in <= 17) || built_in == 22) shown = SHOWN_AS_DATE;
        append(book, &book->styles,
               custom < book->formats.size ? book->formats.bytes + custom : (char *)&shown, 1);
    }
    book->in_cell_styles |= is(element, "cellXfs");
}

static void end_in_styles(workbook *book, const char *element)
{
    if (is(element, "cellXfs")) book->in_cell_styles = false;
}

static void reach_column(workbook *book, size_t column)
{
    for (; book->column < column; book->column++) append(book, &book->text, &(char){XLSX_SEPARATOR}, 1);
}

static void start_in_sheet(workbook *book, const char *element, const char **attributes)
{
    const char *place = attribute(attributes, "r");
    if (is(element, "row")) {
        size_t row = min_size(strtoul(place, NULL, 10), MOST_SHEET_ROWS);
        for (; book->row + 1 < row; book->row++) append(book, &book->text, "\n", 1);
        book->column = book->next_column = 0;
    } else if (is(element, "c")) {
        size_t column = 0, style = strtoul(attribute(attributes, "s"), NULL, 10);
        for (; *place >= 'A' && *place <= 'Z' && column <= MOST_SHEET_COLUMNS; place++)
            column = column * 26 + (size_t)(*place - 'A' + 1);
        book->next_column = min_size(max_size(column, book->next_column + 1), MOST_SHEET_COLUMNS);
        const char *type = attribute(attributes, "t");
        book->cell_type = is(type, "s") ? 's' : !*type || is(type, "n") ? 'n' : 't';
        book->cell_shown = style < book->styles.size ? (signed char)book->styles.bytes[style] : SHOWN_PLAIN;
        book->value.size = 0;
    }
}

static void append_quoted(workbook *book, const char *text)
{
    append(book, &book->text, "\"", 1);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        append(book, &book->text, text, (size_t)(quote - text) + 1);
        append(book, &book->text, "\"", 1);
    }
    append(book, &book->text, text, strlen(text));
    append(book, &book->text, "\"", 1);
}

/* The length of the number as the workbook shows it, or 0 if the stored text will do. */
static size_t show_number(const workbook *book, const char *stored, char shown[DECIMAL_ROOM + 1])
{
    enum {
        UNIX_EPOCH_DAY = 25569,
        DAYS_TO_1904 = 1462,
        LAST_DAY = 2958465,
        SECONDS_A_DAY = 86400,
        SHOWN_DIGITS = 15
    };
    double value, again;
    if (strlen(stored) > MOST_PADDING || !decimal_read_cell(stored, &value)) return 0;
    if (book->cell_shown == SHOWN_AS_DATE && value >= 0 && value <= LAST_DAY) {
        time_t time =
            ((time_t)value - UNIX_EPOCH_DAY + (book->counts_from_1904 ? DAYS_TO_1904 : 0)) * SECONDS_A_DAY;
        struct tm date;
        return strftime(shown, DECIMAL_ROOM, "%Y-%m-%d", gmtime_r(&time, &date));
    }
    if (book->cell_shown > 0 && !stored[strspn(stored, "0123456789")])
        return (size_t)snprintf(shown, DECIMAL_ROOM, "%0*.0f", book->cell_shown, value);
    if (book->cell_shown == SHOWN_AS_PERCENT)
        return (size_t)(stpcpy(decimal_write(shown, 100 * value, SHOWN_DIGITS), "%") - shown);
    /* The id 1.1 is stored as 1.1000000000000001, and by some programs 12 as 12.0. */
    *decimal_write(shown, value, SHOWN_DIGITS) = '\0';
    return fabs(value) < 1e15 && decimal_read_cell(shown, &again) && again == value ? strlen(shown) : 0;
}

static void append_number(workbook *book, const char *stored)
{
    char shown[DECIMAL_ROOM + 1];
    size_t length = show_number(book, stored, shown);
    append(book, &book->text, length ? shown : stored, length ? length : strlen(stored));
}

static void end_in_sheet(workbook *book, const char *element)
{
    if (is(element, "row")) {
        /* A workbook leaves out empty cells, and the reader expects rows as wide as the header. */
        book->width = max_size(book->width, book->column);
        if (book->next_column) reach_column(book, book->width);
        append(book, &book->text, "\n", 1);
        book->row++;
    } else if (is(element, "c") && book->value.size && book->next_column) {
        reach_column(book, book->next_column - 1);
        const char *value = book->value.bytes;
        size_t index = book->cell_type == 's' ? strtoul(value, NULL, 10) : 0, start;
        if (book->cell_type == 'n') {
            append_number(book, value);
        } else if (book->cell_type == 't') {
            append_quoted(book, value);
        } else if (index < book->string_starts.size / sizeof start && !book->too_large &&
                   !book->memory->failed) {
            memcpy(&start, book->string_starts.bytes + index * sizeof start, sizeof start);
            append_quoted(book, book->strings.bytes + start);
        }
    }
}

bool is_zip(byte_span head)
{
    return head.size >= 4 && memcmp(head.bytes, "PK\3\4", 4) == 0;
}

static loam_status find_sheet(loam_context *ctx, workbook *book)
{
    TRY(parse_part(ctx, book, "xl/workbook.xml", (part_handlers){start_in_workbook, NULL}));
    const name_index *names = &book->sheet_names;
    if (names->count == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "it is a ZIP archive but no XLSX workbook; unpack it, or save it as XLSX or CSV");
    if (!book->relation)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it has no worksheet '%s'; %s", book->wanted_sheet,
                    text_advice(book->memory, book->wanted_sheet, names->names, names->count));
    if (!book->wanted_sheet && names->count > 1)
        note(ctx, "read the first of the worksheets %s; --sheet chooses another",
             text_list(book->memory, names->names, names->count, 8));
    TRY(parse_part(ctx, book, "xl/_rels/workbook.xml.rels", (part_handlers){start_in_relations, NULL}));
    return book->sheet_part
               ? LOAM_OK
               : FAIL(ctx, LOAM_ERROR_INPUT, "the workbook lacks its worksheet '%s'", book->sheet_name);
}

static loam_status read_workbook(loam_context *ctx, pool *owner, byte_span file, const char *sheet,
                                 byte_span *out)
{
    SCOPED_POOL(scratch);
    zip_source_t *source = zip_source_buffer_create(file.bytes, file.size, 0, NULL);
    if (!source) return OUT_OF_MEMORY(ctx);
    zip_t *archive = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!archive) {
        zip_source_free(source);
        return FAIL(ctx, LOAM_ERROR_INPUT, "the workbook is cut off or damaged");
    }
    if (!pool_adopt(&scratch, archive, close_archive)) return OUT_OF_MEMORY(ctx);
    workbook book = {.memory = &scratch,
                     .archive = archive,
                     .wanted_sheet = sheet,
                     .sheet_names.owner = &scratch,
                     .format_ids.owner = &scratch};
    TRY(find_sheet(ctx, &book));
    TRY(parse_part(ctx, &book, "xl/sharedStrings.xml", (part_handlers){start_in_strings, end_in_strings}));
    TRY(parse_part(ctx, &book, "xl/styles.xml", (part_handlers){start_in_styles, end_in_styles}));
    TRY(parse_part(ctx, &book, book.sheet_part, (part_handlers){start_in_sheet, end_in_sheet}));
    *out = (byte_span){pool_copy(owner, book.text.bytes, book.text.size, 1), book.text.size};
    return out->bytes ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

loam_status xlsx_to_text(loam_context *ctx, pool *owner, byte_span file, const char *sheet, byte_span *out)
{
    errno = 0;
    return unless_out_of_memory(ctx, read_workbook(ctx, owner, file, sheet, out));
}
