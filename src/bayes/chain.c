#include "bayes/chain.h"

#include <math.h>
#include <string.h>

#include "bayes/shrinkage.h"

enum {
    SCALE_MOVES = 8,
    SCALE_MOVES_SAVED = 3,
    MANY_ROWS = 100,
    PRECISION_MOVES = 3,
    FIRST_WINDOW = 2,
    LAST_LEAP = 64
};

/* Random walks: of the precision; of all variances with the global scale; of those with the slab as well; of
 * the local scales with the global one; and of the slab under the same local scales. */
typedef enum { WALK_PRECISION, WALK_GLOBAL, WALK_SLAB, WALK_LOCAL, WALK_SLAB_ALONE, WALK_KINDS } walk_kind;

/* What the surrogate turns into coefficients. */
typedef struct {
    double *variances, *noise; /* The variances end with the intercept's. */
    double *gram;              /* Of the variances over `gram_factor`. */
    double gram_factor;
    marginal covariance;
} latent;

typedef struct {
    surrogate model;
    shrinkage *moves; /* NULL under a normal prior. */
    horseshoe shape;
    latent now, next; /* `next` is scratch space for proposals. */
    marginal spare;
    double *coefficients, *next_coefficients, *direction;
    double log_excess; /* Of the likelihood over the surrogate. */
    double log_steps[WALK_KINDS];
} part_state;

struct chain {
    const regression *prior;
    const design *data;
    random_stream random;
    part_state parts[MOST_PARTS];
    double precision;
    double *linear, *next_linear, *pointwise;
    double tuning_rate;
    size_t proposed, accepted;
};

#define EXCHANGE(type, a, b)                                                                                 \
    do {                                                                                                     \
        type held = (a);                                                                                     \
        (a) = (b);                                                                                           \
        (b) = held;                                                                                          \
    } while (0)

static size_t noise_count(const part_state *part)
{
    return part->model.data->coefficients + part->model.size;
}

static void fill_normal(chain *walk, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) values[i] = random_normal(&walk->random);
}

/* The log excess of `next_coefficients`, whose linear predictors are left in `next_linear`. */
static double weigh_coefficients(chain *walk, part_state *part, double precision)
{
    const design *data = walk->data;
    size_t step = data->model.step;
    memcpy(walk->next_linear, walk->linear, data->model.parts * step * sizeof(double));
    combine_rows(data->dense, part->next_coefficients, data->columns, data->coefficients, step,
                 walk->next_linear + part->model.part * step);
    double excess = log_likelihood(&data->model, walk->next_linear, precision, walk->pointwise) -
                    surrogate_log_likelihood(&part->model, part->next_coefficients, precision);
    return isfinite(excess) ? excess : -INFINITY;
}

static double weigh(chain *walk, part_state *part, const marginal *covariance, const double *variances,
                    double precision, const double *noise)
{
    surrogate_draw(&part->model, covariance, variances, precision, noise, part->next_coefficients);
    return weigh_coefficients(walk, part, precision);
}

static void take_coefficients(chain *walk, part_state *part, double log_excess)
{
    EXCHANGE(double *, part->coefficients, part->next_coefficients);
    EXCHANGE(double *, walk->linear, walk->next_linear);
    part->log_excess = log_excess;
}

/* Puts the variances and covariance of `next`, which are reversible moves under the surrogate, to the true
 * likelihood. */
static bool correct(chain *walk, part_state *part, double precision)
{
    double excess =
        weigh(walk, part, &part->next.covariance, part->next.variances, precision, part->now.noise);
    walk->proposed++;
    if (!(log(random_uniform(&walk->random)) < excess - part->log_excess)) return false;
    walk->accepted++;
    walk->precision = precision;
    take_coefficients(walk, part, excess);
    EXCHANGE(double *, part->now.variances, part->next.variances);
    EXCHANGE(marginal, part->now.covariance, part->next.covariance);
    return true;
}

/* Builds the rest of `next` from its variances. */
static bool rebuild(chain *walk, part_state *part)
{
    surrogate_gram(&part->model, part->next.variances, part->next.gram);
    return surrogate_marginal(&part->model, part->next.gram, 1, walk->precision, &part->next.covariance);
}

static bool correct_rebuilt(chain *walk, part_state *part)
{
    if (!correct(walk, part, walk->precision)) return false;
    EXCHANGE(double *, part->now.gram, part->next.gram);
    part->now.gram_factor = 1;
    return true;
}

static void move_variances(chain *walk, part_state *part)
{
    memcpy(part->next.variances, part->now.variances, walk->data->coefficients * sizeof(double));
    shrinkage_sweep(part->moves, &walk->random, part->shape, &part->now.covariance, part->next.variances);
    if (rebuild(walk, part)) correct_rebuilt(walk, part);
}

