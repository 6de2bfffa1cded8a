/* What saving and loading agree on (docs/model-file.md). */
#ifndef LOAM_MODEL_FILE_FORMAT_H
#define LOAM_MODEL_FILE_FORMAT_H

#include "model/file/matrices.h"
#include "model/model.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "matrices are stored as they lie in memory");

enum { APPLICATION_ID = 0x4C4F414D /* "LOAM" */, FORMAT_VERSION = 1, CHECKSUM_SIZE = 17 };

/* A hash of all that predictions depend on, as hexadecimal digits. `options` are those in the file. */
loam_status model_checksum(loam_context *ctx, const loam_model *model, loam_options options,
                           const matrix_list *list, char out[CHECKSUM_SIZE]);

#endif
