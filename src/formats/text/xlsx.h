/* A worksheet of an XLSX workbook as delimited text, so that one reader serves both. */
#ifndef LOAM_FORMATS_TEXT_XLSX_H
#define LOAM_FORMATS_TEXT_XLSX_H

#include "formats/byte_stream.h"

enum { XLSX_SEPARATOR = '\t' };

bool is_zip(byte_span head);

/* The named worksheet, or with NULL the first visible one, in UTF-8. Rows keep their numbers. */
loam_status xlsx_to_text(loam_context *ctx, pool *owner, byte_span file, const char *sheet, byte_span *out);

#endif
