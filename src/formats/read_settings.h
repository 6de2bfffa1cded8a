/* The options of reading, checked. */
#ifndef LOAM_FORMATS_READ_SETTINGS_H
#define LOAM_FORMATS_READ_SETTINGS_H

#include <regex.h>

#include "base/context.h"

/* Each pointer is NULL if its option is absent. */
typedef struct {
    const char *id_column, *lab_id_column, *block, *sheet, *lab_sheet, *encoding;
    const regex_t *id_pattern;
    bool pattern_sees_folders;
    double low, high; /* Of the bands to read; infinite without --range. */
} read_settings;

loam_status read_settings_parse(loam_context *ctx, pool *owner, loam_options options, read_settings *out);

#endif
