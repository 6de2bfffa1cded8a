#include "bayes/shrinkage.h"

#include <math.h>
#include <string.h>

#include "linear/matrix.h"

/* Columns are multiplied by the inverse of M, and changes to it applied, a batch at a time. */
enum { LEAST_BATCH = 8, MOST_BATCH = 32, ROWS_PER_BATCHED_COLUMN = 12 };
enum { PARTNERS = 32, SLOPES_PER_SWAP = 4 };

struct shrinkage {
    const surrogate *model;
    size_t slopes, partner_count, batch;
    size_t *partners;       /* [slope][partner]: the most correlated slopes. */
    double *odds;           /* [slope][partner]: the chance of being offered a swap. */
    double telling;         /* A variance well above this marks a slope that is in use. */
    double *use;            /* [slope] */
    double *root, *inverse; /* Of M. */
    double *solved;         /* [batch][size]: the inverse times columns of A. */
    /* The inverse still lacks the sum of left[i] right[i]'. */
    double *left, *right;
    size_t pending;
};

/* What the data say about one slope: a' M^-1 a and a' M^-1 target, for its column a. */
typedef struct {
    double information, pull;
} evidence;

shrinkage *shrinkage_new(pool *owner, const surrogate *model)
{
    shrinkage *moves = POOL_NEW(owner, shrinkage, 1);
    if (!moves) return NULL;
    size_t slopes = model->data->coefficients - 1, partners = min_size(PARTNERS, slopes - 1);
    size_t batch = min_size(MOST_BATCH, round_up(model->size / ROWS_PER_BATCHED_COLUMN, LEAST_BATCH));
    batch = max_size(batch, LEAST_BATCH);
    *moves = (shrinkage){
        .model = model,
        .slopes = slopes,
        .partner_count = partners,
        .batch = batch,
        .partners = POOL_MATRIX(owner, size_t, slopes, PARTNERS),
        .odds = POOL_MATRIX(owner, double, slopes, PARTNERS),
        .use = POOL_NEW(owner, double, slopes),
        .root = surrogate_square(owner, model),
        .inverse = surrogate_square(owner, model),
        .solved = POOL_MATRIX(owner, double, batch, model->step),
        .left = POOL_MATRIX(owner, double, batch, model->step),
        .right = POOL_MATRIX(owner, double, batch, model->step),
    };
    return owner->failed ? NULL : moves;
}

static const double *column_of(const shrinkage *moves, size_t slope)
{
    return moves->model->columns + slope * moves->model->step;
}

static double dot(const shrinkage *moves, const double *a, const double *b)
{
    return moves->model->data->dense->dot(a, b, moves->model->step);
}

/* Keeps the slopes of greatest likeness, in falling order. */
static void choose_partners(shrinkage *moves, size_t slope, const double *lengths)
{
    size_t *partners = moves->partners + slope * PARTNERS, count = moves->partner_count;
    double *odds = moves->odds + slope * PARTNERS, total = 0;
    memset(odds, 0, count * sizeof *odds);
    for (size_t other = 0; other < moves->slopes; other++) {
        if (other == slope) continue;
        double cross = dot(moves, column_of(moves, slope), column_of(moves, other));
        double shared = fmin(1, cross * cross / (lengths[slope] * lengths[other] + 1e-300));
        double likeness = 1 / (1.05 - shared);
        size_t place = count;
        for (; place > 0 && odds[place - 1] < likeness; place--)
            if (place < count) odds[place] = odds[place - 1], partners[place] = partners[place - 1];
        if (place < count) odds[place] = likeness, partners[place] = other;
    }
    for (size_t i = 0; i < count; i++) total += odds[i];
    for (size_t i = 0; i < count; i++) odds[i] /= total;
}

loam_status shrinkage_tune(loam_context *ctx, shrinkage *moves)
{
    double *lengths = moves->use;
    for (size_t j = 0; j < moves->slopes; j++)
        lengths[j] = dot(moves, column_of(moves, j), column_of(moves, j));
    moves->telling = 50 / (moves->model->anchor_precision * mean_of(lengths, moves->slopes));
    for (size_t j = 0; j < moves->slopes; j++) {
        TRY(checkpoint(ctx, NULL, 0, 0));
        choose_partners(moves, j, lengths);
    }
    return LOAM_OK;
}

static void apply_pending(shrinkage *moves)
{
    size_t size = moves->model->size, step = moves->model->step;
    for (size_t row = 0; row < size; row += moves->batch)
        moves->model->data->dense->multiply(
            &(product){min_size(moves->batch, size - row), step, moves->pending, moves->left + row, 1, step,
                       moves->right, step, moves->inverse + row * step, step, true});
    moves->pending = 0;
}

