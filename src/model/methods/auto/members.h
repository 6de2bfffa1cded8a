/* The learners that --method auto blends. Each sees the spectra through one chain of steps, its view. */
#ifndef LOAM_MODEL_METHODS_AUTO_MEMBERS_H
#define LOAM_MODEL_METHODS_AUTO_MEMBERS_H

#include "local/local_pls.h"
#include "model/learner.h"

/* A member is run once for a training set, and once for each batch of new samples. */
typedef struct {
    const training_set *data;
    const held_samples *held; /* While training: learn, and predict these from the other groups. Else NULL. */
    shelf learned;
    /* Groups are given only while training. Afterwards only local PLS gets the library's spectra. */
    local_samples library, samples;
    matrix_view library_scores; /* What the library's points were made of. */
    double *out;                /* [property][sample], on the modelled scale. */
} member_task;

typedef loam_status (*member_runner)(loam_context *ctx, const member_task *task);

loam_status run_process(loam_context *ctx, const member_task *task);
loam_status run_local_pls(loam_context *ctx, const member_task *task);
loam_status run_trees(loam_context *ctx, const member_task *task);

typedef enum { VIEW_SHAPE, VIEW_SLOPE, VIEW_CONTRAST, VIEW_COUNT } view_kind;

/* How a member measures distance: not at all, or on principal components, half-whitened or as they are. */
typedef enum { SPACE_NONE, SPACE_PLAIN, SPACE_WHITENED } space_kind;

typedef struct {
    const char *name;
    member_runner run;
    view_kind view;
    space_kind space;
    bool steady; /* Whether it keeps its head on spectra from other regions and instruments. */
} member;

enum { MOST_MEMBERS = 5 };

/* Below this many samples, there is too little to tell members apart. */
enum { FEWEST_TO_BLEND = 30 };

/* The members that this training set uses. */
const member *members_of(const training_set *data);
size_t member_count(const training_set *data);

/* The member's steps: its view's, unless the user has given some. */
const char *member_steps(pool *owner, const training_set *data, const member *which);

/* Trains every member and predicts `data->held` if `job` is NULL; else predicts the job's spectra.
 * `out` is [member][property][sample]. */
loam_status members_run(loam_context *ctx, const training_set *data, const prediction_job *job, double *out);

/* The job's spectra, treated as for the Gaussian process on local contrast, and the library's root mean
 * square distance there. */
loam_status members_contrast(loam_context *ctx, pool *owner, const training_set *data,
                             const prediction_job *job, loam_spectra **out, double *typical_distance);

#endif
