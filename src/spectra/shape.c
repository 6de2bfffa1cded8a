#include "spectra/shape.h"

#include <math.h>

#include "base/statistics.h"

enum { MOST_SAMPLED_SCANS = 128, LEAST_SHAPE_PARTS = 16 };

/* The steps between the means of neighbouring parts, less their median and scaled to length 1, so that offset
 * and tilt do not count. Their square roots keep one saturated peak from outweighing all else. */
static void slopes_of(const double *values, size_t bands, size_t parts, double *slopes)
{
    double before = 0, total = 0, sorted[SHAPE_PARTS];
    for (size_t p = 0; p < parts; p++) {
        size_t first = p * bands / parts, end = (p + 1) * bands / parts;
        double mean = 0;
        for (size_t b = first; b < end; b++) mean += values[b];
        mean /= (double)(end - first);
        if (p > 0) slopes[p - 1] = sorted[p - 1] = mean - before;
        before = mean;
    }
    sort_numbers(sorted, parts - 1);
    double median = quantile_of_sorted(sorted, parts - 1, 0.5);
    for (size_t p = 0; p + 1 < parts; p++) total += fabs(slopes[p] -= median);
    for (size_t p = 0; p + 1 < parts; p++)
        slopes[p] = total > 0 ? copysign(sqrt(fabs(slopes[p]) / total), slopes[p]) : 0;
}

library_shape shape_of_library(const loam_spectra *library)
{
    library_shape shape = {.parts = min_size(SHAPE_PARTS, library->grid.bands)};
    if (shape.parts < LEAST_SHAPE_PARTS) return (library_shape){0};
    double slopes[SHAPE_PARTS], seen = 0, squares = 0;
    for (size_t row = 0; row < library->count; row += 1 + library->count / MOST_SAMPLED_SCANS, seen++) {
        slopes_of(spectrum_at(library, row), library->grid.bands, shape.parts, slopes);
        for (size_t p = 0; p + 1 < shape.parts; p++) shape.slopes[p] += slopes[p];
    }
    for (size_t p = 0; p + 1 < shape.parts; p++) squares += shape.slopes[p] * shape.slopes[p];
    /* The length of the mean is the mean agreement of the library's own spectra. */
    if (!(sqrt(squares) > 0.7 * seen)) return (library_shape){0};
    for (size_t p = 0; p + 1 < shape.parts; p++) shape.slopes[p] /= sqrt(squares);
    return shape;
}

double shape_agreement(const library_shape *shape, const double *values, size_t bands)
{
    if (shape->parts == 0) return 0;
    double slopes[SHAPE_PARTS], sum = 0;
    slopes_of(values, bands, shape->parts, slopes);
    for (size_t p = 0; p + 1 < shape->parts; p++) sum += slopes[p] * shape->slopes[p];
    return sum;
}
