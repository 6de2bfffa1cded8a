/* Cross-validation: a trial per fold. */
#ifndef LOAM_STUDY_VALIDATE_FOLD_TRIALS_H
#define LOAM_STUDY_VALIDATE_FOLD_TRIALS_H

#include "study/folds.h"
#include "study/validate/trial.h"

/* Predicts each fold from the rest. `scored` is the library, or that with gaps for what is not to be
 * predicted. `groups`, if not NULL, has each row's cell for the column `group`. */
loam_status trials_of_folds(loam_context *ctx, validation *run, const fold_plan *folds,
                            const soil_library *scored, const char *const *groups);

#endif
