/* Errors, notes, progress and cancelling. */
#ifndef LOAM_BASE_CONTEXT_H
#define LOAM_BASE_CONTEXT_H

#include <stdatomic.h>

#include "base/isa.h"
#include "base/pool.h"
#include "loamspec/crew.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum { MESSAGE_SIZE = 2048 };

/* The members of a crew that work together: a leader, and the ranks after it. See crew.h. */
typedef struct {
    const loam_crew *all; /* NULL for a process by itself. */
    size_t leader, helpers;
} crew_part;

struct loam_context {
    size_t threads;
    isa kernels;
    loam_note_callback on_note;
    loam_progress_callback on_progress;
    void *user;
    crew_part crew;
    atomic_bool cancelled;
    loam_context *parent;         /* Cancelling the parent cancels this one. */
    struct output_group *outputs; /* NULL unless files are to appear together. */
    char error[MESSAGE_SIZE];
};

/* Passes a failure up. Whatever the function holds must be in a SCOPED_POOL. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        loam_status tried = (call);                                                                          \
        if (tried != LOAM_OK) return tried;                                                                  \
    } while (0)

/* Records a message and yields the status: `return FAIL(ctx, LOAM_ERROR_INPUT, "%s is empty", path);` */
#define FAIL(ctx, status, ...) (set_error(ctx, __VA_ARGS__), status)
#define OUT_OF_MEMORY(ctx) FAIL(ctx, LOAM_ERROR_MEMORY, "out of memory")

PRINTF_LIKE(2) void set_error(loam_context *ctx, const char *format, ...);

/* Puts "PLACE: " before the current message, for a caller that knows the file or the option. */
PRINTF_LIKE(2) void locate_error(loam_context *ctx, const char *format, ...);

PRINTF_LIKE(2) void note(loam_context *ctx, const char *format, ...);

/* The plural ending for a count: "%zu scan%s". */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Reports progress, if `task` is not NULL, and returns LOAM_CANCELLED once the user has had enough. */
loam_status checkpoint(loam_context *ctx, const char *task, size_t done, size_t total);

/* A context for inner work, such as a fold, whose notes and progress the user should not see.
 * Its messages stay in it: end with `return adopt_status(ctx, &quiet, status)`. */
void context_quiet(loam_context *parent, loam_context *quiet);
loam_status adopt_status(loam_context *parent, const loam_context *quiet, loam_status status);

#endif
