/* One Markov chain of the exact posterior.
 *
 * The state is the priors' scales, the precision, and standard normal noise, which the surrogate turns into
 * coefficients. Under the surrogate the scales are independent of that noise, so they move with the
 * coefficients integrated out, and the horseshoe has no funnel. Each such move is then accepted by the ratio
 * of the true likelihood to the surrogate, which makes the chain exact however poor the surrogate is. */
#ifndef LOAM_BAYES_CHAIN_H
#define LOAM_BAYES_CHAIN_H

#include "base/random.h"
#include "bayes/surrogate.h"

typedef struct chain chain;

/* Starts at a random point, and tunes itself for `warmup` iterations. */
loam_status chain_start(loam_context *ctx, pool *owner, const regression *prior, const design *data,
                        random_stream random, size_t warmup, chain **out);

void chain_step(chain *walk);

/* Writes the state as one draw of `fit`. */
void chain_record(const chain *walk, const posterior *fit, size_t draw);

/* The share of the surrogate's proposals since warm-up that the true likelihood accepted. */
double chain_acceptance(const chain *walk);

#endif
