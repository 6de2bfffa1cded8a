/* There are two ways, which give the same lists. With landmarks, a sample is compared only with the rows that
 * their bounds cannot rule out. Otherwise, or where those are many, a group of samples goes over the whole
 * library a slab at a time: its points can take twice the room of its spectra, so they are not kept. */
#include "local/search.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "kernels/dispatch.h"
#include "local/landmarks.h"

/* A slab's points stay in cache, and making them costs little beside comparing a full group with them. */
enum { SLAB_VALUES = 24000, LARGEST_GROUP = 256, BOUNDED_AT_ONCE = 8 };

/* A thread's share of the library is worth starting it for, and large beside the lists that it fills. */
enum { LEAST_SHARE = 2000, ROWS_PER_WANTED = 10 };

/* Comparing one sample with a row costs about as much as comparing this many in a group. Bounds usually leave
 * a few times the rows that are wanted. */
enum { LONE_COST = 12, USUAL_SURPLUS = 4 };

typedef struct {
    search_library library;
    search_samples samples;
    size_t wanted, slab_rows;
    neighbour *out;
    /* With landmarks: at most so many rows are compared with a sample. Per worker, its bounds and a list. */
    const landmarks *marks;
    size_t most_compared;
    double *bounds;
    neighbour *lists;
    /* The samples that need the whole library: as flags, and then listed. */
    bool *is_left;
    size_t *left, left_count, group_size;
    /* Too few groups for the threads share out the library too. `found` is [listed sample][share][wanted]. */
    size_t shares;
    neighbour *found;
} search;

static void bar_own_group(const search *job, size_t sample, size_t first_row, size_t count, double *values)
{
    if (!job->samples.groups) return;
    const size_t *groups = job->library.groups + first_row, own = job->samples.groups[sample];
    for (size_t i = 0; i < count; i++)
        if (groups[i] == own) values[i] = INFINITY;
}

static loam_status points_of(loam_context *ctx, pool *owner, const search *job, const loam_spectra *spectra,
                             const points **out)
{
    return points_new(ctx, owner, job->library.measure, job->library.learned, spectra, out);
}

static loam_status offer_slab(loam_context *ctx, const search *job, const size_t *group, const points *from,
                              size_t first_row, size_t rows, shortlist *lists)
{
    SCOPED_POOL(scratch);
    const loam_spectra *slab;
    const points *to;
    TRY(lazy_slice(ctx, &scratch, &job->library.rows, first_row, rows, &slab));
    TRY(points_of(ctx, &scratch, job, slab, &to));
    size_t stride = points_stride(to), total = points_count(from);
    double *found = POOL_MATRIX(&scratch, double, min_size(total, POINTS_AT_ONCE), stride);
    if (!found) return OUT_OF_MEMORY(ctx);
    for (size_t first = 0; first < total; first += POINTS_AT_ONCE) {
        size_t count = min_size(POINTS_AT_ONCE, total - first);
        TRY(points_compare(ctx, from, first, count, to, found));
        for (size_t i = 0; i < count; i++) {
            bar_own_group(job, group[first + i], first_row, rows, found + i * stride);
            shortlist_offer(&lists[first + i], found + i * stride, first_row, rows);
        }
    }
    return LOAM_OK;
}

static loam_status search_whole(loam_context *ctx, void *shared, size_t task, size_t worker)
{
    (void)worker;
    const search *job = shared;
    SCOPED_POOL(scratch);
    size_t first = task / job->shares * job->group_size, share = task % job->shares, wanted = job->wanted;
    size_t count = min_size(job->group_size, job->left_count - first),
           rows = job->library.rows.spectra->count;
    size_t room = min_size(2 * wanted, rows), end = (share + 1) * rows / job->shares;
    const size_t *group = job->left + first;
    shortlist *lists = POOL_NEW(&scratch, shortlist, count);
    neighbour *items = pool_resize(&scratch, NULL, count * room, sizeof *items);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    const points *from;
    TRY(points_of(ctx, &scratch, job, spectra_pick(&scratch, job->samples.rows, group, count), &from));
    for (size_t i = 0; i < count; i++) lists[i] = shortlist_start(items + i * room, wanted);
    for (size_t row = share * rows / job->shares; row < end; row += job->slab_rows)
        TRY(offer_slab(ctx, job, group, from, row, min_size(job->slab_rows, end - row), lists));
    for (size_t i = 0; i < count; i++) {
        neighbours_sort(lists[i].items, lists[i].held, wanted);
        neighbour *out = job->shares > 1 ? job->found + ((first + i) * job->shares + share) * wanted
                                         : job->out + group[i] * wanted;
        memcpy(out, lists[i].items, wanted * sizeof *out);
    }
    return LOAM_OK;
}

