#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "model/file/format.h"

static void add_text(XXH3_state_t *hash, const char *text)
{
    if (!text) text = "";
    XXH3_64bits_update(hash, text, strlen(text) + 1);
}

loam_status model_checksum(loam_context *ctx, const loam_model *model, loam_options options,
                           const matrix_list *list, char out[CHECKSUM_SIZE])
{
    XXH3_state_t *hash = XXH3_createState();
    if (!hash) return OUT_OF_MEMORY(ctx);
    XXH3_64bits_reset(hash);
    const soil_library *library = &model->library;
    const loam_spectra *spectra = library->spectra;

    add_text(hash, axis_unit_name(spectra->grid.unit));
    for (; *options; options++) add_text(hash, *options);
    for (size_t p = 0; p < library->property_count; p++) {
        const soil_property *property = &model->properties[p];
        add_text(hash, property->name);
        add_text(hash, property->unit);
        add_text(hash, transform_name(property->transform));
        /* SQLite reads -0 back as 0; adding 0 makes them one. */
        double numbers[] = {property->offset + 0.0, property->low + 0.0, property->high + 0.0};
        XXH3_64bits_update(hash, numbers, sizeof numbers);
    }
    for (size_t row = 0; row < spectra->count; row++) {
        add_text(hash, spectra->ids[row]);
        add_text(hash, library->groups[row]);
    }
    for (const stored_matrix *matrix = list->matrices; matrix < list->matrices + list->count; matrix++) {
        add_text(hash, matrix->name);
        XXH3_64bits_update(hash, (uint64_t[]){matrix->rows, matrix->columns}, 2 * sizeof(uint64_t));
    }
    XXH3_64bits_update(hash, list->hashes, list->chunk_count * sizeof *list->hashes);
    snprintf(out, CHECKSUM_SIZE, "%016" PRIx64, XXH3_64bits_digest(hash));
    XXH3_freeState(hash);
    return LOAM_OK;
}
