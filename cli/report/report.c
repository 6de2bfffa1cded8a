/* Which tables go on each command's page. */
#include "report/report.h"

#include <string.h>

#include "report/page.h"

#define REPORT_OPTION                                                                                        \
    {                                                                                                        \
        "report", "FILE.html", "Also write a page to read, print or hand over. It works offline."            \
    }

const loam_option_info *report_options(void)
{
    static const loam_option_info options[] = {REPORT_OPTION, {NULL, NULL, NULL}};
    return options;
}

const loam_option_info *report_predict_options(void)
{
    static const loam_option_info options[] = {
        REPORT_OPTION,
        {"cores", "CORES.csv", "Draw depth profiles in the report, from a sheet of id, core and depth."},
        {NULL, NULL, NULL},
    };
    return options;
}

const loam_option_info *report_error_options(void)
{
    static const loam_option_info options[] = {
        REPORT_OPTION,
        {"colour-by", "COLUMN", "Colour the report's residuals by this column of the sheets; may repeat."},
        {NULL, NULL, NULL},
    };
    return options;
}

const loam_option_info *report_compare_options(void)
{
    static const loam_option_info options[] = {
        REPORT_OPTION,
        {"predict", "SPECTRA", "Show in the report how the models differ on these scans; may repeat."},
        {NULL, NULL, NULL},
    };
    return options;
}

static const char *report_path(const invocation *call)
{
    return option_text(call->options, "report");
}

loam_status report_check_options(invocation *call)
{
    static const char *const of_page[] = {"cores", "colour-by", "predict"};
    const char *path = report_path(call);
    for (size_t i = 0; !path && i < COUNT_OF(of_page); i++)
        if (option_text(call->options, of_page[i]))
            return FAIL(call->ctx, LOAM_ERROR_USAGE, "--%s is for the report; add --report FILE.html",
                        of_page[i]);
    const char *ending = path ? strrchr(path, '.') : NULL;
    if (path && !(ending && (strcasecmp(ending, ".html") == 0 || strcasecmp(ending, ".htm") == 0)))
        return FAIL(call->ctx, LOAM_ERROR_USAGE,
                    "--report takes the name of an HTML file to write, such as report.html, not '%s'", path);
    return LOAM_OK;
}

loam_status report_result(invocation *call, const loam_result *result, chart_maker charts)
{
    if (!report_path(call)) return LOAM_OK;
    loam_result *drawn = NULL;
    if (charts) {
        TRY(charts(call->ctx, result, &drawn));
        KEEP(call, drawn);
    }
    /* The page of `peaks` has the heights instead, at a tenth of the size. */
    return WRITE_PAGE(call, {result, .left_out = {"peaks"}}, {.result = drawn});
}

loam_status report_predictions(invocation *call, const loam_model *model, const loam_source *source,
                               const loam_result *result)
{
    if (!report_path(call)) return LOAM_OK;
    loam_result *described, *drawn, *cores = NULL;
    const loam_table *const *sheets = NULL;
    size_t sheet_count = 0;
    TRY(append_sheet(call, option_text(call->options, "cores"), &sheets, &sheet_count));
    if (sheet_count) {
        TRY(loam_chart_cores(call->ctx, result, source, sheets[0], &cores));
        KEEP(call, cores);
    }
    TRY(loam_model_describe(call->ctx, model, &described));
    KEEP(call, described);
    TRY(loam_chart_predictions(call->ctx, model, result, &drawn));
    KEEP(call, drawn);
    return WRITE_PAGE(call, {result, .left_out = {"neighbours", "wide"}}, {described, .prefix = "model/"},
                      {.result = drawn}, {.result = cores});
}

loam_status report_training(invocation *call, const loam_model *model, const loam_result *summary,
                            const loam_source *source, const loam_table *const *sheets, size_t sheet_count)
{
    if (!report_path(call)) return LOAM_OK;
    size_t count;
    const char **columns = option_texts(&call->memory, call->options, "colour-by", &count);
    if (!columns) return OUT_OF_MEMORY(call->ctx);
    loam_result *drawn;
    TRY(loam_chart_training(call->ctx, model, source, sheets, sheet_count, columns, &drawn));
    KEEP(call, drawn);
    return WRITE_PAGE(call, {summary, .prefix = "model/"}, {.result = drawn});
}

loam_status report_validation(invocation *call, const loam_result *result, const loam_source *source,
                              const loam_table *const *sheets, size_t sheet_count)
{
    if (!report_path(call)) return LOAM_OK;
    size_t count;
    const char **columns = option_texts(&call->memory, call->options, "colour-by", &count);
    if (!columns) return OUT_OF_MEMORY(call->ctx);
    loam_result *drawn;
    TRY(loam_chart_validation(call->ctx, result, source, sheets, sheet_count, columns, &drawn));
    KEEP(call, drawn);
    return WRITE_PAGE(call, {result, .left_out = {"predictions"}}, {.result = drawn});
}

loam_status report_scans(invocation *call, const loam_result *result, loam_source *source)
{
    if (!report_path(call)) return LOAM_OK;
    loam_result *drawn;
    TRY(loam_chart_check(call->ctx, result, source, &drawn));
    KEEP(call, drawn);
    return WRITE_PAGE(call, {.result = result}, {.result = drawn});
}

loam_status report_comparison(invocation *call, const loam_model *const *models, const loam_result *result)
{
    if (!report_path(call)) return LOAM_OK;
    loam_source *source;
    loam_result *drawn;
    TRY(open_named_source(call, "predict", &source));
    TRY(loam_chart_comparison(call->ctx, models, call->inputs, call->input_count, source, &drawn));
    KEEP(call, drawn);
    return WRITE_PAGE(call, {.result = result}, {.result = drawn});
}
