/* A few samples make most of a sum of squared errors. With those first, most sizes soon pass the whole sum of
 * a good size, and can no longer win. */
#include "model/methods/local_race.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/statistics.h"

enum { ROUNDS = 12, LEAST_BATCH = 6 };

typedef struct {
    size_t sample;
    double weight; /* Its shares of the sums that are known. */
} entrant;

typedef struct {
    size_race race;
    size_t size_count, response_count;
    entrant *order;
    double *sums, *bounds; /* [size][response] so far; [response]: the least whole sum. */
    bool *running;         /* [size]: neither finished nor given up. */
    bool *only;
    size_t *picked, *sizes; /* The sizes of one run, by index and by value. */
    double *fresh;
} race_state;

static double *prediction_at(const race_state *state, size_t sample, size_t size)
{
    return state->race.sweep->predictions + (sample * state->size_count + size) * state->response_count;
}

static double error_at(const race_state *state, size_t sample, size_t size, size_t response)
{
    if (isnan(*prediction_at(state, sample, 0))) return 0;
    return state->race.squared_error(state->race.user, sample, response,
                                     prediction_at(state, sample, size)[response]);
}

/* Validates the first `count` picked sizes on the entrants from `first` up to `end`. */
static loam_status run_picked(loam_context *ctx, const race_state *state, size_t count, size_t first,
                              size_t end)
{
    size_t responses = state->response_count;
    local_sweep sweep = *state->race.sweep;
    for (size_t i = 0; i < count; i++) state->sizes[i] = sweep.sizes[state->picked[i]];
    memset(state->only, 0, state->race.samples * sizeof *state->only);
    for (size_t e = first; e < end; e++) state->only[state->order[e].sample] = true;
    sweep.sizes = state->sizes;
    sweep.size_count = count;
    sweep.predictions = state->fresh;
    sweep.only = state->only;
    TRY(local_run(ctx, state->race.search, &sweep));
    for (size_t e = first; e < end; e++)
        for (size_t i = 0; i < count; i++) {
            size_t sample = state->order[e].sample, size = state->picked[i];
            memcpy(prediction_at(state, sample, size), state->fresh + (sample * count + i) * responses,
                   responses * sizeof(double));
            for (size_t r = 0; r < responses; r++)
                state->sums[size * responses + r] += error_at(state, sample, size, r);
        }
    return LOAM_OK;
}

static int heavier_first(const void *a, const void *b)
{
    const entrant *left = a, *right = b;
    if (left->weight != right->weight) return left->weight > right->weight ? -1 : 1;
    return (left->sample > right->sample) - (left->sample < right->sample);
}

/* Runs one size on the entrants from `first` on, which sets a bound and tells which of them matter most. */
static loam_status finish_size(loam_context *ctx, const race_state *state, size_t size, size_t first)
{
    size_t end = state->race.samples;
    state->picked[0] = size;
    state->running[size] = false;
    TRY(run_picked(ctx, state, 1, first, end));
    for (size_t r = 0; r < state->response_count; r++) {
        double sum = state->sums[size * state->response_count + r];
        state->bounds[r] = fmin(state->bounds[r], sum);
        for (size_t e = first; isnormal(sum) && e < end; e++)
            state->order[e].weight += error_at(state, state->order[e].sample, size, r) / sum;
    }
    qsort(state->order + first, end - first, sizeof *state->order, heavier_first);
    return LOAM_OK;
}

static loam_status finish_leaders(loam_context *ctx, const race_state *state, size_t first)
{
    for (size_t r = 0; r < state->response_count; r++) {
        size_t leader = 0;
        double least = state->bounds[r];
        for (size_t size = 0; size < state->size_count; size++) {
            if (!state->running[size] || state->sums[size * state->response_count + r] >= least) continue;
            least = state->sums[size * state->response_count + r];
            leader = size;
        }
        if (state->running[leader]) TRY(finish_size(ctx, state, leader, first));
    }
    return LOAM_OK;
}

/* Picks the sizes that can still win, and returns how many. */
static size_t pick_hopeful(const race_state *state)
{
    size_t count = 0;
    for (size_t size = 0; size < state->size_count; size++) {
        bool hopeful = false;
        for (size_t r = 0; r < state->response_count; r++)
            hopeful |= state->sums[size * state->response_count + r] <= state->bounds[r] * (1 + 1e-9);
        state->running[size] &= hopeful;
        if (state->running[size]) state->picked[count++] = size;
    }
    return count;
}

loam_status race_sizes(loam_context *ctx, const size_race *race)
{
    SCOPED_POOL(scratch);
    size_t samples = race->samples, sizes = race->sweep->size_count, responses = race->sweep->response_count;
    /* The batches do not depend on the threads, so neither does the rounding. */
    size_t batch = max_size(LEAST_BATCH, samples / ROUNDS);
    if (sizes < 4 * responses || samples < 3 * batch || !local_search_holds_all(race->search))
        return local_run(ctx, race->search, race->sweep);

    race_state state = {.race = *race,
                        .size_count = sizes,
                        .response_count = responses,
                        .order = POOL_NEW(&scratch, entrant, samples),
                        .sums = POOL_MATRIX(&scratch, double, sizes, responses),
                        .bounds = POOL_NEW(&scratch, double, responses),
                        .running = POOL_NEW(&scratch, bool, sizes),
                        .only = POOL_NEW(&scratch, bool, samples),
                        .picked = POOL_NEW(&scratch, size_t, sizes),
                        .sizes = POOL_NEW(&scratch, size_t, sizes),
                        .fresh = POOL_MATRIX(&scratch, double, (samples * sizes), responses)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < samples * sizes * responses; i++) race->sweep->predictions[i] = INFINITY;
    for (size_t i = 0; i < samples; i++) state.order[i].sample = i;
    for (size_t r = 0; r < responses; r++) state.bounds[r] = INFINITY;
    for (size_t size = 0; size < sizes; size++) state.running[size] = true;

    TRY(finish_size(ctx, &state, 0, 0));
    for (size_t first = 0, count; first < samples && (count = pick_hopeful(&state)) > 0; first += batch) {
        TRY(run_picked(ctx, &state, count, first, min_size(first + batch, samples)));
        if (first == 0) TRY(finish_leaders(ctx, &state, batch));
    }
    return LOAM_OK;
}
