/* What loam_source_from_files makes. */
#ifndef LOAM_FORMATS_FILE_SOURCE_H
#define LOAM_FORMATS_FILE_SOURCE_H

#include "formats/file_list.h"
#include "formats/file_reading.h"

typedef struct {
    loam_source source;
    read_settings settings;
    listed_file *files;
    size_t file_count;
    loam_table *facts; /* As in file_reading. */
} file_source;

/* NULL for a source over arrays. */
file_source *as_file_source(loam_source *source);

/* Reads one file of any format. */
loam_status read_stream(loam_context *ctx, file_reading *file, byte_stream *stream);

#endif
