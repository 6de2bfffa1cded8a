#include "study/select/space.h"

#include "base/statistics.h"
#include "linear/pca.h"
#include "study/inputs.h"

/* Spectra that need more components than this for the share are mostly noise. */
enum { MOST_COMPONENTS = 100 };
static const double kept_variance = 0.99;

enum { CHUNK_VALUES = 1 << 16, LEAST_CHUNK = 32 };

static loam_status fit_components(loam_context *ctx, pool *owner, const loam_spectra *treated, size_t most,
                                  pca *out)
{
    SCOPED_POOL(scratch);
    const loam_spectra *used = treated;
    if (treated->count > MOST_EXACT) {
        const size_t *rows = study_sample(&scratch, 0, treated->count, MOST_EXACT);
        if (!rows || !(used = spectra_rows(&scratch, treated, rows, MOST_EXACT))) return OUT_OF_MEMORY(ctx);
        note(ctx, "the principal components are those of a random %d of the %zu samples", MOST_EXACT,
             treated->count);
    }
    return pca_fit(ctx, owner, used->values, used->count, used->grid.bands, most, out);
}

/* Scores over their sd, as spectra with a band per component. */
static loam_status scaled_scores(loam_context *ctx, pool *owner, const loam_spectra *treated, size_t wanted,
                                 const loam_spectra **out)
{
    SCOPED_POOL(scratch);
    pca model;
    TRY(fit_components(ctx, &scratch, treated, wanted ? wanted : MOST_COMPONENTS, &model));
    if (model.components < wanted)
        note(ctx, "the spectra have only %zu principal component%s", model.components,
             plural(model.components));
    if (!wanted) {
        double held = 0;
        for (; wanted < model.components && held < kept_variance * model.total_variance; wanted++)
            held += model.sd[wanted] * model.sd[wanted];
        model.components = wanted;
    }

    /* Identical spectra have no components, and all get the one score 0. */
    size_t bands = model.components ? model.components : 1;
    double *axis = POOL_NEW(&scratch, double, bands);
    for (size_t c = 0; axis && c < bands; c++) axis[c] = (double)(c + 1);
    loam_spectra *scores =
        axis ? spectra_like(owner, treated, &(spectral_grid){.bands = bands, .axis = axis}) : NULL;
    if (!scores) return OUT_OF_MEMORY(ctx);
    TRY(pca_scores(ctx, &model, treated->values, treated->count, scores->values));
    for (size_t row = 0; row < scores->count; row++)
        for (size_t c = 0; c < model.components; c++) spectrum_at(scores, row)[c] /= model.sd[c];
    *out = scores;
    return LOAM_OK;
}

static loam_status list_members(loam_context *ctx, pool *owner, const char *const *names, sample_space *space)
{
    size_t count = space->rows->count;
    if (!names) names = POOL_NEW(owner, const char *, count);
    space->groups = names ? number_groups(owner, names, count, &space->group_count) : NULL;
    size_t *start = space->member_start = POOL_NEW(owner, size_t, count + 2);
    space->members = POOL_NEW(owner, size_t, count);
    if (!space->groups || !start || !space->members) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < count; row++) start[space->groups[row] + 2]++;
    for (size_t g = 0; g < space->group_count; g++) start[g + 2] += start[g + 1];
    for (size_t row = 0; row < count; row++) space->members[start[space->groups[row] + 1]++] = row;
    return LOAM_OK;
}

loam_status space_new(loam_context *ctx, pool *owner, const loam_spectra *treated, distance measure,
                      const char *const *groups, sample_space *out)
{
    *out = (sample_space){.rows = treated, .measure = measure, .learned = {.store = store_new(owner)}};
    if (!out->learned.store) return OUT_OF_MEMORY(ctx);
    if (measure.kind == DISTANCE_PCA) {
        TRY(scaled_scores(ctx, owner, treated, measure.size, &out->rows));
        out->measure = (distance){.kind = DISTANCE_EUCLIDEAN};
    }
    TRY(distance_fit(ctx, out->measure, &(distance_library){.spectra = out->rows}, &out->learned));
    return list_members(ctx, owner, groups, out);
}

size_t space_chunk(const sample_space *space)
{
    return round_up(1 + CHUNK_VALUES / space->rows->grid.bands, LEAST_CHUNK);
}

loam_status space_points(loam_context *ctx, pool *owner, const sample_space *space, const size_t *rows,
                         size_t count, const points **out)
{
    SCOPED_POOL(scratch);
    const loam_spectra *chosen = spectra_pick(&scratch, space->rows, rows, count);
    if (!chosen) return OUT_OF_MEMORY(ctx);
    return points_new(ctx, owner, space->measure, &space->learned, chosen, out);
}

void selection_take(const sample_space *space, size_t row, bool *taken, selection *chosen)
{
    if (taken[row]) return;
    taken[row] = true;
    chosen->rows[chosen->count++] = row;
    size_t group = space->groups[row];
    for (size_t m = space->member_start[group]; m < space->member_start[group + 1]; m++) {
        if (taken[space->members[m]]) continue;
        taken[space->members[m]] = true;
        chosen->rows[chosen->count++] = space->members[m];
    }
}
