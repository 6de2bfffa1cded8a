/* Cubic splines through many spectra on one axis, with a spectrum in each vector lane. */
#ifndef LOAM_KERNELS_SPLINE_H
#define LOAM_KERNELS_SPLINE_H

#include "kernels/dispatch.h"

enum { SPLINE_ROWS = 8 };

/* One equation of the factored system for the second derivatives m. With s the slopes between knots:
 * z[i] = scale * (s[i] - s[i-1]) - lower * z[i-1], and then m[i] = z[i] - upper * m[i+1]. */
typedef struct {
    double inverse_step, scale, lower, upper;
} spline_knot;

/* At least four knots without a gap. At each end, weights on the three nearest slopes stand in for
 * s[i] - s[i-1]. */
typedef struct {
    size_t first, count;
    double first_weights[3], last_weights[3];
} spline_piece;

/* y[left] + share * (y[right] - y[left]) + left_bend * m[left] + right_bend * m[right] */
typedef struct {
    size_t left, right;
    double share, left_bend, right_bend;
} spline_point;

typedef struct {
    size_t bands, piece_count, point_count;
    const spline_knot *knots; /* One per band. */
    const spline_piece *pieces;
    const spline_point *points;
} spline_plan;

typedef struct {
    /* Up to SPLINE_ROWS spectra. `bends` is scratch space of SPLINE_ROWS values per band, unless there are
     * no pieces. */
    void (*interpolate)(const spline_plan *plan, const double *values, size_t rows, double *bends,
                        double *out);
} spline_kernels;

DECLARE_KERNELS(spline);

#endif
