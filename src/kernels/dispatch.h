/* Each .c file of this folder is compiled once per instruction set, and ends in a table of its functions.
 *
 *     family.h   typedef struct { ... } family_kernels;   DECLARE_KERNELS(family);
 *     family.c   DEFINE_KERNELS(family) = { ... };
 *     a caller   KERNELS(ctx, family)->function(...)
 */
#ifndef LOAM_KERNELS_DISPATCH_H
#define LOAM_KERNELS_DISPATCH_H

#include "base/context.h"
#include "base/statistics.h"

/* The lanes of the widest vector. Rows padded with zeros to a multiple of this suit every kernel. */
enum { WIDEST_VECTOR = 8 };

static inline size_t padded(size_t count)
{
    return round_up(count, WIDEST_VECTOR);
}

#define DECLARE_KERNELS(family)                                                                              \
    extern const family##_kernels family##_baseline, family##_avx2, family##_avx512

#ifdef __x86_64__
#define KERNELS(ctx, family)                                                                                 \
    ((const family##_kernels *[]){&family##_baseline, &family##_avx2, &family##_avx512}[(ctx)->kernels])
#else
#define KERNELS(ctx, family) ((void)(ctx), &family##_baseline)
#endif

#endif
