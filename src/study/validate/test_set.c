#include "study/validate/test_set.h"

#include <math.h>
#include <string.h>

#include "base/name_index.h"
#include "spectra/quality/screen.h"
#include "study/validate/sampling.h"

/* Copies of one scan differ by no more than this when they are saved with fewer digits. */
static const double same_absorbance = 1e-3;

loam_status test_set_load(loam_context *ctx, pool *owner, const soil_library *library, gather_request request,
                          const library_inputs *inputs, soil_library *out)
{
    request.grid = library->spectra->grid;
    request.library = library->spectra;
    soil_library all = {
        .property_count = library->property_count, .names = library->names, .units = library->units};
    TRY(screened_gather(ctx, owner, inputs->source, &request, NULL, &all.spectra));

    lab_values joined;
    TRY(lab_join(ctx, owner, inputs->source, all.spectra,
                 &(lab_request){.sheets = inputs->sheets,
                                .sheet_count = inputs->sheet_count,
                                .properties = library->names,
                                .property_count = library->property_count,
                                .labels = inputs->labels,
                                .label_count = inputs->label_count},
                 &joined));
    for (size_t p = 0; p < library->property_count; p++)
        if (*joined.units[p] && *library->units[p] && strcmp(joined.units[p], library->units[p]) != 0)
            return FAIL(ctx, LOAM_ERROR_INPUT, "%s is in %s in the library, but in %s in the test set",
                        library->names[p], library->units[p], joined.units[p]);
    all.values = joined.values;
    all.labels = joined.labels;
    all.label_count = inputs->label_count;
    all.groups = POOL_NEW(owner, const char *, all.spectra->count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    TRY(library_measured(ctx, owner, &all, out));
    /* The result keeps these spectra, so they cannot stay a view. */
    if (!(out->spectra = spectra_rows(owner, out->spectra, NULL, out->spectra->count)))
        return OUT_OF_MEMORY(ctx);
    if (out->spectra->count) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "no test sample has a measured value; at least 1 is needed");
}

/* Two libraries may both number their soils from 1, so a shared id needs a shared value or scan too. */
static bool is_same_soil(const soil_library *library, size_t row, const soil_library *test, size_t namesake)
{
    for (size_t p = 0; p < library->property_count; p++)
        if (library->values[p][row] == test->values[p][namesake]) return true;
    const double *own = spectrum_at(library->spectra, row), *other = spectrum_at(test->spectra, namesake);
    for (size_t band = 0; band < library->spectra->grid.bands; band++)
        if (fabs(own[band] - other[band]) > same_absorbance) return false;
    return true;
}

loam_status test_set_exclude(loam_context *ctx, const soil_library *library, const soil_library *test,
                             bool *training)
{
    SCOPED_POOL(scratch);
    name_index ids = {.owner = &scratch};
    for (size_t row = 0; row < test->spectra->count; row++) name_index_add(&ids, test->spectra->ids[row]);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    size_t shared = 0, namesakes = 0;
    for (size_t row = 0; row < library->spectra->count; row++) {
        size_t twin = name_index_find(&ids, library->spectra->ids[row]);
        training[row] = twin == NOT_FOUND || !is_same_soil(library, row, test, twin);
        shared += !training[row];
        namesakes += twin != NOT_FOUND && training[row];
    }
    if (shared == library->spectra->count)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "every library sample is also a test sample; to cross-validate, leave out --test");
    if (shared)
        note(ctx, "%zu test sample%s also in the library, and not trained on", shared,
             shared == 1 ? " is" : "s are");
    if (namesakes)
        note(ctx,
             "the library has %zu of the test ids with other scans and values; they count as other soils, "
             "and are trained on",
             namesakes);
    return LOAM_OK;
}
