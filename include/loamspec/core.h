/** @file Status codes, the context that every call takes, and options.
 *
 * The library has no global state, and never prints or exits. A call that can fail returns a
 * loam_status and leaves a message for the user in its context. Inputs are borrowed. Outputs come
 * last, are NULL after a failure, and are released with their `_free` function, which accepts NULL. */
#ifndef LOAMSPEC_CORE_H
#define LOAMSPEC_CORE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
#define LOAM_API extern "C" __attribute__((visibility("default")))
#else
#define LOAM_API __attribute__((visibility("default")))
#endif

typedef enum {
    LOAM_OK = 0,
    LOAM_ERROR_USAGE,  /**< An option or argument is wrong, whatever the data. */
    LOAM_ERROR_INPUT,  /**< The data cannot be read, or cannot support what was asked. */
    LOAM_ERROR_OUTPUT, /**< A file could not be written. Any earlier file is still in place. */
    LOAM_ERROR_MEMORY,
    LOAM_CANCELLED
} loam_status;

/** The library's version, such as "1.2.3". */
LOAM_API const char *loam_version(void);

/** Threads, callbacks and the last error. One thread uses a context at a time. */
typedef struct loam_context loam_context;

/** A context that uses every core and the widest vector instructions; NULL if memory runs out. */
LOAM_API loam_context *loam_context_new(void);
LOAM_API void loam_context_free(loam_context *ctx);

/** What the last failed call went wrong on, and what to do about it. */
LOAM_API const char *loam_context_error(const loam_context *ctx);

/** Limits the threads of later calls; 0 means every core. Results do not depend on it. */
LOAM_API void loam_context_set_threads(loam_context *ctx, size_t threads);

/** Forces the kernels "baseline", "avx2" or "avx512". Fails if this processor lacks them. */
LOAM_API loam_status loam_context_set_kernels(loam_context *ctx, const char *name);
LOAM_API const char *loam_context_kernels(const loam_context *ctx);

/** Receives a line about something that was dropped, converted, capped or chosen. */
typedef void (*loam_note_callback)(const char *note, void *user);

/** Receives the state of a long task, often. Returning false cancels the call. */
typedef bool (*loam_progress_callback)(const char *task, size_t done, size_t total, void *user);

/** Either callback may be NULL. Both run only on the thread that called the library. */
LOAM_API void loam_context_set_callbacks(loam_context *ctx, loam_note_callback on_note,
                                         loam_progress_callback on_progress, void *user);

/** Makes the running call, and every later one with this context, return LOAM_CANCELLED.
 *  Safe from another thread and from a signal handler. */
LOAM_API void loam_context_cancel(loam_context *ctx);

/** Options are a NULL-terminated list of "name=value" strings, or "name" for a switch; NULL is the
 *  empty list. The names are those of the command line without dashes in front:
 *  `{"preset=summerauer2021", "k=100", NULL}`. A later value overrides an earlier one. */
typedef const char *const *loam_options;

/** Describes one option. A list of these ends with a NULL name. */
typedef struct {
    const char *name;
    const char *value; /**< How the value is written, such as "N" or "none|sqrt"; NULL for a switch. */
    const char *help;
} loam_option_info;

#endif
