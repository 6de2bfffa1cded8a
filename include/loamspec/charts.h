/** @file The data behind the charts of a report, as tidy tables. docs/reports.md lists their columns.
 *
 * Most of these calls work from the spectra that a model or a result holds, and read no file. Tables of
 * curves are thinned to what a chart can show. Each result with curves has the table "axis". */
#ifndef LOAMSPEC_CHARTS_H
#define LOAMSPEC_CHARTS_H

#include "model.h"

/** For a result of loam_predict: the new samples on the library's principal components ("map", "variance"),
 *  flagged samples beside the most similar library spectra ("likeness", "curves", "treated-curves"), and the
 * library's range in each treated band with new spectra on it ("domain", "domain-curves"). */
LOAM_API loam_status loam_chart_predictions(loam_context *ctx, const loam_model *model,
                                            const loam_result *predicted, loam_result **out);

/** The table "cores": the core and depth of each predicted sample. The sheet has a column `core`, and one or
 *  two whose names start with `depth`; of two, the middle is taken.
 *  @param source  The one that `predicted` came from. */
LOAM_API loam_status loam_chart_cores(loam_context *ctx, const loam_result *predicted,
                                      const loam_source *source, const loam_table *sheet, loam_result **out);

/** How a model predicts its own library when samples are held out: "held-out", "figures", "by-group", and
 *  for the local method with several sizes "sizes". Also "traits": peak heights, where the spectra have them,
 *  and the named columns of the sheets.
 *  @param source, sheets  Those that the model was trained on; read only if there are `columns`.
 *  @param columns         Ends with NULL; may be NULL. */
LOAM_API loam_status loam_chart_training(loam_context *ctx, const loam_model *model,
                                         const loam_source *source, const loam_table *const *sheets,
                                         size_t sheet_count, const char *const *columns, loam_result **out);

/** For a result of loam_validate or loam_validate_on: "held-out", and "traits" as above. The source and the
 *  sheets are those of the samples that were predicted. */
LOAM_API loam_status loam_chart_validation(loam_context *ctx, const loam_result *validated,
                                           const loam_source *source, const loam_table *const *sheets,
                                           size_t sheet_count, const char *const *columns, loam_result **out);

/** For a result of loam_check: "curves" of the first faulty samples' scans, and of a few sound ones. As the
 *  checks keep no spectra, this reads their source again; a pipe gives a note and no table. */
LOAM_API loam_status loam_chart_check(loam_context *ctx, const loam_result *checked, loam_source *source,
                                      loam_result **out);

/** For a result of loam_select: every candidate on their principal components ("map", "variance"). */
LOAM_API loam_status loam_chart_selection(loam_context *ctx, const loam_result *selected, loam_result **out);

/** For a result of loam_explore: "axis". */
LOAM_API loam_status loam_chart_exploration(loam_context *ctx, const loam_result *explored,
                                            loam_result **out);

/** For a result of loam_peaks: "heights" of every sample, and "curves" and "baselines" of some. */
LOAM_API loam_status loam_chart_peaks(loam_context *ctx, const loam_result *found, loam_result **out);

/** For the models of loam_compare: their "coefficients", the "traits" of their libraries and, unless `source`
 *  is NULL, their predictions of those scans ("new"). */
LOAM_API loam_status loam_chart_comparison(loam_context *ctx, const loam_model *const *models,
                                           const char *const *names, size_t count, loam_source *source,
                                           loam_result **out);

#endif