/* Gives the listed rows their dissimilarities to one of the points. */
static loam_status compare_listed(loam_context *ctx, const search *job, const points *from, size_t point,
                                  neighbour *list, size_t total)
{
    for (size_t first = 0; first < total; first += job->slab_rows) {
        SCOPED_POOL(scratch);
        size_t count = min_size(job->slab_rows, total - first), *rows = POOL_NEW(&scratch, size_t, count);
        double *found = POOL_NEW(&scratch, double, padded(count));
        if (scratch.failed) return OUT_OF_MEMORY(ctx);
        for (size_t i = 0; i < count; i++) rows[i] = list[first + i].row;
        const loam_spectra *slab;
        const points *to;
        TRY(lazy_rows(ctx, &scratch, &job->library.rows, rows, count, &slab));
        TRY(points_of(ctx, &scratch, job, slab, &to));
        TRY(points_compare(ctx, from, point, 1, to, found));
        for (size_t i = 0; i < count; i++) list[first + i].dissimilarity = found[i];
    }
    return LOAM_OK;
}

/* The rows with the least bounds show how near a neighbour has to be, and that rules out most others. */
static loam_status search_within_bounds(loam_context *ctx, const search *job, const points *from,
                                        size_t point, size_t sample, double *bounds, neighbour *list)
{
    size_t rows = job->library.rows.spectra->count, wanted = job->wanted, likeliest = wanted + wanted / 4;
    bar_own_group(job, sample, 0, rows, bounds);
    neighbours_select(bounds, rows, likeliest, list);
    if (neighbours_found(list, likeliest) < likeliest) return LOAM_OK;
    for (size_t i = 0; i < likeliest; i++) bounds[list[i].row] = INFINITY;
    TRY(compare_listed(ctx, job, from, point, list, likeliest));
    neighbours_sort(list, likeliest, wanted);

    double reach = landmarks_reach(job->marks, list[wanted - 1].dissimilarity);
    size_t count = wanted;
    for (size_t row = 0; row < rows; row++) {
        if (bounds[row] > reach) continue;
        if (count == job->most_compared) return LOAM_OK;
        list[count++].row = row;
    }
    TRY(compare_listed(ctx, job, from, point, list + wanted, count - wanted));
    neighbours_sort(list, count, wanted);
    memcpy(job->out + sample * wanted, list, wanted * sizeof *list);
    job->is_left[sample] = false;
    return LOAM_OK;
}

static loam_status search_bounded(loam_context *ctx, void *shared, size_t task, size_t worker)
{
    const search *job = shared;
    SCOPED_POOL(scratch);
    size_t first = task * BOUNDED_AT_ONCE, stride = padded(job->library.rows.spectra->count);
    loam_spectra some =
        spectra_slice(job->samples.rows, first, min_size(BOUNDED_AT_ONCE, job->samples.rows->count - first));
    double *bounds = job->bounds + worker * BOUNDED_AT_ONCE * stride;
    const points *from;
    TRY(points_of(ctx, &scratch, job, &some, &from));
    TRY(landmarks_bound(ctx, job->marks, from, bounds));
    for (size_t i = 0; i < some.count; i++)
        TRY(search_within_bounds(ctx, job, from, i, first + i, bounds + i * stride,
                                 job->lists + worker * job->most_compared));
    return LOAM_OK;
}

/* Beyond this many rows, a sample is better off in a group that goes over the whole library. */
static size_t most_compared(const search_library *library, size_t samples)
{
    return library->rows.spectra->count / min_size(samples + 1, LONE_COST);
}

