#include "study/charts/curves.h"

#include "study/validate/figures.h"

/* Enough for the first two components, and quick whatever the library's size. */
enum { MAP_ROWS = 3000, MAP_BANDS = 350, MAP_COMPONENTS = 2 };

loam_status kept_spectra(loam_context *ctx, const loam_result *result, const char *table, const char *maker,
                         const loam_spectra **out)
{
    *out = result_spectra(result);
    if (*out && loam_result_find(result, table)) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "these charts need the result of %s", maker);
}

void put_axis(loam_result *result, const spectral_grid *grid)
{
    loam_table *table = result_table(result, "axis");
    table_put_text(table, 0, "unit", axis_unit_name(grid->unit));
    table_put_text(table, 0, "signal", signal_name(grid->signal));
}

void put_curve(loam_table *table, const char *set, const loam_spectra *spectra, size_t row, size_t points)
{
    const spectral_grid *grid = &spectra->grid;
    for (size_t band = 0; band < grid->bands; band += stride_for(grid->bands, points)) {
        size_t at = table_next_row(table);
        table_put_text(table, at, "set", set);
        table_put_text(table, at, "sample_id", spectra->ids[row]);
        table_put_number(table, at, "position", grid->axis[band]);
        table_put_number(table, at, "value", spectrum_at(spectra, row)[band]);
    }
}

static size_t thinned_count(size_t count, size_t stride)
{
    return (count + stride - 1) / stride;
}

/* NULL if memory runs out. */
static double *thinned(pool *owner, const loam_spectra *spectra, size_t row_stride, size_t band_stride)
{
    size_t bands = spectra->grid.bands, filled = 0;
    double *values = POOL_NEW(owner, double,
                              thinned_count(spectra->count, row_stride) * thinned_count(bands, band_stride));
    for (size_t row = 0; values && row < spectra->count; row += row_stride)
        for (size_t band = 0; band < bands; band += band_stride)
            values[filled++] = spectrum_at(spectra, row)[band];
    return values;
}

loam_status map_fit(loam_context *ctx, pool *owner, const loam_spectra *spectra, loam_result *result,
                    spectral_map *out)
{
    SCOPED_POOL(scratch);
    size_t row_stride = stride_for(spectra->count, MAP_ROWS);
    out->band_stride = stride_for(spectra->grid.bands, MAP_BANDS);
    const double *values = thinned(&scratch, spectra, row_stride, out->band_stride);
    if (!values) return OUT_OF_MEMORY(ctx);
    const pca *found = &out->components;
    TRY(pca_fit(ctx, owner, values, thinned_count(spectra->count, row_stride),
                thinned_count(spectra->grid.bands, out->band_stride), MAP_COMPONENTS, &out->components));
    loam_table *table = result_table(result, "variance");
    for (size_t c = 0; c < found->components; c++) {
        table_put_number(table, c, "component", (double)(c + 1));
        table_put_number(table, c, "variance_share", found->sd[c] * found->sd[c] / found->total_variance);
    }
    return LOAM_OK;
}

loam_status map_put(loam_context *ctx, const spectral_map *map, const char *set, const loam_spectra *spectra,
                    size_t most, loam_result *result)
{
    SCOPED_POOL(scratch);
    size_t stride = stride_for(spectra->count, most), count = thinned_count(spectra->count, stride);
    size_t components = map->components.components;
    const double *values = thinned(&scratch, spectra, stride, map->band_stride);
    double *scores = POOL_MATRIX(&scratch, double, count, MAP_COMPONENTS);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    if (components) TRY(pca_scores(ctx, &map->components, values, count, scores));
    loam_table *table = result_table(result, "map");
    for (size_t i = 0; i < count; i++) {
        size_t row = table_next_row(table);
        table_put_text(table, row, "set", set);
        table_put_text(table, row, "sample_id", spectra->ids[i * stride]);
        table_put_number(table, row, "pc1", scores[i * components]);
        table_put_number(table, row, "pc2", components > 1 ? scores[i * components + 1] : 0);
    }
    return LOAM_OK;
}

void copy_columns(const loam_table *from, size_t from_row, const char *const *columns, loam_table *to,
                  size_t to_row)
{
    for (; *columns; columns++) {
        size_t column = loam_table_find(from, *columns);
        if (column < from->column_count) copy_cell(from, from_row, column, to, to_row);
    }
}
