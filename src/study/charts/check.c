/* Faulty scans beside sound ones. */
#include <sys/stat.h>

#include "base/name_index.h"
#include "loamspec/charts.h"
#include "spectra/gather.h"
#include "study/charts/curves.h"

/* Noise and water vapour show only in finer curves than usual. */
enum { SAMPLES_SHOWN = 20, SCANS_A_SAMPLE = 6, SOUND_SHOWN = 3, SCAN_POINTS = 1000 };

typedef struct {
    const loam_table *scans;
    const char **sets; /* [scan]: "faulty", "sound" or "other" if it is shown. */
    size_t seen;
    loam_result *result;
} second_reading;

static const char *const *texts_of(const loam_table *table, const char *column)
{
    return loam_table_texts(table, loam_table_find(table, column));
}

/* The first faulty samples' scans, and a few sound scans of other samples to compare them with. */
static loam_status choose_scans(loam_context *ctx, const loam_table *scans, const char **sets)
{
    SCOPED_POOL(scratch);
    const char *const *ids = texts_of(scans, "sample_id"), *const *faults = texts_of(scans, "fault");
    name_index shown = {.owner = &scratch};
    size_t counts[SAMPLES_SHOWN][2] = {{0}}, others = 0;
    for (size_t row = 0; row < scans->rows && shown.count < SAMPLES_SHOWN; row++)
        if (faults[row]) name_index_add(&shown, ids[row]);
    for (size_t row = 0; row < scans->rows; row++) {
        size_t sample = name_index_find(&shown, ids[row]);
        if (sample == NOT_FOUND && !faults[row] && others++ < SOUND_SHOWN) sets[row] = "other";
        if (sample != NOT_FOUND && counts[sample][!faults[row]]++ < SCANS_A_SAMPLE)
            sets[row] = faults[row] ? "faulty" : "sound";
    }
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static loam_status put_scans(loam_context *ctx, void *state, const gridded_batch *batch)
{
    second_reading *job = state;
    loam_table *curves = result_table(job->result, "curves");
    const double *numbers = loam_table_numbers(job->scans, loam_table_find(job->scans, "scan"));
    put_axis(job->result, &batch->scans.grid);
    for (size_t row = 0; row < batch->scans.count; row++, job->seen++) {
        if (job->seen >= job->scans->rows || !job->sets[job->seen]) continue;
        loam_spectra covered = spectra_slice(&batch->scans, row, 1);
        covered.values += batch->first_band;
        covered.grid.axis += batch->first_band;
        covered.grid.bands = batch->end_band - batch->first_band;
        size_t at = table_next_row(curves);
        put_curve(curves, job->sets[job->seen], &covered, 0, SCAN_POINTS);
        for (; at < table_next_row(curves); at++) table_put_number(curves, at, "scan", numbers[job->seen]);
    }
    return table_status(ctx, curves);
}

static bool can_read_again(const loam_table *scans)
{
    const char *const *files = texts_of(scans, "file");
    struct stat about;
    for (size_t row = 0; row < scans->rows; row++)
        if (files[row] && stat(files[row], &about) == 0 && !S_ISREG(about.st_mode)) return false;
    return true;
}

loam_status loam_chart_check(loam_context *ctx, const loam_result *checked, loam_source *source,
                             loam_result **out)
{
    SCOPED_POOL(scratch);
    *out = NULL;
    second_reading job = {.scans = loam_result_find(checked, "scans"), .result = result_new(&scratch)};
    if (!job.scans) return FAIL(ctx, LOAM_ERROR_USAGE, "these charts need the result of loam_check");
    job.sets = POOL_NEW(&scratch, const char *, job.scans->rows);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    TRY(choose_scans(ctx, job.scans, job.sets));

    loam_context quiet;
    context_quiet(ctx, &quiet);
    size_t skipped = source->skipped;
    gather_request request = {.grid.signal = LOAM_SIGNAL_ABSORBANCE, .needs_unit = true};
    loam_status status =
        can_read_again(job.scans) ? gather_batches(&quiet, source, &request, put_scans, &job) : LOAM_OK;
    source->skipped = skipped;
    if (status != LOAM_ERROR_INPUT) TRY(adopt_status(ctx, &quiet, status));
    if (status == LOAM_OK && job.seen == job.scans->rows)
        return result_finish(ctx, &scratch, job.result, out);
    note(ctx, "the scans are not drawn: they came through a pipe, or do not share a range");
    return result_finish(ctx, &scratch, result_new(&scratch), out);
}
