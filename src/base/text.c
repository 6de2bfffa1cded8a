#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"

bool text_to_number(const char *text, double *out)
{
    /* strtod would also take hexadecimal, "inf" and "nan". */
    if (!*text || text[strspn(text, "+-.0123456789eE")]) return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return false;
    char *end;
    *out = strtod_l(text, &end, plain);
    freelocale(plain);
    return !*end && isfinite(*out);
}

bool text_to_count(const char *text, size_t *out)
{
    double value;
    if (!text_to_number(text, &value) || value < 0 || value > 0x1p53 || value != floor(value)) return false;
    *out = (size_t)value;
    return true;
}

const char **text_split(pool *owner, const char *text, char separator, size_t *count)
{
    *count = 1;
    for (const char *c = text; *c; c++) *count += *c == separator;
    const char **parts = POOL_NEW(owner, const char *, *count + 1);
    for (size_t i = 0; parts && i < *count; i++) {
        const char *end = strchrnul(text, separator), *last = end;
        while (text < last && *text == ' ') text++;
        while (text < last && last[-1] == ' ') last--;
        parts[i] = pool_text_part(owner, text, (size_t)(last - text));
        if (!parts[i]) return NULL;
        text = end + 1;
    }
    return parts;
}

const char *text_list(pool *owner, const char *const *items, size_t count, size_t most)
{
    const char *list = "";
    for (size_t i = 0; list && i < count && i < most; i++)
        list = pool_printf(owner, "%s%s%s", list, i ? ", " : "", items[i]);
    if (list && count > most) list = pool_printf(owner, "%s and %zu more", list, count - most);
    return list ? list : "...";
}

enum { LONGEST_COMPARED = 64 };

/* Edits that turn one word into the other, ignoring case; swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = min_size(cost[i - 1][j - 1] + differ, min_size(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = min_size(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

const char *text_closest(const char *typed, const char *const *candidates, size_t count)
{
    size_t length = strnlen(typed, LONGEST_COMPARED), allowed = length < 3 ? 0 : 1 + length / 5;
    const char *best = NULL;
    size_t least = allowed + 2;
    for (size_t i = 0; i < count; i++) {
        size_t edits = edit_distance(typed, length, candidates[i], strnlen(candidates[i], LONGEST_COMPARED));
        /* A part of a longer name ("carbon") is a fair guess too, after any real slip. */
        if (edits > allowed) edits = length >= 3 && strcasestr(candidates[i], typed) ? allowed + 1 : least;
        if (edits < least) {
            least = edits;
            best = candidates[i];
        }
    }
    return best;
}

const char *text_advice(pool *owner, const char *typed, const char *const *candidates, size_t count)
{
    const char *closest = text_closest(typed, candidates, count);
    const char *advice = closest
                             ? pool_printf(owner, "did you mean '%s'?", closest)
                             : pool_printf(owner, "choose from %s", text_list(owner, candidates, count, 24));
    return advice ? advice : "...";
}
