/* The sums behind the checks of a scan. */
#ifndef LOAM_KERNELS_SURVEY_H
#define LOAM_KERNELS_SURVEY_H

#include "kernels/dispatch.h"

typedef struct {
    size_t first, count;
} band_run;

typedef struct {
    size_t at_highest, at_lowest, over_ceiling;
    double lowest;
} extreme_counts;

typedef struct {
    /* For each run, the mean of its values and that of their absolute fourth differences, whose terms are
     * `lag` bands apart. Reads 2 * lag bands beyond both ends of a run. An empty run gives NaN. */
    void (*runs)(const double *values, const band_run *runs, size_t count, size_t lag, double *means,
                 double *roughness);
    extreme_counts (*extremes)(const double *values, size_t count, double ceiling);
    /* The lower median of a short list of finite values, by counting. */
    double (*median)(const double *values, size_t count);
} survey_kernels;

DECLARE_KERNELS(survey);

#endif
