#include "spectra/peaks.h"

#include <math.h>

#include "kernels/treat.h"

const char *const peak_names[PEAK_COUNT] = {"carb",  "arom15",  "arom16",   "trough16",
                                            "acids", "aliph28", "trough28", "aliph29"};

/* Derivatives are least-squares slopes over this many points on each side. */
enum { REACH = 14 };

/* A search spans at most a band, and the widest is that of the acids. */
enum { WIDEST_SEARCH = 1850 - 1515 + 1 };

/* As factors that turn the search into one for a least value. */
enum { LEAST = 1, GREATEST = -1 };

typedef struct {
    const double *values;
    const treat_kernels *kernels;
} spectrum;

static double at(const spectrum *scan, int w)
{
    return scan->values[w - PEAKS_FROM];
}

/* The lowest and highest of the positions that tie. */
typedef struct {
    int low, high;
    bool found;
} places;

/* `values` starts at position `from`. */
static places extreme(const double *values, int from, int to, int sense)
{
    places best = {from, from, true};
    double least = sense * values[0];
    for (int w = from + 1; w <= to; w++) {
        double value = sense * values[w - from];
        if (value < least) best.low = w, least = value;
        if (value == least) best.high = w;
    }
    return best;
}

static places raw_extreme(const spectrum *scan, int from, int to, int sense)
{
    return extreme(scan->values + (from - PEAKS_FROM), from, to, sense);
}

static void differentiate(const spectrum *scan, const double *values, int count, double *out)
{
    double weights[REACH];
    for (int k = 1; k <= REACH; k++) weights[k - 1] = k / 2030.0;
    scan->kernels->filter(&(filter){FILTER_ODD, REACH, weights}, values, (size_t)count, out);
}

static int lesser(int a, int b)
{
    return a < b ? a : b;
}

static int greater(int a, int b)
{
    return a > b ? a : b;
}

/* The extreme near the best turning point; failing that the sharpest bend; failing that `usual`. */
static places turning_point(const spectrum *scan, int from, int to, int usual, int sense)
{
    double wide_slope[WIDEST_SEARCH + 2 * REACH], bend[WIDEST_SEARCH];
    const double *slope = wide_slope + REACH;
    int count = to - from + 1;
    differentiate(scan, scan->values + (from - 2 * REACH - PEAKS_FROM), count + 2 * REACH, wide_slope);
    differentiate(scan, wide_slope, count, bend);
    places best = {0};
    for (int i = 0; i + 1 < count; i++) {
        if (!(slope[i] * slope[i + 1] < 0 && sense * bend[i] > 0)) continue;
        for (int w = from + i; w <= from + i + 1; w++) {
            if (!best.found || sense * at(scan, w) < sense * at(scan, best.low)) best = (places){w, w, true};
            if (at(scan, w) == at(scan, best.low)) best.high = w;
        }
    }
    if (best.found)
        return raw_extreme(scan, best.high - lesser(REACH, best.low - from), lesser(to, best.high + REACH),
                           sense);
    places sharpest = extreme(bend, from, to, -sense);
    return sense * bend[sharpest.low - from] > 0 ? sharpest : (places){usual, usual, false};
}

static bool falls_throughout(const spectrum *scan, int from, int to)
{
    double slope[WIDEST_SEARCH];
    differentiate(scan, scan->values + (from - REACH - PEAKS_FROM), to - from + 1, slope);
    return slope[extreme(slope, from, to, GREATEST).low - from] < 0;
}

/* A band and the spectrum above its baseline. */
typedef struct {
    const spectrum *scan;
    peak_band ends;
    double corrected[WIDEST_SEARCH];
} band;

/* The published rules test these values for being exactly 0, so the order of the operations matters. */
static void open_band(const spectrum *scan, places low, places high, band *out)
{
    int from = low.high, to = high.low;
    double start = at(scan, from), rise = at(scan, to) - start;
    *out = (band){.scan = scan, .ends = {from, to, low.found, high.found}};
    for (int w = from; w <= to; w++)
        out->corrected[w - from] = at(scan, w) - (rise * (w - from) / (to - from) + start);
}

static places fixed(int position, bool found)
{
    return (places){position, position, found};
}

static double height(const band *within, int w)
{
    return within->corrected[w - within->ends.low];
}

static places band_extreme(const band *within, int from, int to, int sense)
{
    return extreme(within->corrected + (from - within->ends.low), from, to, sense);
}

/* The highest point above the baseline, or `usual` if there is none. */
static int summit(const band *within, int from, int to, int usual)
{
    int top = band_extreme(within, from, to, GREATEST).low;
    return height(within, top) == 0 ? usual : top;
}

static peak trough_at(const band *within, int position)
{
    return (peak){position, within->ends, at(within->scan, position), height(within, position), NAN, NAN};
}

