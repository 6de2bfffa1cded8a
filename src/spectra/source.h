/* A source hands its scans to a visitor a batch at a time, as they are stored. gather.h converts them. */
#ifndef LOAM_SPECTRA_SOURCE_H
#define LOAM_SPECTRA_SOURCE_H

#include "base/table.h"
#include "spectra/spectra.h"

#define AXIS_CHOICES "cm-1|nm"
#define SIGNAL_CHOICES "absorbance|reflectance|reflectance-percent|transmittance|transmittance-percent"

/* The one signal outside loam_signal that can be converted. */
#define KUBELKA_MUNK "Kubelka-Munk"

/* Scans of one file, valid during the visit. How a file is cut into batches does not depend on threads. */
typedef struct {
    loam_spectra scans;       /* The unit and signal are those that the file states, else unknown. */
    const char *origin;       /* The file, for messages. It lasts as long as the source. */
    const char *other_signal; /* A stated signal that loam_signal lacks, such as "single channel", or NULL. */
    bool starts_file;         /* Or a part of it with another axis. */
    bool ids_by_pattern;      /* The user has said which scans belong together. */
} scan_batch;

typedef struct {
    loam_status (*visit)(loam_context *ctx, void *state, const scan_batch *batch); /* A failure ends all. */
    void *state;
    const spectral_grid *wanted; /* Chooses among the ranges of a table that has several; may be NULL. */
} scan_visitor;

struct loam_source {
    pool memory;
    loam_status (*read)(loam_context *ctx, loam_source *source, const scan_visitor *visitor);
    loam_axis_unit unit; /* From the options, for files that do not say. */
    loam_signal signal;
    const char *id_column, *lab_id_column; /* From the options, or NULL. */
    bool has_several_files;                /* Then a bad one is skipped; alone it is an error. */

    /* How many scans there are, if it is known that they share one axis and no two an id; else 0. */
    size_t lone_scans;

    /* If set, `tables` get cells only in these columns, which end with NULL, and no rows if there are none.
     */
    const char *const *wanted_columns;

    /* What the last reading found. */
    pool *findings;
    size_t skipped;
    loam_signal stored_as; /* The signal of most scans, once they have been gathered. */
    loam_table **tables;   /* Of each table read: the ids in column 0, then all else but bands, as text. */
    size_t table_count;
};

/* A zeroed struct of `size` bytes that starts with a loam_source, given --axis and --signal. */
loam_status source_new(loam_context *ctx, pool *owner, size_t size, loam_options options, loam_source **out);

/* Visits every batch in order, on the calling thread. A source may be read again, unless it is a pipe. */
loam_status source_read(loam_context *ctx, loam_source *source, const scan_visitor *visitor);

/* Turns the context's error into a note that something was skipped, and counts it. */
void source_skip(loam_context *ctx, loam_source *source);

/* A new entry of `tables`; NULL if memory runs out. */
loam_table *source_add_table(loam_source *source, const char *name);

/* "1", "2" and so on; NULL if memory runs out. */
const char **numbered_ids(pool *owner, size_t count);

/* The index of the first band that does not carry on a finite, strictly rising or falling axis, or `bands`.
 */
size_t axis_first_disorder(const double *axis, size_t bands);

#endif
