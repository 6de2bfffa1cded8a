/* The library's crew (loamspec/crew.h) on MPI. A process has one MPI, hence the globals. MPI's own errors end
 * the job, so none are checked. */
#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

#include "base/statistics.h"
#include "ranks/ranks.h"

enum { TAG_READY, TAG_BYTES, TAG_FAILURE };
enum { MOST_AT_ONCE = 1 << 30, SHORTEST_NAP = 20000, LONGEST_NAP = 5000000 /* nanoseconds */ };

typedef struct {
    loam_status status;
    char message[MESSAGE_SIZE];
} failure;

static loam_crew crew;
static bool is_joined, is_started, has_heard_failure;
static size_t core_sharers = 1;

/* MPI waits by spinning, which would take a core from the ranks that have work. */
static void nap(long *nanoseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = *nanoseconds}, NULL);
    if (*nanoseconds < LONGEST_NAP) *nanoseconds += *nanoseconds / 8;
}

static bool has_sent(int peer, int tag)
{
    int found;
    MPI_Iprobe(peer, tag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return found;
}

/* Only the failure of the rank that is waited for is heard. The leader waits for them in order, so it tells
 * the failure that one process would have met first. */
static loam_status wait_until_ready(loam_context *ctx, int peer)
{
    for (long pause = SHORTEST_NAP;; nap(&pause)) {
        bool has_failed = has_sent(peer, TAG_FAILURE);
        if (has_sent(peer, TAG_READY)) break;
        if (!has_failed) continue;
        failure heard;
        MPI_Recv(&heard, sizeof heard, MPI_BYTE, peer, TAG_FAILURE, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        has_heard_failure = true;
        return FAIL(ctx, heard.status, "%s", heard.message);
    }
    MPI_Recv(NULL, 0, MPI_BYTE, peer, TAG_READY, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return LOAM_OK;
}

/* Both sides say that they are ready, and the bytes then pass without naps. */
static loam_status meet(loam_context *ctx, size_t peer)
{
    MPI_Send(NULL, 0, MPI_BYTE, (int)peer, TAG_READY, MPI_COMM_WORLD);
    return wait_until_ready(ctx, (int)peer);
}

static loam_status send_bytes(loam_context *ctx, size_t to, const void *bytes, size_t count, void *user)
{
    (void)user;
    TRY(meet(ctx, to));
    for (size_t done = 0; done < count; done += MOST_AT_ONCE)
        MPI_Send((const char *)bytes + done, (int)min_size(count - done, MOST_AT_ONCE), MPI_BYTE, (int)to,
                 TAG_BYTES, MPI_COMM_WORLD);
    return LOAM_OK;
}

static loam_status receive_bytes(loam_context *ctx, size_t from, void *bytes, size_t count, void *user)
{
    (void)user;
    TRY(meet(ctx, from));
    for (size_t done = 0; done < count; done += MOST_AT_ONCE)
        MPI_Recv((char *)bytes + done, (int)min_size(count - done, MOST_AT_ONCE), MPI_BYTE, (int)from,
                 TAG_BYTES, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return LOAM_OK;
}

static size_t count_core_sharers(void)
{
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    cpu_set_t own = {0};
    sched_getaffinity(0, sizeof own, &own);
    int ranks;
    size_t sharers = 0;
    MPI_Comm_size(machine, &ranks);
    for (int rank = 0; rank < ranks; rank++) {
        cpu_set_t theirs = own;
        MPI_Bcast(&theirs, sizeof theirs, MPI_BYTE, rank, machine);
        CPU_AND(&theirs, &theirs, &own);
        sharers += CPU_COUNT(&theirs) > 0;
    }
    MPI_Comm_free(&machine);
    return max_size(1, sharers);
}

static bool is_same_command(int count, char **words)
{
    uint64_t hash = XXH3_64bits(loam_version(), strlen(loam_version()));
    for (int i = 0; i < count; i++) hash = XXH3_64bits_withSeed(words[i], strlen(words[i]), hash);
    uint64_t common[] = {hash, ~hash};
    MPI_Allreduce(MPI_IN_PLACE, common, 2, MPI_UINT64_T, MPI_BAND, MPI_COMM_WORLD);
    return common[0] == ~common[1];
}

loam_status ranks_join(loam_context *ctx, int count, char **words)
{
    if (launched_ranks() == 1) return LOAM_OK;
    /* A failure has its own message, and needs no essay on MPI_Abort after it. */
    setenv("OMPI_MCA_orte_execute_quiet", "1", false);
    int threading, rank, size, kernels = (int)ctx->kernels;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    is_joined = true;
    crew = (loam_crew){(size_t)rank, (size_t)size, send_bytes, receive_bytes, NULL};
    loam_context_set_crew(ctx, &crew);
    if (size == 1)
        return refuse_ranks(ctx, "they cannot reach each other; use Open MPI's mpirun, or srun --mpi=pmix");
    core_sharers = count_core_sharers();
    /* Instruction sets round differently, so all use the widest that all have. */
    MPI_Allreduce(MPI_IN_PLACE, &kernels, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    ctx->kernels = (isa)kernels;
    if (is_same_command(count, words) || rank != LEADER) return LOAM_OK;
    return refuse_ranks(ctx, "their commands or versions differ");
}

/* The leader's word: the kernels to work with, or to leave. */
enum { LEAVE = -1 };

static loam_status pass_word(loam_context *ctx, int *word)
{
    if (crew.rank != LEADER) return receive_bytes(ctx, LEADER, word, sizeof *word, NULL);
    for (size_t rank = 1; rank < crew.size; rank++) TRY(send_bytes(ctx, rank, word, sizeof *word, NULL));
    return LOAM_OK;
}

loam_status ranks_start(loam_context *ctx, bool *is_needed)
{
    int word = (int)ctx->kernels;
    if (is_joined) TRY(pass_word(ctx, &word));
    is_started = *is_needed = word != LEAVE;
    return is_started ? loam_context_set_kernels(ctx, isa_name((isa)word)) : LOAM_OK;
}

size_t ranks_on_same_cores(void)
{
    return core_sharers;
}

loam_status ranks_leave(loam_context *ctx)
{
    if (!is_joined) return LOAM_OK;
    if (crew.rank == LEADER || is_started) TRY(pass_word(ctx, &(int){LEAVE}));
    MPI_Finalize();
    is_joined = false;
    loam_context_set_crew(ctx, NULL);
    return LOAM_OK;
}

void ranks_pass_failure(loam_context *ctx, loam_status status)
{
    if (!is_joined || crew.rank == LEADER) return;
    char machine[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(machine, &(int){0});
    if (!has_heard_failure) set_error(ctx, "%s (rank %zu, on %s)", ctx->error, crew.rank, machine);
    failure own = {.status = status};
    memcpy(own.message, ctx->error, sizeof own.message);
    for (size_t rank = 0; rank < crew.size; rank++)
        if (rank != crew.rank) MPI_Send(&own, sizeof own, MPI_BYTE, (int)rank, TAG_FAILURE, MPI_COMM_WORLD);
    /* Leaving now would end the job before the leader has said why. Probing keeps the messages moving. */
    for (long pause = SHORTEST_NAP;; nap(&pause)) has_sent(LEADER, TAG_READY);
}

void ranks_abort(int code)
{
    if (is_joined) MPI_Abort(MPI_COMM_WORLD, code);
}
