/* Kennard-Stone and duplex: again and again, the sample farthest from those chosen so far.
 *
 * A choice only lowers the others' distances, so a distance that is out of date is an upper bound. A
 * shortlist of the farthest is kept up to date, and another row only once its bound says that it might be
 * next. It then catches up with many choices at once, at the speed of a matrix product, and the result is
 * still exact. */
#include <float.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "kernels/pairs.h"
#include "local/neighbours.h"
#include "study/select/space.h"

/* One row in BATCH_SHARE catches up at a time, with at most ANCHORS_AT_ONCE anchors. */
enum { SHORTLIST = 256, BATCH_SHARE = 16, ANCHORS_AT_ONCE = 256 };

/* One growing set, and how far every row is from it. */
typedef struct {
    const sample_space *space;
    bool *taken;
    selection *chosen;
    selection anchors; /* What to keep away from: `analysed` rows, and then those chosen. */
    size_t analysed;
    double *nearest; /* [row]: the least dissimilarity to the first `counted[row]` anchors. */
    size_t *counted;
    pool *list_memory;
    const points *list;
    size_t list_count, list_counted;
    size_t list_rows[SHORTLIST];
    double list_nearest[SHORTLIST];
    double beyond_list; /* No other row is farther than this. */
} frontier;

/* Rows, the most out of date first, that catch up with the anchors from `first` to `end`. */
typedef struct {
    const frontier *set;
    const size_t *rows;
    size_t count, chunk, first, end;
    const points *anchors;
} catching_up;

/* Lowers each of `nearest` to its least dissimilarity to the points of `from`, from `start` on. */
static loam_status lower_nearest(loam_context *ctx, const points *from, size_t start, const points *to,
                                 double *nearest)
{
    SCOPED_POOL(scratch);
    size_t stride = points_stride(to), count = points_count(to), total = points_count(from);
    double *values = POOL_NEW(&scratch, double, min_size(total, POINTS_AT_ONCE) * stride);
    if (!values) return OUT_OF_MEMORY(ctx);
    for (size_t first = start; first < total; first += POINTS_AT_ONCE) {
        size_t rows = min_size(POINTS_AT_ONCE, total - first);
        TRY(points_compare(ctx, from, first, rows, to, values));
        for (const double *row = values; row < values + rows * stride; row += stride)
            for (size_t j = 0; j < count; j++) nearest[j] = row[j] < nearest[j] ? row[j] : nearest[j];
    }
    return LOAM_OK;
}

static loam_status catch_up_chunk(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    SCOPED_POOL(scratch);
    const catching_up *job = shared;
    const frontier *set = job->set;
    const size_t *rows = job->rows + index * job->chunk;
    size_t count = min_size(job->chunk, job->count - index * job->chunk);
    double *nearest = POOL_NEW(&scratch, double, count);
    if (!nearest) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++) nearest[i] = set->nearest[rows[i]];
    const points *own;
    TRY(space_points(ctx, &scratch, set->space, rows, count, &own));
    TRY(lower_nearest(ctx, job->anchors, (set->counted[*rows] - job->first) / BUNDLE * BUNDLE, own, nearest));
    for (size_t i = 0; i < count; i++) {
        set->nearest[rows[i]] = nearest[i];
        set->counted[rows[i]] = job->end;
    }
    return LOAM_OK;
}

static int by_counted(const void *left, const void *right, void *numbers)
{
    const size_t *counted = numbers;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    return counted[a] != counted[b] ? (counted[a] > counted[b]) - (counted[a] < counted[b])
                                    : (a > b) - (a < b);
}

/* Brings rows that are out of date some way forward. */
static loam_status catch_up(loam_context *ctx, const frontier *set, size_t *rows, size_t count)
{
    qsort_r(rows, count, sizeof *rows, by_counted, set->counted);
    for (size_t done = 0; done < count;) {
        SCOPED_POOL(scratch);
        catching_up job = {set, rows + done, .chunk = space_chunk(set->space),
                           .first = set->counted[rows[done]]};
        job.end = min_size(job.first + ANCHORS_AT_ONCE, set->anchors.count);
        for (; done < count && set->counted[rows[done]] < job.end; done++) job.count++;
        TRY(space_points(ctx, &scratch, set->space, set->anchors.rows + job.first, job.end - job.first,
                         &job.anchors));
        TRY(parallel_for(ctx, NULL, (job.count + job.chunk - 1) / job.chunk, catch_up_chunk, &job));
    }
    return LOAM_OK;
}

/* The `wanted` farthest rows by their bounds, negated, once the first SHORTLIST of them are up to date. */
static loam_status find_farthest(loam_context *ctx, const frontier *set, size_t wanted, neighbour *farthest)
{
    SCOPED_POOL(scratch);
    size_t total = set->space->rows->count, *stale = POOL_NEW(&scratch, size_t, wanted);
    double *negated = POOL_NEW(&scratch, double, total);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (;;) {
        for (size_t row = 0; row < total; row++) negated[row] = set->taken[row] ? 1 : -set->nearest[row];
        neighbours_select(negated, total, wanted, farthest);
        size_t count = 0;
        for (size_t i = 0; i < wanted && (count || i < SHORTLIST); i++) {
            size_t row = farthest[i].row;
            if (!set->taken[row] && set->counted[row] < set->anchors.count) stale[count++] = row;
        }
        if (!count) return LOAM_OK;
        TRY(catch_up(ctx, set, stale, count));
    }
}

