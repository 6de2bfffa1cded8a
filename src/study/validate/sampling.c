#include "study/validate/sampling.h"

#include <math.h>

#include "base/name_index.h"
#include "base/random.h"
#include "base/statistics.h"
#include "study/inputs.h"

/* A region gets fewer, as it is predicted again for each number of spikes. */
enum { USUAL_MOST = 5000, USUAL_PER_REGION = 250 };

/* Apart from the streams of the folds and of training. */
static const uint64_t sampling_stream = UINT64_MAX - 1;

static bool is_candidate(const sampling *wanted, const double *values, size_t row)
{
    return !isnan(values[row]) && (!wanted->of_row || wanted->of_row[row] != NOT_FOUND);
}

/* The rows in the order of drawing; NULL if memory runs out. */
static const size_t *drawing_order(pool *owner, const sampling *wanted, size_t rows)
{
    size_t folds = wanted->random_folds, *starts = POOL_NEW(owner, size_t, folds + 2);
    size_t *shuffled = POOL_NEW(owner, size_t, rows), *by_fold = POOL_NEW(owner, size_t, rows);
    if (owner->failed) return NULL;
    random_stream random = random_start(wanted->seed, sampling_stream);
    random_order(&random, shuffled, rows);
    if (!folds) return shuffled;
    for (size_t row = 0; row < rows; row++) starts[min_size(wanted->of_row[row], folds) + 1]++;
    for (size_t fold = 0; fold < folds; fold++) starts[fold + 1] += starts[fold];
    for (const size_t *row = shuffled; row < shuffled + rows; row++)
        by_fold[starts[min_size(wanted->of_row[*row], folds)]++] = *row;
    return by_fold;
}

typedef struct {
    const char *property;
    size_t drawn, held_out;
} draw;

/* Keeps the values that come first in `order`. `taken` is zeroed space for a count per region. */
static draw draw_values(const sampling *wanted, const size_t *order, size_t rows, size_t *taken,
                        double *values)
{
    draw counts = {0};
    for (size_t row = 0; row < rows; row++) counts.held_out += is_candidate(wanted, values, row);
    size_t usual = wanted->regions && counts.held_out > USUAL_MOST ? USUAL_PER_REGION : USUAL_MOST;
    size_t most = wanted->most ? wanted->most : usual;
    for (const size_t *row = order; row < order + rows; row++) {
        if (!is_candidate(wanted, values, *row)) continue;
        if (taken[wanted->regions ? wanted->of_row[*row] : 0]++ < most)
            counts.drawn++;
        else
            values[*row] = NAN;
    }
    return counts;
}

loam_status sample_held_out(loam_context *ctx, pool *owner, const soil_library *library, sampling wanted,
                            soil_library *out)
{
    SCOPED_POOL(scratch);
    size_t rows = library->spectra->count;
    const size_t *order = drawing_order(&scratch, &wanted, rows);
    *out = *library;
    if (!order || !(out->values = POOL_NEW(owner, double *, library->property_count)))
        return OUT_OF_MEMORY(ctx);
    draw first = {0};
    size_t sampled = 0;
    for (size_t p = 0; p < library->property_count; p++) {
        size_t *taken = POOL_NEW(&scratch, size_t, max_size(1, wanted.regions));
        out->values[p] = pool_copy(owner, library->values[p], rows, sizeof(double));
        if (!taken || !out->values[p]) return OUT_OF_MEMORY(ctx);
        draw counts = draw_values(&wanted, order, rows, taken, out->values[p]);
        counts.property = library->names[p];
        if (counts.drawn < counts.held_out && sampled++ == 0) first = counts;
    }
    if (sampled)
        note(
            ctx,
            "%s: a random %zu of the %zu held-out samples are predicted%s, each from its whole training set; "
            "--held-out all predicts every one",
            first.property, first.drawn, first.held_out,
            sampled > 1 ? " (likewise for other properties)" : "");
    return LOAM_OK;
}

loam_status library_measured(loam_context *ctx, pool *owner, const soil_library *library, soil_library *out)
{
    bool *measured = POOL_NEW(owner, bool, library->spectra->count);
    if (!measured) return OUT_OF_MEMORY(ctx);
    for (size_t row = 0; row < library->spectra->count; row++) measured[row] = has_any_value(library, row);
    return library_where(ctx, owner, library, measured, out);
}
