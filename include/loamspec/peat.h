/** @file Peaks of mid-infrared spectra, and what Bayesian models ("method=bayes") offer beyond model.h.
 *  docs/peat.md lists the columns of each table. */
#ifndef LOAMSPEC_PEAT_H
#define LOAMSPEC_PEAT_H

#include "model.h"

LOAM_API const loam_option_info *loam_peaks_options(void);

/** Finds the peaks and troughs of Hodgkins and others (2018) in spectra that cover 650 to 4000 cm-1.
 *  The table "peaks" has eight rows per sample, and "flags" has one. */
LOAM_API loam_status loam_peaks(loam_context *ctx, loam_source *source, loam_options options,
                                loam_result **out);

/** Compares Bayesian models by their leave-one-out log predictive density. The table "comparison" has a
 *  row per model and property, with its difference from the best of the same property and samples;
 *  "pointwise" has a row per sample of each.
 *  @param names  One per model, for the column `model`. */
LOAM_API loam_status loam_compare(loam_context *ctx, const loam_model *const *models,
                                  const char *const *names, size_t count, loam_result **out);

/** The table "draws" of a Bayesian model: `.chain`, `.iteration`, `.draw` and a column per variable.
 *  @param source  NULL for the parameters; else the variables are these samples' predicted values. */
LOAM_API loam_status loam_draws(loam_context *ctx, const loam_model *model, loam_source *source,
                                loam_result **out);

#endif
