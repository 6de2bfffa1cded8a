/* Bytes that are written once and read back later: in memory while they are few, and then in a temporary
 * file without a name, which vanishes however the process ends. */
#ifndef LOAM_BASE_SPOOL_H
#define LOAM_BASE_SPOOL_H

#include "base/context.h"

typedef struct spool spool;

/* NULL if memory runs out. */
spool *spool_new(pool *owner);
size_t spool_size(const spool *bytes);
loam_status spool_append(loam_context *ctx, spool *bytes, const void *from, size_t size);
loam_status spool_read(loam_context *ctx, const spool *bytes, size_t offset, size_t size, void *to);

#endif
