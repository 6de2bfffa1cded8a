/* What a command is, and what it can ask of the program around it. Commands convert arguments and show
 * results; the science is in the library, behind its public headers. */
#ifndef LOAM_CLI_COMMAND_H
#define LOAM_CLI_COMMAND_H

#include <stdio.h>

#include "base/name_index.h"
#include "base/options.h"
#include "loamspec/loamspec.h"

enum { MOST_GROUPS = 6, MOST_OPTIONS = 128 };

typedef struct invocation invocation;

typedef struct {
    const char *name;
    const char *arguments; /* As the usage line shows them. */
    const char *summary;
    const char *example;
    size_t least_inputs;
    const loam_option_info *own_options;                           /* May be NULL. */
    const loam_option_info *(*library_options[MOST_GROUPS])(void); /* Passed on to the library. */
    loam_status (*run)(invocation *call);
    /* Whether the ranks of an MPI job can share this call. NULL for a command that only the first runs. */
    bool (*can_share)(const invocation *call);
} command;

/* One run of a command. */
struct invocation {
    pool memory;
    loam_context *ctx;
    const char **inputs; /* The arguments that are not options. */
    size_t input_count;
    loam_options options; /* All of them, as "name=value". */
    const char *output;   /* NULL for standard output. */
    int digits;
    bool json, quiet;
    loam_source **sources;
    size_t source_count;
    const char *name; /* The command's. */
    name_index notes; /* Kept for the report, even with --quiet. */
};

/* The commands, in the order of the help, ending with NULL. */
extern const command *const commands[];

/* help.c: a command's option tables, as they are and as one list with each name once. */
typedef struct {
    const loam_option_info *list[MOST_GROUPS + 3];
} option_groups;

typedef enum { OPTION_OWN, OPTION_READING, OPTION_COMMON } option_kind;

typedef struct {
    size_t count;
    const loam_option_info *info[MOST_OPTIONS];
    option_kind kind[MOST_OPTIONS];
} option_list;

extern const loam_option_info common_options[];
option_groups groups_of(const command *chosen);
option_list options_of(const command *chosen);
const loam_option_info *find_option(const option_list *options, const char *name, size_t length);
void print_command_help(const command *chosen);
void print_overview(FILE *stream);

/* arguments.c */
loam_status parse_arguments(invocation *call, const command *chosen, int count, char **words);

/* For a command that only prints text: refuses --output and --json. */
loam_status refuse_table_options(invocation *call);

/* The options of the call that belong to these groups, for a library function. */
#define CALL_OPTIONS(call, ...)                                                                              \
    options_or_lost(options_select(&(call)->memory, (call)->options, OPTION_GROUPS(__VA_ARGS__)))

/* Has a model, result, source, table or spectra freed when the call ends. */
#define KEEP(call, object)                                                                                   \
    TRY(pool_adopt(&(call)->memory, object, pool_object_free) ? LOAM_OK : OUT_OF_MEMORY((call)->ctx))

/* inputs.c: what these return lasts as long as the call. */
loam_status open_source(invocation *call, const char *const *paths, size_t count, loam_source **out);

/* Reads the sheet of each `--NAME PATH`. */
loam_status read_sheets(invocation *call, const char *name, const loam_table *const **out, size_t *count);

/* The source of every `--NAME SPECTRA`, or NULL if there is none. */
loam_status open_named_source(invocation *call, const char *name, loam_source **out);

/* Reads one more sheet onto the end of a list, unless `path` is NULL. */
loam_status append_sheet(invocation *call, const char *path, const loam_table *const **sheets, size_t *count);

/* outputs.c: the first two write to --output, as CSV or with --json as JSON. */
loam_status write_result(invocation *call, const loam_result *result);
loam_status write_spectra(invocation *call, const loam_spectra *spectra);

/* Writes the result's table of that name to the path of `--NAME PATH`, if the option was given. */
loam_status write_side_table(invocation *call, const loam_result *result, const char *name);

/* Refuses --NAME if the result has no such table. */
loam_status check_side_table(invocation *call, const loam_result *result, const char *name);

/* Lays a table out for reading, on standard error unless --quiet. NULL or empty shows nothing. */
void show_table(const invocation *call, const char *title, const loam_table *table);

/* For a command whose result is for reading: every table laid out on standard output, or as
 * write_result with --json or --output. */
loam_status print_result(invocation *call, const loam_result *result);

/* As write_result, and lays out the first `most` rows of `summary` for whoever is watching. On a terminal
 * those stand in for the CSV. */
loam_status write_with_summary(invocation *call, const loam_result *result, const loam_table *summary,
                               size_t most);

/* process.c: runs the command so that its files take their places together once it has succeeded, and so
 * that a signal leaves none. */
loam_status run_guarded(invocation *call, const command *chosen);
loam_status flush_standard_output(loam_context *ctx);

/* terminal.c */
void terminal_attach(invocation *call);
void terminal_clear_progress(void);
bool is_terminal(FILE *stream);

/* The escape code of a style, or "" unless the stream is a terminal that wants colour. */
#define STYLE_PLAIN "\033[0m"
#define STYLE_BOLD "\033[1m"
#define STYLE_ERROR "\033[1;31m"
const char *styled(FILE *stream, const char *style);

/* Prints text with control characters, which could steer a terminal, replaced. */
void print_plain(FILE *stream, const char *text);

#endif
