/* The three strategies of Summerauer et al. (2021). */
#ifndef LOAM_STUDY_VALIDATE_REGIONS_H
#define LOAM_STUDY_VALIDATE_REGIONS_H

#include "study/validate/scheme.h"
#include "study/validate/trial.h"

/* The library's first label has each row's region, or NULL. */
loam_status validate_regions(loam_context *ctx, validation *run, const scheme *plan);

#endif
