#include "formats/lab/condition.h"

#include <string.h>

#include "formats/text/decimal.h"

loam_status condition_parse(loam_context *ctx, pool *owner, const char *option, const char *text,
                            cell_condition *out)
{
    const char *sign = strchr(text, '=');
    if (!sign || sign == text)
        return FAIL(ctx, LOAM_ERROR_USAGE, "--%s takes COLUMN=VALUE or COLUMN!=VALUE, not '%s'", option,
                    text);
    bool negated = sign[-1] == '!';
    size_t length = (size_t)(sign - text) - negated;
    while (length > 0 && text[length - 1] == ' ') length--;
    *out = (cell_condition){pool_text_part(owner, text, length), sign + 1 + strspn(sign + 1, "= "), negated};
    return out->column ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

/* 2.50 is 2.5, but 007 is not 7. */
static bool cell_equals(const char *cell, const char *value)
{
    double left, right;
    if (!cell) return !*value;
    return strcmp(cell, value) == 0 ||
           ((strpbrk(cell, ".,") || strpbrk(value, ".,")) && decimal_read_cell(cell, &left) &&
            decimal_read_cell(value, &right) && left == right);
}

bool condition_holds(const cell_condition *test, const char *cell)
{
    return cell_equals(cell, test->value) != test->negated;
}
