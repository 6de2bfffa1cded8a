/* The space that samples are chosen in, and the ways of choosing them. */
#ifndef LOAM_STUDY_SELECT_SPACE_H
#define LOAM_STUDY_SELECT_SPACE_H

#include "local/dissimilarity.h"

/* Up to this many samples nothing is estimated. Beyond, components and clusters are found in a sample. */
enum { MOST_EXACT = 20000 };

typedef struct {
    const loam_spectra *rows; /* Treated spectra, or their scores. */
    distance measure;
    shelf learned;
    const size_t *groups; /* [row], below `group_count`; a sample without a group has one to itself. */
    size_t group_count;
    size_t *member_start, *members; /* Group g is members[member_start[g]] up to member_start[g + 1]. */
} sample_space;

/* `pca` without a number keeps 99 % of the variance. `groups` names each row's, or is NULL. */
loam_status space_new(loam_context *ctx, pool *owner, const loam_spectra *treated, distance measure,
                      const char *const *groups, sample_space *out);

/* How many rows to make points of at once, for them to stay in cache. Points take as much room as the rows or
 * more, so the whole space is never kept in that form. */
size_t space_chunk(const sample_space *space);

/* These rows, ready for points_compare. */
loam_status space_points(loam_context *ctx, pool *owner, const sample_space *space, const size_t *rows,
                         size_t count, const points **out);

/* Rows in the order they were chosen. `rows` has room for the whole space. */
typedef struct {
    size_t *rows;
    size_t count;
} selection;

/* Appends `row` and the rest of its group, but for those already `taken`, and marks them. */
void selection_take(const sample_space *space, size_t row, bool *taken, selection *chosen);

/* Each way of choosing leaves the `taken` rows alone and marks its own. It takes whole groups, until it has
 * `wanted` rows or none is left, and keeps away from the `analysed` rows, which are among the taken. */
typedef struct {
    size_t wanted;
    bool *taken;
    selection analysed;
    size_t seed;
} selection_request;

/* For Euclidean spaces. Takes the member nearest the centre of each cluster, the largest cluster first.
 * With groups it takes as many as hold `wanted` rows on average. */
loam_status select_k_means(loam_context *ctx, const sample_space *space, const selection_request *request,
                           selection *chosen);

/* Kennard-Stone for one set; duplex for two, which take turns. */
loam_status select_farthest(loam_context *ctx, const sample_space *space, const selection_request *request,
                            selection *sets, size_t set_count);

/* The two rows, not taken and of different groups, that are farthest apart. With one group left, one row
 * twice. Beyond MOST_EXACT rows the search may stop early, with a note. */
loam_status farthest_pair(loam_context *ctx, const sample_space *space, const bool *taken, size_t pair[2]);

#endif
