/* New samples against the library, and down their cores. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/statistics.h"
#include "formats/lab/join.h"
#include "loamspec/charts.h"
#include "local/search.h"
#include "model/model.h"
#include "model/working_grid.h"
#include "spectra/peaks.h"
#include "spectra/steps.h"
#include "study/charts/curves.h"

enum { LIBRARY_POINTS = 3000, FLAGGED_SHOWN = 20, SIMILAR_SHOWN = 4, DOMAIN_SHOWN = 30, FEW_BANDS = 12 };

typedef struct {
    const loam_spectra *library, *samples;
    loam_spectra *treated_library, *treated_samples;
    const char *chain;
    size_t *order, flagged; /* The samples, the worst verdicts first; so many are not ok. */
} comparison;

static loam_status treat_both(loam_context *ctx, pool *owner, const loam_model *model, comparison *both)
{
    const steps *chain;
    shelf learned = {.store = store_new(owner)};
    if (!learned.store) return OUT_OF_MEMORY(ctx);
    both->chain = option_text(model->recipe.options, "steps");
    /* A blend has several chains, so it is drawn with the usual one. */
    if (!both->chain || strcmp(both->chain, "auto") == 0) both->chain = default_steps(&both->library->grid);
    TRY(steps_parse(ctx, owner, both->chain, &chain));
    TRY(steps_fit(ctx, owner, chain, &learned, both->library, &both->treated_library));
    return steps_apply(ctx, owner, chain, &learned, both->samples, &both->treated_samples);
}

static loam_status order_by_verdict(loam_context *ctx, pool *owner, const loam_table *predictions,
                                    comparison *both)
{
    static const char *const flags[] = {"rescan", "outside", "caution"};
    const char *const *verdicts = loam_table_texts(predictions, loam_table_find(predictions, "verdict"));
    size_t count = both->samples->count, properties = predictions->rows / count, placed = 0;
    bool *taken = POOL_NEW(owner, bool, count);
    both->order = POOL_NEW(owner, size_t, count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t f = 0; verdicts && f < COUNT_OF(flags); f++)
        for (size_t row = 0; row < predictions->rows; row++) {
            if (taken[row / properties] || !verdicts[row] || strcmp(verdicts[row], flags[f]) != 0) continue;
            taken[both->order[placed++] = row / properties] = true;
        }
    both->flagged = placed;
    for (size_t sample = 0; sample < count; sample++)
        if (!taken[sample]) both->order[placed++] = sample;
    return LOAM_OK;
}

