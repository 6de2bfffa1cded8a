/* Standard PLS as the Lanczos process. Its gradients, at length 1, are a basis in which X'X is tridiagonal,
 * so directions, loadings and coefficients need not be formed: a few numbers give all that a query needs.
 *
 * With gradients v, and s the ratio of the next true gradient's length to this one's:
 *     loading = v - s * next v        next direction = next v + s * direction */
#include <float.h>
#include <math.h>

#include "linear/pls_fit.h"

/* Rounding costs the gradients their right angles. A drift below the root of the precision changes the
 * tridiagonal matrix no more than rounding does (Simon 1984), nor the query's coordinates, as each is taken
 * from what the earlier ones left. Coefficients that are formed in full do feel it. */
static const double harmless_drift = 1.5e-8;

static double *basis_at(const pls_fit *f, size_t number)
{
    return f->earlier + number * f->vectors.width;
}

/* Makes the gradient the next vector of the basis, and returns the squares of the query outside the basis. */
static double extend_basis(pls_fit *f, pls_products gradient)
{
    lanczos_state *z = &f->lanczos;
    double stretch = z->coupling > 0 ? 1 / z->coupling : 0, coordinate = gradient.with_query * stretch;
    z->query_score = coordinate + z->shrink * z->query_score;
    z->direction_squares = 1 + z->shrink * z->shrink * z->direction_squares;
    return f->pls->extend_basis(&f->vectors, stretch, coordinate, basis_at(f, f->state.number));
}

static void start(pls_fit *f)
{
    const pls_vectors *v = &f->vectors;
    f->lanczos = (lanczos_state){.coupling = f->gradient_length, .drift = DBL_EPSILON};
    extend_basis(f, (pls_products){.with_query = f->product->dense->dot(v->gradient, v->query, v->width)});
    f->lanczos.coupling = 0;
}

/* Ends the three-term recurrence, and restores the right angles if they may have drifted too far. */
static pls_products finish_gradient(pls_fit *f, const double *current, double diagonal)
{
    const pls_vectors *v = &f->vectors;
    lanczos_state *z = &f->lanczos;
    pls_products gradient = f->pls->end_gradient(v, current, diagonal);
    double length = sqrt(gradient.with_itself), bound = z->coupling + diagonal + length;
    z->matrix_norm = bound > z->matrix_norm ? bound : z->matrix_norm;
    double drift = (z->matrix_norm * (z->drift + DBL_EPSILON) + z->coupling * z->drift_before) / length;
    /* A gradient inherits the drift of the two before it, so it takes two in a row to be rid of it. */
    if (!(drift < harmless_drift) || z->half_restored || !f->problem->query) {
        f->product->symmetric->project(f->earlier, f->earlier, f->state.number + 1, v->width, v->gradient, -1,
                                       v->gradient);
        gradient = f->pls->end_gradient(v, current, 0);
        drift = DBL_EPSILON + (drift < 1 ? drift : 1) * harmless_drift;
        z->half_restored = !z->half_restored;
    }
    z->drift_before = z->drift;
    z->drift = drift;
    z->coupling = sqrt(gradient.with_itself);
    return gradient;
}

static void add_to_coefficients(pls_fit *f, const double *current, double slope)
{
    const pls_vectors *v = &f->vectors;
    lanczos_state *z = &f->lanczos;
    double overlap = z->shrink * z->direction_with_coefficients;
    f->state.coefficient_squares += slope * (2 * overlap + slope * z->direction_squares);
    z->direction_with_coefficients = overlap + slope * z->direction_squares;
    for (size_t j = 0; !f->problem->query && j < v->width; j++) {
        v->direction[j] = current[j] + z->shrink * v->direction[j];
        v->coefficients[j] += slope * v->direction[j];
    }
}

static bool advance(pls_fit *f)
{
    lanczos_state *z = &f->lanczos;
    pls_component *state = &f->state;
    const double *current = basis_at(f, state->number);
    const double *previous = state->number ? basis_at(f, state->number - 1) : current;
    double diagonal = -f->pls->begin_gradient(&f->vectors, previous, -z->coupling, current);
    state->score_squares = diagonal - z->shrink * z->coupling;
    if (!(state->score_squares > f->least_squares * z->direction_squares)) return false;

    double slope = f->gradient_length / state->score_squares;
    state->prediction += slope * z->query_score;
    add_to_coefficients(f, current, slope);
    pls_products gradient = finish_gradient(f, current, diagonal);
    z->shrink = z->coupling / state->score_squares;
    f->gradient_length *= z->shrink;
    state->number++;
    double outside = extend_basis(f, gradient);
    state->left_squares = outside + z->query_score * z->query_score;
    f->problem->on_component(f->problem->user, state);
    return state->number < f->most && z->shrink > pls_vanished;
}

const pls_recurrence pls_standard = {1, start, advance};
