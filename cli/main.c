#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/statistics.h"
#include "base/text.h"
#include "command.h"
#include "ranks/ranks.h"
#include "report/report.h"

enum { EXIT_USAGE = 2, EXIT_SKIPPED_INPUT = 3, MOST_COMMANDS = 32 };

static loam_status find_command(invocation *call, const char *name, const command **out)
{
    const char *names[MOST_COMMANDS] = {NULL};
    size_t count = 0;
    for (; commands[count]; count++) {
        names[count] = commands[count]->name;
        if (strcmp(name, names[count]) != 0) continue;
        *out = commands[count];
        return LOAM_OK;
    }
    return FAIL(call->ctx, LOAM_ERROR_USAGE, "unknown command '%s'; %s", name,
                text_advice(&call->memory, name, names, count));
}

/* Starts the other ranks of an MPI job, or lets them go. */
static loam_status settle_ranks(invocation *call, const command *chosen)
{
    loam_context *ctx = call->ctx;
    if (crew_size(ctx) == 1) return LOAM_OK;
    if (!is_helper(call) && !(chosen->can_share && chosen->can_share(call))) {
        if (!call->quiet)
            fprintf(stderr, "loamspec: %s runs on the first rank alone%s\n", chosen->name,
                    chosen->can_share ? ", as only that can read a pipe" : "");
        return ranks_leave(ctx);
    }
    if (!option_text(call->options, "threads"))
        loam_context_set_threads(ctx, max_size(1, ctx->threads / ranks_on_same_cores()));
    return is_helper(call) ? LOAM_OK : ranks_start(ctx, &(bool){true});
}

static loam_status run(invocation *call, int count, char **words)
{
    bool wants_help =
        strcmp(words[0], "help") == 0 || strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0;
    const char *kernels = getenv("LOAMSPEC_KERNELS");
    if (kernels && !is_helper(call)) TRY(loam_context_set_kernels(call->ctx, kernels));
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "version") == 0) {
        printf("loamspec %s (%s kernels)\n", loam_version(), loam_context_kernels(call->ctx));
        return LOAM_OK;
    }
    if (wants_help && count == 1) {
        print_overview(stdout);
        return LOAM_OK;
    }
    const command *chosen;
    TRY(find_command(call, words[wants_help ? 1 : 0], &chosen));
    if (!wants_help) TRY(parse_arguments(call, chosen, count, words));
    if (wants_help || option_text(call->options, "help")) {
        print_command_help(chosen);
        return LOAM_OK;
    }
    call->name = chosen->name;
    TRY(report_check_options(call));
    TRY(settle_ranks(call, chosen));
    if (is_helper(call)) return chosen->run(call);
    terminal_attach(call);
    return run_guarded(call, chosen);
}

static loam_status run_as_rank(invocation *call, int count, char **words)
{
    bool is_needed = true;
    TRY(ranks_join(call->ctx, count, words));
    if (is_helper(call)) TRY(ranks_start(call->ctx, &is_needed));
    if (is_needed) TRY(run(call, count, words));
    /* A helper's sources are the leader's, who alone decides the exit status. */
    if (is_helper(call)) call->source_count = 0;
    TRY(flush_standard_output(call->ctx));
    return ranks_leave(call->ctx);
}

static int exit_status(const invocation *call, loam_status status)
{
    if (status != LOAM_OK) return status == LOAM_ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
    for (size_t i = 0; i < call->source_count; i++)
        if (loam_source_skipped(call->sources[i]) > 0) return EXIT_SKIPPED_INPUT;
    return EXIT_SUCCESS;
}

/* A small job spends a tenth of its time in page faults. So the heap starts in huge pages, and keeps freed
 * blocks for the next use. A library must leave such settings to its host. */
static void prepare_heap(void)
{
    enum { START = 16 << 20, OWN_MAPPING = 4 << 20, PAGE = 1 << 16 };
    mallopt(M_TRIM_THRESHOLD, 2 * START);
    mallopt(M_MMAP_THRESHOLD, 2 * START);
    void *start = aligned_alloc(PAGE, START);
    if (start) madvise(start, START, MADV_HUGEPAGE);
    free(start);
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING);
}

int main(int count, char **words)
{
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    prepare_heap();
    invocation call = {.ctx = loam_context_new()};
    if (!call.ctx) {
        fputs("loamspec: error: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    loam_status status = run_as_rank(&call, count - 1, words + 1);
    terminal_clear_progress();
    if (status != LOAM_OK) {
        ranks_pass_failure(call.ctx, status);
        fprintf(stderr, "loamspec: %serror:%s ", styled(stderr, STYLE_ERROR), styled(stderr, STYLE_PLAIN));
        print_plain(stderr, loam_context_error(call.ctx));
        fputc('\n', stderr);
    }
    int code = exit_status(&call, status);
    if (status != LOAM_OK) ranks_abort(code);
    if (code == EXIT_SKIPPED_INPUT && call.quiet)
        fputs("loamspec: some files or scans could not be read; run without --quiet to see which\n", stderr);
    pool_free(&call.memory);
    loam_context_free(call.ctx);
    return code;
}
