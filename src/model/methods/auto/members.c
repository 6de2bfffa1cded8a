/* Takes the views one at a time, so that a large library is never held in more than one. */
#include "model/methods/auto/members.h"

/* With the user's steps the last would repeat the third. */
static const member members[MOST_MEMBERS] = {
    {"Gaussian process, half-whitened", run_process, VIEW_SHAPE, true, false},
    {"Gaussian process", run_process, VIEW_CONTRAST, false, true},
    {"local PLS", run_local_pls, VIEW_SLOPE, true, false},
    {"randomised trees", run_trees, VIEW_SLOPE, false, true},
    {"local PLS", run_local_pls, VIEW_CONTRAST, true, false},
};

static const member lone_member = {"Gaussian process, half-whitened", run_process, VIEW_SLOPE, true, true};

size_t member_count(const training_set *data)
{
    return data->spectra->count < FEWEST_TO_BLEND ? 1 : MOST_MEMBERS - has_own_steps(data);
}

const member *members_of(const training_set *data)
{
    return member_count(data) == 1 ? &lone_member : members;
}

static view_kind view_of(const training_set *data, const member *which)
{
    return has_own_steps(data) ? VIEW_SHAPE : which->view;
}

view_kind contrast_view(const training_set *data)
{
    return view_of(data, &members_of(data)[member_count(data) > 1]);
}

/* `task` has what all members share, and `out` for the first. */
static loam_status run_view(loam_context *ctx, member_task task, const prediction_job *job, view_kind kind)
{
    SCOPED_POOL(scratch);
    const training_set *data = task.data;
    const member *team = members_of(data);
    view seen = {0};
    double *out = task.out;
    for (size_t m = 0; m < member_count(data); m++) {
        if (view_of(data, &team[m]) != kind) continue;
        if (!seen.samples)
            TRY(job ? view_open(ctx, &scratch, data, kind, job, &seen)
                    : view_learn(ctx, &scratch, data, kind, m == 0, &seen));
        task.learned = shelf_within(&data->learned, "member%zu", m + 1);
        task.seen = &seen;
        task.library.rows.spectra = seen.library_scores;
        task.library.measure = euclidean_distance(team[m].whitens ? seen.whitening : NULL);
        task.samples.rows = seen.sample_scores;
        task.out = out + m * data->property_count * seen.samples->count;
        TRY(team[m].run(ctx, &task));
    }
    return LOAM_OK;
}

loam_status members_run(loam_context *ctx, const training_set *data, const prediction_job *job, double *out)
{
    SCOPED_POOL(scratch);
    member_task task = {.data = data, .responses = training_modelled(&scratch, data), .out = out};
    if (!job) {
        task.held = data->held;
        task.library.groups = data->held->groups;
        task.samples.groups = held_out_groups(&scratch, data->held);
    }
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (view_kind kind = VIEW_SHAPE; kind < VIEW_COUNT; kind++) TRY(run_view(ctx, task, job, kind));
    return LOAM_OK;
}
