/* What every unit test shares. Tests run from the project's root. */
#ifndef LOAM_TESTS_SUPPORT_H
#define LOAM_TESTS_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/context.h"
#include "base/random.h"

/* The exit status of a test program that lacks the reference data in ../shared. */
enum { SKIPPED = 77 };

/* Relative to the larger of 1 and the expected value. */
#define assert_close(actual, expected, tolerance)                                                            \
    do {                                                                                                     \
        double got = (actual), wanted = (expected);                                                          \
        if (!(fabs(got - wanted) <= fmax(1, fabs(wanted)) * (tolerance)))                                    \
            fail_msg("%s is %.17g, not %.17g", #actual, got, wanted);                                        \
    } while (0)

#define assert_ok(ctx, call)                                                                                 \
    do {                                                                                                     \
        if ((call) != LOAM_OK) {                                                                             \
            fail_msg("%s failed: %s", #call, (ctx)->error);                                                  \
            abort();                                                                                         \
        }                                                                                                    \
    } while (0)

#define assert_fails(ctx, call, status, words)                                                               \
    do {                                                                                                     \
        assert_int_equal((call), (status));                                                                  \
        if (!strstr((ctx)->error, words)) fail_msg("'%s' is not in '%s'", words, (ctx)->error);              \
    } while (0)

/* Runs the next statement with each instruction set that this machine has. */
#define FOR_EACH_ISA(ctx)                                                                                    \
    for (isa set = ISA_BASELINE; set < ISA_COUNT && isa_supported(set) && ((ctx)->kernels = set, true); set++)

/* A context on the stack, with two threads and the baseline kernels. */
#define TEST_CONTEXT(name)                                                                                   \
    loam_context *name = &(loam_context)                                                                     \
    {                                                                                                        \
        .threads = 2                                                                                         \
    }

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline double *random_values(pool *owner, random_stream *random, size_t count)
{
    double *values = POOL_NEW(owner, double, count);
    for (size_t i = 0; i < count; i++) values[i] = random_normal(random);
    return values;
}

#endif
