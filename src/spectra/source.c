#include "spectra/source.h"

#include <math.h>

#include "base/options.h"
#include "base/statistics.h"

enum { VALUES_PER_BATCH = 1 << 18 };

loam_status source_new(loam_context *ctx, pool *owner, size_t size, loam_options options, loam_source **out)
{
    int unit = -1, signal = -1; /* The choices follow the enums, after "unknown". */
    TRY(option_choice(ctx, options, "axis", AXIS_CHOICES, &unit));
    TRY(option_choice(ctx, options, "signal", SIGNAL_CHOICES, &signal));
    loam_source *source = pool_object(owner, size);
    if (!source || !(source->findings = pool_object(&source->memory, sizeof(pool))))
        return OUT_OF_MEMORY(ctx);
    source->unit = (loam_axis_unit)(unit + 1);
    source->signal = (loam_signal)(signal + 1);
    *out = source;
    return LOAM_OK;
}

loam_status source_read(loam_context *ctx, loam_source *source, const scan_visitor *visitor)
{
    pool_free(source->findings);
    source->tables = NULL;
    source->skipped = source->table_count = 0;
    return source->read(ctx, source, visitor);
}

void source_skip(loam_context *ctx, loam_source *source)
{
    note(ctx, "skipped %s", ctx->error);
    source->skipped++;
}

loam_table *source_add_table(loam_source *source, const char *name)
{
    size_t count = source->table_count;
    if ((count & (count - 1)) == 0) { /* Room doubles at each power of two. */
        loam_table **tables =
            pool_resize(source->findings, source->tables, 2 * count + 1, sizeof(loam_table *));
        if (!tables) return NULL;
        source->tables = tables;
    }
    loam_table *table = table_new(source->findings, name);
    if (table) source->tables[source->table_count++] = table;
    return table;
}

size_t axis_first_disorder(const double *axis, size_t bands)
{
    if (bands == 0 || !isfinite(axis[0])) return 0;
    double direction = bands > 1 && axis[1] > axis[0] ? 1 : -1;
    for (size_t b = 1; b < bands; b++)
        if (!((axis[b] - axis[b - 1]) * direction > 0) || isinf(axis[b])) return b;
    return bands;
}

void loam_source_free(loam_source *source)
{
    pool_object_free(source);
}

size_t loam_source_skipped(const loam_source *source)
{
    return source->skipped;
}

typedef struct {
    loam_source source;
    loam_spectra scans;
} array_source;

static loam_status read_arrays(loam_context *ctx, loam_source *source, const scan_visitor *visitor)
{
    const loam_spectra *all = &((array_source *)source)->scans;
    size_t step = max_size(1, VALUES_PER_BATCH / all->grid.bands);
    for (size_t first = 0; first < all->count; first += step) {
        TRY(checkpoint(ctx, "Reading", first, all->count));
        scan_batch batch = {.scans = spectra_slice(all, first, min_size(step, all->count - first)),
                            .origin = "the spectra",
                            .starts_file = first == 0};
        TRY(visitor->visit(ctx, visitor->state, &batch));
    }
    return LOAM_OK;
}

static loam_status check_arrays(loam_context *ctx, const loam_spectra *scans)
{
    const spectral_grid *grid = &scans->grid;
    size_t disorder = axis_first_disorder(grid->axis, grid->bands);
    if (disorder < grid->bands)
        return FAIL(ctx, LOAM_ERROR_INPUT, "the axis must rise or fall throughout, but band %zu is at %g",
                    disorder + 1, grid->axis[disorder]);
    for (size_t row = 0; row < scans->count; row++) {
        if (!scans->ids[row] || !*scans->ids[row])
            return FAIL(ctx, LOAM_ERROR_INPUT, "spectrum %zu has no id", row + 1);
        for (size_t b = 0; b < grid->bands; b++)
            if (!isfinite(spectrum_at(scans, row)[b]))
                return FAIL(ctx, LOAM_ERROR_INPUT, "spectrum %zu (%s) has no finite value at %g", row + 1,
                            scans->ids[row], grid->axis[b]);
    }
    return LOAM_OK;
}

loam_status loam_source_from_arrays(loam_context *ctx, const double *values, size_t count, size_t bands,
                                    const double *axis, const char *const *ids, loam_options options,
                                    loam_source **out)
{
    static const loam_option_info known[] = {
        {"axis", AXIS_CHOICES, ""}, {"signal", SIGNAL_CHOICES, ""}, {NULL, NULL, NULL}};
    *out = NULL;
    TRY(options_check(ctx, options, OPTION_GROUPS(known)));
    if (count == 0 || bands == 0) return FAIL(ctx, LOAM_ERROR_INPUT, "there are no spectra");
    SCOPED_POOL(scratch);
    loam_source *source;
    TRY(source_new(ctx, &scratch, sizeof(array_source), options, &source));
    source->read = read_arrays;

    const char **names = POOL_NEW(&source->memory, const char *, count);
    for (size_t row = 0; names && row < count; row++)
        names[row] = ids ? ids[row] : pool_printf(&source->memory, "%zu", row + 1);
    if (!names || source->memory.failed) return OUT_OF_MEMORY(ctx);
    loam_spectra *scans = &((array_source *)source)->scans;
    *scans = (loam_spectra){
        .grid = {.bands = bands, .axis = axis}, .count = count, .values = (double *)values, .ids = names};
    TRY(check_arrays(ctx, scans));
    *out = pool_disown(&scratch, source);
    return LOAM_OK;
}
