#include "study/select/sketch.h"

#include "kernels/dense.h"

/* Fewer rows leave the centre in doubt, and are soon compared anyway. */
enum { FEWEST_FOR_CENTRE = 128 };

/* Spectra that are compared by their angle lie on a sphere, and the bounds are tight only around its centre.
 * Moves `middle` there: by least squares, a direction at a time, to where all lengths are most alike. */
static void find_centre(const sketch *sketches, size_t count, double *middle)
{
    enum { ROWS = 1024, SWEEPS = 16 };
    double squares[ROWS] = {0}, mean[DIRECTIONS] = {0};
    size_t used = min_size(count, ROWS), step = count / used;
    for (size_t i = 0; i < used; i++)
        for (size_t d = 0; d < MOST_LANDMARKS; d++) {
            double value = sketches[i * step].along[d];
            squares[i] += (value - middle[d]) * (value - middle[d]);
            if (d < DIRECTIONS) mean[d] += value / (double)used;
        }
    for (size_t turn = 0; turn < SWEEPS * DIRECTIONS; turn++) {
        size_t d = turn % DIRECTIONS;
        double cross = 0, spread = 0;
        for (size_t i = 0; i < used; i++) {
            double off = sketches[i * step].along[d] - mean[d];
            cross += off * squares[i];
            spread += off * off;
        }
        double slope = spread > 1e-9 ? cross / spread : 0;
        for (size_t i = 0; i < used; i++) squares[i] -= slope * (sketches[i * step].along[d] - mean[d]);
        middle[d] += slope / 2;
    }
}

loam_status sketch_rows(loam_context *ctx, const sample_space *space, sketch *sketches, size_t count)
{
    SCOPED_POOL(scratch);
    const landmarks *marks;
    if (!has_landmarks(&space->learned))
        TRY(landmarks_add(ctx, space->measure, space->rows, &space->learned));
    TRY(landmarks_open(ctx, &scratch, space->measure, &space->learned, space->rows->count,
                       space->rows->grid.bands, &marks));
    double middle[MOST_LANDMARKS] = {0};
    for (sketch *next = sketches; next < sketches + count; next++) {
        landmarks_place(marks, next->row, next->along);
        for (size_t d = 0; d < DIRECTIONS; d++) middle[d] += next->along[d] / (double)count;
    }
    if (space->measure.kind != DISTANCE_EUCLIDEAN && count > FEWEST_FOR_CENTRE)
        find_centre(sketches, count, middle);
    for (sketch *next = sketches; next < sketches + count; next++) {
        for (size_t d = 0; d < DIRECTIONS; d++) next->along[d] -= middle[d];
        next->square = KERNELS(ctx, dense)->dot(next->along, next->along, MOST_LANDMARKS);
    }
    return LOAM_OK;
}
