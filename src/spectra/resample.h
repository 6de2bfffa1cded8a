/* Moving spectra from one axis to another in the same unit. */
#ifndef LOAM_SPECTRA_RESAMPLE_H
#define LOAM_SPECTRA_RESAMPLE_H

#include "spectra/spectra.h"

typedef enum { INTERPOLATE_SPLINE, INTERPOLATE_LINEAR } interpolation;

typedef struct resampler resampler;

/* Plans the move. A point at most 8 cm-1 or 4 nm outside `from` takes the end's value; further out is an
 * error that names the missing range. A gap in `from` is bridged by a straight line, with a note, unless
 * it is very wide. A run of `from`'s own bands is a plain copy. */
loam_status resampler_new(loam_context *ctx, pool *owner, const spectral_grid *from, const spectral_grid *to,
                          interpolation method, const resampler **out);

/* Moves `count` spectra on the calling thread. A row's result does not depend on the other rows. */
loam_status resampler_apply(loam_context *ctx, const resampler *plan, const double *values, size_t count,
                            double *out);

#endif
