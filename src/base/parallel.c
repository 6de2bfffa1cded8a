#include "base/parallel.h"

#include <pthread.h>
#include <stdint.h>

typedef struct {
    loam_context *ctx;
    const char *label;
    size_t count, total;
    parallel_task task;
    void *shared;
    atomic_size_t next, finished;
} loop;

typedef struct {
    loop *loop;
    size_t number;
    pthread_t thread;
    loam_context ctx;
    loam_status status;
    size_t last_item;
} worker;

size_t parallel_workers(const loam_context *ctx, size_t count)
{
    return count < ctx->threads ? (count ? count : 1) : ctx->threads;
}

/* Relaxed, so that counting does not order the items and hide their races from ThreadSanitizer. */
static size_t count_up(atomic_size_t *counter)
{
    return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
}

static void *work(void *argument)
{
    worker *self = argument;
    loop *run = self->loop;
    while (self->status == LOAM_OK && (self->last_item = count_up(&run->next)) < run->count) {
        self->status = run->task(&self->ctx, run->shared, self->last_item, self->number);
        size_t finished = count_up(&run->finished) + 1;
        /* Worker 0 is the caller's thread, the only one that may run its callbacks. */
        if (self->status == LOAM_OK && self->number == 0)
            self->status =
                adopt_status(&self->ctx, run->ctx, checkpoint(run->ctx, run->label, finished, run->total));
    }
    atomic_store_explicit(&run->next, run->count, memory_order_relaxed);
    return NULL;
}

loam_status parallel_stretch(loam_context *ctx, const char *label, size_t before, size_t total, size_t count,
                             parallel_task task, void *shared)
{
    SCOPED_POOL(scratch);
    size_t wanted = parallel_workers(ctx, count);
    worker *workers = POOL_NEW(&scratch, worker, wanted);
    if (!workers) return OUT_OF_MEMORY(ctx);

    loop run = {.ctx = ctx,
                .label = label,
                .count = count,
                .total = total,
                .task = task,
                .shared = shared,
                .finished = before};
    size_t started = 0;
    for (; started < wanted; started++) {
        worker *next = &workers[started];
        next->loop = &run;
        next->number = started;
        context_quiet(ctx, &next->ctx);
        next->ctx.threads = 1;
        /* Without more threads the loop is slower, not wrong. */
        if (started > 0 && pthread_create(&next->thread, NULL, work, next) != 0) break;
    }
    work(&workers[0]);

    const worker *failed = NULL;
    for (size_t w = 0; w < started; w++) {
        if (w > 0) pthread_join(workers[w].thread, NULL);
        if (workers[w].status != LOAM_OK && (!failed || workers[w].last_item < failed->last_item))
            failed = &workers[w];
    }
    if (failed) return adopt_status(ctx, &failed->ctx, failed->status);
    return checkpoint(ctx, label, before + count, total);
}

loam_status parallel_for(loam_context *ctx, const char *label, size_t count, parallel_task task, void *shared)
{
    return parallel_stretch(ctx, label, 0, count, count, task, shared);
}
