#include "model/batch.h"

prediction_batch *batch_new(pool *owner, size_t samples, size_t properties)
{
    prediction_batch *batch = pool_object(owner, sizeof *batch);
    if (!batch) return NULL;
    *batch = (prediction_batch){.samples = samples, .end = samples, .is_last = true};
    batch->properties = POOL_NEW(&batch->memory, property_tally, properties);
    return batch->properties ? batch : NULL;
}
