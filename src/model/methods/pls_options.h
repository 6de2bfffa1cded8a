/* The options that the local and the global PLS share. */
#ifndef LOAM_MODEL_METHODS_PLS_OPTIONS_H
#define LOAM_MODEL_METHODS_PLS_OPTIONS_H

#include "base/options.h"
#include "local/weighted_pls.h"

/* Reads --components, --pls and --scale. */
loam_status read_pls_options(loam_context *ctx, loam_options options, weighted_settings *out);

/* Reads "LEAST:MOST", or one number for both. */
loam_status option_span(loam_context *ctx, loam_options options, const char *name, size_t limit,
                        size_t *least, size_t *most);

#endif
