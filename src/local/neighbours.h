/* Choosing the least of many dissimilarities. Ties go to the earlier row. */
#ifndef LOAM_LOCAL_NEIGHBOURS_H
#define LOAM_LOCAL_NEIGHBOURS_H

#include <stddef.h>

typedef struct {
    double dissimilarity;
    size_t row;
} neighbour;

/* The nearest of the rows that it has been offered so far. */
typedef struct {
    neighbour *items; /* Room for 2 * wanted, or for all rows if they are fewer. */
    size_t wanted, held;
    double bar; /* What a later row must be below; NaN at first. */
} shortlist;

shortlist shortlist_start(neighbour *items, size_t wanted);

/* Rows must be offered in rising order. Sort `held` items with neighbours_sort after the last. */
void shortlist_offer(shortlist *list, const double *dissimilarities, size_t first_row, size_t count);

/* Moves the `wanted` nearest to the front, nearest first. */
void neighbours_sort(neighbour *items, size_t count, size_t wanted);

/* The `wanted` least of `count` dissimilarities, nearest first. `out` has room for 2 * wanted. */
void neighbours_select(const double *dissimilarities, size_t count, size_t wanted, neighbour *out);

/* How many of a sorted list are real: rows that were barred have an infinite dissimilarity. */
size_t neighbours_found(const neighbour *list, size_t wanted);

#endif
