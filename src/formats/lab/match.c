#include "formats/lab/match.h"

#include <ctype.h>
#include <string.h>

#include "base/statistics.h"
#include "base/text.h"
#include "formats/lab/cells.h"
#include "formats/table/headings.h"

enum { MOST_TRIED_COLUMNS = 64 };

typedef enum { MATCH_EXACT, MATCH_SPELLING, MATCH_START } match_kind;

/* One column tried as the ids. Its distinct cells are the keys. */
typedef struct {
    pool memory;
    size_t column;
    name_index keys;
    size_t *key_of_row, *spectrum_of_key;
    size_t counts[3];
    size_t example[3]; /* A key that matched in each way. */
    size_t rivals[2];  /* Two spectra that start with the key `contested`, if that is not NOT_FOUND. */
    size_t contested;
} attempt;

static bool is_joiner(char c)
{
    return c == '_' || c == '-' || c == ' ' || c == '.';
}

/* In lower case, with joiners dropped; between digits, where 1-12 is not 11-2, they become one. */
static const char *loose_spelling(pool *owner, const char *id)
{
    /* pandas writes whole numbers as 617262.0 if their column has a gap. */
    size_t digits = strspn(id, "0123456789");
    if (digits && strcmp(id + digits, ".0") == 0) return pool_text_part(owner, id, digits);
    char *loose = pool_text(owner, id), *to = loose;
    for (const char *c = id; loose && *c; c++)
        if (!is_joiner(*c))
            *to++ = (char)tolower((unsigned char)*c);
        else if (to > loose && isdigit((unsigned char)to[-1]) && isdigit((unsigned char)c[1]))
            *to++ = '_';
    if (loose) *to = '\0';
    return loose;
}

static void pair(attempt *try, match_kind kind, size_t key, size_t spectrum)
{
    try->spectrum_of_key[key] = spectrum;
    if (try->counts[kind]++ == 0) try->example[kind] = key;
}

/* Pairs ids that differ only in case and joiners, where no other id on either side is spelt like them. */
static bool match_spelling(attempt *try, const name_index *spectra)
{
    SCOPED_POOL(scratch);
    name_index spellings = {.owner = &scratch};
    const name_index *sides[2] = {&try->keys, spectra};
    struct {
        size_t count, last;
    }(*users)[2] = pool_alloc(&scratch, try->keys.count + spectra->count, sizeof *users);
    for (size_t side = 0; users && side < 2; side++)
        for (size_t i = 0; i < sides[side]->count; i++) {
            const char *loose = loose_spelling(&scratch, sides[side]->names[i]);
            size_t number = loose ? name_index_add(&spellings, loose) : NOT_FOUND;
            if (number == NOT_FOUND) return false;
            users[number][side].count++;
            users[number][side].last = i;
        }
    for (size_t s = 0; users && s < spellings.count; s++)
        if (users[s][0].count == 1 && users[s][1].count == 1 &&
            try->spectrum_of_key[users[s][0].last] == NOT_FOUND)
            pair(try, MATCH_SPELLING, users[s][0].last, users[s][1].last);
    return users;
}

/* Pairs a name such as WHRC11070_S_001 or 235157XS01 with the longest id that it starts with. */
static bool match_start(attempt *try, const name_index *spectra)
{
    SCOPED_POOL(scratch);
    for (size_t s = 0; s < spectra->count; s++) {
        char *name = pool_text(&scratch, spectra->names[s]);
        if (!name) return false;
        size_t key = NOT_FOUND;
        for (size_t end = strnlen(name, 256); key == NOT_FOUND && end-- > 1;) {
            bool ends_word = is_joiner(name[end]) ||
                             (isalpha((unsigned char)name[end]) && isdigit((unsigned char)name[end - 1]));
            name[end] = '\0';
            if (ends_word) key = name_index_find(&try->keys, name);
        }
        if (key == NOT_FOUND) continue;
        if (try->spectrum_of_key[key] == NOT_FOUND) {
            pair(try, MATCH_START, key, s);
        } else if (try->contested == NOT_FOUND) {
            try->contested = key;
            try->rivals[0] = try->spectrum_of_key[key];
            try->rivals[1] = s;
        }
    }
    return true;
}

