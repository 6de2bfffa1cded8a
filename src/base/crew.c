#include "base/crew.h"

#include "base/statistics.h"

void loam_context_set_crew(loam_context *ctx, const loam_crew *crew)
{
    ctx->crew = (crew_part){.all = crew, .helpers = crew ? crew->size - 1 : 0};
}

static crew_share part_of(size_t count, size_t part, size_t parts)
{
    size_t each = count / parts, spare = count % parts, first = part * each + min_size(part, spare);
    return (crew_share){first, first + each + (part < spare)};
}

crew_share crew_share_of(const loam_context *ctx, size_t member, size_t count)
{
    return part_of(count, member, crew_size(ctx));
}

crew_share crew_deal(const loam_context *ctx, size_t count, crew_part *squad)
{
    size_t place = crew_place(ctx);
    *squad = (crew_part){0};
    for (size_t task = 0; count < crew_size(ctx) && task < count; task++) {
        crew_share members = part_of(crew_size(ctx), task, count);
        if (place >= members.end) continue;
        *squad =
            (crew_part){ctx->crew.all, ctx->crew.leader + members.first, members.end - members.first - 1};
        return (crew_share){task, task + 1};
    }
    return crew_share_of(ctx, place, count);
}

static loam_status send_bytes(loam_context *ctx, size_t member, const void *bytes, size_t size)
{
    const loam_crew *all = ctx->crew.all;
    return size ? all->send(ctx, ctx->crew.leader + member, bytes, size, all->user) : LOAM_OK;
}

static loam_status receive_bytes(loam_context *ctx, size_t member, void *bytes, size_t size)
{
    const loam_crew *all = ctx->crew.all;
    return size ? all->receive(ctx, ctx->crew.leader + member, bytes, size, all->user) : LOAM_OK;
}

loam_status crew_send(loam_context *ctx, size_t member, const parcel *box)
{
    if (box->owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(send_bytes(ctx, member, &box->size, sizeof box->size));
    return send_bytes(ctx, member, box->bytes, box->size);
}

loam_status crew_receive(loam_context *ctx, size_t member, pool *owner, parcel *out)
{
    *out = (parcel){.owner = owner};
    TRY(receive_bytes(ctx, member, &out->size, sizeof out->size));
    if (!(out->bytes = POOL_NEW(owner, char, out->room = out->size))) return OUT_OF_MEMORY(ctx);
    return receive_bytes(ctx, member, out->bytes, out->size);
}

/* Gives every helper the leader's bytes. */
static loam_status spread(loam_context *ctx, void *bytes, size_t size)
{
    if (crew_place(ctx) != LEADER) return receive_bytes(ctx, LEADER, bytes, size);
    for (size_t member = 1; member < crew_size(ctx); member++) TRY(send_bytes(ctx, member, bytes, size));
    return LOAM_OK;
}

loam_status crew_join_rows(loam_context *ctx, void *rows, size_t count, size_t row_size)
{
    for (size_t member = 1; member < crew_size(ctx); member++) {
        crew_share share = crew_share_of(ctx, member, count);
        char *bytes = (char *)rows + share.first * row_size;
        size_t size = (share.end - share.first) * row_size;
        if (crew_place(ctx) == LEADER) TRY(receive_bytes(ctx, member, bytes, size));
        if (crew_place(ctx) == member) TRY(send_bytes(ctx, LEADER, bytes, size));
    }
    return spread(ctx, rows, count * row_size);
}

loam_status crew_agree(loam_context *ctx, uint64_t hash, const char *what)
{
    uint64_t leaders = hash;
    TRY(spread(ctx, &leaders, sizeof leaders));
    if (leaders == hash) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT,
                "the %s is not the one that the first rank read; give every machine the same files", what);
}
