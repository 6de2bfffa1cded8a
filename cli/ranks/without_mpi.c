/* The plain program, which is never more than one rank. */
#include "ranks/ranks.h"

loam_status ranks_join(loam_context *ctx, int count, char **words)
{
    (void)count, (void)words;
    if (launched_ranks() == 1) return LOAM_OK;
    return refuse_ranks(ctx, "this build cannot share a job among them; use the one of './run build-mpi'");
}

loam_status ranks_start(loam_context *ctx, bool *is_needed)
{
    (void)ctx;
    *is_needed = true;
    return LOAM_OK;
}

size_t ranks_on_same_cores(void)
{
    return 1;
}

loam_status ranks_leave(loam_context *ctx)
{
    (void)ctx;
    return LOAM_OK;
}

void ranks_pass_failure(loam_context *ctx, loam_status status)
{
    (void)ctx, (void)status;
}

void ranks_abort(int code)
{
    (void)code;
}
