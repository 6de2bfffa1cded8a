/* Draws of new observations. Every sample gets the same random numbers, so its draws depend on its own
 * predictors alone, and two samples differ by their spectra rather than by chance. */
#ifndef LOAM_BAYES_PREDICTIVE_H
#define LOAM_BAYES_PREDICTIVE_H

#include "bayes/regression.h"

/* Gets a row's observation under each posterior draw, as [part][draw], which it may overwrite. It is called
 * from several threads. */
typedef void (*predictive_sink)(void *user, size_t row, double *draws);

/* For `count` rows of standardised predictors. In a draw of shares the parts never sum to more than 1. */
loam_status predictive_draws(loam_context *ctx, const posterior *fit, size_t seed, const double *x,
                             size_t count, predictive_sink sink, void *user);

#endif
