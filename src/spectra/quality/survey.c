#include "spectra/quality/survey.h"

#include <xxhash.h>

#include "kernels/survey.h"
#include "spectra/units.h"

enum { FEWEST_PARTS = 12, FEWEST_PARTS_FOR_FLAT = 30, FEWEST_CLIPPED_BANDS = 5 };

/* The runs of a plan: the parts of the profile, and then these. */
enum { PEAK = PROFILE_PARTS, CLEAR, SECOND_PEAK, SECOND_CLEAR, CO2, CO2_BELOW, CO2_ABOVE };
enum { VAPOUR = CO2_ABOVE + 1, SECOND_VAPOUR, DRY, RUN_COUNT };

typedef struct {
    double low, high;
} window;

typedef struct {
    loam_axis_unit unit;
    window trusted; /* Beyond it, sound scans of common detectors are noisy or reach their ceiling. */
    window windows[RUN_COUNT - PROFILE_PARTS];
    double flat_share; /* Of the level. */
} region_rules;

/* Two peaks that every soil has tell up from down. Mid: hydroxyl, and the fingerprint region. Near: water,
 * and clay's hydroxyl. */
static const region_rules rules[] = {
    [REGION_MID] = {.unit = LOAM_AXIS_WAVENUMBER,
                    .trusted = {650, 4000},
                    .windows = {{3250, 3550},
                                {2600, 2750},
                                {1000, 1700},
                                {2100, 2280},
                                {2330, 2370},
                                {2265, 2285},
                                {2390, 2410},
                                {3750, 3910},
                                {1690, 1880},
                                {2450, 2750}},
                    .flat_share = 0.05},
    [REGION_NEAR] = {.unit = LOAM_AXIS_NANOMETRE,
                     .trusted = {450, 2450},
                     .windows = {{1910, 1950}, {1820, 1860}, {2190, 2220}, {2120, 2150}},
                     .flat_share = 0.01},
};

/* In the region's unit: the spacing at which noise is independent on common instruments, and the widest
 * steps at which it can be told from peaks and at which lines of water vapour are resolved. */
static const double noise_spacing = 4, widest_step_for_noise = 10, widest_step_for_vapour = 4.5;

/* Less than one part in 3,000 of the light comes back. */
static const double ceiling = 3.5;

/* The mean absolute fourth difference of noise with an sd of 1: sqrt(70 * 2 / pi). */
static const double roughness_of_noise = 6.6756;

struct survey_plan {
    scan_region region;
    size_t bands, lag, part_count;
    double step;
    band_run whole, runs[RUN_COUNT];
};

static band_run run_between(const spectral_grid *grid, loam_axis_unit unit, window range, band_run within)
{
    if (range.high == 0) return (band_run){0};
    if (unit != grid->unit) range = (window){in_other_unit(range.high), in_other_unit(range.low)};
    size_t first, end;
    bands_between(grid, range.low, range.high, &first, &end);
    first = max_size(first, within.first);
    end = min_size(end, within.first + within.count);
    return first < end ? (band_run){first, end - first} : (band_run){0};
}

static window part_of(window trusted, size_t part)
{
    double width = (trusted.high - trusted.low) / PROFILE_PARTS, low = trusted.low + width * (double)part;
    return (window){low, low + width * (1 - 1e-9)};
}

static bool plan_region(survey_plan *plan, const spectral_grid *grid, scan_region region, band_run within)
{
    const region_rules *rule = &rules[region];
    band_run whole = run_between(grid, rule->unit, rule->trusted, within);
    if (whole.count < FEWEST_PARTS) return false;
    const double *middle = grid->axis + whole.first + whole.count / 2;
    plan->step = fabs(rule->unit == grid->unit ? middle[1] - middle[0]
                                               : in_other_unit(middle[1]) - in_other_unit(middle[0]));
    double lag = fmax(1, round(noise_spacing / plan->step));
    if (!(4 * lag < (double)whole.count)) return false;
    plan->lag = (size_t)lag;
    plan->whole = (band_run){whole.first + 2 * plan->lag, whole.count - 4 * plan->lag};
    plan->part_count = 0;
    for (size_t r = 0; r < RUN_COUNT; r++) {
        window range = r < PROFILE_PARTS ? part_of(rule->trusted, r) : rule->windows[r - PROFILE_PARTS];
        plan->runs[r] = run_between(grid, rule->unit, range, plan->whole);
        plan->part_count += r < PROFILE_PARTS && plan->runs[r].count;
    }
    return plan->part_count >= FEWEST_PARTS;
}

