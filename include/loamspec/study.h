/** @file Studying a library: choosing samples, steps and windows, validating, and comparing sets.
 *
 * Each call gives named tables, the main one first. docs/study.md describes their columns. As for loam_train,
 * `sheets` may be empty if the source's own tables hold the columns that the options name. */
#ifndef LOAMSPEC_STUDY_H
#define LOAMSPEC_STUDY_H

#include "model.h"

LOAM_API const loam_option_info *loam_select_options(void);

/** Chooses samples for the wet laboratory from their spectra: the table "selection". Memory is linear in the
 *  samples. The option "analysed" names one of `sheets` by its loam_table_name. */
LOAM_API loam_status loam_select(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                                 size_t sheet_count, loam_options options, loam_result **out);

LOAM_API const loam_option_info *loam_explore_options(void);

/** Spectra to compare with others under one name. */
typedef struct {
    const char *name;
    loam_source *source;
} loam_named_source;

/** Principal components of all the sets together: the tables "scores", "variance", "loadings" and "means".
 *  The first set decides the grid, and the steps learn from it. */
LOAM_API loam_status loam_explore(loam_context *ctx, const loam_named_source *sets, size_t set_count,
                                  const loam_table *const *sheets, size_t sheet_count, loam_options options,
                                  loam_result **out);

LOAM_API const loam_option_info *loam_tune_steps_options(void);
LOAM_API const loam_option_info *loam_tune_window_options(void);

/** Ranks chains of steps, the best first: the table "steps".
 *  @param new_spectra  Scans to be predicted later, which need no laboratory values. Chains are ranked by how
 *                      well they rebuild these, or by cross-validated error if this is NULL. */
LOAM_API loam_status loam_tune_steps(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                                     size_t sheet_count, loam_source *new_spectra, loam_options options,
                                     loam_result **out);

/** Rates windows of the moving correlation by how alike nearest neighbours are: the table "windows". */
LOAM_API loam_status loam_tune_window(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                                      size_t sheet_count, loam_options options, loam_result **out);

/** What the validations take besides loam_train_options. */
LOAM_API const loam_option_info *loam_validate_options(void);

/** Trains and predicts by folds, or by regions with the option "regions": the tables "figures", "by-group"
 *  or "strategies", and "predictions". Nothing is learned from a held-out sample. The option "folds" may name
 *  one of `sheets` by its loam_table_name. */
LOAM_API loam_status loam_validate(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                                   size_t sheet_count, loam_options options, loam_result **out);

/** Trains on the first samples and predicts the test samples: the same tables. */
LOAM_API loam_status loam_validate_on(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                                      size_t sheet_count, loam_source *test,
                                      const loam_table *const *test_sheets, size_t test_sheet_count,
                                      loam_options options, loam_result **out);

LOAM_API const loam_option_info *loam_extend_options(void);

/** Trains a new model on the old one's library and these samples, with the old recipe. It does not need `old`
 *  afterwards. An id that the library has replaces that sample.
 *  @param summary  The tables of loam_model_describe, and "extension": the errors of both libraries on the
 * same held-out samples (docs/training.md). That costs ten more trainings by default. */
LOAM_API loam_status loam_extend(loam_context *ctx, const loam_model *old, loam_source *source,
                                 const loam_table *const *sheets, size_t sheet_count, loam_options options,
                                 loam_model **out, loam_result **summary);

#endif
