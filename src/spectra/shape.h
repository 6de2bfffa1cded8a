/* The ups and downs that a library's spectra share. A scan in the inverse signal has them upside down. */
#ifndef LOAM_SPECTRA_SHAPE_H
#define LOAM_SPECTRA_SHAPE_H

#include "spectra/spectra.h"

enum { SHAPE_PARTS = 64 };

typedef struct {
    size_t parts; /* 0 if the library's spectra share too little to judge by. */
    double slopes[SHAPE_PARTS];
} library_shape;

library_shape shape_of_library(const loam_spectra *library);

/* From -1 (upside down) to 1, for a spectrum on the library's grid. */
double shape_agreement(const library_shape *shape, const double *values, size_t bands);

#endif
