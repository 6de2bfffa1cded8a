/* What residuals can be coloured by. */
#ifndef LOAM_STUDY_CHARTS_TRAITS_H
#define LOAM_STUDY_CHARTS_TRAITS_H

#include "model/library.h"

/* Fills the table "traits", a row per spectrum: the columns that `inputs` has as labels and, where the
 * spectra are absorbances that cover the peaks of organic matter, their heights and arom15's share. */
loam_status put_traits(loam_context *ctx, const loam_spectra *spectra, const library_inputs *inputs,
                       loam_result *result);

#endif
