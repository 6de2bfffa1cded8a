#include "formats/lab/merging.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/statistics.h"

enum { LONGEST_UNIT = 32, LEAST_COMPARED_VALUES = 3 };

/* Two regions' median carbon seldom differs fourfold; % against g/kg makes it tenfold. */
static const double SUSPECT_RATIO = 4;

/* "g kg-1" and "g/kg" both become "gkg". */
static void plain_spelling(const char *unit, char plain[LONGEST_UNIT + 3])
{
    size_t length = 0;
    plain[length++] = '|';
    for (; *unit && length <= LONGEST_UNIT; unit++)
        if (unit[0] == '-' && unit[1] == '1')
            unit++;
        else if (isalnum((unsigned char)*unit) || *unit == '%')
            plain[length++] = (char)tolower((unsigned char)*unit);
    plain[length++] = '|';
    plain[length] = '\0';
}

/* How many mg/kg the unit is, or 0 if it is no share of mass. */
static double in_mg_per_kg(const char *plain)
{
    if (strstr("|%|pct|percent|g100g|wt%|%ww|", plain)) return 1e4;
    if (strstr("|gkg|mgg|", plain)) return 1e3;
    return strstr("|mgkg|ppm|", plain) ? 1 : 0;
}

static loam_status convert(loam_context *ctx, const char *property, const sheet_values *model,
                           sheet_values *part)
{
    char from[LONGEST_UNIT + 3], to[LONGEST_UNIT + 3];
    plain_spelling(part->unit, from);
    plain_spelling(model->unit, to);
    bool are_charges = strstr("|cmolckg|cmolkg|meq100g|", from) && strstr("|cmolckg|cmolkg|meq100g|", to);
    if (strcmp(from, to) == 0 || are_charges) return LOAM_OK;
    if (in_mg_per_kg(from) == 0 || in_mg_per_kg(to) == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT, "%s is in %s in %s, but in %s in %s; convert one of them",
                    property, model->unit, model->sheet, part->unit, part->sheet);
    if (in_mg_per_kg(from) == in_mg_per_kg(to)) return LOAM_OK;
    for (size_t row = 0; row < part->count; row++)
        part->values[row] = part->values[row] * in_mg_per_kg(from) / in_mg_per_kg(to);
    note(ctx, "%s: converted %s from %s to %s", part->sheet, property, part->unit, model->unit);
    return LOAM_OK;
}

/* NaN for too few values. */
static double median_of(pool *scratch, const sheet_values *part)
{
    double *sorted = POOL_NEW(scratch, double, part->count);
    size_t count = 0;
    for (size_t row = 0; sorted && row < part->count; row++)
        if (part->values[row] > 0) sorted[count++] = part->values[row];
    if (count < LEAST_COMPARED_VALUES) return NAN;
    sort_numbers(sorted, count);
    return quantile_of_sorted(sorted, count, 0.5);
}

loam_status merge_units(loam_context *ctx, const char *property, sheet_values *parts, size_t count,
                        const char **unit)
{
    const sheet_values *model = NULL;
    for (size_t s = 0; s < count; s++) {
        if (parts[s].count == 0 || !*parts[s].unit) continue;
        if (model)
            TRY(convert(ctx, property, model, &parts[s]));
        else
            model = &parts[s];
    }
    *unit = model ? model->unit : "";

    SCOPED_POOL(scratch);
    size_t lowest = 0, highest = 0;
    double low = INFINITY, high = 0;
    for (size_t s = 0; count > 1 && s < count; s++) {
        double median = median_of(&scratch, &parts[s]);
        if (median < low) low = median, lowest = s;
        if (median > high) high = median, highest = s;
    }
    if (high > SUSPECT_RATIO * low)
        note(ctx,
             "check the units of %s: its median is %.3g in %s but %.3g in %s, %.0f times as much, as if one "
             "were in %% and the other in g/kg",
             property, low, parts[lowest].sheet, high, parts[highest].sheet, high / low);
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}