static peak peak_at(const band *within, int position, int from, int to)
{
    peak found = trough_at(within, position);
    found.raw_area = found.area = 0;
    for (int w = from; w <= to; w++) {
        found.raw_area += at(within->scan, w);
        found.area += height(within, w);
    }
    return found;
}

/* Fills three features: a peak, a trough and a peak. */
static void split_band(const band *within, int first, int trough, int second, peak *out)
{
    out[0] = peak_at(within, first, within->ends.low, trough);
    out[1] = trough_at(within, trough);
    out[2] = peak_at(within, second, trough + 1, within->ends.high);
}

static void find_lone_peaks(const spectrum *scan, peak_set *out)
{
    band within;
    open_band(scan, turning_point(scan, 890, 920, 905, LEAST), turning_point(scan, 1150, 1210, 1185, LEAST),
              &within);
    int from = within.ends.low, to = within.ends.high;
    out->peaks[PEAK_CARB] = peak_at(&within, band_extreme(&within, from, to, GREATEST).low, from, to);

    open_band(scan, turning_point(scan, 1470, 1500, 1485, LEAST),
              turning_point(scan, 1515, 1540, 1535, LEAST), &within);
    from = within.ends.low, to = within.ends.high;
    out->peaks[PEAK_AROM15] = peak_at(&within, summit(&within, from, to, 1510), from, to);
}

/* The band starts at the valley after arom15, and ends where the spectrum comes down to its noise. */
static void open_acids_band(const spectrum *scan, peak_band before, band *out)
{
    places valley = raw_extreme(scan, before.high, 1590, LEAST);
    int lowest = raw_extreme(scan, 1760, 1850, LEAST).low, end = 1760;
    double floor = at(scan, lowest) + 0.01 * at(scan, raw_extreme(scan, 1801, PEAKS_TO, GREATEST).low);
    while (end < lowest && at(scan, end) > floor) end++;
    open_band(scan, valley.low == before.high ? fixed(before.high, before.high_found) : valley,
              fixed(end, true), out);
}

static void find_acids(const spectrum *scan, peak_set *out)
{
    band within;
    open_acids_band(scan, out->peaks[PEAK_AROM15].band, &within);
    int end = within.ends.high, aromatic = summit(&within, within.ends.low, 1659, 1630);
    int start = greater(1650, aromatic + 20), acids, trough;
    places valley = turning_point(scan, start, 1740, 1685, LEAST);
    int beyond = greater(1685, valley.high);
    if (falls_throughout(scan, start, 1740)) {
        places shoulder = turning_point(scan, beyond, end, 1725, GREATEST);
        acids = shoulder.low;
        trough = shoulder.found ? valley.low : 1685;
        out->acids_type = shoulder.found ? "shoulder" : "no_peak";
    } else {
        acids = summit(&within, beyond + 1, end, raw_extreme(scan, beyond + 1, end, GREATEST).low);
        trough = band_extreme(&within, aromatic, acids, LEAST).low;
        out->acids_type = "peak";
    }
    out->acids_negative = height(&within, trough) < 0 || height(&within, acids) < 0;
    split_band(&within, aromatic, trough, acids, out->peaks + PEAK_AROM16);
}

static void find_aliphatics(const spectrum *scan, peak_set *out)
{
    band within, between;
    open_band(scan, fixed(2750, true), turning_point(scan, 2950, 3050, 3000, LEAST), &within);
    open_band(scan, fixed(2850, true), fixed(2920, true), &between);
    int end = within.ends.high;
    places valley = raw_extreme(scan, 2854, 2913, LEAST);
    bool separated = valley.low > 2854 && valley.high < 2913,
         sags = peak_at(&between, 2850, 2850, 2920).area < 0;
    if (raw_extreme(scan, 2750, end, GREATEST).high < 2915 || !(separated || sags)) {
        int top = band_extreme(&within, 2750, end, GREATEST).high;
        out->aliphatic_type = "one_peak";
        split_band(&within, top, top, top, out->peaks + PEAK_ALIPH28);
        return;
    }
    int second = band_extreme(&within, 2900, end, GREATEST).high;
    int trough = band_extreme(&within, 2854, second, LEAST).high;
    int first = separated ? band_extreme(&within, 2750, trough, GREATEST).low : 2850;
    out->aliphatic_type = separated ? "two_separated_peaks" : "two_unseparated_peaks";
    split_band(&within, first, trough, second, out->peaks + PEAK_ALIPH28);
}

void peaks_find(const loam_context *ctx, const double *values, peak_set *out)
{
    spectrum scan = {values, KERNELS(ctx, treat)};
    out->total = exact_sum(values, PEAKS_BANDS);
    out->silicate = at(&scan, 780);
    find_lone_peaks(&scan, out);
    find_acids(&scan, out);
    find_aliphatics(&scan, out);
}

const char *peaks_flaw(const peak_set *found)
{
    if (found->total > 0 && isnormal(found->total)) return NULL;
    return "its peaks cannot be normalised, as the sum of its values is not above 0";
}
