/* The man page, from the commands' own tables. */
#include <string.h>

#include "command.h"

static void print_line(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++)
        if (*text == '\\')
            fputs("\\e", stdout);
        else if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\'')
            fputs("\\(aq", stdout);
        else
            putchar(*text);
    putchar('\n');
}

static void print_entry(const char *prefix, const loam_option_info *info)
{
    char term[256];
    snprintf(term, sizeof term, "%s%s\\fR", prefix, info->name);
    fputs(".TP\n\\fB", stdout);
    for (const char *letter = term; *letter; letter++) printf(*letter == '-' ? "\\%c" : "%c", *letter);
    if (info->value) putchar(' ');
    print_line(info->value ? info->value : "");
    print_line(info->help);
}

static void print_section(const char *title, const char *prefix, const loam_option_info *list)
{
    printf(".SH %s\n", title);
    for (; list->name; list++) print_entry(prefix, list);
}

static void print_command(const command *shown)
{
    printf(".SS %s\n.B loamspec %s\n", shown->name, shown->name);
    print_line(shown->arguments);
    puts(".PP");
    print_line(shown->summary);
    puts("For example:\n.IP");
    print_line(shown->example);
    option_list options = options_of(shown);
    for (size_t i = 0; i < options.count; i++)
        if (options.kind[i] == OPTION_OWN) print_entry("--", options.info[i]);
}

static loam_status run(invocation *call)
{
    static const loam_option_info statuses[] = {
        {"0", NULL, "Done."},
        {"1", NULL, "Failed. Earlier output files are still in place."},
        {"2", NULL, "Wrong usage."},
        {"3", NULL, "Done, but some files or scans could not be read. Each is named."},
        {NULL, NULL, NULL},
    };
    static const loam_option_info variables[] = {
        {"NO_COLOR", NULL, "If set and not empty, a terminal gets no colour."},
        {"TMPDIR", NULL, "Where a large batch of scans waits while it is predicted. Default /var/tmp."},
        {"LOAMSPEC_KERNELS", NULL, "Forces the vector code: baseline, avx2 or avx512."},
        {NULL, NULL, NULL},
    };
    TRY(refuse_table_options(call));
    printf(".TH LOAMSPEC 1 \"\" \"loamspec %s\"\n.nh\n.ad l\n.SH NAME\n"
           "loamspec \\- predict soil properties from infrared spectra\n"
           ".SH SYNOPSIS\n.B loamspec\nCOMMAND [ARGUMENTS]\n.SH DESCRIPTION\n"
           "SPECTRA stands for any mix of tables, instrument files and folders.\n"
           "Results go to standard output, and notes and progress to standard error.\n"
           "An output file appears whole or not at all.\n.SH COMMANDS\n",
           loam_version());
    for (size_t i = 0; commands[i]; i++) print_command(commands[i]);
    print_section("OPTIONS FOR READING FILES", "--", loam_read_options());
    print_section("OPTIONS FOR EVERY COMMAND", "--", common_options);
    print_section("EXIT STATUS", "", statuses);
    print_section("ENVIRONMENT", "", variables);
    return LOAM_OK;
}

const command manual_command = {
    .name = "manual",
    .arguments = "",
    .summary = "Print the man page.",
    .example = "loamspec manual | man -l -",
    .run = run,
};
