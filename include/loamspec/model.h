/** @file Training, saving, loading and predicting. */
#ifndef LOAMSPEC_MODEL_H
#define LOAMSPEC_MODEL_H

#include "spectra.h"
#include "table.h"

/** A library with all that was learned from it. It never changes, so threads may share it. */
typedef struct loam_model loam_model;

LOAM_API const loam_option_info *loam_train_options(void);
LOAM_API const loam_option_info *loam_predict_options(void);

/** Joins scans and laboratory sheets by id, and trains a model of each "property". A property is learned
 *  from the samples that have a value for it, whatever other properties are trained beside it.
 *  @param sheets  May be empty if the source's own tables hold the properties. */
LOAM_API loam_status loam_train(loam_context *ctx, loam_source *source, const loam_table *const *sheets,
                                size_t sheet_count, loam_options options, loam_model **out);

/** Predicts every property of the model. The first table, "predictions", has a row per sample and
 *  property in input order; docs/predicting.md lists its columns and the other tables.
 *  @param spikes  Sheets with measured values of some of the new samples; usually there are none. */
LOAM_API loam_status loam_predict(loam_context *ctx, const loam_model *model, loam_source *source,
                                  const loam_table *const *spikes, size_t spike_count, loam_options options,
                                  loam_result **out);

/** Receives the next rows of each table, valid during the call. Any status but LOAM_OK ends the prediction.
 */
typedef loam_status (*loam_piece_callback)(loam_context *ctx, const loam_result *piece, void *user);

/** loam_predict in memory that does not grow with the scans, but for a few numbers per id: the pieces, end to
 *  end, are its tables. The source is read once, before the first piece; many scans wait in a temporary file.
 */
LOAM_API loam_status loam_predict_stream(loam_context *ctx, const loam_model *model, loam_source *source,
                                         const loam_table *const *spikes, size_t spike_count,
                                         loam_options options, loam_piece_callback receive, void *user);

/** What the model holds: the tables "model" and "properties", and those of its method. */
LOAM_API loam_status loam_model_describe(loam_context *ctx, const loam_model *model, loam_result **out);

/** Writes the model file (docs/model-file.md), whole or not at all. */
LOAM_API loam_status loam_model_save(loam_context *ctx, const loam_model *model, const char *path);

/** Reads a model file, refusing one that is cut off, altered or from a newer version.
 *  The paths "builtin:peat" and "builtin:hodgkins2018" give the built-in models (docs/peat.md). */
LOAM_API loam_status loam_model_load(loam_context *ctx, const char *path, loam_model **out);

/** The bytes of the model file, to be released with free(). */
LOAM_API loam_status loam_model_to_bytes(loam_context *ctx, const loam_model *model, void **out,
                                         size_t *size);
LOAM_API loam_status loam_model_from_bytes(loam_context *ctx, const void *bytes, size_t size,
                                           loam_model **out);

/** Whether the file starts as a model file does, or the path starts with "builtin:". */
LOAM_API bool loam_is_model_file(const char *path);

LOAM_API void loam_model_free(loam_model *model);

#endif