/* Steps that avoid zero mix better than normal ones (Yang and Rodriguez 2013). */
static double random_factor(chain *walk, const part_state *part, walk_kind kind)
{
    double step = (random_bits(&walk->random) & 1 ? 1 : -1) + 0.3 * random_normal(&walk->random);
    return exp(exp(part->log_steps[kind]) * step);
}

/* Metropolis's decision, which during warm-up also tunes the step. */
static bool decide(chain *walk, part_state *part, walk_kind kind, double log_ratio)
{
    bool taken = log(random_uniform(&walk->random)) < log_ratio;
    part->log_steps[kind] = fmin(1, part->log_steps[kind] + walk->tuning_rate * (taken - 0.33));
    return taken;
}

/* WALK_LOCAL, unlike WALK_GLOBAL, can pass variances that the slab holds. WALK_SLAB_ALONE moves only those,
 * without which they pin the slab where many slopes are large. */
static void move_unevenly(chain *walk, part_state *part, walk_kind kind)
{
    double factor = random_factor(walk, part, kind), global_scale = walk->prior->global_scale;
    double of_locals = kind == WALK_LOCAL ? factor : 1, of_slab = kind == WALK_LOCAL ? 1 : factor;
    horseshoe shape = {part->shape.global * of_locals, part->shape.slab * of_slab};
    bool valid = true;
    for (size_t j = 0; j < walk->prior->predictors; j++) {
        double local = of_locals * sqrt(horseshoe_local_squared(part->now.variances[j], part->shape.slab));
        part->next.variances[j] = horseshoe_variance(local, shape.slab);
        valid &= is_below_slab(part->next.variances[j], shape.slab);
    }
    double log_ratio = -INFINITY;
    if (valid && rebuild(walk, part))
        log_ratio = part->next.covariance.log_evidence - part->now.covariance.log_evidence +
                    log_prior_horseshoe(shape, global_scale) - log_prior_horseshoe(part->shape, global_scale);
    if (decide(walk, part, kind, log_ratio) && correct_rebuilt(walk, part)) part->shape = shape;
}

/* With many rows WALK_SLAB_ALONE is worth more than the scale moves that it costs. With few it is not. */
static bool has_many_rows(const chain *walk)
{
    return walk->data->model.rows > min_size(walk->data->coefficients, MANY_ROWS);
}

/* What can change without a new Gram matrix. */
typedef struct {
    double precision, factor; /* The factor is of all the slopes' variances. */
    horseshoe shape;
} scales;

static double log_prior_scales(const chain *walk, const part_state *part, scales at)
{
    double sum = log_prior_precision(walk->data->model.kind, at.precision);
    if (!part->moves) return sum;
    return sum + log_prior_horseshoe(at.shape, walk->prior->global_scale) +
           log_prior_variances(at.shape, part->now.variances, walk->prior->predictors, at.factor);
}

static scales stretch(scales at, walk_kind kind, double factor)
{
    if (kind == WALK_PRECISION) return (scales){at.precision * factor, at.factor, at.shape};
    horseshoe shape = {at.shape.global * factor, at.shape.slab * (kind == WALK_SLAB ? factor : 1)};
    return (scales){at.precision, at.factor * factor * factor, shape};
}

static void move_scales(chain *walk, part_state *part)
{
    static const walk_kind menu[] = {WALK_PRECISION, WALK_SLAB,   WALK_SLAB,
                                     WALK_GLOBAL,    WALK_GLOBAL, WALK_GLOBAL};
    latent *now = &part->now, *next = &part->next;
    scales at = {walk->precision, 1, part->shape};
    double current = now->covariance.log_evidence + log_prior_scales(walk, part, at);
    bool moved = false;
    int turns = part->moves ? SCALE_MOVES - has_many_rows(walk) * SCALE_MOVES_SAVED : PRECISION_MOVES;
    for (int turn = 0; turn < turns; turn++) {
        walk_kind kind = part->moves ? menu[random_below(&walk->random, COUNT_OF(menu))] : WALK_PRECISION;
        scales to = stretch(at, kind, random_factor(walk, part, kind));
        double proposed = log_prior_scales(walk, part, to);
        bool valid =
            isfinite(proposed) && surrogate_marginal(&part->model, now->gram, now->gram_factor * to.factor,
                                                     to.precision, &part->spare);
        proposed = valid ? proposed + part->spare.log_evidence : -INFINITY;
        if (!decide(walk, part, kind, proposed - current)) continue;
        current = proposed;
        at = to;
        moved = true;
        EXCHANGE(marginal, next->covariance, part->spare);
    }
    if (!moved) return;
    for (size_t j = 0; j < walk->prior->predictors; j++) next->variances[j] = now->variances[j] * at.factor;
    if (!correct(walk, part, at.precision)) return;
    now->gram_factor *= at.factor;
    part->shape = at.shape;
}

