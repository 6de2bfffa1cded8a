/* Spectra on one grid, before any step but a leading `resample`, joined to their laboratory values. */
#ifndef LOAM_MODEL_LIBRARY_H
#define LOAM_MODEL_LIBRARY_H

#include "base/table.h"
#include "formats/lab/join.h"
#include "model/recipe.h"
#include "spectra/quality/screen.h"

/* Holds the samples with a value for some property; with --scale-on all, every spectrum given. */
typedef struct {
    loam_spectra *spectra;
    size_t property_count;
    const char **names, **units;
    double **values;     /* [property][row]; NaN for a gap. */
    const char **groups; /* [row]; NULL for a sample that is a group by itself. */
    size_t label_count;
    const char ***labels; /* [label][row]: other columns of the sheet, as lab_values has them. */
} soil_library;

typedef struct {
    loam_source *source;
    const loam_table *const *sheets;
    size_t sheet_count;
    const char *const *labels; /* Columns to carry along, such as regions or folds. */
    size_t label_count;
} library_inputs;

loam_status library_load(loam_context *ctx, pool *owner, const model_recipe *recipe,
                         const library_inputs *inputs, soil_library *out);

/* library_load in two halves, for a caller that wants only some of the samples in memory. */
typedef struct {
    soil_library outline; /* Every sample, measured or not; the spectra have no values. */
    screened_library screened;
} pending_library;

/* The scans wait in `scratch`: `held_bytes` of them in memory, and the rest in a temporary file. */
loam_status library_read(loam_context *ctx, pool *owner, pool *scratch, const model_recipe *recipe,
                         const library_inputs *inputs, size_t held_bytes, pending_library *out);

/* These rows of the outline, which must rise. It can be called once, with the same `owner`. */
loam_status library_fill(loam_context *ctx, pool *owner, const pending_library *from, const size_t *rows,
                         size_t count, soil_library *out);

bool has_any_value(const soil_library *library, size_t row);
bool has_every_value(const soil_library *library, size_t row);

/* If the method needs every property of a sample, takes the values of those with a gap. */
void library_complete_rows(loam_context *ctx, const model_recipe *recipe, soil_library *library);

bool inputs_have_column(const library_inputs *inputs, const char *name);

/* lab_join for the library's properties, converted to its units, whatever `request` has for properties. One
 * that the sheets lack is all gaps, and its unit is NULL; lacking every one is an error. */
loam_status library_join_more(loam_context *ctx, pool *owner, const soil_library *library,
                              loam_source *source, const loam_spectra *spectra, lab_request request,
                              lab_values *out);

/* These rows, in this order. The spectra (see spectra_pick) and the text are borrowed. `out` may be `from`.
 */
loam_status library_rows(loam_context *ctx, pool *owner, const soil_library *from, const size_t *rows,
                         size_t count, soil_library *out);

/* Numbers the groups from 0 in order of appearance; a NULL name gets a number to itself.
 * NULL if memory runs out. */
size_t *number_groups(pool *owner, const char *const *names, size_t count, size_t *group_count);

#endif
