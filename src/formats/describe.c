/* What data files hold, for `loamspec info`. Nothing is converted, and nothing is asked. */
#include <string.h>

#include "base/name_index.h"
#include "base/text.h"
#include "formats/file_source.h"
#include "loamspec/files.h"
#include "spectra/gather_units.h"

typedef struct {
    const loam_source *source;
    loam_table *files; /* A row per file. */
    name_index ids;
    size_t scans;
    double least, most;
    const char *path, *signal;
} survey;

static loam_status add_file(loam_context *ctx, survey *seen, const scan_batch *batch)
{
    const spectral_grid *grid = &batch->scans.grid;
    file_units units;
    TRY(settle_units(ctx, seen->source, &(gather_request){0}, batch, &units));
    size_t row = table_next_row(seen->files);
    seen->path = batch->origin;
    table_put_text(seen->files, row, "file", batch->origin);
    table_put_text(seen->files, row, "first_id", batch->scans.ids[0]);
    table_put_number(seen->files, row, "scans", 0);
    table_put_number(seen->files, row, "bands", (double)grid->bands);
    table_put_number(seen->files, row, "from", grid->axis[0]);
    table_put_number(seen->files, row, "to", grid->axis[grid->bands - 1]);
    table_put_text(seen->files, row, "unit", axis_unit_name(units.unit));
    table_put_text(seen->files, row, "signal",
                   batch->other_signal && !units.signal ? batch->other_signal : signal_name(units.signal));
    seen->signal = units.signal_told_by == TOLD_BY_VALUES    ? " (judged by the values)"
                   : units.signal_told_by == TOLD_BY_NOTHING ? " (--signal tells)"
                                                             : "";
    return table_status(ctx, seen->files);
}

static double *number_cell(const loam_table *table, const char *column, size_t row)
{
    return &table->columns[loam_table_find(table, column)].numbers[row];
}

static loam_status survey_batch(loam_context *ctx, void *state, const scan_batch *batch)
{
    survey *seen = state;
    const loam_spectra *scans = &batch->scans;
    if (batch->origin != seen->path) TRY(add_file(ctx, seen, batch));
    *number_cell(seen->files, "scans", seen->files->rows - 1) += (double)scans->count;
    seen->scans += scans->count;
    for (size_t row = 0; row < scans->count; row++)
        if (name_index_add(&seen->ids, scans->ids[row]) == NOT_FOUND) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < scans->count * scans->grid.bands; i++) {
        if (scans->values[i] < seen->least) seen->least = scans->values[i];
        if (scans->values[i] > seen->most) seen->most = scans->values[i];
    }
    return LOAM_OK;
}

static void put_summary(loam_table *facts, const survey *seen, bool is_one_file)
{
    if (seen->scans == 0) return;
    SCOPED_POOL(scratch);
    const loam_table *files = seen->files;
    table_put_fact(facts, "scans", "%zu", seen->scans);
    table_put_fact(facts, "samples", "%zu: %s", seen->ids.count,
                   text_list(&scratch, seen->ids.names, seen->ids.count, 4));
    if (is_one_file) {
        const char *unit = loam_table_texts(files, loam_table_find(files, "unit"))[0];
        table_put_fact(facts, "bands", "%.0f from %g to %g", *number_cell(files, "bands", 0),
                       *number_cell(files, "from", 0), *number_cell(files, "to", 0));
        table_put_fact(facts, "axis", "%s%s", unit,
                       strcmp(unit, axis_unit_name(LOAM_AXIS_UNKNOWN)) == 0 ? " (--axis tells)" : "");
        table_put_fact(facts, "signal", "%s%s", loam_table_texts(files, loam_table_find(files, "signal"))[0],
                       seen->signal);
    }
    table_put_fact(facts, "values", "%g to %g", seen->least, seen->most);
}

loam_status loam_source_describe(loam_context *ctx, loam_source *source, loam_result **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    file_source *files = as_file_source(source);
    bool is_one_file = !source->has_several_files;
    loam_result *result = result_new(&scratch);
    loam_table *facts = result_table(result, "data");
    survey seen = {.source = source,
                   .files = is_one_file ? table_new(&scratch, "files") : result_table(result, "files"),
                   .ids.owner = &scratch,
                   .least = INFINITY,
                   .most = -INFINITY};
    TRY(table_status(ctx, facts));
    if (files && is_one_file) {
        table_put_fact(facts, "file", "%s", files->files[0].path);
        files->facts = facts;
    }
    loam_status status = source_read(ctx, source, &(scan_visitor){.visit = survey_batch, .state = &seen});
    if (files) files->facts = NULL;
    TRY(status);
    if (files && !is_one_file) {
        if (seen.scans == 0)
            return FAIL(ctx, LOAM_ERROR_INPUT, "none of the %zu files holds spectra", files->file_count);
        table_put_fact(facts, "files", "%zu, of which %zu hold spectra", files->file_count, seen.files->rows);
    }
    put_summary(facts, &seen, is_one_file);
    return result_finish(ctx, &scratch, result, out);
}
