/* The scans of --test. */
#ifndef LOAM_STUDY_VALIDATE_TEST_SET_H
#define LOAM_STUDY_VALIDATE_TEST_SET_H

#include "model/library.h"

/* The test samples that have values, on the library's grid, with the labels of `inputs`. */
loam_status test_set_load(loam_context *ctx, pool *owner, const soil_library *library, gather_request request,
                          const library_inputs *inputs, soil_library *out);

/* Sets `training`, a flag per library row, for the soils that are not in the test set. */
loam_status test_set_exclude(loam_context *ctx, const soil_library *library, const soil_library *test,
                             bool *training);

#endif
