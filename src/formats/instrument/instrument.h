/* Instrument files. A format's parser lists the blocks of a file in memory; choosing among them, checking
 * and decoding are the same for all. */
#ifndef LOAM_FORMATS_INSTRUMENT_INSTRUMENT_H
#define LOAM_FORMATS_INSTRUMENT_INSTRUMENT_H

#include "formats/file_reading.h"
#include "formats/instrument/binary.h"

typedef enum {
    POSITIONS_UNSTATED,
    POSITIONS_WAVENUMBER,
    POSITIONS_NANOMETRE,
    POSITIONS_MICROMETRE,
    POSITIONS_OTHER /* Time, or a count of points: no spectrum. */
} position_kind;

/* One series of values. The parser has checked that its arrays lie within the file. */
typedef struct {
    const char *name;
    size_t points;
    double first, last; /* Of evenly spaced positions, unless `axis` lists them. */
    number_array axis, values;
    number_array divisors; /* If present, a reference to divide the values by. */
    position_kind positions;
    loam_signal signal;
    const char *other_signal; /* A stated signal that loam_signal lacks, or NULL. */
    int rank;                 /* The highest is read by default, the last of equals; 0 only by --block. */
} data_block;

typedef struct {
    pool *memory;
    const char *format;
    data_block *blocks;
    size_t block_count;
    bool is_series;                                   /* Each block is a scan of its own, and all are read. */
    const char *instrument, *date, *sample, *warning; /* Each may be NULL. */
} instrument_file;

typedef struct {
    const char *name;
    bool (*recognises)(byte_span head);
    loam_status (*parse)(loam_context *ctx, byte_span file, instrument_file *out); /* A NUL follows `file`. */
} instrument_format;

extern const instrument_format opus_format, jcamp_format, spc_format, spa_format, perkin_elmer_format,
    asd_format;

/* For parsers. */
position_kind positions_in_words(const char *label);
loam_status add_block(loam_context *ctx, instrument_file *file, const data_block *block);
loam_status refuse_cut_off(loam_context *ctx, const instrument_file *file, const char *part);

/* NULL for a table, or for a file of no known kind. */
const instrument_format *instrument_format_of(byte_span head);

/* Touches nothing shared, so workers may call it. */
loam_status instrument_load(loam_context *ctx, pool *owner, const instrument_format *format,
                            byte_stream *stream, instrument_file *out);

loam_status instrument_deliver(loam_context *ctx, file_reading *file, const instrument_file *contents);

#endif
