#include "kernels/spline.h"

#include "kernels/vector.h"

enum { VECTORS = SPLINE_ROWS / LANES };

INLINE vec column(const double *const *rows, int vector, size_t band)
{
    vec value = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++) value[lane] = rows[vector * LANES + lane][band];
    return value;
}

INLINE double *bend_at(double *bends, size_t band, int vector)
{
    return bends + band * SPLINE_ROWS + vector * LANES;
}

INLINE vec end_condition(const spline_knot *knots, const double *const *rows, int vector, size_t first,
                         const double *weights)
{
    vec sum = {0};
    for (size_t i = first; i < first + 3; i++)
        sum += (column(rows, vector, i + 1) - column(rows, vector, i)) *
               (knots[i].inverse_step * weights[i - first]);
    return sum;
}

static void solve(const spline_knot *knots, const spline_piece *piece, const double *const *rows,
                  double *bends)
{
    size_t first = piece->first, last = first + piece->count - 1;
    vec y[VECTORS], slope[VECTORS], z[VECTORS];
    UNROLL
    for (int v = 0; v < VECTORS; v++) {
        y[v] = column(rows, v, first + 1);
        slope[v] = (y[v] - column(rows, v, first)) * knots[first].inverse_step;
        z[v] = end_condition(knots, rows, v, first, piece->first_weights) * knots[first].scale;
        vec_store(bend_at(bends, first, v), z[v]);
    }
    for (size_t i = first + 1; i < last; i++) {
        spline_knot knot = knots[i];
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            vec next_y = column(rows, v, i + 1), next_slope = (next_y - y[v]) * knot.inverse_step;
            z[v] = vec_fma(vec_splat(-knot.lower), z[v], (next_slope - slope[v]) * knot.scale);
            vec_store(bend_at(bends, i, v), z[v]);
            y[v] = next_y;
            slope[v] = next_slope;
        }
    }
    UNROLL
    for (int v = 0; v < VECTORS; v++) {
        z[v] = end_condition(knots, rows, v, last - 3, piece->last_weights) * knots[last].scale -
               z[v] * knots[last].lower;
        vec_store(bend_at(bends, last, v), z[v]);
    }
    for (size_t i = last; i-- > first;) {
        vec upper = vec_splat(-knots[i].upper);
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            z[v] = vec_fma(upper, z[v], vec_load(bend_at(bends, i, v)));
            vec_store(bend_at(bends, i, v), z[v]);
        }
    }
}

static void interpolate(const spline_plan *plan, const double *values, size_t rows, double *bends,
                        double *out)
{
    /* Spare lanes repeat the last row, so that every row goes through the same instructions. */
    const double *from[SPLINE_ROWS];
    double *to[SPLINE_ROWS];
    for (size_t r = 0; r < SPLINE_ROWS; r++) {
        from[r] = values + min_size(r, rows - 1) * plan->bands;
        to[r] = out + min_size(r, rows - 1) * plan->point_count;
    }
    for (size_t p = 0; p < plan->piece_count; p++) solve(plan->knots, &plan->pieces[p], from, bends);

    for (size_t j = 0; j < plan->point_count; j++) {
        spline_point point = plan->points[j];
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            vec left = column(from, v, point.left);
            vec value = vec_fma(vec_splat(point.share), column(from, v, point.right) - left, left);
            if (point.left_bend != 0) {
                value = vec_fma(vec_splat(point.left_bend), vec_load(bend_at(bends, point.left, v)), value);
                value = vec_fma(vec_splat(point.right_bend), vec_load(bend_at(bends, point.right, v)), value);
            }
            UNROLL
            for (int lane = 0; lane < LANES; lane++) to[v * LANES + lane][j] = value[lane];
        }
    }
}

DEFINE_KERNELS(spline) = {interpolate};