static loam_status find_similar(loam_context *ctx, const comparison *both, size_t count, size_t wanted,
                                neighbour *out)
{
    SCOPED_POOL(scratch);
    const loam_spectra *flagged = spectra_rows(&scratch, both->treated_samples, both->order, count);
    shelf learned = {.store = store_new(&scratch)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    distance measure = {.kind = DISTANCE_EUCLIDEAN};
    TRY(distance_fit(ctx, measure, &(distance_library){.spectra = both->treated_library}, &learned));
    search_library library = {.rows.spectra = both->treated_library, .measure = measure, .learned = &learned};
    return search_nearest(ctx, &library, (search_samples){flagged, NULL}, wanted, out);
}

static void put_both_curves(loam_result *result, const char *set, const loam_spectra *scanned,
                            const loam_spectra *treated, size_t row)
{
    put_curve(result_table(result, "curves"), set, scanned, row, CURVE_POINTS);
    put_curve(result_table(result, "treated-curves"), set, treated, row, CURVE_POINTS);
}

static loam_status put_likeness(loam_context *ctx, const comparison *both, loam_result *result)
{
    size_t count = min_size(both->flagged, FLAGGED_SHOWN);
    size_t wanted = min_size(both->library->count, SIMILAR_SHOWN);
    neighbour similar[FLAGGED_SHOWN * SIMILAR_SHOWN];
    loam_table *likeness = result_table(result, "likeness");
    if (count) TRY(find_similar(ctx, both, count, wanted, similar));
    for (size_t i = 0; i < count * wanted; i++) {
        size_t sample = both->order[i / wanted], earlier = 0;
        table_put_text(likeness, i, "sample_id", both->samples->ids[sample]);
        table_put_text(likeness, i, "neighbour_id", both->library->ids[similar[i].row]);
        if (i % wanted == 0) put_both_curves(result, "new", both->samples, both->treated_samples, sample);
        while (similar[earlier].row != similar[i].row) earlier++;
        if (earlier == i)
            put_both_curves(result, "library", both->library, both->treated_library, similar[i].row);
    }
    return LOAM_OK;
}

static loam_status put_domain(loam_context *ctx, const comparison *both, loam_result *result)
{
    SCOPED_POOL(scratch);
    const loam_spectra *library = both->treated_library;
    size_t bands = library->grid.bands, stride = stride_for(bands, CURVE_POINTS);
    double *least = pool_copy(&scratch, library->values, bands, sizeof(double));
    double *greatest = pool_copy(&scratch, library->values, bands, sizeof(double));
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t row = 1; row < library->count; row++)
        for (size_t band = 0; band < bands; band += stride) {
            least[band] = fmin(least[band], spectrum_at(library, row)[band]);
            greatest[band] = fmax(greatest[band], spectrum_at(library, row)[band]);
        }
    loam_table *table = result_table(result, "domain");
    for (size_t band = 0, row = 0; band < bands; band += stride, row++) {
        double position = library->grid.axis[band];
        table_put_number(table, row, "position", position);
        table_put_number(table, row, "least", least[band]);
        table_put_number(table, row, "greatest", greatest[band]);
        if (bands <= FEW_BANDS)
            table_put_text(table, row, "band", band_name(&scratch, both->chain, position));
    }
    size_t count = both->samples->count;
    for (size_t i = 0; i < count; i += stride_for(count, DOMAIN_SHOWN))
        put_curve(result_table(result, "domain-curves"), "new", both->treated_samples, both->order[i],
                  CURVE_POINTS);
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

loam_status loam_chart_predictions(loam_context *ctx, const loam_model *model, const loam_result *predicted,
                                   loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    comparison both = {.library = model->library.spectra};
    TRY(kept_spectra(ctx, predicted, "predictions", "loam_predict", &both.samples));
    if (both.samples->grid.bands != both.library->grid.bands)
        return FAIL(ctx, LOAM_ERROR_USAGE, "these predictions are from another model");
    loam_result *result = result_new(&scratch);
    spectral_map map;
    TRY(treat_both(ctx, &scratch, model, &both));
    TRY(order_by_verdict(ctx, &scratch, loam_result_find(predicted, "predictions"), &both));
    TRY(map_fit(ctx, &scratch, both.treated_library, result, &map));
    TRY(map_put(ctx, &map, "library", both.treated_library, LIBRARY_POINTS, result));
    TRY(map_put(ctx, &map, "new", both.treated_samples, SIZE_MAX, result));
    TRY(put_likeness(ctx, &both, result));
    TRY(put_domain(ctx, &both, result));
    put_axis(result, &both.library->grid);
    return result_finish(ctx, &scratch, result, out);
}

loam_status loam_chart_cores(loam_context *ctx, const loam_result *predicted, const loam_source *source,
                             const loam_table *sheet, loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    const loam_spectra *spectra;
    TRY(kept_spectra(ctx, predicted, "predictions", "loam_predict", &spectra));
    const char *depths[2], *core = "core";
    size_t count = 0;
    for (size_t c = 0; c < sheet->column_count; c++) {
        const char *name = sheet->columns[c].name;
        if (strcasecmp(name, "core") == 0) core = name;
        if (strncasecmp(name, "depth", strlen("depth")) == 0 && count++ < 2) depths[count - 1] = name;
    }
    if (count < 1 || count > 2)
        return FAIL(
            ctx, LOAM_ERROR_INPUT,
            "%s has %zu columns of depths; give one, such as depth_cm, or two, such as depth_upper_cm "
            "and depth_lower_cm",
            sheet->name, count);
    lab_values joined;
    lab_request request = {.sheets = &sheet,
                           .sheet_count = 1,
                           .properties = depths,
                           .property_count = count,
                           .labels = &core,
                           .label_count = 1};
    TRY(lab_join(ctx, &scratch, source, spectra, &request, &joined));
    loam_result *result = result_new(&scratch);
    loam_table *table = result_table(result, "cores");
    for (size_t sample = 0; sample < spectra->count; sample++) {
        double depth = (joined.values[0][sample] + joined.values[count - 1][sample]) / 2;
        if (isnan(depth) || !joined.labels[0][sample]) continue;
        size_t row = table_next_row(table);
        table_put_text(table, row, "sample_id", spectra->ids[sample]);
        table_put_text(table, row, "core", joined.labels[0][sample]);
        table_put_number(table, row, "depth", depth);
        table_put_text(table, row, "column", depths[0]);
    }
    if (table_next_row(table) < spectra->count)
        note(ctx, "%zu of %zu samples lack a core or a depth, and are left out of the profiles",
             spectra->count - table_next_row(table), spectra->count);
    return result_finish(ctx, &scratch, result, out);
}
