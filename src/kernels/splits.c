#include "kernels/splits.h"

#include "kernels/vector.h"

enum { VECTORS = SPLITS_AT_ONCE / LANES };

INLINE vec features_of(const split_trial *trial, size_t row, int vector)
{
    return vec_load(trial->rows[row] + trial->first_feature + vector * LANES);
}

static void try_splits(split_trial *trial)
{
    vec least[VECTORS], greatest[VECTORS], cut[VECTORS], count[VECTORS] = {0}, sum[VECTORS] = {0};
    UNROLL
    for (int v = 0; v < VECTORS; v++) least[v] = greatest[v] = features_of(trial, 0, v);
    for (size_t row = 1; row < trial->count; row++) {
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            vec x = features_of(trial, row, v);
            least[v] = vec_select(x < least[v], x, least[v]);
            greatest[v] = vec_select(x > greatest[v], x, greatest[v]);
        }
    }
    UNROLL
    for (int v = 0; v < VECTORS; v++)
        cut[v] = least[v] + vec_load(trial->shares + v * LANES) * (greatest[v] - least[v]);
    for (size_t row = 0; row < trial->count; row++) {
        vec_mask response = (vec_mask)vec_splat(trial->responses[row]);
        UNROLL
        for (int v = 0; v < VECTORS; v++) {
            vec_mask below = features_of(trial, row, v) <= cut[v];
            count[v] += (vec)(below & (vec_mask)vec_splat(1));
            sum[v] += (vec)(below & response);
        }
    }
    memcpy(trial->thresholds, cut, sizeof cut);
    memcpy(trial->counts, count, sizeof count);
    memcpy(trial->sums, sum, sizeof sum);
}

DEFINE_KERNELS(splits) = {try_splits};
