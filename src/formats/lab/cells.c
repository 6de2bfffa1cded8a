#include "formats/lab/cells.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/name_index.h"
#include "formats/table/headings.h"
#include "formats/text/decimal.h"

size_t sheet_column(const loam_table *sheet, const char *name)
{
    size_t found = loam_table_find(sheet, name), alike = 0;
    if (found < sheet->column_count) return found;
    for (size_t c = 0; c < sheet->column_count; c++)
        if (strcasecmp(sheet->columns[c].name, name) == 0) found = c, alike++;
    return alike == 1 ? found : NOT_FOUND;
}

const char *cell_text(pool *owner, const loam_table *sheet, size_t column, size_t row)
{
    if (sheet->columns[column].numbers) {
        char number[DECIMAL_ROOM];
        double value = sheet->columns[column].numbers[row];
        return isnan(value)
                   ? NULL
                   : pool_text_part(owner, number, (size_t)(decimal_write(number, value, 15) - number));
    }
    const char *text = sheet->columns[column].texts[row];
    if (!text) return NULL;
    size_t length = strlen(text);
    text = trim_cell(text, &length);
    return length == 0 ? NULL : text[length] ? pool_text_part(owner, text, length) : text;
}

typedef enum {
    CELL_MISSING,
    CELL_NUMBER,
    CELL_BELOW,         /* <0.1 */
    CELL_BELOW_UNKNOWN, /* < LOD */
    CELL_ABOVE,         /* >100 */
    CELL_ND,
    CELL_CODE, /* -9999 */
    CELL_TEXT,
    CELL_KINDS
} cell_kind;

/* A number, which may have a typographer's minus before it or a percent sign after. */
static bool read_measure(const char *cell, double *value)
{
    char plain[64] = "-";
    bool has_minus = strncmp(cell, "\xE2\x88\x92", 3) == 0;
    cell += has_minus ? 3 : 0;
    size_t length = strlen(cell);
    if (length + 2 > sizeof plain) return false;
    memcpy(plain + 1, cell, length - (length > 0 && cell[length - 1] == '%'));
    return decimal_read_cell(plain + !has_minus, value) && fabs(*value) < 1e100;
}

static bool is_missing_code(double value)
{
    return value == -999 || value == -9999;
}

static cell_kind read_cell(const char *cell, double *value)
{
    if (!cell || is_missing_cell(cell)) return CELL_MISSING;
    if (read_measure(cell, value)) return is_missing_code(*value) ? CELL_CODE : CELL_NUMBER;
    if (is_listed(cell, "|ND|n.d|N/D|")) return CELL_ND;
    bool is_sign = strncmp(cell, "\xE2\x89\xA4", 3) == 0, below = *cell == '<' || is_sign,
         above = *cell == '>';
    const char *rest = cell + (is_sign ? 3 : below || above);
    rest += below || above ? strspn(rest, "= ") : 0;
    if ((below || above) && read_measure(rest, value)) return below ? CELL_BELOW : CELL_ABOVE;
    if (!above && is_listed(rest, "|LOD|LOQ|DL|MDL|LD|LQ|BDL|b.d.l|BLD|BLQ|not detected|"))
        return CELL_BELOW_UNKNOWN;
    return CELL_TEXT;
}

static loam_status refuse(loam_context *ctx, const loam_table *sheet, size_t column, size_t row,
                          const char *cell, const char *problem)
{
    return FAIL(ctx, LOAM_ERROR_INPUT, "%s: row %zu, column '%s': '%.60s' %s", sheet->name,
                sheet->file_rows ? sheet->file_rows[row] : row + 1, sheet->columns[column].name, cell,
                problem);
}

typedef struct {
    size_t points, commas;
} decimal_marks;

static void count_sure_marks(const loam_table *sheet, size_t column, decimal_marks *marks)
{
    double value;
    for (size_t row = 0; sheet->columns[column].texts && row < sheet->rows; row++) {
        const char *cell = sheet->columns[column].texts[row];
        if (!cell || !strpbrk(cell, ".,") || may_have_thousands_mark(cell) || !read_measure(cell, &value))
            continue;
        const char *point = strrchr(cell, '.'), *comma = strrchr(cell, ',');
        if (comma && (!point || comma > point))
            marks->commas += comma == strchr(cell, ',');
        else
            marks->points += point == strchr(cell, '.');
    }
}

