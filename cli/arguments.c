/* From the words of the command line to inputs and "name=value" options. */
#include <getopt.h>
#include <libgen.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "command.h"
#include "ranks/ranks.h"

enum { MOST_THREADS = 1024, DEFAULT_DIGITS = 9 };

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && S_ISREG(first.st_mode) && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* For files that do not exist yet, such as out.csv and ./out.csv. */
static bool same_place(pool *memory, const char *a, const char *b)
{
    struct stat folders[2];
    const char *paths[] = {a, b}, *names[2];
    for (size_t i = 0; i < 2; i++) {
        const char *slash = strrchr(paths[i], '/');
        names[i] = slash ? slash + 1 : paths[i];
        const char *folder = pool_printf(memory, "%.*s.", (int)(names[i] - paths[i]), paths[i]);
        if (!folder || stat(folder, &folders[i]) != 0) return false;
    }
    return strcmp(names[0], names[1]) == 0 && folders[0].st_dev == folders[1].st_dev &&
           folders[0].st_ino == folders[1].st_ino;
}

static bool has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path), own = strlen(extension);
    return length > own && strcasecmp(path + length - own, extension) == 0;
}

/* Options whose value is spelt FILE name something to write. */
static const char *written_path(const option_list *known, const char *option)
{
    size_t length = strcspn(option, "=");
    const loam_option_info *info = find_option(known, option, length);
    bool writes = info && info->value && strncmp(info->value, "FILE", strlen("FILE")) == 0;
    return writes && strcmp(option, "output=-") != 0 ? option + length + 1 : NULL;
}

/* A slip of the hand must not replace a library or a sheet with results, nor one result with another. */
static loam_status refuse_overwriting(invocation *call, const option_list *known, const char *option)
{
    const char *path = written_path(known, option);
    struct stat about;
    bool clash = false, is_new = stat(path, &about) != 0;
    for (size_t i = 0; i < call->input_count; i++) clash |= same_file(path, call->inputs[i]);
    for (loam_options other = call->options; *other; other++) {
        const char *value = strchr(*other, '=');
        if (!value || strncmp(*other, option, (size_t)(path - option)) == 0) continue;
        clash |= same_file(path, value + 1) ||
                 (is_new && written_path(known, *other) && same_place(&call->memory, path, value + 1));
    }
    if (!clash) return LOAM_OK;
    return FAIL(call->ctx, LOAM_ERROR_USAGE,
                "%s is named twice, and would be overwritten; write to another file", path);
}

/* Better now than after an hour of work. */
static loam_status check_writable(invocation *call, const char *path)
{
    if (has_extension(path, ".xlsx") || has_extension(path, ".xls"))
        return FAIL(call->ctx, LOAM_ERROR_USAGE,
                    "cannot write a workbook; name %s .csv, which spreadsheets open", path);
    struct stat about;
    bool exists = stat(path, &about) == 0;
    if (exists && S_ISDIR(about.st_mode))
        return FAIL(call->ctx, LOAM_ERROR_OUTPUT, "cannot write %s: it is a folder; name a file in it", path);
    char *copy = pool_text(&call->memory, path);
    if (!copy) return OUT_OF_MEMORY(call->ctx);
    if (access(exists ? path : dirname(copy), W_OK) == 0) return LOAM_OK;
    return FAIL(call->ctx, LOAM_ERROR_OUTPUT, "cannot write %s: %m", path);
}

static loam_status read_common_options(invocation *call, const option_list *known)
{
    loam_context *ctx = call->ctx;
    size_t digits = DEFAULT_DIGITS, threads = 0, seed;
    call->output = option_text(call->options, "output");
    if (call->output && strcmp(call->output, "-") == 0) call->output = NULL;
    call->json =
        call->output && (has_extension(call->output, ".json") || has_extension(call->output, ".json.gz"));
    TRY(option_count(ctx, call->options, "digits", 1, 17, &digits));
    TRY(option_count(ctx, call->options, "threads", 1, MOST_THREADS, &threads));
    TRY(option_count(ctx, call->options, "seed", 0, UINT32_MAX, &seed));
    TRY(option_switch(ctx, call->options, "json", &call->json));
    TRY(option_switch(ctx, call->options, "quiet", &call->quiet));
    loam_context_set_threads(ctx, threads);
    call->digits = (int)digits;
    for (loam_options option = call->options; *option; option++) {
        if (!written_path(known, *option) || is_helper(call)) continue;
        TRY(refuse_overwriting(call, known, *option));
        TRY(check_writable(call, written_path(known, *option)));
    }
    return LOAM_OK;
}

