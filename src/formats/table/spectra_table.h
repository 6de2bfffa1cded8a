/* The ways that spectra run in a table. Each takes a reader that stands below the header. */
#ifndef LOAM_FORMATS_TABLE_SPECTRA_TABLE_H
#define LOAM_FORMATS_TABLE_SPECTRA_TABLE_H

#include "formats/file_reading.h"
#include "formats/table/layout.h"

loam_status read_scan_rows(loam_context *ctx, file_reading *file, record_reader *reader,
                           const table_layout *layout);
loam_status read_scan_columns(loam_context *ctx, file_reading *file, record_reader *reader,
                              const table_layout *layout);
loam_status read_scan_cells(loam_context *ctx, file_reading *file, record_reader *reader,
                            const table_layout *layout);

/* Tells of the rows or columns, if any, that were left out as summaries. */
void note_summaries(loam_context *ctx, const file_reading *file, const char *what, const char *const *labels,
                    size_t count);

/* The rest of a table, as text. */
loam_status read_sheet_rows(loam_context *ctx, pool *owner, const char *path, record_reader *reader,
                            const cell_list *header, loam_table **out);

loam_status read_sheet(loam_context *ctx, pool *owner, const char *path, byte_stream *stream,
                       const read_settings *settings, loam_table **out);

#endif
