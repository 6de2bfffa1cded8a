/* Predictions as a laboratory's database wants them: with columns of the input, or a row per sample. */
#ifndef LOAM_MODEL_STREAM_LAYOUT_H
#define LOAM_MODEL_STREAM_LAYOUT_H

#include "spectra/replicates.h"

typedef struct {
    size_t count;
    const char **names;    /* Ending with NULL. */
    table_column *columns; /* With a cell per sample, borrowed from the source. */
} kept_columns;

/* Reads the names of --keep. */
loam_status kept_parse(loam_context *ctx, pool *owner, loam_options options, kept_columns *out);

/* Finds their cells, once the source has been read. */
loam_status kept_collect(loam_context *ctx, pool *owner, const loam_source *source,
                         const replicate_tally *tally, kept_columns *kept);

/* The next two take the predictions of the samples from `first` on, `properties` rows each. */
void add_kept(const kept_columns *kept, size_t first, size_t properties, loam_table *predictions);
void widen(const loam_table *predictions, const kept_columns *kept, size_t first, size_t properties,
           loam_table *wide);

#endif
