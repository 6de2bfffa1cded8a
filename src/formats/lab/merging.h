/* One property from several sheets, which may give it in different units. */
#ifndef LOAM_FORMATS_LAB_MERGING_H
#define LOAM_FORMATS_LAB_MERGING_H

#include "base/context.h"

typedef struct {
    const char *sheet, *unit;
    double *values; /* NaN for a gap. */
    size_t count;   /* 0 for a sheet without the property. */
} sheet_values;

/* Converts to the first stated unit where both are shares of mass, refuses other clashes, and points out
 * unstated units that look like % against g/kg. */
loam_status merge_units(loam_context *ctx, const char *property, sheet_values *parts, size_t count,
                        const char **unit);

#endif
