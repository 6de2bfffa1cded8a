/* The checks as tables: the library's side of `loamspec check`. */
#include "loamspec/quality.h"
#include "spectra/quality/screen.h"

const loam_option_info *loam_check_options(void)
{
    static const loam_option_info options[] = {ALLOW_OPTION, {NULL, NULL, NULL}};
    return options;
}

typedef struct {
    scan_set *set;
    loam_table *rescan, *scans;
    size_t lost_samples, unchecked;
} checking;

static const char *duplicate_reason(pool *owner, const scan_set *set, size_t scan)
{
    const duplicate_scan *twin = duplicate_of(&set->duplicates, scan);
    if (twin->sample == twin->twin_sample) return "is a copy of an earlier replicate";
    return pool_printf(owner, "has exactly the values of a scan of '%s'",
                       set->tally.ids.names[twin->twin_sample]);
}

static void put_figures(const checking *job, size_t sample, size_t index)
{
    const judged_scan *scan = &job->set->judged[index];
    loam_table *table = job->scans;
    size_t row = scan->number;
    table_put_text(table, row, "sample_id", job->set->tally.ids.names[sample]);
    table_put_number(table, row, "scan", (double)index + 1);
    table_put_text(table, row, "file", scan->origin);
    table_put_text(table, row, "fault", fault_name(scan->fault));
    table_put_number(table, row, "level", scan->survey.level);
    table_put_number(table, row, "relief", scan->survey.relief);
    table_put_number(table, row, "saturated", scan->survey.saturated);
    table_put_number(table, row, "noise", scan->survey.noise);
    table_put_number(table, row, "co2", scan->survey.co2);
    table_put_number(table, row, "water_vapour", scan->survey.water_vapour);
    table_put_number(table, row, "disagreement", scan->disagreement);
}

static loam_status check_sample(loam_context *ctx, checking *job, size_t sample)
{
    SCOPED_POOL(scratch);
    scan_set *set = job->set;
    size_t agreeing, scans = set->tally.samples[sample].scans;
    TRY(scan_set_judge(ctx, set, sample, &agreeing));
    size_t sound = agreeing;
    for (judged_scan *scan = set->judged; scan < set->judged + scans; scan++)
        if (!scan->fault && duplicate_of(&set->duplicates, scan->number))
            scan->fault = FAULT_DUPLICATE, sound--;
    job->lost_samples += sound == 0;
    for (size_t i = 0; i < scans; i++) {
        const judged_scan *scan = &set->judged[i];
        job->unchecked += !scan->survey.region;
        put_figures(job, sample, i);
        if (!scan->fault) continue;
        put_faulty_scan(job->rescan, set, sample, i, sound,
                        scan->fault == FAULT_DUPLICATE ? duplicate_reason(&scratch, set, scan->number)
                                                       : fault_reason(&scratch, scan, agreeing));
    }
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static void note_findings(loam_context *ctx, const checking *job)
{
    size_t scans = job->set->tally.scans, samples = job->set->tally.ids.count, faulty = job->rescan->rows;
    if (job->unchecked)
        note(ctx,
             "%zu scan%s too few bands in the near or mid infrared for any check but that for duplicates",
             job->unchecked, job->unchecked == 1 ? " has" : "s have");
    if (faulty == 0)
        note(ctx, "checked %zu scan%s of %zu sample%s: none is faulty", scans, plural(scans), samples,
             plural(samples));
    else
        note(ctx, "checked %zu scan%s of %zu sample%s: %zu %s faulty, and %zu sample%s no sound scan", scans,
             plural(scans), samples, plural(samples), faulty, faulty == 1 ? "is" : "are", job->lost_samples,
             job->lost_samples == 1 ? " has" : "s have");
}

loam_status loam_check(loam_context *ctx, loam_source *source, loam_options options, loam_result **out)
{
    *out = NULL;
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_check_options())));
    SCOPED_POOL(scratch);
    gather_request request = {
        .grid.signal = LOAM_SIGNAL_ABSORBANCE, .needs_unit = true, .only_surveys = true};
    loam_result *result = result_new(&scratch);
    checking job = {.rescan = rescan_table(result)};
    job.scans = result_table(result, "scans");
    if (!job.rescan || !job.scans) return OUT_OF_MEMORY(ctx);
    TRY(scan_set_read(ctx, &scratch, source, &request, options, &job.set));
    for (size_t sample = 0; sample < job.set->tally.ids.count; sample++) TRY(check_sample(ctx, &job, sample));
    note_findings(ctx, &job);
    return result_finish(ctx, &scratch, result, out);
}