static size_t matches_of(const attempt *try)
{
    return try->counts[MATCH_EXACT] + try->counts[MATCH_SPELLING] + try->counts[MATCH_START];
}

/* NULL if memory runs out. */
static attempt *try_column(pool *owner, const loam_table *sheet, size_t column, const name_index *spectra)
{
    attempt *try = pool_object(owner, sizeof *try);
    if (!try) return NULL;
    *try = (attempt){.column = column, .keys.owner = &try->memory, .contested = NOT_FOUND};
    try->key_of_row = POOL_NEW(&try->memory, size_t, sheet->rows);
    try->spectrum_of_key = POOL_NEW(&try->memory, size_t, sheet->rows);
    for (size_t row = 0; !try->memory.failed && row < sheet->rows; row++) {
        const char *id = cell_text(&try->memory, sheet, column, row);
        try->key_of_row[row] = id ? name_index_add(&try->keys, id) : NOT_FOUND;
    }
    if (try->memory.failed) return NULL;
    for (size_t key = 0; key < try->keys.count; key++) {
        size_t spectrum = try->spectrum_of_key[key] = name_index_find(spectra, try->keys.names[key]);
        if (spectrum != NOT_FOUND) pair(try, MATCH_EXACT, key, spectrum);
    }
    bool may_gain = matches_of(try) < try->keys.count && matches_of(try) < spectra->count;
    if (may_gain && !match_spelling(try, spectra)) return NULL;
    /* Where whole ids match, a longer name is another sample. */
    return may_gain && matches_of(try) == 0 && !match_start(try, spectra) ? NULL : try;
}

static loam_status named_column(loam_context *ctx, const loam_source *source, const loam_table *sheet,
                                size_t *out)
{
    const char *name = source->lab_id_column ? source->lab_id_column : source->id_column;
    *out = name ? sheet_column(sheet, name) : NOT_FOUND;
    /* --id-column may have been meant for the tables of spectra alone. */
    if (!name || *out != NOT_FOUND || (!source->lab_id_column && source->table_count > 0)) return LOAM_OK;
    SCOPED_POOL(scratch);
    const char **names = POOL_NEW(&scratch, const char *, sheet->column_count);
    if (!names) return OUT_OF_MEMORY(ctx);
    for (size_t c = 0; c < sheet->column_count; c++) names[c] = sheet->columns[c].name;
    return FAIL(ctx, LOAM_ERROR_INPUT, "%s has no column '%s' for the ids; %s", sheet->name, name,
                text_advice(&scratch, name, names, sheet->column_count));
}

static bool has_words(const attempt *try)
{
    for (size_t key = 0; key < try->keys.count; key++)
        if (try->spectrum_of_key[key] != NOT_FOUND &&
            try->keys.names[key][strspn(try->keys.names[key], "0123456789.")])
            return true;
    return false;
}

/* Numbers match by chance (clay in percent), and so does the start of a name (a site). */
static bool beats(const loam_table *sheet, const attempt *other, const attempt *best)
{
    bool is_varied = 2 * other->keys.count > sheet->rows;
    /* R and pandas write row numbers in a nameless column before the ids. */
    if (other->column == 1 && !*sheet->columns[best->column].name && is_varied && matches_of(other) > 0)
        return matches_of(other) >= matches_of(best);
    bool is_credible = id_heading_rank(sheet->columns[other->column].name) > 0 || has_words(other);
    return is_credible && (is_varied || other->counts[MATCH_START] == 0) &&
           matches_of(other) > matches_of(best);
}

/* The column whose heading or place makes it the likeliest, unless few of its ids match and another's do. */
static attempt *choose_column(pool *owner, const loam_table *sheet, const name_index *spectra)
{
    size_t likeliest = 0;
    for (size_t c = 1; c < sheet->column_count; c++)
        if (id_heading_rank(sheet->columns[c].name) > id_heading_rank(sheet->columns[likeliest].name))
            likeliest = c;
    attempt *best = try_column(owner, sheet, likeliest, spectra);
    for (size_t c = 0; best && c < min_size(sheet->column_count, MOST_TRIED_COLUMNS); c++) {
        bool is_sure = 2 * matches_of(best) > min_size(best->keys.count, spectra->count);
        if (is_sure && (*sheet->columns[best->column].name || c > 1)) break;
        if (c == likeliest) continue;
        SCOPED_POOL(scratch);
        attempt *other = try_column(&scratch, sheet, c, spectra);
        if (!other) return NULL;
        if (beats(sheet, other, best))
            best = pool_adopt(owner, pool_disown(&scratch, other), pool_object_free);
    }
    return best;
}

