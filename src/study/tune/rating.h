/* Rating one chain of steps. */
#ifndef LOAM_STUDY_TUNE_RATING_H
#define LOAM_STUDY_TUNE_RATING_H

#include "spectra/steps.h"

/* What all chains are rated on. */
typedef struct {
    const loam_spectra *library, *new_spectra; /* On one grid; `new_spectra` may be NULL. */
    size_t property_count, components, fold_count;
    const double *values; /* [row][property] */
    const double *sd;     /* [property] */
    const size_t *folds;
} rating_data;

typedef struct {
    double q_mean, q_over_range, score; /* NaN without new spectra. */
    double cv_error;                    /* Over the properties, each divided by its sd. */
    size_t cv_components, flawed;
    double *cv_rmse; /* [property]; the caller gives the room. */
} chain_rating;

/* Runs on the calling thread, which may be a worker. */
loam_status rate_chain(loam_context *ctx, const rating_data *data, const steps *chain, chain_rating *out);

#endif
