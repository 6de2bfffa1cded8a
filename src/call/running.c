/* A call's life: its thread, its notes and its outcome. */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "call/call.h"

enum { MOST_THREADS = 4096 };

static void keep_note(const char *text, void *user)
{
    loam_call *call = user;
    size_t size = strlen(text) + 1;
    call_note *kept = calloc(1, sizeof *kept + size);
    if (!kept) { /* Going on would hide what the note tells. */
        loam_context_cancel(call->ctx);
        return;
    }
    memcpy(kept->text, text, size);
    pthread_mutex_lock(&call->lock);
    *call->notes_end = kept;
    call->notes_end = &kept->next;
    pthread_mutex_unlock(&call->lock);
}

const char *loam_call_next_note(loam_call *call)
{
    pthread_mutex_lock(&call->lock);
    call_note *next = *call->unread;
    if (next) call->unread = &next->next;
    pthread_mutex_unlock(&call->lock);
    return next ? next->text : NULL;
}

loam_call *loam_call_new(const char *job)
{
    loam_call *call = pool_object(NULL, sizeof *call);
    if (!call) return NULL;
    if (!(call->ctx = pool_adopt(&call->memory, loam_context_new(), free))) {
        pool_object_free(call);
        return NULL;
    }
    call->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    call->ending = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    call->notes_end = call->unread = &call->notes;
    loam_context_set_callbacks(call->ctx, keep_note, NULL, call);
    call->status = find_job(call->ctx, job, &call->job);
    return call;
}

void loam_call_free(loam_call *call)
{
    if (!call) return;
    loam_context_cancel(call->ctx);
    if (call->has_thread) pthread_join(call->thread, NULL);
    for (call_note *kept = call->notes, *next; kept; kept = next) {
        next = kept->next;
        free(kept);
    }
    loam_result_free(call->result);
    loam_spectra_free(call->spectra);
    loam_model_free(call->model);
    pool_object_free(call);
}

/* Arrays are taken as they are, so these would be ignored without a word. */
static loam_status check_file_options(const loam_call *call)
{
    static const char *const names[] = {"range", "block", "id-pattern"};
    for (const call_input *input = call->inputs; input; input = input->next)
        for (size_t i = 0; input->is_matrix && i < COUNT_OF(names); i++)
            if (option_text(call->options, names[i]))
                return FAIL(call->ctx, LOAM_ERROR_USAGE,
                            "--%s applies when files are read, not to spectra in memory", names[i]);
    return LOAM_OK;
}

static loam_status prepare(loam_call *call)
{
    if (call->memory.failed) return OUT_OF_MEMORY(call->ctx);
    const loam_option_info *tables[OPTION_TABLES];
    job_option_tables(call->job, tables);
    TRY(options_check(call->ctx, call->options, tables));
    TRY(check_file_options(call));
    size_t threads = 0;
    TRY(option_count(call->ctx, call->options, "threads", 0, MOST_THREADS, &threads));
    if (threads) loam_context_set_threads(call->ctx, threads);
    return LOAM_OK;
}

static void *work(void *argument)
{
    loam_call *call = argument;
    loam_status status = call->job->run(call);
    pthread_mutex_lock(&call->lock);
    call->status = status;
    call->has_ended = true;
    pthread_cond_signal(&call->ending);
    pthread_mutex_unlock(&call->lock);
    return NULL;
}

static void start(loam_call *call)
{
    call->is_started = true;
    if (call->status == LOAM_OK) call->status = prepare(call);
    if (call->status != LOAM_OK) {
        call->has_ended = true;
        return;
    }
    /* The host's handlers expect to run on its own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    call->has_thread = pthread_create(&call->thread, NULL, work, call) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!call->has_thread) work(call);
}

bool loam_call_wait(loam_call *call, double seconds)
{
    if (!call->is_started) start(call);
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    double whole, part = modf(fmin(fmax(seconds, 0), 1e9) + (double)end.tv_nsec / 1e9, &whole);
    end = (struct timespec){.tv_sec = end.tv_sec + (time_t)whole, .tv_nsec = (long)(part * 1e9)};

    pthread_mutex_lock(&call->lock);
    while (!call->has_ended)
        if (pthread_cond_clockwait(&call->ending, &call->lock, CLOCK_MONOTONIC, &end) != 0) break;
    bool has_ended = call->has_ended;
    pthread_mutex_unlock(&call->lock);
    return has_ended;
}

loam_status loam_call_status(const loam_call *call)
{
    return call->status;
}

const char *loam_call_error(const loam_call *call)
{
    return loam_context_error(call->ctx);
}

size_t loam_call_skipped(const loam_call *call)
{
    size_t skipped = 0;
    for (const call_input *input = call->inputs; input; input = input->next)
        if (input->source) skipped += loam_source_skipped(input->source);
    return skipped;
}

const loam_result *loam_call_result(const loam_call *call)
{
    return call->result;
}

loam_spectra *loam_call_take_spectra(loam_call *call)
{
    loam_spectra *spectra = call->spectra;
    call->spectra = NULL;
    return spectra;
}

loam_model *loam_call_take_model(loam_call *call)
{
    loam_model *model = call->model;
    call->model = NULL;
    return model;
}