/* Elliptical slice sampling (Murray, Adams and MacKay 2010). */
static void move_noise(chain *walk, part_state *part)
{
    latent *now = &part->now, *next = &part->next;
    size_t count = noise_count(part);
    fill_normal(walk, part->direction, count);
    double level = part->log_excess + log(random_uniform(&walk->random));
    double angle = 2 * M_PI * random_uniform(&walk->random), low = angle - 2 * M_PI, high = angle;
    while (high - low > 1e-9) {
        double along = cos(angle), across = sin(angle);
        for (size_t i = 0; i < count; i++)
            next->noise[i] = along * now->noise[i] + across * part->direction[i];
        double excess = weigh(walk, part, &now->covariance, now->variances, walk->precision, next->noise);
        if (excess > level) {
            take_coefficients(walk, part, excess);
            EXCHANGE(double *, now->noise, next->noise);
            return;
        }
        *(angle < 0 ? &low : &high) = angle;
        angle = low + (high - low) * random_uniform(&walk->random);
    }
}

/* After the surrogate or the precision has changed, finds noise for the same coefficients or, to `leap`,
 * draws new ones. */
static bool rejoin(chain *walk, part_state *part, bool leap)
{
    latent *now = &part->now;
    if (!surrogate_marginal(&part->model, now->gram, now->gram_factor, walk->precision, &now->covariance))
        return false;
    fill_normal(walk, now->noise, noise_count(part));
    if (!leap)
        surrogate_explain(&part->model, &now->covariance, now->variances, walk->precision, part->coefficients,
                          now->noise);
    take_coefficients(walk, part,
                      weigh(walk, part, &now->covariance, now->variances, walk->precision, now->noise));
    return true;
}

/* On the true likelihood alone, so the precision moves where the surrogate is poor too. */
static void move_precision(chain *walk)
{
    const likelihood *truth = &walk->data->model;
    double current = -INFINITY, reach = 3.4 / sqrt((double)(truth->rows * truth->parts));
    for (int turn = 0; turn <= PRECISION_MOVES; turn++) {
        double precision = walk->precision * (turn ? exp(reach * random_normal(&walk->random)) : 1);
        double proposed = log_prior_precision(truth->kind, precision) +
                          log_likelihood(truth, walk->linear, precision, walk->pointwise);
        if (!(log(random_uniform(&walk->random)) < proposed - current)) continue;
        walk->precision = precision;
        current = proposed;
    }
}

void chain_step(chain *walk)
{
    const regression *prior = walk->prior;
    move_precision(walk);
    for (part_state *part = walk->parts; part < walk->parts + prior->parts; part++) {
        if (prior->parts > 1) surrogate_aim(&part->model, walk->linear);
        if (!rejoin(walk, part, false)) continue;
        if (part->moves) {
            move_variances(walk, part);
            move_unevenly(walk, part, WALK_LOCAL);
            if (has_many_rows(walk)) move_unevenly(walk, part, WALK_SLAB_ALONE);
        }
        move_scales(walk, part);
        move_noise(walk, part);
        if (part->moves)
            shrinkage_update_shape(&walk->random, part->now.variances, prior->predictors, prior->global_scale,
                                   &part->shape);
    }
}

static loam_status anchor(loam_context *ctx, chain *walk, const double *linear, const double *spread,
                          double precision, bool leap)
{
    for (part_state *part = walk->parts; part < walk->parts + walk->prior->parts; part++) {
        TRY(surrogate_anchor(ctx, &part->model, linear, spread, precision));
        if (part->moves) TRY(shrinkage_tune(ctx, part->moves));
        surrogate_gram(&part->model, part->now.variances, part->now.gram);
        part->now.gram_factor = 1;
        if (!rejoin(walk, part, leap))
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "the predictors fit the values exactly, which leaves no error to "
                        "estimate; use fewer predictors or another method");
    }
    return LOAM_OK;
}

/* Anchors the surrogates on the data, and then on the mean of each of a row of windows that double in length.
 * While the windows are short, leaping to the surrogate's posterior acts as Newton's method. */
