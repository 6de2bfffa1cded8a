/* Scripts that complete commands, options and their values, from the commands' own tables. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "command.h"

enum { TEXT_SIZE = 512 };

typedef struct {
    char text[TEXT_SIZE];
} phrase;

/* The fixed words of "none|sqrt|log" or "normal:SD|horseshoe:N", up to the first space and with spaces
 * between them. Capitals stand for what the user fills in. */
static phrase choices_of(const char *value)
{
    phrase words = {""};
    size_t length = 0, end = strcspn(value, " ");
    if (!memchr(value, '|', end)) return words;
    for (size_t at = 0; at < end && end < TEXT_SIZE; at += strcspn(value + at, "| ") + 1) {
        size_t fixed = strspn(value + at, "abcdefghijklmnopqrstuvwxyz0123456789-:");
        if (fixed == 0 || !islower((unsigned char)value[at])) continue;
        if (length) words.text[length++] = ' ';
        memcpy(words.text + length, value + at, fixed);
        length += fixed;
    }
    return words;
}

static bool takes_file(const char *value)
{
    return strstr(value, "FILE") || strstr(value, "PATH") || strstr(value, "SPECTRA") ||
           strstr(value, ".csv") || strstr(value, ".loam") || strstr(value, ".html");
}

/* The first sentence, without the characters that one of the shells would read as its own. */
static phrase description_of(const char *help)
{
    phrase words = {""};
    size_t length = 0;
    for (; *help && length + 1 < TEXT_SIZE && !(*help == '.' && (help[1] == ' ' || !help[1])); help++)
        if (!strchr("'\"\\[]$`", *help)) words.text[length++] = *help;
    return words;
}

static void print_bash_command(const command *shown)
{
    option_list options = options_of(shown);
    printf("    %s)\n        first='%s'\n        options='", shown->name, choices_of(shown->arguments).text);
    for (size_t i = 0; i < options.count; i++) printf("%s--%s", i ? " " : "", options.info[i]->name);
    puts("'\n        case $previous in");
    for (size_t i = 0; i < options.count; i++) {
        const loam_option_info *info = options.info[i];
        if (!info->value) continue;
        printf("        --%s) values='%s'%s ;;\n", info->name, choices_of(info->value).text,
               takes_file(info->value) ? "" : " files=");
    }
    puts("        esac\n        ;;");
}

static void print_bash(void)
{
    fputs("_loamspec() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
          "    local first='' options='--help --version' values='' files=yes\n"
          "    [[ $word == = ]] && word=''\n"
          "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    case ${COMP_WORDS[1]} in\n",
          stdout);
    for (size_t i = 0; commands[i]; i++) print_bash_command(commands[i]);
    fputs("    esac\n    if [[ $word == -* ]]; then\n        values=$options files=\n"
          "    elif [[ $COMP_CWORD == 1 || $previous == help ]]; then\n        values='help",
          stdout);
    for (size_t i = 0; commands[i]; i++) printf(" %s", commands[i]->name);
    puts("' files=\n"
         "    elif [[ $COMP_CWORD == 2 && $first ]]; then\n        values=$first files=\n    fi\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$values\" -- \"$word\")\n"
         "    [[ ${COMPREPLY[0]-} == *: ]] && compopt -o nospace 2>/dev/null\n"
         "    [[ $files ]] || compopt +o default 2>/dev/null\n"
         "    return 0\n}\n"
         "complete -o default -F _loamspec loamspec");
}

static void print_zsh_command(const command *shown)
{
    option_list options = options_of(shown);
    printf("%s)\n    _arguments -S \\\n", shown->name);
    for (size_t i = 0; i < options.count; i++) {
        const loam_option_info *info = options.info[i];
        printf("        '*--%s%s[%s]", info->name, info->value ? "=" : "", description_of(info->help).text);
        if (info->value && takes_file(info->value))
            fputs(":file:_files", stdout);
        else if (info->value)
            printf(":%s:compadd -- %s", info->name, choices_of(info->value).text);
        puts("' \\");
    }
    phrase first = choices_of(shown->arguments);
    if (*first.text) printf("        '1:what:(%s)' \\\n", first.text);
    puts("        '-o+[Where to write]:file:_files' '*:file:_files'\n    ;;");
}

static void print_zsh(void)
{
    puts("#compdef loamspec\nif ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n    local -a names=(");
    for (size_t i = 0; commands[i]; i++)
        printf("        '%s:%s'\n", commands[i]->name, description_of(commands[i]->summary).text);
    puts("    )\n    _describe command names\n    return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in");
    for (size_t i = 0; commands[i]; i++) print_zsh_command(commands[i]);
    puts("esac");
}

static void print_fish_command(const command *shown)
{
    printf("complete -c loamspec -n __fish_use_subcommand -f -a %s -d '%s'\n", shown->name,
           description_of(shown->summary).text);
    phrase first = choices_of(shown->arguments);
    if (*first.text)
        printf("complete -c loamspec -n '__loamspec_runs %s; and __fish_is_nth_token 2' -f -a '%s'\n",
               shown->name, first.text);
    option_list options = options_of(shown);
    for (size_t i = 0; i < options.count; i++) {
        const loam_option_info *info = options.info[i];
        printf("complete -c loamspec -n '__loamspec_runs %s' -l %s -d '%s'", shown->name, info->name,
               description_of(info->help).text);
        if (info->value && takes_file(info->value))
            fputs(" -r -F", stdout);
        else if (info->value)
            printf(" -x -a '%s'", choices_of(info->value).text);
        putchar('\n');
    }
}

static void print_fish(void)
{
    puts("function __loamspec_runs\n    set -l words (commandline -opc)\n"
         "    test \"$words[2]\" = $argv[1]\nend");
    for (size_t i = 0; commands[i]; i++) print_fish_command(commands[i]);
}

static loam_status run(invocation *call)
{
    static const char *const shells[] = {"bash", "zsh", "fish"};
    static void (*const printers[])(void) = {print_bash, print_zsh, print_fish};
    TRY(refuse_table_options(call));
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        if (strcmp(call->inputs[0], shells[i]) != 0) continue;
        printers[i]();
        return LOAM_OK;
    }
    return FAIL(call->ctx, LOAM_ERROR_USAGE, "unknown shell '%s'; %s", call->inputs[0],
                text_advice(&call->memory, call->inputs[0], shells, COUNT_OF(shells)));
}

const command completion_command = {
    .name = "completion",
    .arguments = "bash|zsh|fish",
    .summary = "Print a script that lets a shell complete commands and options.",
    .example = "loamspec completion bash > ~/.local/share/bash-completion/completions/loamspec",
    .least_inputs = 1,
    .run = run,
};
