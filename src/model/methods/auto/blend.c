#include "model/methods/auto/blend.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"

enum { SWEEPS = 50 };

/* The price of a squared step away from the starting weights, in mean squared errors of those weights.
 * The members' errors are so alike that unpenalised weights would mostly follow noise. */
static const double stiffness = 0.6;

typedef double member_matrix[MOST_MEMBERS][MOST_MEMBERS];

/* From 0 at the library's median residual to 1 at twice that. */
static double novel_share(double novelty)
{
    return fmin(1, fmax(0, novelty / M_LN2));
}

/* Moves weight between pairs of members, from `weights` as the start, to lower the penalised error. */
static void stack(member_matrix products, size_t count, double *weights)
{
    double start[MOST_MEMBERS], penalty = 0;
    memcpy(start, weights, sizeof start);
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++) penalty += stiffness * start[a] * products[a][b] * start[b];
    if (!isnormal(penalty)) return;
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b < a; b++) {
                double slope = penalty * (weights[a] - start[a] - weights[b] + start[b]);
                for (size_t m = 0; m < count; m++) slope += (products[a][m] - products[b][m]) * weights[m];
                double curvature = products[a][a] + products[b][b] - 2 * products[a][b] + 2 * penalty;
                double moved = fmin(weights[b], fmax(-weights[a], -slope / curvature));
                weights[a] += moved;
                weights[b] -= moved;
            }
}

static blend starting_weights(const member *members, size_t count)
{
    blend start = {0};
    size_t steady = 0;
    for (size_t m = 0; m < count; m++) steady += members[m].steady;
    for (size_t m = 0; m < count; m++) {
        start.familiar[m] = 1 / (double)count;
        start.novel[m] = members[m].steady / (double)steady;
    }
    return start;
}

blend blend_fit(const training_set *data, size_t p, member_estimates estimates)
{
    const held_samples *held = data->held;
    const soil_property *property = &data->properties[p];
    size_t count = estimates.member_count;
    blend fitted = starting_weights(members_of(data), count);
    member_matrix familiar = {0}, novel = {0};
    for (size_t i = 0; i < held->count; i++) {
        double measured = data->values[p][held->rows[i]], share = novel_share(held->novelty[i]);
        double errors[MOST_MEMBERS];
        for (size_t m = 0; m < count; m++) {
            double estimate = estimates.values[m * estimates.member_step + i];
            errors[m] = estimate - property_forward(property, measured);
            fitted.rmse[m] += pow(property_clamp(property, property_back(property, estimate)) - measured, 2);
        }
        for (size_t a = 0; a < count; a++)
            for (size_t b = 0; b < count; b++) {
                familiar[a][b] += (1 - share) * errors[a] * errors[b];
                novel[a][b] += share * errors[a] * errors[b];
            }
    }
    for (size_t m = 0; m < count; m++) fitted.rmse[m] = sqrt(fitted.rmse[m] / (double)held->count);
    stack(familiar, count, fitted.familiar);
    stack(novel, count, fitted.novel);
    return fitted;
}

double blend_apply(const blend *weights, member_estimates estimates, size_t sample, double novelty,
                   double *spread)
{
    double share = novel_share(novelty), own[MOST_MEMBERS] = {0}, shift = 0;
    for (size_t m = 0; m < estimates.member_count; m++) {
        own[m] = estimates.values[m * estimates.member_step + sample];
        shift += ((1 - share) * weights->familiar[m] + share * weights->novel[m]) * (own[m] - own[0]);
    }
    *spread = sd_of(own, estimates.member_count);
    return own[0] + shift;
}