/* Fills `solved` for `count` columns, each `stride` slopes after the last, and makes room for their changes.
 */
static void solve_columns(shrinkage *moves, size_t first, size_t stride, size_t count)
{
    size_t step = moves->model->step, reach = surrogate_reach(moves->model, first + (count - 1) * stride + 1);
    if (moves->pending + count > moves->batch) apply_pending(moves);
    multiply_in_strips(moves->model->data->dense,
                       (product){count, step, reach, column_of(moves, first), stride * step, 1,
                                 moves->inverse, step, moves->solved, step, false});
}

/* Brings a solved column up to date with the pending changes, of which it has had `known`. */
static evidence weigh(shrinkage *moves, size_t slope, double *solved, size_t known)
{
    const surrogate *model = moves->model;
    const double *column = column_of(moves, slope);
    for (size_t i = known; i < moves->pending; i++)
        model->data->dense->add_scaled(solved, dot(moves, moves->left + i * model->step, column),
                                       moves->right + i * model->step, model->step);
    return (evidence){dot(moves, solved, column), dot(moves, solved, model->target)};
}

/* Sherman and Morrison's update, for a slope's variance growing by `change`. */
static void record_change(shrinkage *moves, const double *solved, evidence seen, double change)
{
    size_t step = moves->model->step;
    double *left = moves->left + moves->pending * step, factor = -change / (1 + change * seen.information);
    for (size_t i = 0; i < step; i++) left[i] = factor * solved[i];
    memcpy(moves->right + moves->pending++ * step, solved, step * sizeof *solved);
}

/* The change in the log evidence if a slope's variance grows by `change`; NaN if rounding has ruined it. */
static double gain(evidence seen, double change)
{
    double growth = 1 + change * seen.information;
    return growth > 0 ? 0.5 * (change * seen.pull * seen.pull / growth - log(growth)) : NAN;
}

/* The ratio of a point's coordinates in a quarter disc. */
static double random_half_cauchy(random_stream *random)
{
    for (;;) {
        double u = random_uniform(random), v = random_uniform(random);
        if (u * u + v * v < 1) return u / v;
    }
}

/* Proposes the local scale from the prior or from a half-Cauchy around the scale that the data ask for,
 * in about the odds that the posterior gives the two. */
static double next_variance(random_stream *random, horseshoe shape, evidence seen, double variance)
{
    double kept = 1 - variance * seen.information;
    if (!(kept > 0 && seen.information > 0)) return variance;
    evidence alone = {seen.information / kept, seen.pull / kept};
    double excess = (alone.pull * alone.pull / alone.information - 1) / alone.information;
    double narrow = shape.global, wide = narrow, chance = 0;
    if (excess > narrow * narrow) {
        wide = sqrt(excess);
        double against = exp(gain(alone, narrow * narrow) - gain(alone, excess)) * wide / narrow;
        chance = fmin(0.95, 1 / (1 + against));
    }
    double scale = chance > 0 && random_uniform(random) < chance ? wide : narrow;
    double local = scale * random_half_cauchy(random), proposed = horseshoe_variance(local, shape.slab);
    double squares[2] = {horseshoe_local_squared(variance, shape.slab), local * local}, favour[2];
    for (int i = 0; i < 2; i++)
        favour[i] =
            1 - chance + chance * wide / narrow * (narrow * narrow + squares[i]) / (wide * wide + squares[i]);
    double ratio = exp(gain(seen, proposed - variance)) * favour[0] / favour[1];
    return random_uniform(random) < ratio && is_below_slab(proposed, shape.slab) ? proposed : variance;
}

static void update_each(shrinkage *moves, random_stream *random, horseshoe shape, bool backwards,
                        double *variances)
{
    size_t stride = backwards ? (size_t)-1 : 1;
    for (size_t done = 0; done < moves->slopes; done += moves->batch) {
        size_t count = min_size(moves->batch, moves->slopes - done),
               first = backwards ? moves->slopes - done - count : done;
        solve_columns(moves, first, 1, count);
        for (size_t i = backwards ? count - 1 : 0; i < count; i += stride) {
            double *solved = moves->solved + i * moves->model->step, *variance = variances + first + i;
            evidence seen = weigh(moves, first + i, solved, 0);
            double next = next_variance(random, shape, seen, *variance);
            if (next != *variance) record_change(moves, solved, seen, next - *variance);
            *variance = next;
        }
    }
}

