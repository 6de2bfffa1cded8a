/* A call from another language: its inputs, its job and its thread. */
#ifndef LOAM_CALL_CALL_H
#define LOAM_CALL_CALL_H

#include <pthread.h>

#include "base/options.h"
#include "base/table.h"
#include "loamspec/loamspec.h"

/* One of `paths`, `model`, `matrix.values` and `table` is set; a matrix may have a table too. */
typedef struct call_input {
    struct call_input *next;
    const char *role, *name;
    const char **paths;
    size_t path_count;
    const loam_model *model;
    bool is_matrix;
    loam_matrix matrix;
    loam_table *table;
    loam_source *source; /* Once it has been opened. */
} call_input;

enum { MOST_JOB_OPTIONS = 2 };

typedef struct {
    const char *name;
    const char *roles; /* Written " spectra lab ". Those with spectra take the options of reading. */
    loam_status (*run)(loam_call *call);
    const loam_option_info *(*options[MOST_JOB_OPTIONS])(void);
} call_job;

typedef struct call_note {
    struct call_note *next;
    char text[];
} call_note;

struct loam_call {
    pool memory;
    loam_context *ctx;
    loam_status status;
    const call_job *job;
    call_input *inputs, *last_input;
    loam_options options;

    loam_result *result;
    loam_spectra *spectra;
    loam_model *model;

    pthread_t thread;
    bool is_started, has_thread;
    pthread_mutex_t lock; /* Guards all below. */
    pthread_cond_t ending;
    bool has_ended;
    call_note *notes, **notes_end, **unread;
};

/* jobs.c */
loam_status find_job(loam_context *ctx, const char *name, const call_job **out);

/* Every table of options that the job takes, ending with NULL. */
enum { OPTION_TABLES = MOST_JOB_OPTIONS + 3 };
void job_option_tables(const call_job *job, const loam_option_info *tables[OPTION_TABLES]);

/* inputs.c: what these give lasts as long as the call. */
typedef struct {
    const loam_table **list;
    size_t count;
} call_sheets;

/* The first input of that role from `from` on, or NULL. */
call_input *input_with_role(call_input *from, const char *role);

loam_status input_source(loam_call *call, call_input *input, loam_source **out);
loam_status input_model(loam_call *call, const call_input *input, const loam_model **out);

/* The one input of a role. The first gives NULL if there is none, and the others fail. */
loam_status optional_source(loam_call *call, const char *role, loam_source **out);
loam_status needed_source(loam_call *call, loam_source **out);
loam_status needed_model(loam_call *call, const loam_model **out);

/* Appends the sheets of a role. */
loam_status role_sheets(loam_call *call, const char *role, call_sheets *sheets);

/* Appends the sheet of a role that is also an option, such as "folds", and has the option name it. */
loam_status option_sheet(loam_call *call, const char *role, call_sheets *sheets);

/* Appends an option; a NULL one counts as a failed allocation. */
loam_status call_set_option(loam_call *call, const char *option);

#endif
