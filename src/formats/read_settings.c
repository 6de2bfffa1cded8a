#include "formats/read_settings.h"

#include <math.h>
#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "loamspec/files.h"
#include "spectra/source.h"

const loam_option_info *loam_read_options(void)
{
    static const loam_option_info options[] = {
        {"axis", AXIS_CHOICES, "The unit of band positions, for files that do not say."},
        {"signal", SIGNAL_CHOICES, "What the values are, for files that do not say."},
        {"range", "FROM:TO", "Read only the bands between these positions, in the file's own unit."},
        {"block", "NAME",
         "Which spectrum of a file, or range of a table, to read. 'loamspec info' lists them."},
        {"id-column", "COLUMN", "The column of ids in tables, and in sheets that have it."},
        {"lab-id-column", "COLUMN", "The column of ids in laboratory sheets."},
        {"rename", "COLUMN=NAME",
         "Read this column of the laboratory sheets under another name. May repeat."},
        {"id-pattern", "REGEX",
         "The part of each file name or id that names the sample: the first group in brackets, else the "
         "whole match. With a / in it, it sees the whole path. Default: a file's name without its "
         "extension."},
        {"ignore", "PATH", "A file to leave out when searching folders. May repeat."},
        {"sheet", "NAME", "The worksheet of an XLSX file. Default: the first."},
        {"lab-sheet", "NAME", "The worksheet of laboratory values, if it is not that of --sheet."},
        {"encoding", "NAME", "The encoding of text files, such as windows-1250. Default: detected."},
        {NULL, NULL, NULL},
    };
    return options;
}

static void free_pattern(void *pattern)
{
    regfree(pattern);
}

static loam_status parse_pattern(loam_context *ctx, pool *owner, const char *text, const regex_t **out)
{
    regex_t *pattern = POOL_NEW(owner, regex_t, 1);
    if (!pattern) return OUT_OF_MEMORY(ctx);
    /* POSIX would take \d for the letter d, and match the wrong thing or nothing. */
    if (strstr(text, "\\d")) return FAIL(ctx, LOAM_ERROR_USAGE, "--id-pattern: write [0-9] for \\d");
    int problem = regcomp(pattern, text, REG_EXTENDED);
    if (problem == REG_ESPACE) return OUT_OF_MEMORY(ctx);
    if (problem) {
        char reason[128];
        regerror(problem, pattern, reason, sizeof reason);
        return FAIL(ctx, LOAM_ERROR_USAGE, "--id-pattern '%s' is no regular expression: %s", text, reason);
    }
    return (*out = pool_adopt(owner, pattern, free_pattern)) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status parse_range(loam_context *ctx, const char *text, read_settings *out)
{
    SCOPED_POOL(scratch);
    size_t count;
    const char **ends = text_split(&scratch, text, ':', &count);
    if (!ends) return OUT_OF_MEMORY(ctx);
    double from, to;
    if (count != 2 || !text_to_number(ends[0], &from) || !text_to_number(ends[1], &to) || from == to)
        return FAIL(ctx, LOAM_ERROR_USAGE, "--range takes two positions, as in 4000:600, not '%s'", text);
    out->low = fmin(from, to);
    out->high = fmax(from, to);
    return LOAM_OK;
}

loam_status read_settings_parse(loam_context *ctx, pool *owner, loam_options options, read_settings *out)
{
    TRY(options_check(ctx, options, OPTION_GROUPS(loam_read_options())));
    *out = (read_settings){.id_column = pool_text(owner, option_text(options, "id-column")),
                           .lab_id_column = pool_text(owner, option_text(options, "lab-id-column")),
                           .block = pool_text(owner, option_text(options, "block")),
                           .sheet = pool_text(owner, option_text(options, "sheet")),
                           .lab_sheet = pool_text(owner, option_text(options, "lab-sheet")),
                           .encoding = pool_text(owner, option_text(options, "encoding")),
                           .low = -INFINITY,
                           .high = INFINITY};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    const char *pattern = option_text(options, "id-pattern"), *range = option_text(options, "range");
    if (pattern) TRY(parse_pattern(ctx, owner, pattern, &out->id_pattern));
    out->pattern_sees_folders = pattern && strchr(pattern, '/');
    return range ? parse_range(ctx, range, out) : LOAM_OK;
}
