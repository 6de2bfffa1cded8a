/* Choosing by k-means on the groups' mean rows. Of very many groups a sample finds the centres, and then all
 * compete to stand for them. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"
#include "linear/matrix.h"
#include "study/inputs.h"
#include "study/select/clusters.h"
#include "study/select/space.h"

enum { LEAST_PER_CLUSTER = 3, BATCH = 2048 };

typedef struct {
    const sample_space *space;
    const selection_request *request;
    const double *mean;
    size_t *first_rows, count; /* A free row of each group that has any. */
} free_groups;

/* Some of those groups, ready to cluster. */
typedef struct {
    const size_t *first_rows;
    cloud items;
    double *ceiling;
} group_cloud;

typedef struct {
    size_t cluster, size, row;
    double cost;
} representative;

/* Returns how many rows are free. */
static size_t list_groups(free_groups *all)
{
    const sample_space *space = all->space;
    size_t free_rows = 0;
    for (size_t g = 0; g < space->group_count; g++) {
        size_t members = 0;
        for (size_t m = space->member_start[g]; m < space->member_start[g + 1]; m++)
            if (!all->request->taken[space->members[m]] && !members++)
                all->first_rows[all->count++] = space->members[m];
        free_rows += members;
    }
    return free_rows;
}

/* The centred mean of a group's free rows. `item` starts at zero. */
static void average_group(const free_groups *all, size_t group, double *item)
{
    const sample_space *space = all->space;
    for (size_t m = space->member_start[group], members = 0; m < space->member_start[group + 1]; m++) {
        if (all->request->taken[space->members[m]]) continue;
        const double *values = spectrum_at(space->rows, space->members[m]);
        double count = (double)++members;
        for (size_t j = 0; j < space->rows->grid.bands; j++)
            item[j] += (values[j] - all->mean[j] - item[j]) / count;
    }
}

static loam_status measure_ceiling(loam_context *ctx, const free_groups *all, const group_cloud *set)
{
    const selection *analysed = &all->request->analysed;
    for (size_t i = 0; i < set->items.count; i++) set->ceiling[i] = DBL_MAX;
    for (size_t first = 0; first < analysed->count; first += BATCH) {
        SCOPED_POOL(scratch);
        cloud fixed = cloud_new(&scratch, min_size(BATCH, analysed->count - first), set->items.width);
        assignment nearest = {POOL_NEW(&scratch, size_t, set->items.count), set->ceiling};
        if (scratch.failed) return OUT_OF_MEMORY(ctx);
        for (size_t i = 0; i < fixed.count; i++)
            for (size_t j = 0; j < fixed.width; j++)
                row_of(&fixed, i)[j] =
                    spectrum_at(all->space->rows, analysed->rows[first + i])[j] - all->mean[j];
        TRY(clusters_assign(ctx, &set->items, &fixed, set->ceiling, nearest));
    }
    return LOAM_OK;
}

static loam_status make_cloud(loam_context *ctx, pool *owner, const free_groups *all,
                              const size_t *first_rows, size_t count, group_cloud *out)
{
    *out = (group_cloud){first_rows, cloud_new(owner, count, all->space->rows->grid.bands),
                         POOL_NEW(owner, double, count)};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++)
        average_group(all, all->space->groups[first_rows[i]], row_of(&out->items, i));
    cloud_measure(ctx, &out->items);
    return measure_ceiling(ctx, all, out);
}

/* Counts each cluster's members, and keeps the one nearest its centre. */
static void nominate(loam_context *ctx, const group_cloud *set, const size_t *clusters, const cloud *centres,
                     representative *picks)
{
    for (size_t i = 0; i < set->items.count; i++) {
        if (clusters[i] == centres->count) continue;
        representative *pick = &picks[clusters[i]];
        double cost = cloud_distance(ctx, &set->items, i, centres, clusters[i]);
        if (pick->size++ && cost >= pick->cost) continue;
        pick->row = set->first_rows[i];
        pick->cost = cost;
    }
}

static loam_status nominate_all(loam_context *ctx, const free_groups *all, cloud *centres,
                                representative *picks)
{
    for (size_t first = 0; first < all->count; first += BATCH) {
        SCOPED_POOL(scratch);
        group_cloud set;
        TRY(make_cloud(ctx, &scratch, all, all->first_rows + first, min_size(BATCH, all->count - first),
                       &set));
        assignment members = {POOL_NEW(&scratch, size_t, set.items.count), set.ceiling};
        if (!members.cluster) return OUT_OF_MEMORY(ctx);
        TRY(clusters_assign(ctx, &set.items, centres, set.ceiling, members));
        nominate(ctx, &set, members.cluster, centres, picks);
    }
    return LOAM_OK;
}

static loam_status find_representatives(loam_context *ctx, const free_groups *all, size_t count,
                                        representative *picks)
{
    SCOPED_POOL(scratch);
    size_t seed = all->request->seed,
           used = min_size(all->count, max_size(MOST_EXACT, LEAST_PER_CLUSTER * count));
    size_t *first_rows = study_sample(&scratch, seed, all->count, used);
    if (!first_rows) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < used; i++) first_rows[i] = all->first_rows[first_rows[i]];
    group_cloud set;
    clustering best;
    TRY(make_cloud(ctx, &scratch, all, first_rows, used, &set));
    TRY(clusters_find(ctx, &scratch, &set.items, set.ceiling, count, seed, &best));
    if (used == all->count) {
        nominate(ctx, &set, best.members.cluster, &best.centres, picks);
        return LOAM_OK;
    }
    note(ctx, "the clusters are those of a random %zu of the %zu candidates; any of them can be chosen", used,
         all->count);
    return nominate_all(ctx, all, &best.centres, picks);
}

static int larger_first(const void *a, const void *b)
{
    const representative *left = a, *right = b;
    if (left->size != right->size) return left->size > right->size ? -1 : 1;
    return (left->cluster > right->cluster) - (left->cluster < right->cluster);
}

loam_status select_k_means(loam_context *ctx, const sample_space *space, const selection_request *request,
                           selection *chosen)
{
    SCOPED_POOL(scratch);
    double *mean = POOL_NEW(&scratch, double, space->rows->grid.bands);
    free_groups all = {space, request, mean, POOL_NEW(&scratch, size_t, space->group_count), 0};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    matrix_column_moments(space->rows->values, space->rows->count, space->rows->grid.bands, mean, NULL);
    size_t free_rows = list_groups(&all);
    if (!free_rows) return LOAM_OK;

    size_t count = min_size(all.count, (request->wanted * all.count + free_rows - 1) / free_rows), spare = 0;
    representative *picks = POOL_NEW(&scratch, representative, count);
    if (!picks) return OUT_OF_MEMORY(ctx);
    for (size_t c = 0; c < count; c++) picks[c].cluster = c;
    TRY(find_representatives(ctx, &all, count, picks));
    qsort(picks, count, sizeof *picks, larger_first);
    for (const representative *pick = picks; pick < picks + count; pick++) {
        /* A cluster stays empty where samples are identical, and then any will do. */
        while (!pick->size && request->taken[all.first_rows[spare]]) spare++;
        selection_take(space, pick->size ? pick->row : all.first_rows[spare], request->taken, chosen);
    }
    return LOAM_OK;
}
