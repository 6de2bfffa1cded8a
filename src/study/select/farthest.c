/* Kennard-Stone and duplex: again and again, the sample farthest from those chosen so far.
 *
 * A choice only lowers the others' distances. So a shortlist of the farthest is kept up to date, and all the
 * rest only when one of them might be next. Those updates then take many choices at once, at the speed of a
 * matrix product, and the result is still exact. */
#include <float.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "local/neighbours.h"
#include "study/select/space.h"

enum { SHORTLIST = 256, CHUNK_ROWS = 1024 };

/* One growing set, and how far every row is from it. */
typedef struct {
    selection *chosen;
    double *nearest; /* [row]: the least dissimilarity to the first `counted` chosen. */
    size_t counted;
    pool *list_memory;
    const points *list;
    size_t list_count, list_counted;
    size_t list_rows[SHORTLIST];
    double list_nearest[SHORTLIST];
    double beyond_list; /* No other row is farther than this. */
} frontier;

typedef struct {
    const sample_space *space;
    bool *taken;
    size_t chunk_count;
    const points **chunks; /* The whole space, CHUNK_ROWS at a time. */
    const points *added;
    double *nearest;
} update;

/* Lowers each of `nearest` to its least dissimilarity to the points `from`. */
static loam_status lower_nearest(loam_context *ctx, const points *from, const points *to, double *nearest)
{
    SCOPED_POOL(scratch);
    size_t stride = points_stride(to), count = points_count(to), total = points_count(from);
    double *values = POOL_NEW(&scratch, double, min_size(total, POINTS_AT_ONCE) * stride);
    if (!values) return OUT_OF_MEMORY(ctx);
    for (size_t first = 0; first < total; first += POINTS_AT_ONCE) {
        size_t rows = min_size(POINTS_AT_ONCE, total - first);
        TRY(points_compare(ctx, from, first, rows, to, values));
        for (const double *row = values; row < values + rows * stride; row += stride)
            for (size_t j = 0; j < count; j++) nearest[j] = row[j] < nearest[j] ? row[j] : nearest[j];
    }
    return LOAM_OK;
}

static loam_status update_chunk(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    const update *job = shared;
    return lower_nearest(ctx, job->added, job->chunks[index], job->nearest + index * CHUNK_ROWS);
}

static loam_status update_all(loam_context *ctx, update job, const size_t *rows, size_t count,
                              double *nearest)
{
    SCOPED_POOL(scratch);
    if (!count) return LOAM_OK;
    job.nearest = nearest;
    TRY(space_points(ctx, &scratch, job.space, rows, count, &job.added));
    return parallel_for(ctx, NULL, job.chunk_count, update_chunk, &job);
}

static loam_status renew_shortlist(loam_context *ctx, const update *job, frontier *set)
{
    SCOPED_POOL(scratch);
    const selection *chosen = set->chosen;
    TRY(update_all(ctx, *job, chosen->rows + set->counted, chosen->count - set->counted, set->nearest));
    set->counted = set->list_counted = chosen->count;

    size_t total = job->space->rows->count, wanted = min_size(SHORTLIST + 1, total);
    double *negated = POOL_NEW(&scratch, double, total);
    neighbour *farthest = POOL_NEW(&scratch, neighbour, 2 * wanted);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < total; row++) negated[row] = job->taken[row] ? 1 : -set->nearest[row];
    neighbours_select(negated, total, wanted, farthest);

    set->list_count = min_size(SHORTLIST, total);
    set->beyond_list = total > SHORTLIST ? -farthest[SHORTLIST].dissimilarity : -1;
    for (size_t i = 0; i < set->list_count; i++) {
        set->list_rows[i] = farthest[i].row;
        set->list_nearest[i] = -farthest[i].dissimilarity;
    }
    pool_free(set->list_memory);
    return space_points(ctx, set->list_memory, job->space, set->list_rows, set->list_count, &set->list);
}

