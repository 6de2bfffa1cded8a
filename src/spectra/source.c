#include "spectra/source.h"

#include <math.h>

#include "base/options.h"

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
    loam_table **tables = pool_grow(source->findings, source->tables, count, sizeof(loam_table *));
    if (!tables) return NULL;
    source->tables = tables;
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
