/* --report: each of these writes its command's page if the option was given, and else does nothing.
 * Call it last, so that the page has every note. */
#ifndef LOAM_CLI_REPORT_H
#define LOAM_CLI_REPORT_H

#include "command.h"

/* For a command's `library_options`: --report, and what its page takes besides. */
const loam_option_info *report_options(void);
const loam_option_info *report_predict_options(void);
const loam_option_info *report_error_options(void); /* Of train and validate. */
const loam_option_info *report_compare_options(void);

/* Refuses, before any work is done, an option of the page without --report, or a name that is not a page's.
 */
loam_status report_check_options(invocation *call);

loam_status report_predictions(invocation *call, const loam_model *model, const loam_source *source,
                               const loam_result *result);
loam_status report_training(invocation *call, const loam_model *model, const loam_result *summary,
                            const loam_source *source, const loam_table *const *sheets, size_t sheet_count);
loam_status report_validation(invocation *call, const loam_result *result, const loam_source *source,
                              const loam_table *const *sheets, size_t sheet_count);
loam_status report_scans(invocation *call, const loam_result *result, loam_source *source);
loam_status report_comparison(invocation *call, const loam_model *const *models, const loam_result *result);

typedef loam_status (*chart_maker)(loam_context *ctx, const loam_result *result, loam_result **out);

/* A page of the result and of what `charts`, which may be NULL, makes of it. */
loam_status report_result(invocation *call, const loam_result *result, chart_maker charts);

#endif
