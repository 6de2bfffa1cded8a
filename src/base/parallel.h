/* The one parallel loop. Threads live only as long as the loop, so a host may fork between calls. */
#ifndef LOAM_BASE_PARALLEL_H
#define LOAM_BASE_PARALLEL_H

#include "base/context.h"

/* Does item `index`. `ctx` is the worker's own: single-threaded, and deaf to notes. `worker` is below
 * parallel_workers() and selects scratch space. Results must not depend on which worker runs an item. */
typedef loam_status (*parallel_task)(loam_context *ctx, void *shared, size_t index, size_t worker);

size_t parallel_workers(const loam_context *ctx, size_t count);

/* Runs items 0 to count - 1, and stops at a failure: that of the lowest item is returned.
 * `label` names the work on the progress bar, or is NULL for work that is soon over. */
loam_status parallel_for(loam_context *ctx, const char *label, size_t count, parallel_task task,
                         void *shared);

/* The same for one stretch of longer work: the bar shows `before` of `total` items as done already. */
loam_status parallel_stretch(loam_context *ctx, const char *label, size_t before, size_t total, size_t count,
                             parallel_task task, void *shared);

#endif
