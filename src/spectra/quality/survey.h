/* What one scan in absorbance shows by itself, at the resolution it was stored in. docs/checking.md gives
 * the limits and how often they are passed. */
#ifndef LOAM_SPECTRA_QUALITY_SURVEY_H
#define LOAM_SPECTRA_QUALITY_SURVEY_H

#include <stdint.h>

#include "spectra/spectra.h"

/* A scan is given the first of these that it has. */
typedef enum {
    FAULT_NONE,
    FAULT_SATURATED,
    FAULT_FLAT,
    FAULT_INVERTED,
    FAULT_NOISY,
    FAULT_CO2,
    FAULT_WATER_VAPOUR,
    FAULT_DISAGREES,
    FAULT_DUPLICATE,
    FAULT_KINDS
} scan_fault;

/* Bit f stands for fault f. */
typedef unsigned fault_set;

typedef enum { REGION_NONE, REGION_MID, REGION_NEAR } scan_region;

enum { PROFILE_PARTS = 100 };

typedef struct {
    scan_region region; /* Without one, only the fingerprint is set. */
    fault_set faults;
    uint64_t fingerprint;
    /* In absorbance, but for the share `saturated`; NaN where the axis cannot show it. */
    double level, relief, saturated, noise, co2, water_vapour;
    /* For comparing replicates: the means of fixed parts of the region, NaN where they are not to be used,
     * and the variance that noise gives one of them. */
    float profile[PROFILE_PARTS];
    double profile_variance;
} scan_survey;

typedef struct survey_plan survey_plan;

/* For the bands from `first` to `end` of a grid; NULL if memory runs out. */
const survey_plan *survey_plan_new(pool *owner, const spectral_grid *grid, size_t first, size_t end);

/* A value that is not finite counts as no light at all. */
void survey_scan(const loam_context *ctx, const survey_plan *plan, const double *values, scan_survey *out);

/* The most that a sound scan may have of FAULT_NOISY, FAULT_CO2 or FAULT_WATER_VAPOUR. */
double survey_limit(const scan_survey *survey, scan_fault fault);

#endif
