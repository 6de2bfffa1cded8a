/* Limits on input, stated in docs/files.md. A table's rows are streamed, so their number has none. */
#ifndef LOAM_FORMATS_INPUT_LIMITS_H
#define LOAM_FORMATS_INPUT_LIMITS_H

enum {
    MEGABYTE = 1 << 20,
    MOST_LINE_BYTES = 64 * MEGABYTE,
    MOST_WHOLE_FILE_BYTES = 1024 * MEGABYTE, /* An instrument file, or a part of a workbook once inflated. */
    MOST_COLUMNS = 1 << 21,
    MOST_OTHER_COLUMNS = 4096, /* Those that are not bands. */
    MOST_BANDS = 1 << 21,
    MOST_LONG_ROWS = 1 << 26,
    MOST_HELD_CELLS = 1 << 28 /* Of a sheet or a transposed table, which are held whole. */
};

#endif
