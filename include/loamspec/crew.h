/** @file Sharing one job among several processes, by any means of passing bytes (docs/cluster.md).
 *
 * Every member makes the same call of loam_predict, loam_predict_stream, loam_validate or loam_validate_on,
 * with the same kernels. The first gets the tables and notes of one process, to the last bit; what the others
 * get is of no use. In a prediction only the first reads the source and the spikes, and gets the pieces, so
 * the others may pass NULL. Other calls do not share their work. */
#ifndef LOAMSPEC_CREW_H
#define LOAMSPEC_CREW_H

#include "core.h"

/** Messages between two members arrive in order, and each is received at the size it was sent with.
 *  Either callback may wait for the other side. Once a member's call has failed, whoever waits for that
 *  member must fail too. The library trusts what it receives. */
typedef struct {
    size_t rank, size; /**< This member, from 0, and how many there are. */
    loam_status (*send)(loam_context *ctx, size_t to, const void *bytes, size_t count, void *user);
    loam_status (*receive)(loam_context *ctx, size_t from, void *bytes, size_t count, void *user);
    void *user;
} loam_crew;

/** Later calls share their work with `crew`, which is borrowed; NULL ends that. The callbacks run only on the
 *  thread that called the library. */
LOAM_API void loam_context_set_crew(loam_context *ctx, const loam_crew *crew);

#endif