/* 1,250 is 1.25 only among decimal commas, and 1.250 is in doubt only among them. */
static loam_status check_marks(loam_context *ctx, const loam_table *sheet, size_t column, const bool *used)
{
    decimal_marks marks = {0};
    bool counted = false;
    for (size_t row = 0; row < sheet->rows; row++) {
        const char *cell = sheet->columns[column].texts[row];
        if (!used[row] || !cell || !may_have_thousands_mark(cell)) continue;
        if (!counted) count_sure_marks(sheet, column, &marks);
        bool needs_others = !counted && marks.points + marks.commas == 0;
        for (size_t c = 0; needs_others && c < sheet->column_count; c++) count_sure_marks(sheet, c, &marks);
        counted = true;
        if ((strchr(cell, ',') != NULL) != (marks.commas > marks.points))
            return refuse(ctx, sheet, column, row, cell,
                          "may be a decimal or have a thousands mark; save the sheet without thousands "
                          "marks, and with one kind of decimal mark");
    }
    return LOAM_OK;
}

static void note_substitutions(loam_context *ctx, const loam_table *sheet, const char *name,
                               const size_t *counts, double smallest)
{
    static const char *const rules[CELL_KINDS] = {
        [CELL_BELOW] = "below a stated limit (as in <0.1): taken as half the limit",
        [CELL_ABOVE] = "above a stated limit (as in >100): taken as the limit",
        [CELL_ND] = "marked ND: taken as missing (not determined); write <LOD for 'not detected'",
        [CELL_CODE] = "of -999 or -9999: taken as missing"};
    for (cell_kind kind = 0; kind < CELL_KINDS; kind++)
        if (rules[kind] && counts[kind])
            note(ctx, "%s: %s has %zu value%s %s", sheet->name, name, counts[kind], plural(counts[kind]),
                 rules[kind]);
    if (counts[CELL_BELOW_UNKNOWN])
        note(ctx,
             "%s: %s has %zu value%s below an unstated limit (as in <LOD): taken as %g, half the smallest "
             "value",
             sheet->name, name, counts[CELL_BELOW_UNKNOWN], plural(counts[CELL_BELOW_UNKNOWN]), smallest / 2);
}

static loam_status read_texts(loam_context *ctx, const loam_table *sheet, size_t column, const bool *used,
                              double *values, bool *has_percent_signs)
{
    SCOPED_POOL(scratch);
    TRY(check_marks(ctx, sheet, column, used));
    cell_kind *kinds = POOL_NEW(&scratch, cell_kind, sheet->rows);
    if (!kinds) return OUT_OF_MEMORY(ctx);
    size_t counts[CELL_KINDS] = {0};
    double smallest = INFINITY;
    for (size_t row = 0; row < sheet->rows; row++) {
        const char *cell = cell_text(&scratch, sheet, column, row);
        cell_kind kind = kinds[row] = read_cell(cell, &values[row]);
        if ((kind == CELL_NUMBER || kind == CELL_BELOW) && values[row] > 0)
            smallest = fmin(smallest, values[row]);
        if (kind == CELL_TEXT && used[row])
            return refuse(ctx, sheet, column, row, cell,
                          "is not a number; correct it, or leave the cell empty");
        counts[kind] += used[row];
        *has_percent_signs |= kind == CELL_NUMBER && strchr(cell, '%');
    }
    if (isinf(smallest)) smallest = 0;
    for (size_t row = 0; row < sheet->rows; row++) {
        cell_kind kind = used[row] ? kinds[row] : CELL_MISSING;
        if (kind == CELL_BELOW || kind == CELL_BELOW_UNKNOWN)
            values[row] = (kind == CELL_BELOW ? values[row] : smallest) / 2;
        else if (kind != CELL_NUMBER && kind != CELL_ABOVE)
            values[row] = NAN;
    }
    note_substitutions(ctx, sheet, sheet->columns[column].name, counts, smallest);
    return scratch.failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

loam_status column_numbers(loam_context *ctx, pool *owner, const loam_table *sheet, size_t column,
                           const bool *used, double **values, const char **unit)
{
    const table_column *cells = &sheet->columns[column];
    if (!(*values = POOL_NEW(owner, double, sheet->rows))) return OUT_OF_MEMORY(ctx);
    bool has_percent_signs = false;
    if (cells->texts) TRY(read_texts(ctx, sheet, column, used, *values, &has_percent_signs));
    size_t counts[CELL_KINDS] = {0};
    for (size_t row = 0; !cells->texts && row < sheet->rows; row++) {
        bool is_code = used[row] && is_missing_code(cells->numbers[row]);
        counts[CELL_CODE] += is_code;
        (*values)[row] = used[row] && !is_code ? cells->numbers[row] : NAN;
        if (isinf((*values)[row])) return refuse(ctx, sheet, column, row, "Inf", "is not a finite number");
    }
    note_substitutions(ctx, sheet, cells->name, counts, 0);
    *unit = cells->unit ? cells->unit : has_percent_signs ? "%" : unit_in_name(owner, cells->name);
    return *unit ? LOAM_OK : OUT_OF_MEMORY(ctx);
}
