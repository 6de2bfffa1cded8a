/** @file Reading spectra and laboratory sheets, and writing tables. */
#ifndef LOAMSPEC_FILES_H
#define LOAMSPEC_FILES_H

#include "spectra.h"
#include "table.h"

/** The options of loam_source_from_files and loam_sheet_read. */
LOAM_API const loam_option_info *loam_read_options(void);

/** A source over tables, instrument files and folders. They are read when the source is used. */
LOAM_API loam_status loam_source_from_files(loam_context *ctx, const char *const *paths, size_t count,
                                            loam_options options, loam_source **out);

/** What a source holds, as stored. The table "data" has an `item` and a `value` per fact: for one file its
 *  format, blocks, instrument or columns. Several files also get the table "files", with a row each. */
LOAM_API loam_status loam_source_describe(loam_context *ctx, loam_source *source, loam_result **out);

/** Reads a laboratory sheet: a row per sample, an id column and a column per property. */
LOAM_API loam_status loam_sheet_read(loam_context *ctx, const char *path, loam_options options,
                                     loam_table **out);

/** What the headings of a table in memory say about its spectra. */
typedef struct {
    size_t bands;
    size_t id_column; /**< The number of headings if none names the ids. */
    loam_axis_unit unit;
    loam_signal signal;
} loam_layout;

/** Finds the bands among headings such as "4000", "X4000" or "scan_mir.600_abs", as for a file.
 *  @param positions  Receives each heading's position, or NaN if it is no band. */
LOAM_API loam_status loam_find_bands(loam_context *ctx, const char *const *headings, size_t count,
                                     double *positions, loam_layout *out);

/** Write CSV to `path`, whole or not at all, or to standard output if it is NULL. A path that ends in
 *  .gz is gzipped. Text that a spreadsheet would run gets an apostrophe, which the readers take off.
 *  @param digits  Significant digits, from 1 to 17. */
LOAM_API loam_status loam_table_write(loam_context *ctx, const loam_table *table, const char *path,
                                      int digits);
LOAM_API loam_status loam_spectra_write(loam_context *ctx, const loam_spectra *spectra, const char *path,
                                        int digits);

/** Likewise as JSON: an object with each table's rows under the table's name. */
LOAM_API loam_status loam_result_write_json(loam_context *ctx, const loam_result *result, const char *path,
                                            int digits);

/** Writes tables that arrive in pieces, such as those of loam_predict_stream, as if they had come whole. */
typedef struct loam_writer loam_writer;
typedef enum { LOAM_FORMAT_CSV, LOAM_FORMAT_JSON } loam_format;

LOAM_API loam_status loam_writer_open(loam_context *ctx, const char *path, loam_format format, int digits,
                                      loam_writer **out);

/** Appends the rows to the table of their name. CSV holds only the table that came first. */
LOAM_API loam_status loam_writer_add(loam_context *ctx, loam_writer *writer, const loam_table *rows);

/** Puts the file in its place. A writer that is freed without this leaves nothing behind. */
LOAM_API loam_status loam_writer_finish(loam_context *ctx, loam_writer *writer);
LOAM_API void loam_writer_free(loam_writer *writer);

/** An object with "unit", "signal", "axis" and "spectra": a list of "sample_id" and "values". */
LOAM_API loam_status loam_spectra_write_json(loam_context *ctx, const loam_spectra *spectra, const char *path,
                                             int digits);

#endif
