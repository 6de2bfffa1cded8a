/* Predicting each new spectrum from a weighted-average PLS of its neighbours (docs/local-pls.md). */
#ifndef LOAM_LOCAL_LOCAL_PLS_H
#define LOAM_LOCAL_LOCAL_PLS_H

#include "local/search.h"
#include "local/weighted_pls.h"

/* The members of a neighbourhood are numbered through the library and then the spikes. */
typedef struct {
    weighted_settings fit;
    lazy_spectra library;
    search_library search;      /* The same rows, or their scores. Without groups each is its own. */
    const loam_spectra *spikes; /* Treated, and forced into every neighbourhood; NULL if there are none. */
    size_t response_count;
    const double *const *responses, *const *spike_responses; /* [response][row], on the modelled scale. */
    size_t largest;                                          /* The largest neighbourhood, spikes included. */
    /* If positive: a neighbourhood has the samples this near, but from `least` to `largest` of them. */
    double threshold;
    size_t least;
} local_design;

typedef struct {
    const loam_spectra *spectra; /* Treated. */
    search_samples search;       /* The same, or their scores. */
} local_samples;

/* New samples with their neighbours, found once for a stretch of them and kept if one stretch is all. */
typedef struct local_search local_search;

/* `design` and `samples` are borrowed. Samples with groups are held out: each
 * is predicted without the library's rows of its group. */
loam_status local_search_new(loam_context *ctx, pool *owner, const local_design *design,
                             const local_samples *samples, local_search **out);

typedef struct {
    /* Each above the number of spikes and at most `largest`, rising. Ignored under a threshold. */
    const size_t *sizes;
    size_t size_count;
    /* Some of the design's responses. */
    const size_t *responses;
    size_t response_count;
    /* Instead of the sample, predict its nearest member from the others outside that member's group.
     * Gives NaN where none is left. */
    bool validate;
    double *predictions; /* [sample][size][response] */
    /* Per sample, and each may be NULL: the nearest member, the last size used, and the first `listed`
     * neighbours from the library. */
    neighbour *nearest;
    size_t *used;
    neighbour *neighbours;
    size_t listed;
    const bool *only; /* Per sample, or NULL for all: whether to run it. */
} local_sweep;

/* Whether further sweeps can do without searching again. */
bool local_search_holds_all(const local_search *search);

/* The members of a crew (base/crew.h) all make the same call, and each runs its share of the samples. */
loam_status local_run(loam_context *ctx, local_search *search, const local_sweep *sweep);

#endif
