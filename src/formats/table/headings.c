#include "formats/table/headings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/name_index.h"
#include "base/statistics.h"
#include "formats/table/strays.h"
#include "formats/text/decimal.h"
#include "spectra/source.h"
#include "spectra/units.h"

enum { LONGEST_LABEL = 100, LEAST_NAMED_BANDS = 3, LEAST_NUMBERED_BANDS = 16, LEAST_POSITION = 100 };

static const char DIGITS[] = "0123456789";

/* The largest number in the label is the position: "cm-1" and "spc2" have digits too. */
static bool split_label(const char *label, double *position, size_t *start, size_t *end)
{
    *start = 0;
    *end = strlen(label);
    if (decimal_read_cell(label, position)) return true;
    if (*end > LONGEST_LABEL) return false;
    *position = -1;
    /* R's janitor turns 3997.4 into x3997_4. */
    bool is_cleaned = *label == 'x' && !label[1 + strspn(label + 1, "0123456789_")];
    for (size_t at = strcspn(label, DIGITS); label[at]; at += strcspn(label + at, DIGITS)) {
        size_t first = at;
        at += strspn(label + at, DIGITS);
        bool is_decimal = (label[at] == '.' || label[at] == ',' || (is_cleaned && label[at] == '_')) &&
                          isdigit((unsigned char)label[at + 1]);
        /* In "spc2.400" the point only joins two words. */
        if (is_decimal &&
            (at - first > 1 || first == 0 || !isalpha((unsigned char)label[first - 1]) || first == 1))
            at += 1 + strspn(label + at + 1, DIGITS);
        char number[LONGEST_LABEL + 1] = {0};
        double value;
        memcpy(number, label + first, at - first);
        if (is_cleaned && is_decimal) number[strcspn(number, "_")] = '.';
        if (decimal_read_cell(number, &value) && value > *position)
            *position = value, *start = first, *end = at;
    }
    return *position >= 0;
}

bool label_position(const char *label, double *position)
{
    size_t start, end;
    if (!split_label(label, position, &start, &end)) return false;
    if (*position < LEAST_POSITION && may_have_thousands_mark(label)) *position = round(1000 * *position);
    return true;
}

bool is_listed(const char *label, const char *words)
{
    char word[24] = "|";
    size_t length = strlen(label);
    if (length && strchr(":.", label[length - 1])) length--;
    if (length == 0 || length + 3 > sizeof word || strchr(label, '|')) return false;
    *stpncpy(word + 1, label, length) = '|';
    return strcasestr(words, word);
}

/* Whether a run of letters in `text` is one of `words`, which are written "|a|b|". */
static bool has_word(const char *text, const char *words)
{
    while (*text) {
        char word[32] = "|";
        size_t length = 0;
        while (isalpha((unsigned char)text[length])) length++;
        if (length > 0 && length + 3 <= sizeof word) {
            memcpy(word + 1, text, length);
            word[length + 1] = '|';
            if (strcasestr(words, word)) return true;
        }
        text += length ? length : 1;
    }
    return false;
}

loam_axis_unit unit_in_words(const char *text)
{
    /* "Wavelength" is no guide: many exports call wavenumbers that. */
    if (has_word(text, "|nm|nanometers|nanometres|visnir|")) return LOAM_AXIS_NANOMETRE;
    bool is_per_cm = has_word(text, "|cm|") && (strchr(text, '1') || strstr(text, "\xC2\xB9"));
    return is_per_cm || has_word(text, "|wavenumber|wavenumbers|wn|mir|") ? LOAM_AXIS_WAVENUMBER
                                                                          : LOAM_AXIS_UNKNOWN;
}

bool names_positions(const char *heading)
{
    return unit_in_words(heading) || strcasestr(heading, "wavelength");
}

loam_signal signal_in_words(const char *text)
{
    /* In a band's label or alone, "ref" is reflectance. In "Ref soil 2" it is not. */
    bool percent = strchr(text, '%'), is_terse = strchr(text, '*') || strlen(text) <= 4;
    if (has_word(text, is_terse ? "|abs|absorbance|" : "|absorbance|") || strcasestr(text, "log(1/R)") ||
        strcmp(text, "A") == 0)
        return LOAM_SIGNAL_ABSORBANCE;
    if (has_word(text, is_terse ? "|ref|refl|reflectance|" : "|refl|reflectance|") ||
        (percent && has_word(text, "|r|")))
        return percent ? LOAM_SIGNAL_REFLECTANCE_PERCENT : LOAM_SIGNAL_REFLECTANCE;
    if (has_word(text, "|transmittance|transmission|") || (percent && has_word(text, "|t|")))
        return percent ? LOAM_SIGNAL_TRANSMITTANCE_PERCENT : LOAM_SIGNAL_TRANSMITTANCE;
    return LOAM_SIGNAL_UNKNOWN;
}

