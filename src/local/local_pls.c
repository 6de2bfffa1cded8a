#include "local/local_pls.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/crew.h"
#include "base/parallel.h"

/* The neighbours held at one time: 64 MB. */
enum { MOST_HELD = 1 << 22 };

typedef struct {
    pls_workspace *pls;
    const double **rows;
    double **responses;
} workspace;

struct local_search {
    const local_design *design;
    const local_samples *samples;
    size_t spike_count, from_library, stretch;
    size_t first;                 /* The first sample of the stretch that is held; SIZE_MAX before any. */
    neighbour *held, *near_spike; /* Per sample of the stretch: its list, and its nearest spike. */
    crew_share own;               /* The samples of the stretch that this process runs. */
    workspace *workspaces;
    const local_sweep *sweep;
};

loam_status local_search_new(loam_context *ctx, pool *owner, const local_design *design,
                             const local_samples *samples, local_search **out)
{
    size_t spike_count = design->spikes.spectra ? design->spikes.spectra->count : 0;
    size_t from_library = design->largest - spike_count;
    size_t stretch =
        min_size(samples->spectra->count, round_up(MOST_HELD / from_library + 1, POINTS_AT_ONCE));
    size_t workers = parallel_workers(ctx, stretch);
    local_search search = {design,
                           samples,
                           spike_count,
                           from_library,
                           stretch,
                           SIZE_MAX,
                           POOL_NEW(owner, neighbour, stretch * from_library),
                           POOL_NEW(owner, neighbour, stretch),
                           {0, 0},
                           POOL_NEW(owner, workspace, workers),
                           NULL};
    for (size_t w = 0; search.workspaces && w < workers; w++) {
        double **responses = POOL_NEW(owner, double *, design->response_count);
        for (size_t r = 0; responses && r < design->response_count; r++)
            responses[r] = POOL_NEW(owner, double, design->largest);
        search.workspaces[w] = (workspace){pls_workspace_new(owner),
                                           POOL_NEW(owner, const double *, design->largest), responses};
    }
    *out = pool_copy(owner, &search, 1, sizeof search);
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static size_t size_within_threshold(const local_search *search, const neighbour *list)
{
    size_t near = 0;
    while (near < search->from_library && list[near].dissimilarity <= search->design->threshold) near++;
    return max_size(search->design->least, search->spike_count + near);
}

static bool same_group(const local_design *design, size_t a, size_t b)
{
    size_t library_size = design->library.spectra->count;
    const size_t *groups = design->library.groups;
    return a == b || (groups && a < library_size && b < library_size && groups[a] == groups[b]);
}

static void add_member(const local_search *search, size_t member, size_t position, workspace *work)
{
    size_t library_size = search->design->library.spectra->count;
    const local_samples *set = member < library_size ? &search->design->library : &search->design->spikes;
    size_t row = member < library_size ? member : member - library_size;
    work->rows[position] = spectrum_at(set->spectra, row);
    for (size_t r = 0; r < search->sweep->response_count; r++)
        work->responses[r][position] = set->responses[search->sweep->responses[r]][row];
}

static loam_status fit_sample(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    const local_search *search = shared;
    const local_design *design = search->design;
    const local_sweep *sweep = search->sweep;
    workspace *work = &search->workspaces[worker];
    index += search->own.first;
    size_t sample = search->first + index, library_size = design->library.spectra->count;
    const neighbour *list = search->held + index * search->from_library;
    if (sweep->only && !sweep->only[sample]) return LOAM_OK;

    neighbour nearest = list[0], spike = search->near_spike[index];
    if (search->spike_count && spike.dissimilarity <= nearest.dissimilarity)
        nearest = (neighbour){spike.dissimilarity, library_size + spike.row};
    size_t own_size = design->threshold > 0 ? size_within_threshold(search, list) : 0;
    const size_t *sizes = own_size ? &own_size : sweep->sizes;
    if (sweep->nearest) sweep->nearest[sample] = nearest;
    if (sweep->used) sweep->used[sample] = sizes[sweep->size_count - 1];
    if (sweep->listed) memcpy(sweep->neighbours + sample * sweep->listed, list, sweep->listed * sizeof *list);

    SCOPED_POOL(scratch);
    size_t *kept = POOL_NEW(&scratch, size_t, sweep->size_count), count = 0, empty = 0;
    if (!kept) return OUT_OF_MEMORY(ctx);
    size_t found =
        search->spike_count +
        (search->samples->groups ? neighbours_found(list, search->from_library) : search->from_library);
    const double *query = spectrum_at(search->samples->spectra, sample);
    if (sweep->validate) {
        add_member(search, nearest.row, 0, work);
        query = work->rows[0];
    }
    for (size_t s = 0, position = 0; s < sweep->size_count; s++) {
        for (; position < sizes[s]; position++) {
            size_t member = position < search->spike_count ? library_size + position
                                                           : list[position - search->spike_count].row;
            if (position < found && (!sweep->validate || !same_group(design, member, nearest.row)))
                add_member(search, member, count++, work);
        }
        kept[s] = count;
        empty += count == 0;
    }

    double *out = sweep->predictions + sample * sweep->size_count * sweep->response_count;
    for (size_t i = 0; i < empty * sweep->response_count; i++) *out++ = NAN;
    if (empty == sweep->size_count) return LOAM_OK;
    pls_problem problem = {.bands = design->library.spectra->grid.bands,
                           .rows = work->rows,
                           .sizes = kept + empty,
                           .size_count = sweep->size_count - empty,
                           .responses = (const double *const *)work->responses,
                           .response_count = sweep->response_count,
                           .query = query};
    return weighted_pls(ctx, work->pls, &design->fit, &problem, out);
}

bool local_search_holds_all(const local_search *search)
{
    return search->stretch == search->samples->spectra->count;
}

static loam_status find_neighbours(loam_context *ctx, local_search *search)
{
    const local_design *design = search->design;
    const points *samples = search->samples->points;
    size_t skipped = search->own.first, first = search->first + skipped, count = search->own.end - skipped;
    TRY(neighbours_apart(ctx, samples, first, count, design->library.points,
                         (neighbour_groups){search->samples->groups, design->library.groups},
                         search->from_library, search->held + skipped * search->from_library));
    if (!search->spike_count) return LOAM_OK;
    return neighbours_find(ctx, samples, first, count, design->spikes.points, 1,
                           search->near_spike + skipped);
}

/* Gives every member of a crew the results of the whole stretch. */
static loam_status join_shares(loam_context *ctx, const local_sweep *sweep, size_t first, size_t count)
{
    char *results[] = {(char *)sweep->predictions, (char *)sweep->nearest, (char *)sweep->used,
                       (char *)sweep->neighbours};
    size_t row_sizes[] = {sweep->size_count * sweep->response_count * sizeof(double), sizeof(neighbour),
                          sizeof(size_t), sweep->listed * sizeof(neighbour)};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i]) TRY(crew_join_rows(ctx, results[i] + first * row_sizes[i], count, row_sizes[i]));
    return LOAM_OK;
}

loam_status local_run(loam_context *ctx, local_search *search, const local_sweep *sweep)
{
    size_t total = search->samples->spectra->count;
    search->sweep = sweep;
    for (size_t first = 0; first < total; first += search->stretch) {
        size_t count = min_size(search->stretch, total - first);
        if (search->first != first) {
            search->first = first;
            search->own = crew_share_of(ctx, crew_place(ctx), count);
            TRY(find_neighbours(ctx, search));
        }
        TRY(parallel_stretch(ctx, sweep->validate ? "Validating" : "Predicting", first, total,
                             search->own.end - search->own.first, fit_sample, search));
        TRY(join_shares(ctx, sweep, first, count));
    }
    return LOAM_OK;
}
