#include "model/folds.h"

#include "base/random.h"

size_t *deal_folds(pool *owner, const size_t *groups, size_t rows, size_t group_count, size_t fold_count,
                   size_t seed)
{
    size_t *folds = POOL_NEW(owner, size_t, rows), *order = POOL_NEW(owner, size_t, group_count);
    size_t *group_sizes = POOL_NEW(owner, size_t, group_count),
           *fold_of = POOL_NEW(owner, size_t, group_count);
    size_t *fold_sizes = POOL_NEW(owner, size_t, fold_count);
    if (owner->failed) return NULL;
    for (size_t row = 0; row < rows; row++) group_sizes[groups[row]]++;
    random_stream random = random_start(seed, 0);
    random_order(&random, order, group_count);
    for (size_t g = 0; g < group_count; g++) {
        size_t smallest = g < fold_count ? g : 0;
        for (size_t f = 1; g >= fold_count && f < fold_count; f++)
            if (fold_sizes[f] < fold_sizes[smallest]) smallest = f;
        fold_of[order[g]] = smallest;
        fold_sizes[smallest] += group_sizes[order[g]];
    }
    for (size_t row = 0; row < rows; row++) folds[row] = fold_of[groups[row]];
    return folds;
}