const survey_plan *survey_plan_new(pool *owner, const spectral_grid *grid, size_t first, size_t end)
{
    survey_plan *plan = POOL_NEW(owner, survey_plan, 1);
    if (!plan) return NULL;
    plan->bands = grid->bands;
    for (scan_region region = REGION_MID; grid->unit && !plan->region && region <= REGION_NEAR; region++)
        if (plan_region(plan, grid, region, (band_run){first, end - first})) plan->region = region;
    return plan;
}

/* The mean of the parts, and their range around a straight line. */
static void measure_relief(const survey_plan *plan, const double *means, scan_survey *out)
{
    double count = (double)plan->part_count, centre = 0, level = 0, spread = 0, slope = 0;
    for (size_t p = 0; p < PROFILE_PARTS; p++)
        if (plan->runs[p].count) centre += (double)p, level += means[p];
    centre /= count;
    level /= count;
    for (size_t p = 0; p < PROFILE_PARTS; p++) {
        double along = (double)p - centre;
        if (plan->runs[p].count) spread += along * along, slope += along * (means[p] - level);
    }
    slope /= spread;
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t p = 0; p < PROFILE_PARTS; p++) {
        double off = means[p] - slope * (double)p; /* NaN for an empty part. */
        lowest = off < lowest ? off : lowest;
        highest = off > highest ? off : highest;
    }
    out->level = level;
    out->relief = highest - lowest;
}

/* The share of bands that are nearly black or cut off at one value, if it is more than chance gives. */
static double saturated_share(const loam_context *ctx, const survey_plan *plan, const double *values)
{
    size_t bands = plan->whole.count;
    extreme_counts found = KERNELS(ctx, survey)->extremes(values + plan->whole.first, bands, ceiling);
    if (found.at_highest == bands && !found.over_ceiling) return 0;
    size_t count = max_size(found.over_ceiling, found.at_highest);
    if (50 * count < bands) count = 0;
    /* Valleys are wide, so rounding alone levels more of them; and a removed baseline leaves zeros. */
    bool is_baseline = plan->region == REGION_MID && found.lowest == 0;
    if (!is_baseline && 10 * found.at_lowest >= bands) count = max_size(count, found.at_lowest);
    return count < FEWEST_CLIPPED_BANDS ? 0 : (double)count / (double)bands;
}

static void measure_noise(const loam_context *ctx, const survey_plan *plan, const double *roughness,
                          scan_survey *out)
{
    if (plan->step > widest_step_for_noise) return;
    double parts[PROFILE_PARTS], variance = 0;
    size_t count = 0;
    for (size_t p = 0; p < PROFILE_PARTS; p++) {
        if (!plan->runs[p].count) continue;
        double sd = parts[count++] = roughness[p] * (1 / roughness_of_noise);
        variance += sd * sd * (double)min_size(plan->lag, plan->runs[p].count) / (double)plan->runs[p].count;
    }
    out->noise = KERNELS(ctx, survey)->median(parts, count);
    out->profile_variance = variance / (double)count;
    if (plan->step > widest_step_for_vapour) return;
    double first = roughness[VAPOUR], second = roughness[SECOND_VAPOUR];
    double lines = isnan(first) ? second : isnan(second) ? first : (first + second) / 2;
    double excess = (lines - roughness[DRY]) / roughness_of_noise;
    out->water_vapour = excess < 0 ? 0 : excess;
}