static loam_status warm_up(loam_context *ctx, chain *walk, size_t iterations)
{
    SCOPED_POOL(memory);
    const likelihood *truth = &walk->data->model;
    size_t count = truth->parts * truth->step;
    double *mean = POOL_NEW(&memory, double, count), *spread = POOL_NEW(&memory, double, count);
    if (memory.failed) return OUT_OF_MEMORY(ctx);
    for (size_t part = 0; part < truth->parts; part++)
        for (size_t row = 0; row < truth->rows; row++)
            walk->linear[part * truth->step + row] = mean[part * truth->step + row] =
                likelihood_link(truth, part, row);
    TRY(anchor(ctx, walk, mean, spread, walk->precision, true));
    for (size_t done = 0, window = FIRST_WINDOW; done < iterations; window *= 2) {
        if (iterations - done < 3 * window) window = iterations - done;
        double log_precision = 0;
        memset(mean, 0, count * sizeof *mean);
        memset(spread, 0, count * sizeof *spread);
        for (size_t i = 0; i < window; i++) {
            TRY(checkpoint(ctx, NULL, 0, 0));
            walk->tuning_rate = 1 / sqrt((double)++done);
            chain_step(walk);
            for (size_t j = 0; j < count; j++) {
                mean[j] += walk->linear[j] / (double)window;
                spread[j] += walk->linear[j] * walk->linear[j] / (double)window;
            }
            log_precision += log(walk->precision) / (double)window;
        }
        bool leap = done <= LAST_LEAP;
        for (size_t j = 0; j < count; j++)
            spread[j] = leap ? 0 : sqrt(fmax(0, spread[j] - mean[j] * mean[j]));
        TRY(anchor(ctx, walk, mean, spread, exp(log_precision), leap));
    }
    walk->tuning_rate = 0;
    walk->proposed = walk->accepted = 0;
    return LOAM_OK;
}

static latent latent_new(pool *owner, const part_state *part)
{
    return (latent){
        .variances = POOL_NEW(owner, double, part->model.data->coefficients),
        .noise = POOL_NEW(owner, double, noise_count(part)),
        .gram = surrogate_square(owner, &part->model),
        .covariance.upper = surrogate_square(owner, &part->model),
    };
}

static void start_part(pool *owner, chain *walk, size_t index)
{
    const regression *prior = walk->prior;
    part_state *part = walk->parts + index;
    part->model = surrogate_new(owner, walk->data, index);
    part->moves = prior->slope_sd ? NULL : shrinkage_new(owner, &part->model);
    part->now = latent_new(owner, part);
    part->next = latent_new(owner, part);
    part->spare.upper = surrogate_square(owner, &part->model);
    part->coefficients = POOL_NEW(owner, double, walk->data->coefficients);
    part->next_coefficients = POOL_NEW(owner, double, walk->data->coefficients);
    part->direction = POOL_NEW(owner, double, noise_count(part));
    if (owner->failed) return;
    part->shape = (horseshoe){prior->global_scale * exp(random_normal(&walk->random)), 2};
    for (size_t j = 0; j < prior->predictors; j++)
        part->now.variances[j] =
            prior->slope_sd
                ? prior->slope_sd[j] * prior->slope_sd[j]
                : horseshoe_variance(part->shape.global * exp(2 * random_normal(&walk->random)), 1.9);
    part->now.variances[prior->predictors] = part->next.variances[prior->predictors] =
        INTERCEPT_SD * INTERCEPT_SD;
}

/* That of a model which explains half the variance. */
static double first_precision(const regression *data)
{
    double mean = mean_of(data->y, data->rows), sd = sd_of(data->y, data->rows);
    return 2 * (data->likelihood == LIKELIHOOD_SHARES ? mean * (1 - mean) : 1) / fmax(sd * sd, 1e-12);
}

loam_status chain_start(loam_context *ctx, pool *owner, const regression *prior, const design *data,
                        random_stream random, size_t warmup, chain **out)
{
    chain *walk = POOL_NEW(owner, chain, 1);
    if (!walk) return OUT_OF_MEMORY(ctx);
    *walk = (chain){
        .prior = prior,
        .data = data,
        .random = random,
        .linear = POOL_NEW(owner, double, prior->parts * data->model.step),
        .next_linear = POOL_NEW(owner, double, prior->parts * data->model.step),
        .pointwise = POOL_NEW(owner, double, data->model.step),
    };
    walk->precision = first_precision(prior) * exp(0.5 * random_normal(&walk->random));
    for (size_t part = 0; part < prior->parts; part++) start_part(owner, walk, part);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    *out = walk;
    return warm_up(ctx, walk, warmup);
}

void chain_record(const chain *walk, const posterior *fit, size_t draw)
{
    for (size_t index = 0; index < fit->parts; index++) {
        const part_state *part = walk->parts + index;
        for (size_t j = 0; j <= fit->predictors; j++)
            posterior_of(fit, index, j)[draw] = part->coefficients[j];
        if (!fit->horseshoe) continue;
        posterior_of(fit, index, fit->predictors + AFTER_SLOPES_GLOBAL)[draw] = part->shape.global;
        posterior_of(fit, index, fit->predictors + AFTER_SLOPES_SLAB)[draw] = part->shape.slab;
    }
    posterior_precision(fit)[draw] = walk->precision;
}

double chain_acceptance(const chain *walk)
{
    return walk->proposed ? (double)walk->accepted / (double)walk->proposed : 0;
}