static bool uses_landmarks(const search_library *library, size_t samples, size_t wanted)
{
    return library->has_landmarks && USUAL_SURPLUS * wanted <= most_compared(library, samples);
}

size_t search_reads(const search_library *library, size_t samples, size_t wanted)
{
    return uses_landmarks(library, samples, wanted) ? samples * USUAL_SURPLUS * wanted
                                                    : library->rows.spectra->count;
}

static loam_status try_landmarks(loam_context *ctx, search *job)
{
    SCOPED_POOL(scratch);
    const search_library *library = &job->library;
    size_t count = job->samples.rows->count, rows = library->rows.spectra->count;
    size_t tasks = (count + BOUNDED_AT_ONCE - 1) / BOUNDED_AT_ONCE, workers = parallel_workers(ctx, tasks);
    TRY(landmarks_open(ctx, &scratch, library->measure, library->learned, rows, job->samples.rows->grid.bands,
                       &job->marks));
    job->most_compared = most_compared(library, count);
    job->bounds = POOL_MATRIX(&scratch, double, (workers * min_size(count, BOUNDED_AT_ONCE)), padded(rows));
    job->lists = POOL_MATRIX(&scratch, neighbour, workers, job->most_compared);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    return parallel_for(ctx, "Finding neighbours", tasks, search_bounded, job);
}

/* Each group makes the library's points anew, so threads share out the library before they split a group.
 * Sets `group_size` and `shares`, and returns the number of groups. */
static size_t divide_work(size_t threads, search *job)
{
    size_t least_share = max_size(LEAST_SHARE, ROWS_PER_WANTED * job->wanted);
    size_t most_shares = max_size(1, job->library.rows.spectra->count / least_share);
    size_t groups = (job->left_count + LARGEST_GROUP - 1) / LARGEST_GROUP;
    size_t shares = max_size(1, min_size(threads / groups, most_shares));
    groups = round_up(groups, threads / shares);
    job->group_size = round_up((job->left_count + groups - 1) / groups, POINTS_AT_ONCE);
    groups = (job->left_count + job->group_size - 1) / job->group_size;
    job->shares = max_size(1, min_size(threads / groups, most_shares));
    return groups;
}

static loam_status search_rest(loam_context *ctx, search job)
{
    SCOPED_POOL(scratch);
    size_t rows = job.library.rows.spectra->count, wanted = job.wanted;
    size_t groups = divide_work(ctx->threads, &job);
    if (job.shares > 1 &&
        !(job.found = POOL_MATRIX(&scratch, neighbour, job.left_count, (job.shares * wanted))))
        return OUT_OF_MEMORY(ctx);
    TRY(lazy_expect(ctx, &scratch, groups * rows, &job.library.rows));
    TRY(parallel_for(ctx, "Finding neighbours", groups * job.shares, search_whole, &job));
    for (size_t i = 0; job.shares > 1 && i < job.left_count; i++) {
        neighbour *own = job.found + i * job.shares * wanted;
        neighbours_sort(own, job.shares * wanted, wanted);
        memcpy(job.out + job.left[i] * wanted, own, wanted * sizeof *own);
    }
    return LOAM_OK;
}

loam_status search_nearest(loam_context *ctx, const search_library *library, search_samples samples,
                           size_t wanted, neighbour *out)
{
    SCOPED_POOL(scratch);
    size_t count = samples.rows->count;
    search job = {.library = *library,
                  .samples = samples,
                  .wanted = wanted,
                  .slab_rows = padded(SLAB_VALUES / max_size(1, samples.rows->grid.bands) + 1),
                  .out = out,
                  .is_left = POOL_NEW(&scratch, bool, count),
                  .left = POOL_NEW(&scratch, size_t, count)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++) job.is_left[i] = true;
    if (count && uses_landmarks(library, count, wanted)) TRY(try_landmarks(ctx, &job));
    for (size_t i = 0; i < count; i++)
        if (job.is_left[i]) job.left[job.left_count++] = i;
    return job.left_count ? search_rest(ctx, job) : LOAM_OK;
}
