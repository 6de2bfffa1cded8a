/* The options of `validate`: which samples are held out together. */
#ifndef LOAM_STUDY_VALIDATE_SCHEME_H
#define LOAM_STUDY_VALIDATE_SCHEME_H

#include "formats/lab/condition.h"
#include "study/folds.h"
#include "study/inputs.h"

enum { MOST_SPIKES = 200 };

typedef enum {
    BY_DEALT_FOLDS,
    BY_FOLD_COLUMN,
    BY_FOLD_SHEET,
    BY_CONDITION,
    BY_REGIONS,
    BY_TEST_SET
} scheme_kind;

typedef struct {
    scheme_kind kind;
    size_t folds, spikes;
    bool has_given_folds;
    size_t held_out;    /* --held-out: 0 if it is not given, and SIZE_MAX for all. */
    const char *column; /* The column that decides. */
    cell_condition test;
    const char *by;
    const char **outside; /* The regions of --outside. */
    size_t outside_count;
    const loam_table *fold_sheet;
    sheet_list sheets; /* All but the sheet of folds. */
} scheme;

/* `options` are those of loam_validate_options(). */
loam_status scheme_read(loam_context *ctx, pool *owner, const library_inputs *inputs, loam_options options,
                        bool has_test, scheme *out);

/* For any kind but regions and a test set. The library's first label is the scheme's column. */
loam_status scheme_folds(loam_context *ctx, pool *owner, const scheme *plan, const model_recipe *recipe,
                         const soil_library *library, const loam_source *source, fold_plan *out);

#endif
