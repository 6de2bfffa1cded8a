#include "model/trust/verdicts.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "spectra/steps.h"

typedef enum { VERDICT_OK, VERDICT_CAUTION, VERDICT_OUTSIDE, VERDICT_RESCAN, VERDICT_COUNT } verdict;

static const char *const verdict_names[VERDICT_COUNT] = {"ok", "caution", "outside", "rescan"};

_Static_assert((int)VERDICT_COUNT == (int)VERDICT_KINDS, "a batch counts each verdict");

/* A prediction is `outside` when it leaves the library's range by this share of it. */
static const double far_beyond = 0.1;

/* The gravest finding so far, and all of them in words. */
typedef struct {
    pool *memory;
    verdict worst;
    const char *reason;
} findings;

static void add_finding(findings *found, verdict gravity, const char *words)
{
    if (!words) return;
    bool leads = gravity > found->worst;
    found->reason = !found->reason ? words
                                   : pool_printf(found->memory, "%s; %s", leads ? words : found->reason,
                                                 leads ? found->reason : words);
    if (leads) found->worst = gravity;
}

static void judge_spectrum(const likeness *sample, findings *found)
{
    const likeness_grade *grades = sample->grades;
    bool by_distance = grades[MEASURE_DISTANCE] > grades[MEASURE_RESIDUAL];
    likeness_measure worst = by_distance ? MEASURE_DISTANCE : MEASURE_RESIDUAL;
    bool foreign = grades[worst] == LIKENESS_FOREIGN;
    if (grades[worst] != LIKENESS_USUAL)
        add_finding(found, foreign ? VERDICT_OUTSIDE : VERDICT_CAUTION,
                    pool_printf(found->memory, "the spectrum is %s the library (%.1f times the usual %s)",
                                foreign ? "unlike" : "at the edge of", fmin(sample->ratios[worst], 9999),
                                by_distance ? "distance to its neighbours" : "residual"));
    if (grades[MEASURE_STRENGTH] == LIKENESS_FOREIGN)
        add_finding(found, VERDICT_CAUTION,
                    "its peaks are much stronger or weaker than those of like spectra in the library");
}

static void judge_value(const soil_property *property, double least, double greatest, double value,
                        findings *found)
{
    double low = property_forward(property, least), high = property_forward(property, greatest);
    double bounded = property_clamp(property, value), estimate = property_estimate(property, value);
    /* The bound may be the library's own limit, and would then hide how far the estimate overshot. */
    if (property->transform == TRANSFORM_NONE && bounded != value) estimate = value;
    double beyond = fmax(low - estimate, estimate - high) - 1e-9 * fmax(fabs(low), fabs(high));
    if (!(beyond > 0)) return;
    bool far = beyond > far_beyond * (high - low);
    add_finding(found, far ? VERDICT_OUTSIDE : VERDICT_CAUTION,
                pool_printf(found->memory, "the estimate is %s%s the known values (%.4g to %.4g)",
                            far ? "far " : "", estimate < low ? "below" : "above", least, greatest));
}

loam_status verdicts_put(loam_context *ctx, const training_set *data, size_t p, const prediction_job *job,
                         const likeness *alike)
{
    SCOPED_POOL(scratch);
    double least, greatest;
    training_range(data, p, &least, &greatest);
    for (size_t sample = 0; sample < job->spectra->count; sample++) {
        if (!is_sound_spike(job, p, sample)) continue;
        least = fmin(least, job->spikes[p][sample]);
        greatest = fmax(greatest, job->spikes[p][sample]);
    }
    for (size_t sample = 0; sample < job->spectra->count; sample++) {
        size_t row = prediction_row(job, sample, p);
        const char *flaw = job->flaws[sample];
        findings found = {.memory = &scratch};
        if (is_spike(job, p, sample)) {
            found.reason = "measured";
        } else if (flaw && strcmp(flaw, FLAW_UNLIKE_LIBRARY) != 0) {
            add_finding(&found, VERDICT_RESCAN, flaw);
        } else {
            judge_spectrum(&alike[sample], &found);
            add_finding(&found, VERDICT_OUTSIDE, flaw);
            judge_value(&data->properties[p], least, greatest, predicted_value(job, row), &found);
            add_finding(&found, VERDICT_CAUTION, job->cautions[row]);
        }
        table_put_text(job->predictions, row, "verdict", verdict_names[found.worst]);
        table_put_text(job->predictions, row, "reason", found.reason ? found.reason : "like the library");
    }
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static verdict worst_verdict(const char *const *names, size_t count)
{
    verdict worst = VERDICT_OK;
    for (size_t i = 0; i < count; i++)
        for (verdict v = worst + 1; v < VERDICT_COUNT; v++)
            if (strcmp(names[i], verdict_names[v]) == 0) worst = v;
    return worst;
}

loam_status verdicts_note(loam_context *ctx, const prediction_job *job)
{
    static const char *const advice[VERDICT_COUNT] = {
        [VERDICT_CAUTION] = "to be read with caution",
        [VERDICT_OUTSIDE] = "outside the library, so better sent to the wet laboratory",
        [VERDICT_RESCAN] = "to be scanned again"};
    SCOPED_POOL(scratch);
    const char *const *names =
        loam_table_texts(job->predictions, loam_table_find(job->predictions, "verdict"));
    prediction_batch *batch = job->batch;
    for (size_t sample = batch->first; sample < batch->end; sample++) {
        sample_roll *roll =
            &batch->verdicts[worst_verdict(names + sample * job->rows_per_sample, job->rows_per_sample)];
        if (roll->count < SAMPLES_NAMED)
            roll->ids[roll->count] = pool_text(&batch->memory, job->spectra->ids[sample]);
        roll->count++;
    }
    if (batch->memory.failed) return OUT_OF_MEMORY(ctx);
    for (verdict v = VERDICT_RESCAN; batch->is_last && v > VERDICT_OK; v--) {
        const sample_roll *roll = &batch->verdicts[v];
        if (roll->count)
            note(ctx, "%s (%zu of %zu): %s", advice[v], roll->count, batch->samples,
                 text_list(&scratch, roll->ids, roll->count, SAMPLES_NAMED));
    }
    return LOAM_OK;
}
