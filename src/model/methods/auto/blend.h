/* Weights for the members' estimates, which slide from one set for familiar samples to another for novel. */
#ifndef LOAM_MODEL_METHODS_AUTO_BLEND_H
#define LOAM_MODEL_METHODS_AUTO_BLEND_H

#include "model/methods/auto/members.h"

/* Numbers only, to be stored as a row. Each set of weights is positive or 0, and sums to 1. */
typedef struct {
    double familiar[MOST_MEMBERS], novel[MOST_MEMBERS];
    double rmse[MOST_MEMBERS]; /* Each member's own, on the held-out samples. */
} blend;

/* One property's estimates: that of member m for sample i is values[m * member_step + i]. */
typedef struct {
    const double *values;
    size_t member_count, member_step;
} member_estimates;

/* Stacks the members on `data->held` (Breiman 1996). */
blend blend_fit(const training_set *data, size_t property, member_estimates estimates);

/* Returns the blended estimate; `spread` gets the sd of the members'. */
double blend_apply(const blend *weights, member_estimates estimates, size_t sample, double novelty,
                   double *spread);

#endif
