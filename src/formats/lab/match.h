/* Finding a sheet's column of ids, and the spectrum that each row belongs to. */
#ifndef LOAM_FORMATS_LAB_MATCH_H
#define LOAM_FORMATS_LAB_MATCH_H

#include "base/name_index.h"
#include "spectra/source.h"

typedef struct {
    const loam_table *sheet;
    size_t id_column;
    const char **ids; /* [row]; NULL for an empty cell. */
    size_t *spectrum; /* [row]; NOT_FOUND for none. */
    size_t matches;
} sheet_match;

/* `spectra_ids` numbers the spectra in their order. `is_own` marks a table of the source itself. */
loam_status match_sheet(loam_context *ctx, pool *owner, const loam_source *source,
                        const name_index *spectra_ids, const loam_table *sheet, bool is_own,
                        sheet_match *out);

#endif
