/* The vector type of the instruction set being compiled. For the .c files of this folder only.
 * The compiler fuses nothing by itself, so a value does not depend on the lane or tile it fell in. */
#ifndef LOAM_KERNELS_VECTOR_H
#define LOAM_KERNELS_VECTOR_H

#include <stdint.h>
#include <string.h>

#ifdef __FMA__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "kernels/dispatch.h"

#define KERNEL_TABLE_NAME(family, set) family##_##set
#define KERNEL_TABLE(family, set) KERNEL_TABLE_NAME(family, set)
#define DEFINE_KERNELS(family) const family##_kernels KERNEL_TABLE(family, KERNEL_ISA)

/* For a body whose constant arguments, such as a tile's size, must fold away. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")

enum { LANES = KERNEL_LANES };

#if KERNEL_LANES == 8 || defined(__aarch64__)
enum { REGISTERS = 32 };
#else
enum { REGISTERS = 16 };
#endif

typedef double vec __attribute__((vector_size(LANES * sizeof(double))));

/* What comparing vectors gives: all bits set in the lanes where it holds. */
typedef int64_t vec_mask __attribute__((vector_size(LANES * sizeof(double))));

INLINE vec vec_load(const double *from)
{
    vec value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* For a value that is used twice: the compiler would otherwise read it twice, and loads are scarcer than
 * registers. */
INLINE vec vec_load_once(const double *from)
{
    typedef vec unaligned __attribute__((aligned(sizeof(double)), may_alias));
    return *(const volatile unaligned *)from;
}

INLINE void vec_store(double *to, vec value)
{
    memcpy(to, &value, sizeof value);
}

INLINE vec vec_splat(double value)
{
    return value - (vec){0};
}

/* a * b + c, in one rounding where the processor can. */
INLINE vec vec_fma(vec a, vec b, vec c)
{
#if KERNEL_LANES == 8 && defined(__AVX512F__)
    return _mm512_fmadd_pd(a, b, c);
#elif KERNEL_LANES == 4
    return _mm256_fmadd_pd(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f64(c, a, b);
#else
    return a * b + c;
#endif
}

INLINE vec vec_select(vec_mask where, vec chosen, vec otherwise)
{
    return (vec)((where & (vec_mask)chosen) | (~where & (vec_mask)otherwise));
}

INLINE vec vec_sqrt(vec value)
{
    UNROLL
    for (int lane = 0; lane < LANES; lane++) value[lane] = __builtin_sqrt(value[lane]);
    return value;
}

INLINE double vec_sum(vec value)
{
#if KERNEL_LANES == 8
    value += __builtin_shufflevector(value, value, 4, 5, 6, 7, 0, 1, 2, 3);
    value += __builtin_shufflevector(value, value, 2, 3, 0, 1, 6, 7, 4, 5);
#elif KERNEL_LANES == 4
    value += __builtin_shufflevector(value, value, 2, 3, 0, 1);
#endif
    return value[0] + value[1];
}

/* The sums of neighbouring lanes of `a`, interleaved with those of `b`. */
INLINE vec vec_pair_sums(vec a, vec b)
{
#if KERNEL_LANES == 8
    return __builtin_shufflevector(a, b, 0, 8, 2, 10, 4, 12, 6, 14) +
           __builtin_shufflevector(a, b, 1, 9, 3, 11, 5, 13, 7, 15);
#elif KERNEL_LANES == 4
    return __builtin_shufflevector(a, b, 0, 4, 2, 6) + __builtin_shufflevector(a, b, 1, 5, 3, 7);
#else
    return __builtin_shufflevector(a, b, 0, 2) + __builtin_shufflevector(a, b, 1, 3);
#endif
}

/* Lane i of the result is the sum of the lanes of values[i], for LANES vectors. */
INLINE vec vec_sums(const vec *values)
{
    vec a = vec_pair_sums(values[0], values[1]);
#if KERNEL_LANES == 8
    vec b = vec_pair_sums(values[2], values[3]), c = vec_pair_sums(values[4], values[5]);
    vec d = vec_pair_sums(values[6], values[7]);
    a = __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13) +
        __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
    c = __builtin_shufflevector(c, d, 0, 1, 8, 9, 4, 5, 12, 13) +
        __builtin_shufflevector(c, d, 2, 3, 10, 11, 6, 7, 14, 15);
    a = __builtin_shufflevector(a, c, 0, 1, 2, 3, 8, 9, 10, 11) +
        __builtin_shufflevector(a, c, 4, 5, 6, 7, 12, 13, 14, 15);
#elif KERNEL_LANES == 4
    vec b = vec_pair_sums(values[2], values[3]);
    a = __builtin_shufflevector(a, b, 0, 1, 4, 5) + __builtin_shufflevector(a, b, 2, 3, 6, 7);
#endif
    return a;
}

#endif
