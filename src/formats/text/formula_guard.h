/* A spreadsheet runs a cell that starts with =, +, - or @. We write an apostrophe before such text, and take
 * it off again when we read. Text that already looks guarded gets one more, so that nothing is lost. */
#ifndef LOAM_FORMATS_TEXT_FORMULA_GUARD_H
#define LOAM_FORMATS_TEXT_FORMULA_GUARD_H

#include <stdbool.h>
#include <string.h>

static inline bool needs_guard(const char *text)
{
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r", *text);
}

static inline const char *without_guard(const char *text)
{
    return text + (*text == '\'' && needs_guard(text));
}

#endif
