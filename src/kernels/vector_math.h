/* exp and log of a vector, from SLEEF. For the .c files of this folder only. */
#ifndef LOAM_KERNELS_VECTOR_MATH_H
#define LOAM_KERNELS_VECTOR_MATH_H

#include <sleef.h>

#include "kernels/vector.h"

#if KERNEL_LANES == 8 && defined(__AVX512F__)
#define SLEEF_CALL(name, x) Sleef_##name##d8_u10avx512f(x)
#elif KERNEL_LANES == 8
#define SLEEF_CALL(name, x)                                                                                  \
    __builtin_shufflevector(Sleef_##name##d4_u10avx2(__builtin_shufflevector(x, x, 0, 1, 2, 3)),             \
                            Sleef_##name##d4_u10avx2(__builtin_shufflevector(x, x, 4, 5, 6, 7)), 0, 1, 2, 3, \
                            4, 5, 6, 7)
#elif KERNEL_LANES == 4
#define SLEEF_CALL(name, x) Sleef_##name##d4_u10avx2(x)
#else
#define SLEEF_CALL(name, x) Sleef_##name##d2_u10(x)
#endif

INLINE vec vec_exp(vec x)
{
    return SLEEF_CALL(exp, x);
}

INLINE vec vec_log(vec x)
{
    return SLEEF_CALL(log, x);
}

#endif
