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

#endif