static loam_status refuse_rivals(loam_context *ctx, const loam_table *sheet, const attempt *try,
                                 const name_index *spectra)
{
    const char *key = try->keys.names[try->contested], *first = spectra->names[try->rivals[0]];
    char joiner = first[strlen(key)];
    size_t inner = 0;
    for (const char *c = key; *c; c++) inner += *c == joiner;
    SCOPED_POOL(scratch);
    const char *pattern =
        !is_joiner(joiner) ? pool_printf(&scratch, "^(.*[0-9])%c", joiner)
        : inner            ? pool_printf(&scratch, "^[^%c]+([%c][^%c]+){%zu}", joiner, joiner, joiner, inner)
                           : pool_printf(&scratch, "^[^%c]+", joiner);
    if (!pattern) return OUT_OF_MEMORY(ctx);
    bool has_group = is_joiner(joiner) && inner;
    return FAIL(
        ctx, LOAM_ERROR_INPUT,
        "the spectra '%s' and '%s' both start with the id '%s' of %s; if they are replicates, group them "
        "with --id-pattern '%s%s%s'",
        first, spectra->names[try->rivals[1]], key, sheet->name, has_group ? "(" : "", pattern,
        has_group ? ")" : "");
}

static void note_choices(loam_context *ctx, const loam_table *sheet, const attempt *try,
                         const name_index *spectra)
{
    static const char *const ways[] = {[MATCH_SPELLING] = "apart from case, spaces, points, _ and -",
                                       [MATCH_START] = "the start of a spectrum's name"};
    for (match_kind kind = MATCH_SPELLING; kind <= MATCH_START; kind++)
        if (try->counts[kind])
            note(ctx, "%s: %zu id%s matched %s, as '%s' does '%s'", sheet->name, try->counts[kind],
                 plural(try->counts[kind]), ways[kind], try->keys.names[try->example[kind]],
                 spectra->names[try->spectrum_of_key[try->example[kind]]]);
}

loam_status match_sheet(loam_context *ctx, pool *owner, const loam_source *source,
                        const name_index *spectra_ids, const loam_table *sheet, bool is_own, sheet_match *out)
{
    if (sheet->column_count == 0 || (sheet->rows == 0 && !is_own))
        return FAIL(ctx, LOAM_ERROR_INPUT, "%s is empty", sheet->name);
    size_t column = 0;
    if (!is_own) TRY(named_column(ctx, source, sheet, &column));
    attempt *try = column == NOT_FOUND ? choose_column(owner, sheet, spectra_ids)
                                       : try_column(owner, sheet, column, spectra_ids);
    const char **ids = POOL_NEW(owner, const char *, sheet->rows);
    size_t *spectrum = POOL_NEW(owner, size_t, sheet->rows);
    if (!try || !ids || !spectrum) return OUT_OF_MEMORY(ctx);
    if (try->contested != NOT_FOUND) return refuse_rivals(ctx, sheet, try, spectra_ids);
    const char *heading = sheet->columns[try->column].name;
    if (column == NOT_FOUND && matches_of(try) > 0 && id_heading_rank(heading) < 3)
        note(ctx, "%s: took the ids from column %zu ('%s'); --lab-id-column chooses another", sheet->name,
             try->column + 1, heading);
    note_choices(ctx, sheet, try, spectra_ids);
    for (size_t row = 0; row < sheet->rows; row++) {
        size_t key = try->key_of_row[row];
        ids[row] = key == NOT_FOUND ? NULL : try->keys.names[key];
        spectrum[row] = key == NOT_FOUND ? NOT_FOUND : try->spectrum_of_key[key];
    }
    *out = (sheet_match){sheet, try->column, ids, spectrum, matches_of(try)};
    return LOAM_OK;
}
