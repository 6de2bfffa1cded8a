/* What the chart tables share: thinned curves, maps of principal components, and copied rows. */
#ifndef LOAM_STUDY_CHARTS_CURVES_H
#define LOAM_STUDY_CHARTS_CURVES_H

#include "base/statistics.h"
#include "base/table.h"
#include "linear/pca.h"
#include "spectra/spectra.h"

/* About as many points as a chart is wide. */
enum { CURVE_POINTS = 450 };

/* The spectra that `result` kept, or an error that names the function whose result is wanted. */
loam_status kept_spectra(loam_context *ctx, const loam_result *result, const char *table, const char *maker,
                         const loam_spectra **out);

/* The table "axis": the unit and the signal. */
void put_axis(loam_result *result, const spectral_grid *grid);

/* Appends a spectrum as at most `points` rows of `set`, `sample_id`, `position` and `value`. */
void put_curve(loam_table *table, const char *set, const loam_spectra *spectra, size_t row, size_t points);

/* Two principal components, from a part of the bands and, of a large set, a part of the rows. */
typedef struct {
    size_t band_stride;
    pca components;
} spectral_map;

/* Also puts the table "variance". */
loam_status map_fit(loam_context *ctx, pool *owner, const loam_spectra *spectra, loam_result *result,
                    spectral_map *out);

/* Appends at most `most` of the spectra to the table "map". */
loam_status map_put(loam_context *ctx, const spectral_map *map, const char *set, const loam_spectra *spectra,
                    size_t most, loam_result *result);

/* Copies a row's cells in those of the columns, ending with NULL, that `from` has. */
void copy_columns(const loam_table *from, size_t from_row, const char *const *columns, loam_table *to,
                  size_t to_row);

#endif
