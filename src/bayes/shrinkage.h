/* Moves of the horseshoe's variances, with the coefficients integrated out of the surrogate. A predictor
 * can then enter or leave the model, or hand its place to a correlated one, in a single step. */
#ifndef LOAM_BAYES_SHRINKAGE_H
#define LOAM_BAYES_SHRINKAGE_H

#include "base/random.h"
#include "bayes/prior.h"
#include "bayes/surrogate.h"

typedef struct shrinkage shrinkage;

/* NULL if memory runs out. */
shrinkage *shrinkage_new(pool *owner, const surrogate *model);

/* Tunes the moves to the surrogate; call it whenever the anchor has moved. */
loam_status shrinkage_tune(loam_context *ctx, shrinkage *moves);

/* Updates every slope's variance. `covariance` is that of the variances given. The whole sweep is
 * reversible under the surrogate's posterior, so it can serve as one proposal. */
void shrinkage_sweep(shrinkage *moves, random_stream *random, horseshoe shape, const marginal *covariance,
                     double *variances);

/* Updates the global scale and the slab, which given the variances do not depend on the data. */
void shrinkage_update_shape(random_stream *random, const double *variances, size_t count, double global_scale,
                            horseshoe *shape);

#endif
