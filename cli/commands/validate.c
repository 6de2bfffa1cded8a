#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "command.h"
#include "ranks/ranks.h"
#include "report/report.h"

enum { SHOWN_ROWS = 60 };

static const loam_option_info own_options[] = {
    {"lab", "LAB.csv", "The laboratory's sheet; may repeat."},
    {"test", "SPECTRA", "Predict these scans from the whole library, instead of folds; may repeat."},
    {"test-lab", "LAB.csv", "The sheet of the test scans; may repeat. Default: those of --lab."},
    {"predictions", "FILE", "Write the held-out predictions."},
    {"by-group", "FILE", "Write the figures of each group."},
    {NULL, NULL, NULL},
};

/* The value of --folds if it is a file, or meant as one; else NULL. */
static const char *fold_file(loam_options options)
{
    const char *value = option_text(options, "folds");
    struct stat file;
    double number;
    if (!value || text_to_number(value, &number)) return NULL;
    bool exists = stat(value, &file) == 0 && !S_ISDIR(file.st_mode);
    return (exists && strpbrk(value, "./")) || strcasestr(value, ".csv") ? value : NULL;
}

/* Where the predicted samples came from. */
typedef struct {
    const loam_source *source;
    const loam_table *const *sheets;
    size_t sheet_count;
} tested_samples;

static loam_status validate(invocation *call, loam_options options, tested_samples *tested, loam_result **out)
{
    const loam_table *const *sheets, *const *test_sheets;
    size_t sheet_count, test_sheet_count;
    loam_source *source, *test;
    TRY(read_sheets(call, "lab", &sheets, &sheet_count));
    TRY(read_sheets(call, "test-lab", &test_sheets, &test_sheet_count));
    tested->sheets = test_sheet_count ? test_sheets : sheets;
    tested->sheet_count = test_sheet_count ? test_sheet_count : sheet_count;
    TRY(append_sheet(call, fold_file(options), &sheets, &sheet_count));
    TRY(open_source(call, call->inputs, call->input_count, &source));
    TRY(open_named_source(call, "test", &test));
    tested->source = test ? test : source;
    if (!test && test_sheet_count)
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "--test-lab needs the scans too, with --test");
    if (!test) return loam_validate(call->ctx, source, sheets, sheet_count, options, out);
    return loam_validate_on(call->ctx, source, sheets, sheet_count, test, tested->sheets, tested->sheet_count,
                            options, out);
}

static loam_status run(invocation *call)
{
    loam_options options = CALL_OPTIONS(call, loam_train_options(), loam_validate_options());
    if (option_text(call->options, "by-group") && option_text(options, "regions"))
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "--regions gives figures by region; leave out --by-group");
    loam_result *result;
    tested_samples tested;
    TRY(validate(call, options, &tested, &result));
    KEEP(call, result);
    if (is_helper(call)) return LOAM_OK;

    const loam_table *groups = loam_result_find(result, "by-group");
    const loam_table *strategies = loam_result_find(result, "strategies");
    if (option_text(call->options, "by-group") && !loam_table_rows(groups))
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "--by-group needs groups; name their column with --by");
    TRY(write_side_table(call, result, "predictions"));
    TRY(write_side_table(call, result, "by-group"));
    if (groups && loam_table_rows(groups) <= SHOWN_ROWS) show_table(call, "By group:", groups);
    TRY(write_with_summary(call, result, strategies ? strategies : loam_result_table(result, 0), SHOWN_ROWS));
    return report_validation(call, result, tested.source, tested.sheets, tested.sheet_count);
}

static bool is_pipe(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
}

/* Every rank reads the inputs, and a pipe can be read only once. */
static bool can_share(const invocation *call)
{
    static const char *const names[] = {"lab=", "test=", "test-lab=", "folds="};
    for (size_t i = 0; i < call->input_count; i++)
        if (is_pipe(call->inputs[i])) return false;
    for (loam_options option = call->options; *option; option++)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (strncmp(*option, names[i], strlen(names[i])) == 0 && is_pipe(*option + strlen(names[i])))
                return false;
    return true;
}

const command validate_command = {
    .name = "validate",
    .arguments = "SPECTRA... --lab LAB.csv --property A[,B] [-o FIGURES.csv]",
    .summary = "Measure a method's errors on held-out samples, groups or regions.",
    .example = "loamspec validate library.csv --lab lab.csv --property carbon_pct --group site",
    .least_inputs = 1,
    .own_options = own_options,
    .library_options = {report_error_options, loam_validate_options, loam_train_options, loam_read_options},
    .run = run,
    .can_share = can_share,
};
