/* Notes, the progress bar and colour. A process has one terminal, hence the globals. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "command.h"
#include "ranks/ranks.h"

enum { BAR_WIDTH = 30 };
static const double redraw_seconds = 0.1;

static volatile sig_atomic_t bar_shown;
static double next_redraw;

void terminal_clear_progress(void)
{
    static const char erase_line[] = "\r\033[K";
    if (bar_shown && write(STDERR_FILENO, erase_line, sizeof erase_line - 1) > 0) bar_shown = false;
}

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && !is_relayed();
}

static bool is_able_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return is_terminal(stream) && !(kind && strcmp(kind, "dumb") == 0);
}

const char *styled(FILE *stream, const char *style)
{
    const char *refusal = getenv("NO_COLOR");
    return is_able_terminal(stream) && !(refusal && *refusal) ? style : "";
}

void print_plain(FILE *stream, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_wide_control = at[0] == 0xC2 && at[1] >= 0x80 && at[1] < 0xA0;
        fputc(is_wide_control || *at == 0x7F || (*at < ' ' && *at != '\n') ? '?' : *at, stream);
        at += is_wide_control;
    }
}

static void take_note(const char *text, void *user)
{
    invocation *call = user;
    name_index_add(&call->notes, text);
    if (call->quiet) return;
    terminal_clear_progress();
    print_plain(stderr, text);
    fputc('\n', stderr);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool draw_progress(const char *task, size_t done, size_t total, void *user)
{
    (void)user;
    if (done >= total) {
        terminal_clear_progress();
    } else if (seconds_now() >= next_redraw) {
        next_redraw = seconds_now() + redraw_seconds;
        int filled = (int)(BAR_WIDTH * done / total);
        bar_shown = true;
        fprintf(stderr, "\r%s [%.*s%*s] %zu%%\033[K", task, filled, "##############################",
                BAR_WIDTH - filled, "", 100 * done / total);
        fflush(stderr);
    }
    return true;
}

void terminal_attach(invocation *call)
{
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    next_redraw = seconds_now() + redraw_seconds;
    call->notes.owner = &call->memory;
    bool watched = !call->quiet && is_able_terminal(stderr);
    loam_context_set_callbacks(call->ctx, take_note, watched ? draw_progress : NULL, call);
}
