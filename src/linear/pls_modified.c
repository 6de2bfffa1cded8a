/* Modified PLS (Shenk and Westerhaus 1991), whose weights are correlations. They follow no short recurrence,
 * so each direction is formed from all earlier directions and loadings. */
#include <math.h>
#include <string.h>

#include "linear/pls_fit.h"

static double *loadings_of(const pls_fit *f)
{
    return f->earlier + f->most * f->vectors.width;
}

/* Chooses the next direction from a gradient of this length. */
static void aim(pls_fit *f, double length)
{
    const pls_vectors *v = &f->vectors;
    size_t done = f->state.number;
    f->pls->correlate(v, f->state.score_squares, f->column_squares, f->column_floor);
    f->product->symmetric->project(loadings_of(f), f->earlier, done, v->width, v->direction, -1,
                                   v->direction);
    f->aim = f->pls->aim(v, 1 / length);
    memcpy(f->earlier + done * v->width, v->direction, v->width * sizeof(double));
}

static void start(pls_fit *f)
{
    for (size_t j = 0; j < f->vectors.width; j++)
        f->column_floor[j] = 50 * pls_rank_share * f->column_squares[j];
    aim(f, f->gradient_length);
}

static bool advance(pls_fit *f)
{
    const dense_kernels *dense = f->product->dense;
    const pls_vectors *v = &f->vectors;
    double squares = dense->dot(v->input, v->output, v->width);
    if (!(squares > f->least_squares * f->aim.with_itself)) return false;

    double slope = f->gradient_length * f->aim.with_gradient / squares, norms[2];
    f->pls->deflate(v, &(pls_deflation){1 / squares, f->aim.with_gradient, f->aim.with_query, slope}, norms);
    memcpy(loadings_of(f) + f->state.number++ * v->width, v->output, v->width * sizeof(double));
    f->state.prediction += slope * f->aim.with_query;
    f->state.left_squares = norms[0];
    f->state.coefficient_squares = norms[1];
    f->state.score_squares = squares;
    f->problem->on_component(f->problem->user, &f->state);

    double length = sqrt(dense->dot(v->gradient, v->gradient, v->width));
    if (f->state.number == f->most || !(length > pls_vanished)) return false;
    f->gradient_length *= length;
    aim(f, length);
    return true;
}

const pls_recurrence pls_modified = {2, start, advance};
