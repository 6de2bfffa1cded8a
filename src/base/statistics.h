/* Summaries of a list of finite numbers. */
#ifndef LOAM_BASE_STATISTICS_H
#define LOAM_BASE_STATISTICS_H

#include <stddef.h>

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* Taking every so many of `count` leaves at most `most`. */
static inline size_t stride_for(size_t count, size_t most)
{
    return count > most ? (count + most - 1) / most : 1;
}

/* With the rounding errors added back, so that it hardly ever depends on the order. */
double exact_sum(const double *values, size_t count);

/* Exactly the value, for a constant list. */
double mean_of(const double *values, size_t count);

/* Divides by count - 1; 0 for fewer than two values. */
double sd_of(const double *values, size_t count);

void sort_numbers(double *values, size_t count);

/* Interpolates linearly at the zero-based position share * (count - 1). */
double quantile_of_sorted(const double *sorted, size_t count, double share);

/* As quantile_of_sorted, for values in any order, which it changes. Takes linear time. */
double select_quantile(double *values, size_t count, double share);

#endif
