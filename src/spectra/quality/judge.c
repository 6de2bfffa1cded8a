#include "spectra/quality/judge.h"

#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "base/text.h"

/* A control soil may have thousands of scans: the typical one is sought among the first few. */
enum { MOST_CANDIDATES = 16, FEWEST_SLOPES = 8 };

/* "all" stands in the place of FAULT_NONE. */
static const char *const fault_names[FAULT_KINDS] = {"all", "saturated",    "flat",      "inverted", "noisy",
                                                     "co2", "water-vapour", "disagrees", "duplicate"};

const char *fault_name(scan_fault fault)
{
    return fault ? fault_names[fault] : NULL;
}

loam_status read_allowed_faults(loam_context *ctx, loam_options options, fault_set *allowed)
{
    SCOPED_POOL(scratch);
    size_t list_count, count;
    const char **lists = option_texts(&scratch, options, "allow", &list_count);
    for (size_t l = 0; lists && l < list_count; l++)
        for (const char **name = text_split(&scratch, lists[l], ',', &count); name && *name; name++) {
            scan_fault fault = FAULT_NONE;
            while (fault < FAULT_KINDS && strcmp(*name, fault_names[fault]) != 0) fault++;
            if (fault == FAULT_KINDS)
                return FAIL(ctx, LOAM_ERROR_USAGE, "--allow: unknown fault '%s'; %s", *name,
                            text_advice(&scratch, *name, fault_names, FAULT_KINDS));
            *allowed |= fault ? 1U << fault : ~0U;
        }
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static const fault_set SINGLE_SCAN_FAULTS = (1U << FAULT_DISAGREES) - (1U << FAULT_SATURATED);

/* Absorbance hardly dips below 0. Derivatives and SNV do, and the rules for scans say nothing about them. */
static bool looks_treated(const double *values, size_t bands)
{
    double below = 0, above = 0;
    for (size_t b = 0; b < bands; b++) *(values[b] < 0 ? &below : &above) += fabs(values[b]);
    return below > above / 10;
}

loam_status add_usual_faults(loam_context *ctx, const loam_spectra *library, fault_set *allowed)
{
    SCOPED_POOL(scratch);
    const survey_plan *plan = survey_plan_new(&scratch, &library->grid, 0, library->grid.bands);
    if (!plan) return OUT_OF_MEMORY(ctx);
    size_t counts[FAULT_KINDS] = {0}, seen = min_size(library->count, LIBRARY_SCANS_SURVEYED);
    for (size_t i = 0; i < seen; i++) {
        scan_survey survey;
        const double *values = spectrum_at(library, i * library->count / seen);
        survey_scan(ctx, plan, values, &survey);
        if (looks_treated(values, library->grid.bands)) survey.faults = SINGLE_SCAN_FAULTS;
        for (scan_fault fault = FAULT_NONE; fault < FAULT_KINDS; fault++)
            counts[fault] += (survey.faults >> fault) & 1;
    }
    for (scan_fault fault = FAULT_NONE; fault < FAULT_KINDS; fault++)
        if (4 * counts[fault] > seen) *allowed |= 1U << fault;
    return LOAM_OK;
}

static double agreement_limit(const scan_survey *survey)
{
    return survey->region == REGION_MID ? 0.2 : 0.25;
}

/* Compares the slopes of two profiles, less their means, so that offset and tilt do not count: the distance
 * between them at length 1, beyond what noise explains, or half the log of their lengths' ratio. */
static double disagreement(const scan_survey *a, const scan_survey *b)
{
    if (!a->region || a->region != b->region) return NAN;
    double count = 0, sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0, last_a = NAN, last_b = NAN;
    for (size_t p = 0; p < PROFILE_PARTS; p++) {
        if (!isfinite(a->profile[p] + b->profile[p])) continue;
        double x = a->profile[p] - last_a, y = b->profile[p] - last_b;
        last_a = a->profile[p];
        last_b = b->profile[p];
        if (!isnan(x)) count++, sum_a += x, sum_b += y, aa += x * x, bb += y * y, ab += x * y;
    }
    if (count < FEWEST_SLOPES) return NAN;
    aa -= sum_a * sum_a / count;
    bb -= sum_b * sum_b / count;
    ab -= sum_a * sum_b / count;
    if (!(aa > 0 && bb > 0)) return NAN;
    double noise = 2 * count * (a->profile_variance / aa + b->profile_variance / bb);
    return fmax(sqrt(fmax(0, 2 - 2 * ab / sqrt(aa * bb) - noise)), fabs(log(aa / bb)) / 4);
}

static const judged_scan *most_typical(const judged_scan *scans, size_t count)
{
    const judged_scan *candidates[MOST_CANDIDATES];
    double totals[MOST_CANDIDATES] = {0};
    size_t found = 0, best = 0;
    for (size_t i = 0; i < count && found < MOST_CANDIDATES; i++)
        if (!scans[i].fault) candidates[found++] = &scans[i];
    for (size_t i = 0; i < found; i++)
        for (size_t j = 0; j < i; j++) {
            double apart = disagreement(&candidates[i]->survey, &candidates[j]->survey);
            if (!isnan(apart)) totals[i] += apart, totals[j] += apart;
        }
    for (size_t i = 1; i < found; i++)
        if (totals[i] < totals[best]) best = i;
    return found ? candidates[best] : NULL;
}

/* Without a majority that agrees, none of the scans can be trusted. */
static size_t compare_replicates(judged_scan *scans, size_t count, size_t sound, bool is_allowed)
{
    judged_scan *typical = (judged_scan *)most_typical(scans, count);
    double limit = agreement_limit(&typical->survey);
    size_t agreeing = sound;
    for (judged_scan *scan = scans; scan < scans + count; scan++) {
        if (scan->fault || scan == typical) continue;
        scan->disagreement = disagreement(&scan->survey, &typical->survey);
        typical->disagreement = fmin(typical->disagreement, scan->disagreement);
        if (!is_allowed && scan->disagreement > limit) scan->fault = FAULT_DISAGREES, agreeing--;
    }
    if (2 * agreeing > sound) return agreeing;
    for (size_t i = 0; i < count; i++)
        if (!scans[i].fault) scans[i].fault = FAULT_DISAGREES;
    return 0;
}

size_t judge_scans(judged_scan *scans, size_t count, fault_set allowed)
{
    size_t sound = 0;
    for (size_t i = 0; i < count; i++) {
        fault_set faults = scans[i].survey.faults & ~allowed;
        scans[i].fault = faults ? (scan_fault)__builtin_ctz(faults) : FAULT_NONE;
        scans[i].disagreement = NAN;
        sound += !faults;
    }
    return sound < 2 ? sound : compare_replicates(scans, count, sound, (allowed >> FAULT_DISAGREES) & 1);
}

const char *fault_reason(pool *owner, const judged_scan *scan, size_t sound_siblings)
{
    const scan_survey *survey = &scan->survey;
    double limit = survey_limit(survey, scan->fault);
    switch (scan->fault) {
    case FAULT_SATURATED:
        return pool_printf(owner, "is saturated in %.0f %% of its bands", ceil(100 * survey->saturated));
    case FAULT_FLAT:
        return "is flat, as if the cup were empty";
    case FAULT_INVERTED:
        return "is upside down, as if in another signal";
    case FAULT_NOISY:
        return pool_printf(owner, "is noisy (%.2g, limit %.2g)", survey->noise, limit);
    case FAULT_CO2:
        return pool_printf(owner, "has a strong CO2 band (%.2g, limit %.2g)", survey->co2, limit);
    case FAULT_WATER_VAPOUR:
        return pool_printf(owner, "has strong lines of water vapour (%.2g, limit %.2g)", survey->water_vapour,
                           limit);
    default:
        if (!sound_siblings) return "has replicates that disagree, and no majority tells which is right";
        return pool_printf(owner, "disagrees with the other replicates (%.2g, limit %.2g)",
                           scan->disagreement, agreement_limit(survey));
    }
}
