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
    size_t spike_count = design->spikes ? design->spikes->count : 0;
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
    const size_t *groups = design->search.groups;
    return a == b || (groups && a < library_size && b < library_size && groups[a] == groups[b]);
}

/* `rank` is the member's place in the sample's list, and so in `listed`, unless it is a spike. */
static void add_member(const local_search *search, const loam_spectra *listed, size_t member, size_t rank,
                       size_t position, workspace *work)
{
    const local_design *design = search->design;
    size_t library_size = design->library.spectra->count;
    bool is_spike = member >= library_size;
    size_t row = is_spike ? member - library_size : member;
    const double *const *responses = is_spike ? design->spike_responses : design->responses;
    work->rows[position] = is_spike ? spectrum_at(design->spikes, row) : spectrum_at(listed, rank);
    for (size_t r = 0; r < search->sweep->response_count; r++)
        work->responses[r][position] = responses[search->sweep->responses[r]][row];
}

static loam_status listed_spectra(loam_context *ctx, pool *owner, const local_design *design,
                                  const neighbour *list, size_t count, const loam_spectra **out)
{
    size_t *rows = POOL_NEW(owner, size_t, count);
    for (size_t i = 0; rows && i < count; i++) rows[i] = list[i].row;
    return rows ? lazy_rows(ctx, owner, &design->library, rows, count, out) : OUT_OF_MEMORY(ctx);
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
        search->spike_count + (search->samples->search.groups ? neighbours_found(list, search->from_library)
                                                              : search->from_library);
    const loam_spectra *listed;
    TRY(listed_spectra(ctx, &scratch, design, list, sizes[sweep->size_count - 1] - search->spike_count,
                       &listed));
    const double *query = spectrum_at(search->samples->spectra, sample);
    if (sweep->validate) {
        add_member(search, listed, nearest.row, 0, 0, work);
        query = work->rows[0];
    }
    for (size_t s = 0, position = 0; s < sweep->size_count; s++) {
        for (; position < sizes[s]; position++) {
            size_t member = position < search->spike_count ? library_size + position
                                                           : list[position - search->spike_count].row;
            if (position < found && (!sweep->validate || !same_group(design, member, nearest.row)))
                add_member(search, listed, member, position - search->spike_count, count++, work);
        }
        kept[s] = count;
        empty += count == 0;
    }

    double *out = sweep->predictions + sample * sweep->size_count * sweep->response_count;
    for (size_t i = 0; i < empty * sweep->response_count; i++) *out++ = NAN;
    if (empty == sweep->size_count) return LOAM_OK;
    pls_problem problem = {.bands = listed->grid.bands,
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
    size_t skipped = search->own.first, first = search->first + skipped;
    search_samples all = search->samples->search;
    loam_spectra own = spectra_slice(all.rows, first, search->own.end - skipped);
    TRY(search_nearest(ctx, &design->search, (search_samples){&own, all.groups ? all.groups + first : NULL},
                       search->from_library, search->held + skipped * search->from_library));
    if (!search->spike_count) return LOAM_OK;
    search_library spikes = {
        .rows.spectra = design->spikes, .measure = design->search.measure, .learned = design->search.learned};
    return search_nearest(ctx, &spikes, (search_samples){&own, NULL}, 1, search->near_spike + skipped);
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
