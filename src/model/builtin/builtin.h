/* Models that are part of the library, named "builtin:NAME". */
#ifndef LOAM_MODEL_BUILTIN_BUILTIN_H
#define LOAM_MODEL_BUILTIN_BUILTIN_H

#include "model/model.h"

bool is_builtin_name(const char *path);
loam_status builtin_load(loam_context *ctx, const char *path, loam_model **out);

#endif
