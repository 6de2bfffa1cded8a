/* The headings of a table that lies in a host language's memory. */
#include <math.h>

#include "formats/table/headings.h"
#include "loamspec/files.h"

/* Weaker headings, such as "name" or "site_id", need a look at the cells. */
enum { SURE_ID_RANK = 3 };

loam_status loam_find_bands(loam_context *ctx, const char *const *headings, size_t count, double *positions,
                            loam_layout *out)
{
    SCOPED_POOL(scratch);
    band_family *families;
    size_t family_count;
    cell_list header = {.cells = (const char **)headings, .count = count};
    TRY(find_band_families(ctx, &scratch, &header, &families, &family_count));
    if (family_count > 1)
        return FAIL(ctx, LOAM_ERROR_INPUT, "the table has bands named both %s and %s; leave one set out",
                    families[0].name, families[1].name);

    spectral_grid grid = family_count ? families->grid : (spectral_grid){0};
    *out = (loam_layout){.bands = grid.bands, .id_column = count, .unit = grid.unit, .signal = grid.signal};
    for (size_t c = 0; c < count; c++) positions[c] = NAN;
    for (size_t b = 0; b < grid.bands; b++) positions[families->columns[b]] = grid.axis[b];
    int best = SURE_ID_RANK - 1;
    for (size_t c = 0; c < count; c++) {
        int rank = isnan(positions[c]) ? id_heading_rank(headings[c]) : 0;
        if (rank > best) best = rank, out->id_column = c;
    }
    return LOAM_OK;
}
