/* Sharing work among the processes of a context's crew (loamspec/crew.h). Without a crew this process is the
 * leader and has no helpers, so the same code serves one process. Inner contexts start without one. */
#ifndef LOAM_BASE_CREW_H
#define LOAM_BASE_CREW_H

#include <stdint.h>

#include "base/parcel.h"

/* Members are numbered from the leader. */
enum { LEADER = 0 };

static inline size_t crew_size(const loam_context *ctx)
{
    return ctx->crew.helpers + 1;
}

static inline size_t crew_place(const loam_context *ctx)
{
    return ctx->crew.all ? ctx->crew.all->rank - ctx->crew.leader : LEADER;
}

typedef struct {
    size_t first, end;
} crew_share;

/* A member's run of `count` items. Runs follow each other in the members' order, the longer ones first. */
crew_share crew_share_of(const loam_context *ctx, size_t member, size_t count);

/* This member's run of `count` long tasks. Where there are more members than tasks, several do the same one:
 * they form `squad`, a crew of their own. */
crew_share crew_deal(const loam_context *ctx, size_t count, crew_part *squad);

loam_status crew_send(loam_context *ctx, size_t member, const parcel *box);
loam_status crew_receive(loam_context *ctx, size_t member, pool *owner, parcel *out);

/* Every member has filled its share of `count` rows, and gets the others'. */
loam_status crew_join_rows(loam_context *ctx, void *rows, size_t count, size_t row_size);

/* Fails on a helper whose hash of `what`, such as "model", is not the leader's. */
loam_status crew_agree(loam_context *ctx, uint64_t hash, const char *what);

#endif