static loam_status renew_shortlist(loam_context *ctx, frontier *set)
{
    SCOPED_POOL(scratch);
    for (size_t i = 0; i < set->list_count; i++) {
        set->nearest[set->list_rows[i]] = set->list_nearest[i];
        set->counted[set->list_rows[i]] = set->list_counted;
    }
    size_t total = set->space->rows->count, wanted = min_size(2 * SHORTLIST + total / BATCH_SHARE, total);
    neighbour *farthest = POOL_NEW(&scratch, neighbour, 2 * wanted);
    if (!farthest) return OUT_OF_MEMORY(ctx);
    TRY(find_farthest(ctx, set, wanted, farthest));

    set->list_counted = set->anchors.count;
    set->list_count = min_size(SHORTLIST, total);
    set->beyond_list = total > SHORTLIST ? -farthest[SHORTLIST].dissimilarity : -1;
    for (size_t i = 0; i < set->list_count; i++) {
        set->list_rows[i] = farthest[i].row;
        set->list_nearest[i] = -farthest[i].dissimilarity;
    }
    pool_free(set->list_memory);
    return space_points(ctx, set->list_memory, set->space, set->list_rows, set->list_count, &set->list);
}

/* The place of the farthest free row on the list, or `list_count`. Ties go to the earlier row. */
static size_t farthest_listed(const frontier *set)
{
    size_t best = set->list_count;
    for (size_t i = 0; i < set->list_count; i++) {
        if (set->taken[set->list_rows[i]]) continue;
        if (best == set->list_count || set->list_nearest[i] > set->list_nearest[best] ||
            (set->list_nearest[i] == set->list_nearest[best] && set->list_rows[i] < set->list_rows[best]))
            best = i;
    }
    return best;
}

/* Some row must be free. */
static loam_status take_farthest(loam_context *ctx, frontier *set)
{
    SCOPED_POOL(scratch);
    selection *anchors = &set->anchors;
    for (; anchors->count < set->analysed + set->chosen->count; anchors->count++)
        anchors->rows[anchors->count] = set->chosen->rows[anchors->count - set->analysed];
    if (set->list) {
        const points *added;
        TRY(space_points(ctx, &scratch, set->space, anchors->rows + set->list_counted,
                         anchors->count - set->list_counted, &added));
        TRY(lower_nearest(ctx, added, 0, set->list, set->list_nearest));
        set->list_counted = anchors->count;
    }
    size_t best = farthest_listed(set);
    if (best == set->list_count || set->list_nearest[best] <= set->beyond_list) {
        TRY(renew_shortlist(ctx, set));
        best = farthest_listed(set);
    }
    selection_take(set->space, set->list_rows[best], set->taken, set->chosen);
    return LOAM_OK;
}

static loam_status take_pair(loam_context *ctx, const frontier *set, size_t wanted)
{
    size_t pair[2];
    TRY(farthest_pair(ctx, set->space, set->taken, pair));
    for (size_t i = 0; i < min_size(2, wanted); i++)
        selection_take(set->space, pair[i], set->taken, set->chosen);
    return LOAM_OK;
}

/* Check `owner` afterwards. */
static frontier frontier_new(pool *owner, const sample_space *space, bool *taken, selection analysed,
                             selection *chosen)
{
    size_t total = space->rows->count;
    frontier set = {.space = space,
                    .taken = taken,
                    .chosen = chosen,
                    .anchors = {POOL_NEW(owner, size_t, total), analysed.count},
                    .analysed = analysed.count,
                    .nearest = POOL_NEW(owner, double, total),
                    .counted = POOL_NEW(owner, size_t, total),
                    .list_memory = pool_object(owner, sizeof(pool))};
    for (size_t row = 0; set.nearest && row < total; row++) set.nearest[row] = DBL_MAX;
    for (size_t i = 0; set.anchors.rows && i < analysed.count; i++) set.anchors.rows[i] = analysed.rows[i];
    return set;
}

loam_status select_farthest(loam_context *ctx, const sample_space *space, const selection_request *request,
                            selection *sets, size_t set_count)
{
    SCOPED_POOL(scratch);
    frontier *frontiers = POOL_NEW(&scratch, frontier, set_count);
    /* What is analysed already belongs to the first set, which calibrates. */
    for (size_t s = 0; frontiers && s < set_count; s++)
        frontiers[s] =
            frontier_new(&scratch, space, request->taken, s ? (selection){0} : request->analysed, &sets[s]);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    size_t left = 0, done = 0;
    for (size_t row = 0; row < space->rows->count; row++) left += !request->taken[row];

    for (size_t s = 0, idle = 0; done < left && idle < set_count; s = (s + 1) % set_count) {
        size_t before = sets[s].count;
        idle = before >= request->wanted ? idle + 1 : 0;
        if (idle) continue;
        if (before || frontiers[s].analysed)
            TRY(take_farthest(ctx, &frontiers[s]));
        else
            TRY(take_pair(ctx, &frontiers[s], request->wanted));
        done += sets[s].count - before;
        TRY(checkpoint(ctx, "Choosing samples", done, min_size(left, set_count * request->wanted)));
    }
    return LOAM_OK;
}