typedef struct {
    size_t family, column;
    double position;
} labelled_column;

static int by_family_then_column(const void *a, const void *b)
{
    const labelled_column *left = a, *right = b;
    if (left->family != right->family) return left->family < right->family ? -1 : 1;
    return (left->column > right->column) - (left->column < right->column);
}

static int by_position(const void *a, const void *b)
{
    const labelled_column *left = a, *right = b;
    if (left->position != right->position) return left->position < right->position ? -1 : 1;
    return by_family_then_column(a, b);
}

static int by_size(const void *a, const void *b)
{
    const band_family *left = a, *right = b;
    if (left->grid.bands != right->grid.bands) return left->grid.bands > right->grid.bands ? -1 : 1;
    return (left->columns[0] > right->columns[0]) - (left->columns[0] < right->columns[0]);
}

/* Moves the labels of strays from the members to the family, and counts the members that are left. */
static size_t part_strays(pool *owner, const cell_list *header, labelled_column *members, band_family *family)
{
    size_t count = family->grid.bands, kept = 0;
    bool *is_stray = POOL_NEW(owner, bool, count);
    if (!is_stray) return count;
    mark_stray_positions(family->grid.axis, count, is_stray);
    for (size_t b = 0; b < count; b++) {
        if (!is_stray[b])
            members[kept++] = members[b];
        else if ((family->strays =
                      pool_grow(owner, family->strays, family->stray_count, sizeof *family->strays)))
            family->strays[family->stray_count++] = header->cells[members[b].column];
    }
    return kept;
}

/* Whether the members can be a spectrum; false too if memory runs out. */
static bool make_family(pool *owner, const cell_list *header, const char *name, labelled_column *members,
                        size_t count, band_family *out)
{
    bool is_bare = strcmp(name, "*") == 0;
    /* pandas calls a nameless column 0. */
    if (count > 1 && members[0].position == 0 && members[1].position >= LEAST_POSITION) members++, count--;
    if (count < (is_bare ? 2 : LEAST_NAMED_BANDS)) return false;
    double *axis = POOL_NEW(owner, double, count);
    *out = (band_family){.name = pool_text(owner, name),
                         .grid = {count, axis, unit_in_words(name), signal_in_words(name)},
                         .columns = POOL_NEW(owner, size_t, count)};
    if (owner->failed) return false;
    for (size_t b = 0; b < count; b++) axis[b] = members[b].position;
    count = out->grid.bands = part_strays(owner, header, members, out);
    for (size_t b = 0; b < count; b++) axis[b] = members[b].position;
    out->was_sorted = axis_first_disorder(axis, count) < count;
    if (out->was_sorted) qsort(members, count, sizeof *members, by_position);
    for (size_t b = 0; b < count; b++) axis[b] = members[b].position, out->columns[b] = members[b].column;
    return is_bare || count >= LEAST_NUMBERED_BANDS || axis_low(&out->grid) >= LEAST_POSITION;
}

/* Among labels such as 998, or in a long run of its like, the label 1,002 is no decimal. */
static void restore_thousands(const cell_list *header, labelled_column *members, size_t count)
{
    size_t marked = 0, rising = 0, falling = 0;
    for (size_t b = 0; b < count; b++) {
        bool is_marked =
            members[b].position < 100 && may_have_thousands_mark(header->cells[members[b].column]);
        if (!is_marked && (members[b].position < LEAST_POSITION || members[b].position >= 1000)) return;
        marked += is_marked;
        rising += b > 0 && members[b].position > members[b - 1].position;
        falling += b > 0 && members[b].position < members[b - 1].position;
    }
    bool is_run = count >= LEAST_NUMBERED_BANDS && 10 * max_size(rising, falling) >= 9 * count;
    for (size_t b = 0; (marked < count || is_run) && b < count; b++)
        if (members[b].position < 100) members[b].position = round(1000 * members[b].position);
}

