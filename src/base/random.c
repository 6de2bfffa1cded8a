#include "base/random.h"

#include <Random123/philox.h>
#include <math.h>
#include <string.h>

random_stream random_start(uint64_t seed, uint64_t stream)
{
    return (random_stream){.seed = seed, .stream = stream};
}

uint64_t random_bits(random_stream *random)
{
    if (random->left == 0) {
        philox4x64_ctr_t counter = {{random->counter++, 0, 0, 0}};
        philox4x64_key_t key = {{random->seed, random->stream}};
        philox4x64_ctr_t block = philox4x64(counter, key);
        memcpy(random->block, block.v, sizeof random->block);
        random->left = 4;
    }
    return random->block[--random->left];
}

double random_uniform(random_stream *random)
{
    return ((double)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* Marsaglia's polar method. */
double random_normal(random_stream *random)
{
    for (;;) {
        double u = 2 * random_uniform(random) - 1, v = 2 * random_uniform(random) - 1, s = u * u + v * v;
        if (s < 1) return u * sqrt(-2 * log(s) / s);
    }
}

size_t random_below(random_stream *random, size_t limit)
{
    return (size_t)(random_uniform(random) * (double)limit);
}

void random_order(random_stream *random, size_t *order, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t j = random_below(random, i + 1);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}
