/* The library that both searches start from. */
#ifndef LOAM_STUDY_TUNE_LIBRARY_H
#define LOAM_STUDY_TUNE_LIBRARY_H

#include "study/inputs.h"

/* The row of --samples in a table of options. */
#define SAMPLES_OPTION                                                                                       \
    {                                                                                                        \
        "samples", "N", "Of a larger library, use this many samples at random. Default 10000."               \
    }

/* Loads the samples that have every property, as `train` would by the recipe. `options` may have --samples.
 */
loam_status load_tuning_library(loam_context *ctx, pool *owner, const library_inputs *inputs,
                                loam_options options, const model_recipe *recipe, soil_library *out);

/* The scans of --new, likewise at most --samples of them. */
loam_status load_new_spectra(loam_context *ctx, pool *owner, loam_source *source,
                             const gather_request *request, loam_options options, loam_spectra **out);

#endif
