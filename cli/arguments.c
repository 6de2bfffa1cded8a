/* The command line and the help, both from the same option tables. */
#include <getopt.h>
#include <string.h>
#include <sys/stat.h>

#include "command.h"

enum { MOST_OPTIONS = 128, MOST_THREADS = 1024, DEFAULT_DIGITS = 9, HELP_INDENT = 28, HELP_WIDTH = 100 };

static const loam_option_info common_options[] = {
    {"output", "FILE", "Where to write (also -o). Tables go to standard output without it."},
    {"json", NULL, "Write results as JSON."},
    {"digits", "N", "Significant digits of numbers, from 1 to 17. Default 9."},
    {"threads", "N", "Threads to use. Default: every core."},
    {"quiet", NULL, "No notes and no progress (also -q)."},
    {"help", NULL, "Show this help (also -h)."},
    {NULL, NULL, NULL},
};

typedef struct {
    const loam_option_info *list[MOST_GROUPS + 3];
} option_groups;

static option_groups groups_of(const command *chosen)
{
    option_groups groups = {{NULL}};
    size_t count = 0;
    if (chosen->own_options) groups.list[count++] = chosen->own_options;
    for (size_t g = 0; g < MOST_GROUPS && chosen->library_options[g]; g++)
        groups.list[count++] = chosen->library_options[g]();
    groups.list[count] = common_options;
    return groups;
}

static void print_option(const loam_option_info *info)
{
    int column = printf("  --%s %s", info->name, info->value ? info->value : "");
    for (const char *word = info->help; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (word == info->help ? column >= HELP_INDENT : column + length >= HELP_WIDTH)
            column = printf("\n") - 1;
        column += printf("%*s%.*s", column < HELP_INDENT ? HELP_INDENT - column : 1, "", length, word);
        word += length;
    }
    putchar('\n');
}

static bool in_earlier_group(const option_groups *groups, size_t group, const char *name)
{
    for (size_t g = 0; g < group; g++)
        for (const loam_option_info *info = groups->list[g]; info->name; info++)
            if (strcmp(info->name, name) == 0) return true;
    return false;
}

void print_command_help(const command *chosen)
{
    printf("%s\n\nUsage: loamspec %s %s\n\nExample:\n  %s\n\nOptions:", chosen->summary, chosen->name,
           chosen->arguments, chosen->example);
    option_groups groups = groups_of(chosen);
    for (size_t g = 0; groups.list[g]; g++) {
        putchar('\n');
        for (const loam_option_info *info = groups.list[g]; info->name; info++)
            if (!in_earlier_group(&groups, g, info->name)) print_option(info);
    }
}

static bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && S_ISREG(first.st_mode) && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* A slip of the hand must not replace a library or a sheet with results. */
static loam_status refuse_overwriting(invocation *call, const char *path, const char *naming_option)
{
    bool clash = false;
    for (size_t i = 0; i < call->input_count; i++) clash |= same_file(path, call->inputs[i]);
    for (loam_options other = call->options; *other; other++) {
        const char *value = strchr(*other, '=');
        if (value && *other != naming_option && strncmp(*other, "output=", 7) != 0)
            clash |= same_file(path, value + 1);
    }
    if (!clash) return LOAM_OK;
    return FAIL(call->ctx, LOAM_ERROR_USAGE,
                "%s is named twice, and would be overwritten; write to another file", path);
}

static loam_status read_common_options(invocation *call, const option_groups *groups)
{
    loam_context *ctx = call->ctx;
    size_t digits = DEFAULT_DIGITS, threads = 0;
    TRY(option_count(ctx, call->options, "digits", 1, 17, &digits));
    TRY(option_count(ctx, call->options, "threads", 1, MOST_THREADS, &threads));
    TRY(option_switch(ctx, call->options, "json", &call->json));
    TRY(option_switch(ctx, call->options, "quiet", &call->quiet));
    loam_context_set_threads(ctx, threads);
    call->digits = (int)digits;
    call->output = option_text(call->options, "output");
    if (call->output && strcmp(call->output, "-") == 0) call->output = NULL;

    /* Options whose value is spelt FILE name something to write. */
    for (size_t g = 0; groups->list[g]; g++)
        for (const loam_option_info *info = groups->list[g]; info->name; info++) {
            const char *path = option_text(call->options, info->name);
            if (path && info->value && strcmp(info->value, "FILE") == 0)
                TRY(refuse_overwriting(call, path, path - strlen(info->name) - 1));
        }
    return LOAM_OK;
}

/* The option that getopt_long has just read, as "name=value". Whatever is wrong with it, options_check says.
 */
static const char *spell_option(pool *memory, int letter, const struct option *found, const char *word)
{
    if (letter == 'o') return pool_printf(memory, "output=%s", optarg);
    if (letter == 'q') return "quiet";
    if (letter == 'h') return "help";
    if (letter == 0) return optarg ? pool_printf(memory, "%s=%s", found->name, optarg) : found->name;
    if (letter == ':' && optopt == 'o') return "output";
    return optopt ? pool_printf(memory, "%c", optopt) : word + strspn(word, "-");
}

loam_status parse_arguments(invocation *call, const command *chosen, int count, char **words)
{
    option_groups groups = groups_of(chosen);
    struct option table[MOST_OPTIONS] = {{NULL, 0, NULL, 0}};
    size_t known = 0, given = 0;
    for (size_t g = 0; groups.list[g]; g++)
        for (const loam_option_info *info = groups.list[g]; info->name; info++, known++)
            table[known] =
                (struct option){info->name, info->value ? required_argument : optional_argument, NULL, 0};

    size_t letters = 0; /* Each could be an option, as in -qh. */
    for (int i = 0; i < count; i++) letters += strlen(words[i]);
    const char **options = POOL_NEW(&call->memory, const char *, letters + 1);
    call->inputs = POOL_NEW(&call->memory, const char *, (size_t)count);
    if (!options || !call->inputs) return OUT_OF_MEMORY(call->ctx);
    opterr = 0;
    for (int letter, index = 0;
         optopt = 0, (letter = getopt_long(count, words, "-:o:qh", table, &index)) != -1;) {
        if (letter == 1)
            call->inputs[call->input_count++] = optarg;
        else
            options[given++] = spell_option(&call->memory, letter, &table[index], words[optind - 1]);
    }
    while (optind < count) call->inputs[call->input_count++] = words[optind++];
    if (call->memory.failed) return OUT_OF_MEMORY(call->ctx);
    call->options = options;

    if (option_text(options, "help")) return LOAM_OK;
    TRY(options_check(call->ctx, options, groups.list));
    if (call->input_count < chosen->least_inputs)
        return FAIL(call->ctx, LOAM_ERROR_USAGE, "too few arguments; usage: loamspec %s %s", chosen->name,
                    chosen->arguments);
    return read_common_options(call, &groups);
}