loam_status refuse_table_options(invocation *call)
{
    if (!call->output && !call->json) return LOAM_OK;
    return FAIL(call->ctx, LOAM_ERROR_USAGE, "this command prints text, not tables; save it with > FILE");
}

/* The option that getopt_long has just read, as "name=value". What is wrong with it is said later. */
static const char *spell_option(pool *memory, int letter, char **words)
{
    if (letter == 'o') return pool_printf(memory, "output=%s", optarg);
    if (letter == 'q') return "quiet";
    if (letter == 'h') return "help";
    if (letter == ':' && optopt == 'o') return "output";
    if (optopt) return pool_printf(memory, "%c", optopt);
    /* As it was typed, because getopt_long takes --lab for --lab-id-column. */
    bool value_follows = letter == 0 && optarg == words[optind - 1];
    const char *typed = words[optind - 1 - value_follows] + 2;
    if (!value_follows) return typed;
    return strncmp(optarg, "--", 2) == 0 ? typed : pool_printf(memory, "%s=%s", typed, optarg);
}

/* Before getopt_long reads "-property" as letters, of which -o takes the rest for a file's name. */
static loam_status refuse_one_dash(invocation *call, const option_list *known, const char *word)
{
    if (word[0] != '-' || !find_option(known, word + 1, strcspn(word + 1, "="))) return LOAM_OK;
    return FAIL(call->ctx, LOAM_ERROR_USAGE, "unknown option %s; did you mean -%s?", word, word);
}

/* Names the commands that do take an option which this one lacks. */
static loam_status refuse_misplaced(invocation *call, const command *chosen, const char *option)
{
    int length = (int)strcspn(option, "=");
    const char *takers = NULL;
    for (size_t i = 0; commands[i]; i++) {
        option_list theirs = options_of(commands[i]);
        if (!find_option(&theirs, option, (size_t)length)) continue;
        takers = takers ? pool_printf(&call->memory, "%s, %s", takers, commands[i]->name) : commands[i]->name;
    }
    if (!takers) return LOAM_OK;
    return FAIL(call->ctx, LOAM_ERROR_USAGE, "%s has no option --%.*s; it belongs to %s", chosen->name,
                length, option, takers);
}

/* getopt_long would take the second word of "--scale false" for a file. */
static bool is_truth_value(const char *word)
{
    return strcasecmp(word, "true") == 0 || strcasecmp(word, "false") == 0;
}

static loam_status split_words(invocation *call, const option_list *known, int count, char **words)
{
    struct option table[MOST_OPTIONS + 1] = {{NULL, 0, NULL, 0}};
    for (size_t i = 0; i < known->count; i++)
        table[i] = (struct option){known->info[i]->name,
                                   known->info[i]->value ? required_argument : optional_argument, NULL, 0};
    size_t letters = 0, given = 0; /* Each letter could be an option, as in -qh. */
    for (int i = 0; i < count; i++) letters += strlen(words[i]);
    const char **options = POOL_NEW(&call->memory, const char *, letters + 1);
    call->options = options;
    call->inputs = POOL_NEW(&call->memory, const char *, (size_t)count);
    if (!options || !call->inputs) return OUT_OF_MEMORY(call->ctx);
    opterr = 0;
    while (optind < count) {
        TRY(refuse_one_dash(call, known, words[optind]));
        optopt = 0;
        int letter = getopt_long(count, words, "-:o:qh", table, NULL);
        if (letter == -1) break;
        if (letter == 1) {
            call->inputs[call->input_count++] = optarg;
            continue;
        }
        const char *option = spell_option(&call->memory, letter, words);
        if (option && letter == 0 && !optarg && optind < count && is_truth_value(words[optind]))
            option = pool_printf(&call->memory, "%s=%s", option, words[optind++]);
        options[given++] = option;
    }
    while (optind < count) call->inputs[call->input_count++] = words[optind++];
    return call->memory.failed ? OUT_OF_MEMORY(call->ctx) : LOAM_OK;
}

loam_status parse_arguments(invocation *call, const command *chosen, int count, char **words)
{
    option_list known = options_of(chosen);
    TRY(split_words(call, &known, count, words));
    if (option_text(call->options, "help")) return LOAM_OK;
    for (loam_options option = call->options; *option; option++)
        if (!find_option(&known, *option, strcspn(*option, "=")))
            TRY(refuse_misplaced(call, chosen, *option));
    option_groups groups = groups_of(chosen);
    TRY(options_check(call->ctx, call->options, groups.list));
    if (call->input_count < chosen->least_inputs)
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "too few arguments; usage: loamspec %s %s", chosen->name,
                    chosen->arguments);
    return read_common_options(call, &known);
}