static size_t pick(random_stream *random, const double *weights, size_t count, double total)
{
    double left = total * random_uniform(random);
    size_t i = 0;
    while (i + 1 < count && (left -= weights[i]) > 0) i++;
    return i;
}

static double offer_chance(const shrinkage *moves, size_t from, size_t to)
{
    for (size_t i = 0; i < moves->partner_count; i++)
        if (moves->partners[from * PARTNERS + i] == to) return moves->odds[from * PARTNERS + i];
    return 0;
}

static void exchange(double *values, size_t a, size_t b)
{
    double held = values[a];
    values[a] = values[b];
    values[b] = held;
}

/* Exchanges two variances, which the prior cannot tell apart. */
static void try_swap(shrinkage *moves, random_stream *random, size_t from, size_t to, double *variances)
{
    double bias = offer_chance(moves, to, from) / offer_chance(moves, from, to);
    if (bias == 0) return;
    size_t rising = variances[to] < variances[from] ? to : from, falling = from + to - rising;
    size_t low = min_size(from, to), step = moves->model->step;
    solve_columns(moves, low, max_size(from, to) - low, 2);
    double *up = moves->solved + (rising != low) * step, *down = moves->solved + (falling != low) * step;
    evidence first = weigh(moves, rising, up, 0), second = weigh(moves, falling, down, 0);
    double change = variances[falling] - variances[rising], cross = dot(moves, up, column_of(moves, falling));
    double overlap = change * cross / (1 + change * first.information);
    second = (evidence){second.information - overlap * cross, second.pull - overlap * first.pull};
    if (!(random_uniform(random) < bias * exp(gain(first, change) + gain(second, -change)))) return;
    record_change(moves, up, first, change);
    record_change(moves, down, weigh(moves, falling, down, moves->pending - 1), -change);
    exchange(variances, from, to);
    exchange(moves->use, from, to);
}

static void swap_some(shrinkage *moves, random_stream *random, double *variances)
{
    if (moves->partner_count == 0) return;
    double total = 0;
    for (size_t j = 0; j < moves->slopes; j++) {
        double share = variances[j] / (variances[j] + moves->telling);
        total += moves->use[j] = share * share;
    }
    for (size_t tries = 0; tries * SLOPES_PER_SWAP < moves->slopes; tries++) {
        size_t from = pick(random, moves->use, moves->slopes, total), row = from * PARTNERS;
        size_t to = moves->partners[row + pick(random, moves->odds + row, moves->partner_count, 1)];
        try_swap(moves, random, from, to, variances);
    }
}

static void invert(shrinkage *moves, const marginal *covariance)
{
    const design *data = moves->model->data;
    size_t size = moves->model->size, step = moves->model->step;
    data->triangular->invert_transposed(covariance->upper, size, moves->root);
    for (size_t i = 0; i < size; i += WIDEST_VECTOR) {
        size_t rows = min_size(WIDEST_VECTOR, size - i);
        multiply_in_strips(data->dense,
                           (product){rows, i + WIDEST_VECTOR, size - i, moves->root + i * step + i, 1, step,
                                     moves->root + i * step, step, moves->inverse + i * step, step, false});
        for (size_t j = 0; j < i; j++)
            for (size_t row = i; row < i + rows; row++)
                moves->inverse[j * step + row] = moves->inverse[row * step + j];
    }
    moves->pending = 0;
}

/* Each move is reversible, and so is their sequence when a coin sets its direction. */
void shrinkage_sweep(shrinkage *moves, random_stream *random, horseshoe shape, const marginal *covariance,
                     double *variances)
{
    invert(moves, covariance);
    bool backwards = random_bits(random) & 1;
    if (backwards) swap_some(moves, random, variances);
    update_each(moves, random, shape, backwards, variances);
    if (!backwards) swap_some(moves, random, variances);
}

void shrinkage_update_shape(random_stream *random, const double *variances, size_t count, double global_scale,
                            horseshoe *shape)
{
    double current =
        log_prior_horseshoe(*shape, global_scale) + log_prior_variances(*shape, variances, count, 1);
    for (int turn = 0; turn < 6; turn++) {
        horseshoe next = *shape;
        if (turn % 2)
            next.slab *= exp(0.8 * random_normal(random));
        else
            next.global *= exp(3.4 / sqrt((double)count + 2) * random_normal(random));
        double proposed =
            log_prior_horseshoe(next, global_scale) + log_prior_variances(next, variances, count, 1);
        if (log(random_uniform(random)) < proposed - current) *shape = next, current = proposed;
    }
}
