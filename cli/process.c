/* What becomes of a command's files when it fails, or when a signal comes. */
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/output_file.h"
#include "command.h"
#include "ranks/ranks.h"

static output_group outputs;
static volatile sig_atomic_t pipe_broke;

/* Dying of the signal itself tells a shell to stop its script too. */
static void die_of(int number)
{
    output_group_remove(&outputs);
    terminal_clear_progress();
    signal(number, SIG_DFL);
    raise(number);
}

/* If only the reader of the notes has gone, the work is still wanted. */
static void remember_broken_pipe(int number)
{
    (void)number;
    pipe_broke = true;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction earlier; /* nohup ignores some on purpose. */
    sigaction(number, NULL, &earlier);
    if (earlier.sa_handler != SIG_IGN) sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

static void handle_signals(void)
{
    const int stopping[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(stopping); i++) handle(stopping[i], die_of);
    handle(SIGPIPE, remember_broken_pipe);
    /* Past a limit on file size, writing should fail with a message, as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

/* A file would take the number of a closed stream, and receive the notes. Writing to these stand-ins fails,
 * as it should. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
}

loam_status flush_standard_output(loam_context *ctx)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_OUTPUT, "cannot write standard output: %m");
}

loam_status run_guarded(invocation *call, const command *chosen)
{
    occupy_closed_streams();
    handle_signals();
    call->ctx->outputs = &outputs;
    loam_status status = chosen->run(call);
    if (status == LOAM_OK) status = flush_standard_output(call->ctx);
    if (status == LOAM_OK)
        status = ranks_leave(call->ctx); /* A rank that has died must fail the job first. */
    status = output_group_end(call->ctx, &outputs, status);
    if (status == LOAM_ERROR_OUTPUT && pipe_broke) die_of(SIGPIPE);
    return status;
}
