/** @file Checking scans. loam_predict runs the same checks before it averages replicates. */
#ifndef LOAMSPEC_QUALITY_H
#define LOAMSPEC_QUALITY_H

#include "spectra.h"
#include "table.h"

LOAM_API const loam_option_info *loam_check_options(void);

/** Finds saturated, flat, inverted and noisy scans, strong CO2 and water vapour, duplicates, and replicates
 *  that disagree. The table "rescan" has a row per faulty scan, and "scans" the figures of every scan in
 * input order; docs/checking.md lists their columns. Linear in the scans. */
LOAM_API loam_status loam_check(loam_context *ctx, loam_source *source, loam_options options,
                                loam_result **out);

#endif
