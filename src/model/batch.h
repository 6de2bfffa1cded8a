/* What the pieces of one batch of new samples share, so that the result is that of predicting it whole.
 *
 * A piece is a run of samples, with all of the batch's other spikes before and after it. */
#ifndef LOAM_MODEL_BATCH_H
#define LOAM_MODEL_BATCH_H

#include "base/parcel.h"
#include "base/spool.h"

typedef enum {
    PASS_ONLY,      /* The piece is the whole batch. */
    PASS_REHEARSAL, /* For a learner that must see every piece before it predicts any. */
    PASS_FINAL
} batch_pass;

enum { SAMPLES_NAMED = 5, VERDICT_KINDS = 4 };

/* For a note: how many samples, and the first few. */
typedef struct {
    size_t count;
    const char *ids[SAMPLES_NAMED];
} sample_roll;

typedef struct {
    size_t moved_to_bound, extrapolated;
    double *size_errors; /* [size of neighbourhood]: sums of squares, over `validated` samples. */
    size_t size_count, validated;
} property_tally;

typedef struct {
    pool memory;
    size_t samples;
    batch_pass pass;
    size_t first, end; /* The piece's own samples, among its spectra. */
    bool is_last;      /* The piece after which counts are complete, and go into notes. */
    sample_roll verdicts[VERDICT_KINDS];
    size_t property_count;
    property_tally *properties; /* In the library's order. */
    /* If set, gets each sample's errors too. Another process can then sum them in the order of one. */
    parcel *errors;
    /* What a rehearsal computed, to be read again in the same order. */
    spool *rehearsed;
    size_t replayed;
} prediction_batch;

/* Set up to be predicted in one piece; NULL if memory runs out. */
prediction_batch *batch_new(pool *owner, size_t samples, size_t properties);

/* A property's `size_errors`, made on first use; NULL if memory runs out. */
double *batch_size_errors(prediction_batch *batch, size_t property, size_t size_count);

/* Adds one sample's squared error at each size to them. */
void batch_add_errors(prediction_batch *batch, size_t property, const double *errors);

/* For pieces that other processes predict. Putting the counts empties them. Running out of memory is
 * remembered in the batch's pool. */
void batch_put_counts(prediction_batch *batch, parcel *box);
void batch_add_counts(prediction_batch *batch, parcel *box);
void batch_replay_errors(prediction_batch *batch, parcel *box);
void batch_put_sums(const prediction_batch *batch, parcel *box);
void batch_take_sums(prediction_batch *batch, parcel *box);

static inline bool is_own_sample(const prediction_batch *batch, size_t sample)
{
    return sample >= batch->first && sample < batch->end;
}

#endif
