#include "base/statistics.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* Knuth's two-sum. */
static inline void add_exactly(double *sum, double *lost, double value)
{
    double next = *sum + value, added = next - *sum;
    *lost += (*sum - (next - added)) + (value - added);
    *sum = next;
}

/* In several strands, which the compiler puts in vector lanes. */
double exact_sum(const double *values, size_t count)
{
    enum { STRANDS = 8 };
    double sums[STRANDS] = {0}, losses[STRANDS] = {0}, sum = 0, lost = 0;
    size_t i = 0;
    for (; i + STRANDS <= count; i += STRANDS)
        for (size_t s = 0; s < STRANDS; s++) add_exactly(&sums[s], &losses[s], values[i + s]);
    for (size_t s = 0; s < STRANDS; s++) {
        add_exactly(&sum, &lost, sums[s]);
        lost += losses[s];
    }
    for (; i < count; i++) add_exactly(&sum, &lost, values[i]);
    return sum + lost;
}

double mean_of(const double *values, size_t count)
{
    if (count == 0) return NAN;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

double sd_of(const double *values, size_t count)
{
    double mean = mean_of(values, count), squares = 0;
    for (size_t i = 0; i < count; i++) squares += (values[i] - mean) * (values[i] - mean);
    return count < 2 ? 0 : sqrt(squares / (double)(count - 1));
}

static int compare_numbers(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

void sort_numbers(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
}

double quantile_of_sorted(const double *sorted, size_t count, double share)
{
    if (count == 0) return NAN;
    double position = share * (double)(count - 1);
    size_t below = (size_t)position, above = min_size(below + 1, count - 1);
    return sorted[below] + (position - (double)below) * (sorted[above] - sorted[below]);
}

/* Moves the values below the pivot (or, with `inclusive`, up to it) to the front, and counts them. */
static size_t partition(double *values, size_t count, double pivot, bool inclusive)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += inclusive ? !(value > pivot) : value < pivot;
    }
    return below;
}

double select_quantile(double *values, size_t count, double share)
{
    double position = share * (double)(count - 1);
    size_t rank = (size_t)position;
    for (size_t start = 0, end = count;;) {
        double pivot = values[start + (end - start) / 2];
        size_t below = start + partition(values + start, end - start, pivot, false);
        if (rank < below) {
            end = below;
        } else if (below > start) {
            start = below;
        } else {
            start += partition(values + start, end - start, pivot, true);
            if (rank < start) break;
        }
    }
    double next = values[count - 1];
    for (size_t i = rank + 1; i < count; i++)
        if (values[i] < next) next = values[i];
    return values[rank] + (position - (double)rank) * (next - values[rank]);
}
