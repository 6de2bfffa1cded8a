/* What saving and loading agree on (docs/model-file.md). */
#ifndef LOAM_MODEL_FILE_FORMAT_H
#define LOAM_MODEL_FILE_FORMAT_H

#include "model/model.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "matrices are stored as they lie in memory");

enum { APPLICATION_ID = 0x4C4F414D /* "LOAM" */, FORMAT_VERSION = 1, CHECKSUM_SIZE = 17 };

/* A hash of all that predictions depend on, as hexadecimal digits. `options` are those in the file. */
loam_status model_checksum(loam_context *ctx, const loam_model *model, loam_options options,
                           char out[CHECKSUM_SIZE]);

/* Loads a model file that lies in memory. `name` stands for it in messages. */
loam_status model_from_image(loam_context *ctx, const void *bytes, size_t size, const char *name,
                             loam_model **out);

#endif