/* The place of the farthest free row on the list, or `list_count`. Ties go to the earlier row. */
static size_t farthest_listed(const frontier *set, const bool *taken)
{
    size_t best = set->list_count;
    for (size_t i = 0; i < set->list_count; i++) {
        if (taken[set->list_rows[i]]) continue;
        if (best == set->list_count || set->list_nearest[i] > set->list_nearest[best] ||
            (set->list_nearest[i] == set->list_nearest[best] && set->list_rows[i] < set->list_rows[best]))
            best = i;
    }
    return best;
}

/* Some row must be free. */
static loam_status take_farthest(loam_context *ctx, const update *job, frontier *set)
{
    SCOPED_POOL(scratch);
    selection *chosen = set->chosen;
    if (set->list) {
        const points *added;
        TRY(space_points(ctx, &scratch, job->space, chosen->rows + set->list_counted,
                         chosen->count - set->list_counted, &added));
        TRY(lower_nearest(ctx, added, set->list, set->list_nearest));
        set->list_counted = chosen->count;
    }
    size_t best = farthest_listed(set, job->taken);
    if (best == set->list_count || set->list_nearest[best] <= set->beyond_list) {
        TRY(renew_shortlist(ctx, job, set));
        best = farthest_listed(set, job->taken);
    }
    selection_take(job->space, set->list_rows[best], job->taken, chosen);
    return LOAM_OK;
}

static loam_status split_in_chunks(loam_context *ctx, pool *owner, update *job)
{
    const sample_space *space = job->space;
    job->chunk_count = (space->rows->count + CHUNK_ROWS - 1) / CHUNK_ROWS;
    job->chunks = POOL_NEW(owner, const points *, job->chunk_count);
    loam_spectra *slices = POOL_NEW(owner, loam_spectra, job->chunk_count);
    if (!job->chunks || !slices) return OUT_OF_MEMORY(ctx);
    for (size_t c = 0, first = 0; c < job->chunk_count; c++, first += CHUNK_ROWS) {
        slices[c] = spectra_slice(space->rows, first, min_size(CHUNK_ROWS, space->rows->count - first));
        TRY(points_new(ctx, owner, space->measure, &space->learned, &slices[c], &job->chunks[c]));
    }
    return LOAM_OK;
}

static loam_status take_pair(loam_context *ctx, const update *job, size_t wanted, selection *chosen)
{
    size_t pair[2];
    TRY(farthest_pair(ctx, job->space, job->taken, pair));
    for (size_t i = 0; i < min_size(2, wanted); i++) selection_take(job->space, pair[i], job->taken, chosen);
    return LOAM_OK;
}

loam_status select_farthest(loam_context *ctx, const sample_space *space, const selection_request *request,
                            selection *sets, size_t set_count)
{
    SCOPED_POOL(scratch);
    size_t total = space->rows->count, left = 0, done = 0;
    update job = {.space = space, .taken = request->taken};
    TRY(split_in_chunks(ctx, &scratch, &job));
    frontier *frontiers = POOL_NEW(&scratch, frontier, set_count);
    for (size_t s = 0; frontiers && s < set_count; s++) {
        frontiers[s] = (frontier){.chosen = &sets[s], .nearest = POOL_NEW(&scratch, double, total)};
        frontiers[s].list_memory = pool_object(&scratch, sizeof(pool));
        for (size_t row = 0; frontiers[s].nearest && row < total; row++) frontiers[s].nearest[row] = DBL_MAX;
    }
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    /* What is analysed already belongs to the first set, which calibrates. */
    TRY(update_all(ctx, job, request->analysed.rows, request->analysed.count, frontiers[0].nearest));
    for (size_t row = 0; row < total; row++) left += !job.taken[row];

    for (size_t s = 0, idle = 0; done < left && idle < set_count; s = (s + 1) % set_count) {
        size_t before = sets[s].count;
        idle = before >= request->wanted ? idle + 1 : 0;
        if (idle) continue;
        if (before || (s == 0 && request->analysed.count))
            TRY(take_farthest(ctx, &job, &frontiers[s]));
        else
            TRY(take_pair(ctx, &job, request->wanted, &sets[s]));
        done += sets[s].count - before;
        TRY(checkpoint(ctx, "Choosing samples", done, min_size(left, set_count * request->wanted)));
    }
    return LOAM_OK;
}