static bool is_inverted(const double *means, double relief)
{
    double first = means[PEAK] - means[CLEAR];
    double second = means[SECOND_PEAK] - means[SECOND_CLEAR];
    return first < 0 && second < 0 && first + second < -0.05 * relief;
}

double survey_limit(const scan_survey *survey, scan_fault fault)
{
    /* The share of the relief takes over for weak spectra, such as those of ATR. */
    if (fault == FAULT_CO2) return fmin(0.06, 0.15 * survey->relief);
    if (fault == FAULT_WATER_VAPOUR) return fmin(0.006, 0.01 * survey->relief);
    if (survey->region == REGION_MID) return fmin(0.003, 0.015 * survey->relief);
    return fmin(0.006, 0.06 * survey->relief);
}

static fault_set find_faults(const survey_plan *plan, const double *means, const scan_survey *survey)
{
    double least_relief = fmax(rules[plan->region].flat_share * fabs(survey->level), 5 * survey->noise);
    const bool has[FAULT_KINDS] = {
        [FAULT_SATURATED] = survey->saturated > 0,
        [FAULT_FLAT] = plan->part_count >= FEWEST_PARTS_FOR_FLAT && survey->relief <= least_relief,
        [FAULT_INVERTED] = is_inverted(means, survey->relief),
        [FAULT_NOISY] = survey->noise > survey_limit(survey, FAULT_NOISY),
        [FAULT_CO2] = fabs(survey->co2) > survey_limit(survey, FAULT_CO2),
        [FAULT_WATER_VAPOUR] = survey->water_vapour > survey_limit(survey, FAULT_WATER_VAPOUR),
    };
    fault_set faults = 0;
    for (scan_fault fault = FAULT_NONE; fault < FAULT_KINDS; fault++) faults |= (unsigned)has[fault] << fault;
    return faults;
}

/* Below 1320 cm-1, mirror reflection from quartz makes honest replicates differ as much as soils do. */
static void keep_profile(const survey_plan *plan, const double *means, scan_survey *out)
{
    for (size_t p = 0; p < PROFILE_PARTS; p++) {
        window part = part_of(rules[REGION_MID].trusted, p);
        bool varies =
            plan->region == REGION_MID && (part.low < 1320 || (part.high > 2300 && part.low < 2385));
        out->profile[p] = varies ? NAN : (float)means[p];
    }
}

static double dark_share(const survey_plan *plan, const double *values)
{
    size_t dark = 0, margin = 2 * plan->lag, bands = plan->whole.count + 2 * margin;
    for (size_t b = 0; b < bands; b++) dark += !(fabs(values[plan->whole.first - margin + b]) <= ceiling);
    return (double)dark / (double)bands;
}

void survey_scan(const loam_context *ctx, const survey_plan *plan, const double *values, scan_survey *out)
{
    *out = (scan_survey){.region = plan->region,
                         .fingerprint = XXH3_64bits(values, plan->bands * sizeof *values)};
    out->level = out->relief = out->saturated = out->noise = out->co2 = out->water_vapour = NAN;
    if (!plan->region) return;
    double means[RUN_COUNT], roughness[RUN_COUNT], total = 0;
    KERNELS(ctx, survey)->runs(values, plan->runs, RUN_COUNT, plan->lag, means, roughness);
    for (size_t p = 0; p < PROFILE_PARTS; p++) total += plan->runs[p].count ? roughness[p] : 0;
    keep_profile(plan, means, out);
    if (!isfinite(total)) {
        out->saturated = dark_share(plan, values);
        out->faults = 1U << FAULT_SATURATED;
        return;
    }
    measure_relief(plan, means, out);
    measure_noise(ctx, plan, roughness, out);
    out->saturated = saturated_share(ctx, plan, values);
    out->co2 = means[CO2] - (0.4 * means[CO2_BELOW] + 0.6 * means[CO2_ABOVE]);
    out->faults = find_faults(plan, means, out);
}
