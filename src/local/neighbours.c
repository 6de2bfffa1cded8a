#include "local/neighbours.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/statistics.h"

enum { SHORT_RUN = 12 };

static inline bool nearer(neighbour a, neighbour b)
{
    return (a.dissimilarity < b.dissimilarity) | ((a.dissimilarity == b.dissimilarity) & (a.row < b.row));
}

static inline void swap(neighbour *a, neighbour *b)
{
    neighbour held = *a;
    *a = *b;
    *b = held;
}

/* Splits around the median of three, without a branch to mispredict, and returns the pivot's place. */
static size_t partition(neighbour *items, size_t count)
{
    neighbour *early = items + count / 4, *late = items + count / 4 * 3, *last = items + count - 1;
    if (nearer(*late, *early)) swap(early, late);
    neighbour *median = items + count / 2;
    if (nearer(*median, *early)) median = early;
    if (nearer(*late, *median)) median = late;
    swap(median, last);
    neighbour pivot = *last;
    size_t before = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        neighbour item = items[i];
        items[i] = items[before];
        items[before] = item;
        before += nearer(item, pivot);
    }
    swap(items + before, last);
    return before;
}

/* Puts the items from `from` up to `to` in the places that they would have if all were sorted. */
static void sort_part(neighbour *items, size_t count, size_t from, size_t to)
{
    while (count > SHORT_RUN) {
        size_t pivot = partition(items, count);
        if (to <= pivot + 1) {
            count = pivot;
            continue;
        }
        if (from < pivot) sort_part(items, pivot, from, pivot);
        items += pivot + 1;
        count -= pivot + 1;
        from -= min_size(from, pivot + 1);
        to -= pivot + 1;
    }
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > 0 && nearer(items[j], items[j - 1]); j--) swap(items + j, items + j - 1);
}

void neighbours_select(const double *dissimilarities, size_t count, size_t wanted, neighbour *out)
{
    /* Whenever the list is full, half is dropped, and the furthest that stays bars the way to later ones. */
    size_t held = 0;
    double bar = NAN;
    for (size_t row = 0; row < count; row++) {
        out[held] = (neighbour){dissimilarities[row], row};
        held += !(dissimilarities[row] >= bar);
        if (held < 2 * wanted) continue;
        sort_part(out, held, wanted - 1, wanted);
        held = wanted;
        bar = out[wanted - 1].dissimilarity;
    }
    sort_part(out, held, 0, wanted);
}

typedef struct {
    const points *from, *to;
    size_t first, count, wanted;
    bool within;
    neighbour_groups groups;
    double *dissimilarities; /* Per worker, as is the next. */
    neighbour *lists, *out;
} search;

static loam_status search_block(loam_context *ctx, void *shared, size_t block, size_t worker)
{
    const search *job = shared;
    size_t stride = points_stride(job->to), rows = points_count(job->to), start = block * POINTS_AT_ONCE;
    size_t count = min_size(POINTS_AT_ONCE, job->count - start);
    double *found = job->dissimilarities + worker * POINTS_AT_ONCE * stride;
    neighbour *list = job->lists + worker * 2 * job->wanted;
    TRY(points_compare(ctx, job->from, job->first + start, count, job->to, found));
    for (size_t i = start; i < start + count; i++, found += stride) {
        if (job->within) found[i] = INFINITY;
        for (size_t row = 0; job->groups.from && row < rows; row++)
            if (job->groups.to[row] == job->groups.from[job->first + i]) found[row] = INFINITY;
        neighbours_select(found, rows, job->wanted, list);
        memcpy(job->out + i * job->wanted, list, job->wanted * sizeof *list);
    }
    return LOAM_OK;
}

static loam_status run_search(loam_context *ctx, search job)
{
    SCOPED_POOL(scratch);
    size_t blocks = (job.count + POINTS_AT_ONCE - 1) / POINTS_AT_ONCE,
           workers = parallel_workers(ctx, blocks);
    job.dissimilarities = POOL_MATRIX(&scratch, double, (workers * POINTS_AT_ONCE), points_stride(job.to));
    job.lists = POOL_NEW(&scratch, neighbour, workers * 2 * job.wanted);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    return parallel_for(ctx, "Finding neighbours", blocks, search_block, &job);
}

loam_status neighbours_find(loam_context *ctx, const points *from, size_t first, size_t count,
                            const points *to, size_t wanted, neighbour *out)
{
    return neighbours_apart(ctx, from, first, count, to, (neighbour_groups){0}, wanted, out);
}

loam_status neighbours_apart(loam_context *ctx, const points *from, size_t first, size_t count,
                             const points *to, neighbour_groups groups, size_t wanted, neighbour *out)
{
    return run_search(ctx, (search){.from = from,
                                    .to = to,
                                    .first = first,
                                    .count = count,
                                    .wanted = wanted,
                                    .groups = groups,
                                    .out = out});
}

size_t neighbours_found(const neighbour *list, size_t wanted)
{
    while (wanted > 0 && isinf(list[wanted - 1].dissimilarity)) wanted--;
    return wanted;
}

loam_status neighbours_within(loam_context *ctx, const points *set, const size_t *groups, neighbour *out)
{
    return run_search(ctx, (search){.from = set,
                                    .to = set,
                                    .count = points_count(set),
                                    .wanted = 1,
                                    .within = true,
                                    .groups = {groups, groups},
                                    .out = out});
}
