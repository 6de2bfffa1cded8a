#include "local/neighbours.h"

#include <math.h>
#include <stdbool.h>

#include "base/statistics.h"

enum { SHORT_RUN = 12, SKIPPED_AT_ONCE = 8 };

static inline bool nearer(neighbour a, neighbour b)
{
    return (a.dissimilarity < b.dissimilarity) | ((a.dissimilarity == b.dissimilarity) & (a.row < b.row));
}

static inline void swap(neighbour *a, neighbour *b)
{
    neighbour held = *a;
    *a = *b;
    *b = held;
}

/* Splits around the median of three, without a branch to mispredict, and returns the pivot's place. */
static size_t partition(neighbour *items, size_t count)
{
    neighbour *early = items + count / 4, *late = items + count / 4 * 3, *last = items + count - 1;
    if (nearer(*late, *early)) swap(early, late);
    neighbour *median = items + count / 2;
    if (nearer(*median, *early)) median = early;
    if (nearer(*late, *median)) median = late;
    swap(median, last);
    neighbour pivot = *last;
    size_t before = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        neighbour item = items[i];
        items[i] = items[before];
        items[before] = item;
        before += nearer(item, pivot);
    }
    swap(items + before, last);
    return before;
}

/* Puts the items from `from` up to `to` in the places that they would have if all were sorted. */
static void sort_part(neighbour *items, size_t count, size_t from, size_t to)
{
    while (count > SHORT_RUN) {
        size_t pivot = partition(items, count);
        if (to <= pivot + 1) {
            count = pivot;
            continue;
        }
        if (from < pivot) sort_part(items, pivot, from, pivot);
        items += pivot + 1;
        count -= pivot + 1;
        from -= min_size(from, pivot + 1);
        to -= pivot + 1;
    }
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > 0 && nearer(items[j], items[j - 1]); j--) swap(items + j, items + j - 1);
}

void neighbours_sort(neighbour *items, size_t count, size_t wanted)
{
    sort_part(items, count, 0, wanted);
}

shortlist shortlist_start(neighbour *items, size_t wanted)
{
    return (shortlist){items, wanted, 0, NAN};
}

static inline bool none_below(const double *values, double bar)
{
    double least = values[0];
    for (size_t i = 1; i < SKIPPED_AT_ONCE; i++) least = values[i] < least ? values[i] : least;
    return least >= bar;
}

/* Whenever the list is full, half is dropped, and the furthest that stays bars the way to later ones. */
void shortlist_offer(shortlist *list, const double *dissimilarities, size_t first_row, size_t count)
{
    shortlist own = *list;
    for (size_t first = 0; first < count; first += SKIPPED_AT_ONCE) {
        if (first + SKIPPED_AT_ONCE <= count && none_below(dissimilarities + first, own.bar)) continue;
        for (size_t i = first; i < min_size(count, first + SKIPPED_AT_ONCE); i++) {
            own.items[own.held] = (neighbour){dissimilarities[i], first_row + i};
            own.held += !(dissimilarities[i] >= own.bar);
            if (own.held < 2 * own.wanted) continue;
            sort_part(own.items, own.held, own.wanted - 1, own.wanted);
            own.held = own.wanted;
            own.bar = own.items[own.wanted - 1].dissimilarity;
        }
    }
    *list = own;
}

void neighbours_select(const double *dissimilarities, size_t count, size_t wanted, neighbour *out)
{
    shortlist list = shortlist_start(out, wanted);
    shortlist_offer(&list, dissimilarities, 0, count);
    neighbours_sort(out, list.held, wanted);
}

size_t neighbours_found(const neighbour *list, size_t wanted)
{
    while (wanted > 0 && isinf(list[wanted - 1].dissimilarity)) wanted--;
    return wanted;
}
