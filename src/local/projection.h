/* The distances pca:N and pls:N: Euclidean on the first N scores, each divided by its sd. */
#ifndef LOAM_LOCAL_PROJECTION_H
#define LOAM_LOCAL_PROJECTION_H

#include "local/dissimilarity.h"

/* Without N, takes the one whose nearest neighbours within the library differ least in the property. */
loam_status projection_fit(loam_context *ctx, distance measure, const distance_library *library,
                           const shelf *learned);

loam_status projection_scores(loam_context *ctx, pool *owner, const shelf *learned,
                              const loam_spectra *spectra, loam_spectra *out);

#endif
