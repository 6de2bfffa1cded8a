/* The program as one of several ranks under mpirun or srun (docs/cluster.md). The first rank leads: it alone
 * prints and writes. The others wait until it calls on them. */
#ifndef LOAM_CLI_RANKS_H
#define LOAM_CLI_RANKS_H

#include "base/crew.h"
#include "command.h"

static inline bool is_helper(const invocation *call)
{
    return crew_place(call->ctx) != LEADER;
}

/* launcher.c: how many copies the launcher has started, by the environment. */
size_t launched_ranks(void);

/* mpirun passes standard output on through a terminal of its own, wherever it goes in the end. */
bool is_relayed(void);

/* Refuses to do the same job in each copy. `advice` says how to share it instead. */
loam_status refuse_ranks(loam_context *ctx, const char *advice);

/* The rest is in with_mpi.c or without_mpi.c, whichever is linked. With one rank they do nothing. */

/* Gives the context its crew. */
loam_status ranks_join(loam_context *ctx, int count, char **words);

/* The leader starts the helpers with this. A helper waits in it, and learns whether it is needed. */
loam_status ranks_start(loam_context *ctx, bool *is_needed);

/* How many ranks may run on this one's cores, itself included. */
size_t ranks_on_same_cores(void);

/* Ends the crew. It fails on the leader if any rank has failed. */
loam_status ranks_leave(loam_context *ctx);

/* For a failure: a helper passes its message on and never returns. */
void ranks_pass_failure(loam_context *ctx, loam_status status);

/* Once the leader has shown the failure: stops every rank. */
void ranks_abort(int code);

#endif
