/* For calls into libraries that do not say when their own allocation fails, or that then abort or hang. */
#ifndef LOAM_BASE_HEADROOM_H
#define LOAM_BASE_HEADROOM_H

#include <errno.h>
#include <sys/mman.h>

#include "base/context.h"

/* For a failure that blames the input, though memory may be the cause. Clear errno before the call. */
static inline loam_status unless_out_of_memory(loam_context *ctx, loam_status status)
{
    return status != LOAM_OK && errno == ENOMEM ? OUT_OF_MEMORY(ctx) : status;
}

/* Whether the process could have this many bytes more just now. Touches none of them. */
static inline bool has_headroom(size_t size)
{
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block != MAP_FAILED && munmap(block, size) == 0;
}

/* Ask before calling LAPACK on a matrix of this order. OpenBLAS tries for ever to map its buffer of
 * 128 MB, after LAPACKE has taken a workspace. */
static inline bool has_room_for_lapack(size_t order)
{
    return has_headroom((130 << 20) + 2048 * order);
}

#endif
