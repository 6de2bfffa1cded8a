/* A model inside the library, for the model file and for studies that train many. */
#ifndef LOAM_MODEL_MODEL_H
#define LOAM_MODEL_MODEL_H

#include "loamspec/model.h"
#include "model/learner.h"
#include "model/library.h"

/* In the store: the loam_signal that the library's files held, if they were converted. */
#define STORED_SIGNAL "stored_signal"

/* The properties that have the same gaps, and their learner. */
typedef struct {
    training_set data;
    size_t *slots; /* Each of its properties' place in the library. */
    const void *state;
} model_part;

struct loam_model {
    pool memory;
    model_recipe recipe;
    soil_library library;
    soil_property *properties;
    store *learned;
    size_t part_count;
    model_part *parts;
    const char *written_by; /* For a loaded model: the version that saved it, and its checksum. */
    const char *checksum;
};

/* Trains on a library. The model borrows it and the recipe's contents. */
loam_status model_train(loam_context *ctx, pool *owner, const model_recipe *recipe,
                        const soil_library *library, const loam_model **out);

/* Trains a model that has only its recipe and library. */
loam_status model_learn(loam_context *ctx, loam_model *model);

/* Readies a model whose recipe, library, properties and store have been loaded. */
loam_status model_open(loam_context *ctx, loam_model *model);

/* Passes on the model's --remark as a note, and returns it; NULL if it has none. */
const char *model_note_remark(loam_context *ctx, const loam_model *model);

/* How to read new scans onto the model's grid. */
loam_status model_gathering(loam_context *ctx, const loam_model *model, gather_request *out);

/* Gathers them, leaving out faulty replicates. */
loam_status model_gather(loam_context *ctx, pool *owner, const loam_model *model, loam_source *source,
                         loam_spectra **out);

/* Adds the tables of loam_predict to an empty result, for spectra on the model's grid.
 * Sample i and property p are in row i * property_count + p of "predictions".
 * `spikes` is [property][sample], NaN unless measured, or NULL. */
loam_status model_predict(loam_context *ctx, const loam_model *model, const loam_spectra *spectra,
                          double *const *spikes, loam_options options, loam_result *result);

/* Its two halves, for a batch that comes in pieces: refusing what the method cannot do, and the work. */
loam_status model_check_request(loam_context *ctx, const loam_model *model, bool has_spikes,
                                loam_options options);
loam_status model_predict_piece(loam_context *ctx, const loam_model *model, const loam_spectra *spectra,
                                double *const *spikes, loam_options options, prediction_batch *batch,
                                loam_result *result);

#endif
