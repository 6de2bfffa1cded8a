/* What the members of --method auto see: the spectra after one chain of steps, and their principal
 * components. */
#ifndef LOAM_MODEL_METHODS_AUTO_VIEWS_H
#define LOAM_MODEL_METHODS_AUTO_VIEWS_H

#include "model/learner.h"

typedef enum { VIEW_SHAPE, VIEW_SLOPE, VIEW_CONTRAST, VIEW_COUNT } view_kind;

typedef struct {
    lazy_spectra library;
    const loam_spectra *library_scores, *samples, *sample_scores;
    const double *whitening; /* [component] */
    double typical_distance; /* The root mean square between two library spectra. */
} view;

/* Whether the user has given --steps, which then stand for every view's. */
bool has_own_steps(const training_set *data);

/* NULL if memory runs out. */
const char *view_steps(pool *owner, const training_set *data, view_kind kind);

/* Learns a view, and opens it on the held-out samples. */
loam_status view_learn(loam_context *ctx, pool *owner, const training_set *data, view_kind kind,
                       bool notes_flaws, view *out);

/* Opens it on the job's spectra. */
loam_status view_open(loam_context *ctx, pool *owner, const training_set *data, view_kind kind,
                      const prediction_job *job, view *out);

#endif
