/* Counter-based random numbers. Give each chain or task a stream of its own, and results do not depend
 * on threads. */
#ifndef LOAM_BASE_RANDOM_H
#define LOAM_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t seed, stream, counter, block[4];
    unsigned left;
} random_stream;

random_stream random_start(uint64_t seed, uint64_t stream);
uint64_t random_bits(random_stream *random);

/* Strictly between 0 and 1. */
double random_uniform(random_stream *random);
double random_normal(random_stream *random);
size_t random_below(random_stream *random, size_t limit);

/* Fills `order` with 0 to count - 1 in random order. */
void random_order(random_stream *random, size_t *order, size_t count);

#endif
