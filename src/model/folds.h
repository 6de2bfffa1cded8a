/* Splitting a library for cross-validation. */
#ifndef LOAM_MODEL_FOLDS_H
#define LOAM_MODEL_FOLDS_H

#include "base/pool.h"

/* Each row's fold, from 0. Groups stay whole, and are dealt in random order to the fold that is smallest so
 * far. `fold_count` is at most `group_count`. NULL if memory runs out. */
size_t *deal_folds(pool *owner, const size_t *groups, size_t rows, size_t group_count, size_t fold_count,
                   size_t seed);

#endif
