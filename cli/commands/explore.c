#include <string.h>
#include <sys/stat.h>

#include "command.h"
#include "report/report.h"

/* More tables than this are a file per scan, not sets to compare. */
enum { MOST_SETS = 12 };

static const loam_option_info own_options[] = {
    {"lab", "LAB.csv", "A sheet with the column of --group; may repeat."},
    {"variance", "FILE", "Write each component's share of the variance."},
    {"loadings", "FILE", "Write the loadings."},
    {"means", "FILE", "Write the mean treated spectrum of each set and group."},
    {NULL, NULL, NULL},
};

static bool is_table_or_folder(const char *path)
{
    struct stat file;
    const char *name = basename(path);
    return strcasestr(name, ".csv") || strcasestr(name, ".tsv") || strcasestr(name, ".xlsx") ||
           (stat(path, &file) == 0 && S_ISDIR(file.st_mode));
}

/* Each table or folder is a set, and all other files together are one more. */
static loam_status open_sets(invocation *call, loam_named_source *sets, size_t *count)
{
    const char **loose = POOL_NEW(&call->memory, const char *, call->input_count);
    if (!loose) return OUT_OF_MEMORY(call->ctx);
    size_t whole = 0, loose_count = 0, loose_set = 0;
    for (size_t i = 0; i < call->input_count; i++) whole += is_table_or_folder(call->inputs[i]);
    for (size_t i = 0; i < call->input_count; i++) {
        if (whole <= MOST_SETS && is_table_or_folder(call->inputs[i])) {
            sets[*count].name = call->inputs[i];
            TRY(open_source(call, &call->inputs[i], 1, &sets[(*count)++].source));
            continue;
        }
        if (!loose_count) loose_set = (*count)++;
        loose[loose_count++] = call->inputs[i];
    }
    if (!loose_count) return LOAM_OK;
    sets[loose_set].name = loose_count == 1 ? loose[0] : "scans";
    return open_source(call, loose, loose_count, &sets[loose_set].source);
}

static loam_status run(invocation *call)
{
    loam_options options = CALL_OPTIONS(call, loam_explore_options());
    loam_named_source *sets = POOL_NEW(&call->memory, loam_named_source, call->input_count);
    if (!options || !sets) return OUT_OF_MEMORY(call->ctx);
    const loam_table *const *sheets;
    size_t sheet_count, set_count = 0;
    loam_result *result;
    TRY(read_sheets(call, "lab", &sheets, &sheet_count));
    TRY(open_sets(call, sets, &set_count));
    TRY(loam_explore(call->ctx, sets, set_count, sheets, sheet_count, options, &result));
    KEEP(call, result);
    TRY(write_side_table(call, result, "variance"));
    TRY(write_side_table(call, result, "loadings"));
    TRY(write_side_table(call, result, "means"));
    TRY(write_result(call, result));
    show_table(call, "Explained variance:", loam_result_find(result, "variance"));
    return report_result(call, result, loam_chart_exploration);
}

const command explore_command = {
    .name = "explore",
    .arguments = "SPECTRA... [-o SCORES.csv]",
    .summary = "Compare sets of spectra by their principal components.",
    .example = "loamspec explore library.csv new_scans/ --steps snv -o scores.csv",
    .least_inputs = 1,
    .own_options = own_options,
    .library_options = {report_options, loam_explore_options, loam_read_options},
    .run = run,
};
