#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

/* Knuth's two-sum. */
double exact_sum(const double *values, size_t count)
{
    double sum = 0, lost = 0;
    for (size_t i = 0; i < count; i++) {
        double next = sum + values[i], added = next - sum;
        lost += (sum - (next - added)) + (values[i] - added);
        sum = next;
    }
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
