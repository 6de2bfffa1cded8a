#include "formats/table/strays.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/statistics.h"
#include "formats/table/headings.h"
#include "spectra/source.h"

enum { LEAST_BANDS = 16, MOST_STRAYS_A_SIDE = 12, NEAR_STEPS = 8 };

/* The distance between neighbouring bands, in steps of their grid. One band may be missing. */
static const double nearest_band = 0.7, farthest_band = 2.5;

/* A grid may have a few gaps or changes of step. Bands that were picked one by one have many. */
static bool is_regular(const double *axis, size_t count)
{
    size_t changes = 0;
    for (size_t b = 2; b < count; b++)
        changes += fabs((axis[b] - axis[b - 1]) / (axis[b - 1] - axis[b - 2]) - 1) > 0.3;
    return changes <= 2 + count / 10;
}

/* How many of the `left` positions beyond `end`, each `way` further on, carry its run on. A repeat does, and
 * is refused later. */
static size_t run_on(const double *end, ptrdiff_t way, size_t left, bool regular)
{
    double step = end[0] - end[-way];
    size_t taken = 0;
    for (; taken < left; taken++, end += way) {
        double jump = end[way] - end[0], next = taken + 1 < left ? (end[2 * way] - end[way]) / step : 0;
        if (jump / step < 0 || (regular && jump / step > farthest_band * fmax(1, next))) break;
        if (jump != 0) step = jump;
    }
    return taken;
}

/* Whether a position outside the run lies a step from its nearest neighbour, as a band out of order does. */
static bool fits_grid(const double *positions, size_t count, size_t first, size_t end, size_t own)
{
    double nearest = INFINITY;
    size_t in_run = first;
    for (size_t b = 0; b < count; b++) {
        double distance = fabs(positions[b] - positions[own]);
        if (b != own) nearest = fmin(nearest, distance);
        if (b >= first && b < end && distance < fabs(positions[in_run] - positions[own])) in_run = b;
    }
    /* The nearest steps may span the very gap that it left. */
    double step = INFINITY;
    for (size_t b = max_size(in_run, first + NEAR_STEPS) - NEAR_STEPS; b + 1 < end && b < in_run + NEAR_STEPS;
         b++)
        step = fmin(step, fabs(positions[b + 1] - positions[b]));
    bool is_depth = positions[own] < 0.5 * fmin(positions[first], positions[end - 1]);
    return !is_depth && nearest >= nearest_band * step && nearest <= farthest_band * step;
}

void mark_stray_positions(const double *positions, size_t count, bool *is_stray)
{
    if (count <= LEAST_BANDS) return;
    size_t first = min_size(MOST_STRAYS_A_SIDE, count / 4), end = count - first;
    if (axis_first_disorder(positions + first, end - first) < end - first) return;
    bool regular = is_regular(positions + first, end - first);
    end += run_on(positions + end - 1, 1, count - end, regular);
    first -= run_on(positions + first, -1, first, regular);
    for (size_t c = 0; c < count; c++)
        is_stray[c] = (c < first || c >= end) && !fits_grid(positions, count, first, end, c);
}

static const char SURE_WORDS[] =
    "|total|totals|subtotal|sum|mean|means|average|avg|median|stdev|stddev|std dev|st dev|"
    "std. dev|standard "
    "deviation|variance|minimum|maximum|summe|gesamt|gesamtergebnis|mittelwert|somme|moyenne|"
    "promedio|média|";
/* These may as well name a sample or a standard. */
static const char DOUBTFUL_WORDS[] = "|sd|std|se|cv|rsd|var|min|max|range|count|n|";

static bool is_other_statistic(const char *label, const char *other)
{
    return strcasecmp(label, other) != 0 &&
           (is_listed(other, SURE_WORDS) || is_listed(other, DOUBTFUL_WORDS));
}

static bool follows_word(const char *label, const char *word)
{
    size_t length = strlen(word);
    return length && strncasecmp(label, word, length) == 0 && label[length] == ' ' &&
           is_listed(label + length + 1, SURE_WORDS);
}

bool is_summary_label(const char *previous, const char *label, const char *next)
{
    if (!*label || isdigit((unsigned char)label[strlen(label) - 1])) return false; /* Most ids, quickly. */
    if (is_listed(label, SURE_WORDS)) return true;
    if (is_listed(label, DOUBTFUL_WORDS))
        return is_other_statistic(label, previous) || is_other_statistic(label, next);
    /* A spreadsheet's subtotals are "A Average" below the rows of A, and then "Grand Average". */
    return follows_word(label, previous) || follows_word(label, "grand") || follows_word(label, "overall");
}
