/* Joining laboratory sheets to spectra by id. */
#ifndef LOAM_FORMATS_LAB_JOIN_H
#define LOAM_FORMATS_LAB_JOIN_H

#include "base/table.h"
#include "spectra/spectra.h"

typedef struct {
    const loam_table *const *sheets; /* With none, the other columns of the source's own tables serve. */
    size_t sheet_count;
    const char *const *properties; /* Columns read as numbers. Each must be in at least one sheet. */
    size_t property_count;
    const char *const *labels; /* Columns read as text: groups, regions, folds. */
    size_t label_count;
    const char *const *conditions; /* "COLUMN=VALUE" or "COLUMN!=VALUE"; other rows are left out. */
    size_t condition_count;
    bool few_expected; /* As for spikes: spectra that the sheets lack are not worth a note. */
} lab_request;

/* Every array has an entry per spectrum, in the spectra's order. */
typedef struct {
    bool *matched;        /* A sheet has a row for it that meets the conditions. */
    double **values;      /* [property][spectrum]; NaN for a gap or no match. */
    const char **units;   /* [property]; "" if neither the sheet nor the column's name tells. */
    const char ***labels; /* [label][spectrum]; NULL for an empty cell or no match. */
} lab_values;

/* Notes sum up the join and list unmatched ids on both sides; no id in common is an error.
 * `spectra` were gathered from `source`. */
loam_status lab_join(loam_context *ctx, pool *owner, const loam_source *source, const loam_spectra *spectra,
                     const lab_request *request, lab_values *out);

#endif
