#include "base/context.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *loam_version(void)
{
    return LOAM_VERSION;
}

/* The cores that this process may use, which on a cluster are fewer than the machine has. */
static size_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

loam_context *loam_context_new(void)
{
    loam_context *ctx = calloc(1, sizeof *ctx);
    if (!ctx) return NULL;
    ctx->threads = usable_cores();
    for (isa set = ISA_BASELINE; set < ISA_COUNT; set++)
        if (isa_supported(set)) ctx->kernels = set;
    return ctx;
}

void loam_context_free(loam_context *ctx)
{
    free(ctx);
}

const char *loam_context_error(const loam_context *ctx)
{
    return ctx->error;
}

void loam_context_set_threads(loam_context *ctx, size_t threads)
{
    ctx->threads = threads ? threads : usable_cores();
}

loam_status loam_context_set_kernels(loam_context *ctx, const char *name)
{
    for (isa set = ISA_BASELINE; set < ISA_COUNT; set++) {
        if (strcmp(name, isa_name(set)) != 0) continue;
        if (!isa_supported(set))
            return FAIL(ctx, LOAM_ERROR_USAGE, "this processor cannot run the %s kernels", name);
        ctx->kernels = set;
        return LOAM_OK;
    }
    return FAIL(ctx, LOAM_ERROR_USAGE, "unknown kernels '%s'; choose baseline, avx2 or avx512", name);
}

const char *loam_context_kernels(const loam_context *ctx)
{
    return isa_name(ctx->kernels);
}

void loam_context_set_callbacks(loam_context *ctx, loam_note_callback on_note,
                                loam_progress_callback on_progress, void *user)
{
    ctx->on_note = on_note;
    ctx->on_progress = on_progress;
    ctx->user = user;
}

void loam_context_cancel(loam_context *ctx)
{
    atomic_store(&ctx->cancelled, true);
}

/* Formats into `text`, a buffer of MESSAGE_SIZE, from the arguments that follow `format`. */
#define FORMAT_MESSAGE(text, format)                                                                         \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        vsnprintf(text, MESSAGE_SIZE, format, arguments);                                                    \
        va_end(arguments);                                                                                   \
    } while (0)

void set_error(loam_context *ctx, const char *format, ...)
{
    char text[MESSAGE_SIZE]; /* The old message may be among the arguments. */
    FORMAT_MESSAGE(text, format);
    memcpy(ctx->error, text, strlen(text) + 1);
}

void locate_error(loam_context *ctx, const char *format, ...)
{
    char place[MESSAGE_SIZE];
    FORMAT_MESSAGE(place, format);
    set_error(ctx, "%s: %s", place, ctx->error);
}

void note(loam_context *ctx, const char *format, ...)
{
    if (!ctx->on_note) return;
    char text[MESSAGE_SIZE];
    FORMAT_MESSAGE(text, format);
    ctx->on_note(text, ctx->user);
}

loam_status checkpoint(loam_context *ctx, const char *task, size_t done, size_t total)
{
    bool declined = task && ctx->on_progress && !ctx->on_progress(task, done, total, ctx->user);
    for (const loam_context *level = ctx; level && !declined; level = level->parent)
        declined = atomic_load(&level->cancelled);
    return declined ? FAIL(ctx, LOAM_CANCELLED, "cancelled") : LOAM_OK;
}

void context_quiet(loam_context *parent, loam_context *quiet)
{
    *quiet = (loam_context){.threads = parent->threads, .kernels = parent->kernels, .parent = parent};
}

loam_status adopt_status(loam_context *parent, const loam_context *quiet, loam_status status)
{
    return status == LOAM_OK ? LOAM_OK : FAIL(parent, status, "%s", quiet->error);
}
