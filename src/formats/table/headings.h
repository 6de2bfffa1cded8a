/* What the headings of a table mean: bands, ids and units. */
#ifndef LOAM_FORMATS_TABLE_HEADINGS_H
#define LOAM_FORMATS_TABLE_HEADINGS_H

#include "formats/text/records.h"
#include "spectra/spectra.h"

/* The unit or signal that a heading's words name, if any. */
loam_axis_unit unit_in_words(const char *text);
loam_signal signal_in_words(const char *text);

bool names_positions(const char *heading);

/* Whether a label, less a closing colon or point, is one of `words`, which are written "|a|b|". */
bool is_listed(const char *label, const char *words);

/* The position in a band's label, such as "X4000", "spc.400" or "1,002". */
bool label_position(const char *label, double *position);

/* Columns whose labels differ only in their number. */
typedef struct {
    const char *name; /* The label with * for the number. */
    spectral_grid grid;
    size_t *columns;     /* Of each band. */
    bool was_sorted;     /* The labels were out of order. */
    const char **strays; /* Labels of the same form that are no bands (strays.h). */
    size_t stray_count;
} band_family;

/* Every family that can be a spectrum, the largest first. Bands keep the table's order if that rises or
 * falls, and are sorted otherwise; two may share a position. */
loam_status find_band_families(loam_context *ctx, pool *owner, const cell_list *header, band_family **out,
                               size_t *count);

/* How surely a heading names the samples' ids: 0 for not at all. */
int id_heading_rank(const char *heading);

/* The unit that ends a name such as "carbon_g_kg" or "Clay (%)", or "". NULL if memory runs out. */
const char *unit_in_name(pool *owner, const char *name);

/* Whether a cell reads as a unit, such as "%" or "g/kg". */
bool is_unit_cell(const char *cell);

/* The unit in a cell of a row of units, without brackets; NULL if there is none. */
const char *unit_in_cell(pool *owner, const char *cell);

#endif
