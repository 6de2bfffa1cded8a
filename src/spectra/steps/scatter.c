/* Corrections for scatter: SNV, MSC and detrending. */
#include <math.h>

#include "kernels/dense.h"
#include "kernels/treat.h"
#include "spectra/steps.h"
#include "spectra/steps/step.h"

enum { MOST_DEGREE = 10 };

/* Below this correlation with the reference, MSC's slope is mostly chance, and dividing by it inflates noise.
 */
static const double least_likeness = 0.1;

static const char flat[] = "the spectrum is flat";

typedef struct {
    double mean, squares; /* `squares` is about the mean, and 0 if only rounding makes the values differ. */
} spread;

static spread centre_row(loam_context *ctx, const double *values, size_t bands, double *out)
{
    double mean = KERNELS(ctx, treat)->centre(values, bands, out);
    double squares = KERNELS(ctx, dense)->dot(out, out, bands);
    bool varies = sqrt(squares / (double)bands) > 1e-12 * fabs(mean) && isnormal(squares);
    return (spread){mean, varies ? squares : 0};
}

static loam_status apply_snv(loam_context *ctx, const stage *ready, const row_block *rows)
{
    size_t bands = ready->from.bands;
    for (size_t r = 0; r < rows->count; r++) {
        double *out = rows->out + r * bands;
        spread row = centre_row(ctx, rows->values + r * bands, bands, out);
        if (row.squares == 0) flag_row(rows, r, flat);
        double factor = row.squares > 0 ? sqrt((double)(bands - 1) / row.squares) : 0;
        KERNELS(ctx, treat)->rescale(out, bands, factor, 0, out);
    }
    return LOAM_OK;
}

const step_kind snv_step = {.name = "snv", .usage = "snv", .apply = apply_snv};

static loam_status prepare_msc(loam_context *ctx, pool *owner, stage *ready)
{
    (void)ctx;
    (void)owner;
    ready->scratch_bytes = ready->from.bands * sizeof(double);
    return LOAM_OK;
}

static void learn_msc(loam_context *ctx, const loam_spectra *rows, size_t total, double *mean)
{
    for (size_t row = 0; row < rows->count; row++)
        KERNELS(ctx, dense)->add_scaled(mean, 1 / (double)total, spectrum_at(rows, row), rows->grid.bands);
}

static loam_status apply_msc(loam_context *ctx, const stage *ready, const row_block *rows)
{
    size_t bands = ready->from.bands;
    double *centred_reference = rows->scratch;
    spread reference = centre_row(ctx, ready->learned.values, bands, centred_reference);
    for (size_t r = 0; r < rows->count; r++) {
        double *out = rows->out + r * bands;
        spread row = centre_row(ctx, rows->values + r * bands, bands, out);
        double cross = KERNELS(ctx, dense)->dot(out, centred_reference, bands);
        bool varies = row.squares > 1e-20 * reference.squares;
        double likeness =
            varies && reference.squares > 0 ? cross / sqrt(row.squares) / sqrt(reference.squares) : 0;
        if (likeness < least_likeness) flag_row(rows, r, varies ? FLAW_UNLIKE_LIBRARY : flat);
        /* With no slope to divide by, only the offset is corrected. */
        double factor = fabs(likeness) > 1e-6 ? reference.squares / cross : 1;
        KERNELS(ctx, treat)->rescale(out, bands, factor, reference.mean, out);
    }
    return LOAM_OK;
}

const step_kind msc_step = {
    .name = "msc", .usage = "msc", .prepare = prepare_msc, .learn = learn_msc, .apply = apply_msc};

static loam_status check_detrend(loam_context *ctx, pool *owner, step *written)
{
    (void)owner;
    if (!written->number_count) written->numbers[0] = 2;
    return step_check_whole(ctx, written, 0, "the degree", 0, MOST_DEGREE);
}

/* Takes from `values` its part along each of `count` orthonormal rows. */
static void project_out(loam_context *ctx, const double *basis, size_t count, size_t bands, double *values)
{
    const dense_kernels *dense = KERNELS(ctx, dense);
    for (const double *row = basis; row < basis + count * bands; row += bands)
        dense->add_scaled(values, -dense->dot(values, row, bands), row, bands);
}

/* Builds orthonormal polynomials, each from the last times x, so that no system can be singular. */
static loam_status prepare_detrend(loam_context *ctx, pool *owner, stage *ready)
{
    size_t bands = ready->from.bands, degree = (size_t)ready->step->numbers[0];
    if (bands < degree + 2)
        return FAIL(ctx, LOAM_ERROR_INPUT, "it needs %zu bands, but the spectra have %zu", degree + 2, bands);
    double *basis = POOL_NEW(owner, double, (degree + 1) * bands);
    if (!basis) return OUT_OF_MEMORY(ctx);
    const double *axis = ready->from.axis;
    double middle = (axis[0] + axis[bands - 1]) / 2;
    for (size_t k = 0; k <= degree; k++) {
        double *row = basis + k * bands;
        for (size_t i = 0; i < bands; i++) row[i] = k ? basis[(k - 1) * bands + i] * (axis[i] - middle) : 1;
        project_out(ctx, basis, k, bands, row);
        project_out(ctx, basis, k, bands, row);
        KERNELS(ctx, treat)->rescale(row, bands, 1 / sqrt(KERNELS(ctx, dense)->dot(row, row, bands)), 0, row);
    }
    ready->plan = basis + bands;
    return LOAM_OK;
}

static loam_status apply_detrend(loam_context *ctx, const stage *ready, const row_block *rows)
{
    size_t bands = ready->from.bands;
    for (size_t r = 0; r < rows->count; r++) {
        double *out = rows->out + r * bands;
        KERNELS(ctx, treat)->centre(rows->values + r * bands, bands, out);
        project_out(ctx, ready->plan, (size_t)ready->step->numbers[0], bands, out);
    }
    return LOAM_OK;
}

const step_kind detrend_step = {.name = "detrend",
                                .usage = "detrend[:DEGREE]",
                                .most_numbers = 1,
                                .check = check_detrend,
                                .prepare = prepare_detrend,
                                .apply = apply_detrend};