loam_status find_band_families(loam_context *ctx, pool *owner, const cell_list *header, band_family **out,
                               size_t *count)
{
    SCOPED_POOL(scratch);
    name_index names = {.owner = &scratch};
    labelled_column *labelled = POOL_NEW(&scratch, labelled_column, header->count);
    size_t found = 0;
    for (size_t c = 0; labelled && c < header->count; c++) {
        const char *label = header->cells[c];
        size_t start, end;
        if (!split_label(label, &labelled[found].position, &start, &end)) continue;
        char name[LONGEST_LABEL + 2];
        memcpy(name, label, start);
        name[start] = '*';
        memcpy(name + start + 1, label + end, strlen(label + end) + 1);
        labelled[found].family = name_index_add(&names, name);
        labelled[found++].column = c;
    }
    *out = POOL_NEW(owner, band_family, names.count);
    if (!*out || !labelled || scratch.failed) return OUT_OF_MEMORY(ctx);
    if (names.count > 1) qsort(labelled, found, sizeof *labelled, by_family_then_column);
    *count = 0;
    for (size_t first = 0, end = 0; first < found; first = end) {
        while (end < found && labelled[end].family == labelled[first].family) end++;
        restore_thousands(header, labelled + first, end - first);
        *count += make_family(owner, header, names.names[labelled[first].family], labelled + first,
                              end - first, *out + *count);
    }
    qsort(*out, *count, sizeof **out, by_size);
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

int id_heading_rank(const char *heading)
{
    char letters[LONGEST_LABEL + 3] = "|";
    size_t length = 1;
    for (const char *c = heading; *c && length <= LONGEST_LABEL; c++)
        if (isalnum((unsigned char)*c)) letters[length++] = *c;
    letters[length] = '|';
    if (strcasestr("|sampleid|idlayeruuidtxt|", letters)) return 5;
    if (strcasestr("|ssn|sample|samplename|sampleno|samplenumber|samplecode|labid|soilid|", letters))
        return 4;
    if (strcasestr("|id|pointid|idsample|", letters)) return 3;
    if (strcasestr("|name|label|code|file|filename|labno|", letters)) return 2;
    return has_word(heading, "|id|uuid|");
}

/* As they are shown, then as names spell them after their last word. Longer spellings come first. */
static const char *const UNITS[][2] = {
    {"%", "|pct|perc|percent|"},
    {"mg/kg", "|mg_kg|mgkg|mg_per_kg|"},
    {"g/kg", "|g_kg|gkg|g_per_kg|"},
    {"cmolc/kg", "|cmolc_kg|"},
    {"cmol/kg", "|cmol_kg|"},
    {"mmol/kg", "|mmol_kg|"},
    {"meq/100g", "|meq_100g|"},
    {"g/100g", "|g_100g|"},
    {"g/cm3", "|g_cm3|"},
    {"mg/g", "|mg_g|"},
    {"mg/L", "|mg_l|"},
    {"dS/m", "|ds_m|"},
    {"ppm", "|ppm|"},
};

const char *unit_in_name(pool *owner, const char *name)
{
    size_t length = strlen(name);
    const char *bracket = strrchr(name, length && name[length - 1] == ']' ? '[' : '(');
    if (bracket && strchr(")]", name[length - 1])) {
        const char *unit = pool_text_part(owner, bracket + 1, strlen(bracket) - 2);
        if (!unit || is_unit_cell(unit)) return unit;
    }
    if (strchr(name, '%')) return "%";
    for (size_t at = length > 16 ? length - 16 : 0; at < length; at++) {
        if (isalnum((unsigned char)name[at])) continue;
        char ending[20] = "|";
        size_t size = 1;
        for (const char *c = name + at + 1; *c; c++) ending[size++] = isalnum((unsigned char)*c) ? *c : '_';
        ending[size] = '|';
        for (size_t u = 0; u < COUNT_OF(UNITS); u++)
            if (strcasestr(UNITS[u][1], ending)) return UNITS[u][0];
    }
    return "";
}

bool is_unit_cell(const char *cell)
{
    if (strlen(cell) > 32 || *cell == '<' || *cell == '>' ||
        (isdigit((unsigned char)*cell) && strchr(cell, '%')))
        return false;
    return strchr(cell, '%') || strstr(cell, "\xE2\x80\xB0") ||
           has_word(cell,
                    "|g|mg|kg|ppm|ppb|pct|percent|cmol|cmolc|mmol|mmolc|meq|ds|ms|us|unit|units|unitless|");
}

const char *unit_in_cell(pool *owner, const char *cell)
{
    size_t length = strlen(cell);
    size_t wrapped = length > 2 && strchr("([", cell[0]) && strchr(")]", cell[length - 1]);
    return is_missing_cell(cell) ? NULL : pool_text_part(owner, cell + wrapped, length - 2 * wrapped);
}
