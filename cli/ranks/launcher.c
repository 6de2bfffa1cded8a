#include <stdlib.h>

#include "ranks/ranks.h"

size_t launched_ranks(void)
{
    /* Open MPI's comes first: within Slurm, its ranks inherit the count of its own daemons. */
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    const char *alone = getenv("LOAMSPEC_ALONE");
    for (size_t i = 0; !(alone && *alone) && i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        long count = value ? strtol(value, NULL, 10) : 0;
        if (count > 0) return (size_t)count;
    }
    return 1;
}

bool is_relayed(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE");
}

loam_status refuse_ranks(loam_context *ctx, const char *advice)
{
    return FAIL(ctx, LOAM_ERROR_USAGE,
                "started as %zu ranks, but %s. If each is meant to do a job of its own, set LOAMSPEC_ALONE=1",
                launched_ranks(), advice);
}
