/* The reading of one file of spectra: what a reader is given, and how it hands scans on. */
#ifndef LOAM_FORMATS_FILE_READING_H
#define LOAM_FORMATS_FILE_READING_H

#include "formats/byte_stream.h"
#include "formats/read_settings.h"
#include "spectra/source.h"

typedef struct {
    loam_source *source;
    const read_settings *settings;
    const scan_visitor *visitor;
    const char *path;
    loam_table *facts; /* Where readers say what the file holds, for `info`; usually NULL. */

    bool keeps_axis;     /* Scans have been delivered, and the next have the same axis. */
    char block_read[64]; /* Its name, if the file had several to choose from. */
    bool was_stopped;    /* The failure is the visitor's and no fault of the file. */
    double progress;     /* Of all files, from 0 to 1, when this one began. */
    double share;        /* This file's part of them. */
} file_reading;

/* The file's name without its folder and extension, or the part that --id-pattern picks. */
loam_status id_from_path(loam_context *ctx, pool *owner, const file_reading *file, const char **out);

/* Applies --id-pattern to an id from inside a file. */
loam_status id_from_text(loam_context *ctx, pool *owner, const file_reading *file, const char *text,
                         const char **out);

/* Narrows an axis to --range: gives the first band kept. */
loam_status cut_to_range(loam_context *ctx, const read_settings *settings, spectral_grid *grid,
                         size_t *first);

loam_status deliver_scans(loam_context *ctx, file_reading *file, const loam_spectra *scans,
                          const char *other_signal);

/* Names the file before the context's error, and notes that as skipped. */
void skip_in_file(loam_context *ctx, const file_reading *file);

/* table/spectra_table.c */
loam_status read_spectra_table(loam_context *ctx, file_reading *file, byte_stream *stream);

#endif
