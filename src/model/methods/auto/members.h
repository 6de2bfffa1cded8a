/* The learners that --method auto blends. Each sees the spectra through one chain of steps, its view. */
#ifndef LOAM_MODEL_METHODS_AUTO_MEMBERS_H
#define LOAM_MODEL_METHODS_AUTO_MEMBERS_H

#include "local/local_pls.h"
#include "model/methods/auto/views.h"

/* A member is run once for a training set, and once for each batch of new samples. */
typedef struct {
    const training_set *data;
    const held_samples *held; /* While training: learn, and predict these from the other groups. Else NULL. */
    shelf learned;
    const view *seen;
    /* The scores of the library and of the samples, with groups only while training. */
    search_library library;
    search_samples samples;
    const double *const *responses; /* [property][row], on the modelled scale, as is the next. */
    double *out;                    /* [property][sample] */
} member_task;

typedef loam_status (*member_runner)(loam_context *ctx, const member_task *task);

loam_status run_process(loam_context *ctx, const member_task *task);
loam_status run_local_pls(loam_context *ctx, const member_task *task);
loam_status run_trees(loam_context *ctx, const member_task *task);

typedef struct {
    const char *name;
    member_runner run;
    view_kind view;
    bool whitens; /* Whether its distances are those of half-whitened components. */
    bool steady;  /* Whether it keeps its head on spectra from other regions and instruments. */
} member;

enum { MOST_MEMBERS = 5 };

/* Below this many samples, there is too little to tell members apart. */
enum { FEWEST_TO_BLEND = 30 };

/* The members that this training set uses. */
const member *members_of(const training_set *data);
size_t member_count(const training_set *data);

/* Trains every member and predicts `data->held` if `job` is NULL; else predicts the job's spectra.
 * `out` is [member][property][sample]. */
loam_status members_run(loam_context *ctx, const training_set *data, const prediction_job *job, double *out);

/* The view of the Gaussian process on local contrast, or of what stands in for it. */
view_kind contrast_view(const training_set *data);

#endif
