/* How well the library covers a spectrum, whatever the method and its steps (docs/accuracy.md). */
#ifndef LOAM_MODEL_TRUST_LIKENESS_H
#define LOAM_MODEL_TRUST_LIKENESS_H

#include "model/learner.h"

typedef enum {
    MEASURE_RESIDUAL, /* What no mixture of the nearest library spectra can rebuild. */
    MEASURE_DISTANCE, /* To the nearest few. */
    MEASURE_STRENGTH, /* How far the height of its peaks is from theirs, which the other two ignore. */
    MEASURE_COUNT
} likeness_measure;

typedef enum { LIKENESS_USUAL, LIKENESS_RARE, LIKENESS_FOREIGN } likeness_grade;

typedef struct {
    double ratios[MEASURE_COUNT]; /* To the median of held-out library samples. */
    likeness_grade grades[MEASURE_COUNT];
} likeness;

/* Learns what is usual from `count` rows, each without its group, and gives their likeness. */
loam_status likeness_fit(loam_context *ctx, const training_set *data, const size_t *rows, size_t count,
                         const size_t *groups, likeness *out);

/* For spectra on the library's grid. */
loam_status likeness_judge(loam_context *ctx, const training_set *data, const loam_spectra *spectra,
                           likeness *out);

/* The logarithm of the residual's ratio: 0 for a typical soil, and about 1 at the library's edge. */
double novelty_of(const likeness *sample);

#endif
