/* The help of the program and of each command, from the option tables. */
#include <string.h>

#include "command.h"

enum { HELP_INDENT = 28, HELP_WIDTH = 100 };

const loam_option_info common_options[] = {
    {"output", "FILE", "Where to write (also -o). Tables go to standard output without it."},
    {"json", NULL, "Write every table of the result, as JSON. An output named .json implies it."},
    {"digits", "N", "Significant digits of numbers, from 1 to 17. Default 9."},
    {"threads", "N", "Threads to use. Default: every core."},
    {"seed", "N", "Starts the random numbers, where any are used. Default 1."},
    {"quiet", NULL, "No notes and no progress (also -q)."},
    {"help", NULL, "Show this help (also -h)."},
    {NULL, NULL, NULL},
};

option_groups groups_of(const command *chosen)
{
    option_groups groups = {{NULL}};
    size_t count = 0;
    if (chosen->own_options) groups.list[count++] = chosen->own_options;
    for (size_t g = 0; g < MOST_GROUPS && chosen->library_options[g]; g++)
        groups.list[count++] = chosen->library_options[g]();
    groups.list[count] = common_options;
    return groups;
}

const loam_option_info *find_option(const option_list *options, const char *name, size_t length)
{
    for (size_t i = 0; i < options->count; i++)
        if (strncmp(options->info[i]->name, name, length) == 0 && !options->info[i]->name[length])
            return options->info[i];
    return NULL;
}

option_list options_of(const command *chosen)
{
    option_groups groups = groups_of(chosen);
    option_list options = {0};
    for (const loam_option_info *const *group = groups.list; *group; group++)
        for (const loam_option_info *info = *group; info->name && options.count < MOST_OPTIONS; info++) {
            if (find_option(&options, info->name, strlen(info->name))) continue;
            options.kind[options.count] = *group == common_options        ? OPTION_COMMON
                                          : *group == loam_read_options() ? OPTION_READING
                                                                          : OPTION_OWN;
            options.info[options.count++] = info;
        }
    return options;
}

static void print_heading(const char *heading)
{
    printf("\n%s%s%s\n", styled(stdout, STYLE_BOLD), heading, styled(stdout, STYLE_PLAIN));
}

static void print_option(const loam_option_info *info)
{
    int column = printf("  --%s%s%s", info->name, info->value ? " " : "", info->value ? info->value : "");
    for (const char *word = info->help; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (word == info->help ? column >= HELP_INDENT : column + length >= HELP_WIDTH)
            column = printf("\n") - 1;
        column += printf("%*s%.*s", column < HELP_INDENT ? HELP_INDENT - column : 1, "", length, word);
        word += length;
    }
    putchar('\n');
}

void print_command_help(const command *chosen)
{
    static const char *const headings[] = {[OPTION_OWN] = "Options:",
                                           [OPTION_READING] = "Reading files:",
                                           [OPTION_COMMON] = "For every command:"};
    printf("%s\n\nUsage: loamspec %s %s\n", chosen->summary, chosen->name, chosen->arguments);
    print_heading("Example:");
    printf("  %s\n", chosen->example);
    option_list options = options_of(chosen);
    for (option_kind kind = OPTION_OWN; kind <= OPTION_COMMON; kind++)
        for (size_t i = 0, shown = 0; i < options.count; i++) {
            if (options.kind[i] != kind) continue;
            if (shown++ == 0) print_heading(headings[kind]);
            print_option(options.info[i]);
        }
}

void print_overview(FILE *stream)
{
    fputs("loamspec predicts soil properties from infrared spectra.\n\n"
          "Usage: loamspec COMMAND [ARGUMENTS]\n\nCommands:\n",
          stream);
    for (size_t i = 0; commands[i]; i++)
        fprintf(stream, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nSPECTRA stands for any mix of tables, instrument files and folders.\n"
          "'loamspec COMMAND --help' gives a command's options and an example.\n",
          stream);
}
