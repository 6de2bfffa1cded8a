#include <math.h>
#include <string.h>

#include "base/statistics.h"
#include "command.h"

enum { NUMBER_SIZE = 32, MOST_SHOWN_COLUMNS = 32 };

loam_status write_result(invocation *call, const loam_result *result)
{
    terminal_clear_progress();
    if (call->json) return loam_result_write_json(call->ctx, result, call->output, call->digits);
    return loam_table_write(call->ctx, loam_result_table(result, 0), call->output, call->digits);
}

loam_status write_spectra(invocation *call, const loam_spectra *spectra)
{
    terminal_clear_progress();
    if (call->json) return loam_spectra_write_json(call->ctx, spectra, call->output, call->digits);
    return loam_spectra_write(call->ctx, spectra, call->output, call->digits);
}

loam_status check_side_table(invocation *call, const loam_result *result, const char *name)
{
    if (loam_result_find(result, name)) return LOAM_OK;
    return FAIL(call->ctx, LOAM_ERROR_USAGE, "this method has no table for --%s", name);
}

loam_status write_side_table(invocation *call, const loam_result *result, const char *name)
{
    const char *path = option_text(call->options, name);
    const loam_table *table = loam_result_find(result, name);
    if (!path) return LOAM_OK;
    TRY(check_side_table(call, result, name));
    terminal_clear_progress();
    return loam_table_write(call->ctx, table, path, call->digits);
}

/* A cell as it is shown; row 0 is the header. */
static const char *shown_cell(const loam_table *table, size_t row, size_t column, char number[NUMBER_SIZE])
{
    if (row == 0) return loam_table_column_name(table, column);
    const char *const *texts = loam_table_texts(table, column);
    if (texts) return texts[row - 1] ? texts[row - 1] : "";
    double value = loam_table_numbers(table, column)[row - 1];
    if (isnan(value)) return "";
    snprintf(number, NUMBER_SIZE, fabs(value) >= 1e3 && fabs(value) < 1e15 ? "%.0f" : "%.4g", value);
    return number;
}

static size_t characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++) count += (*text & 0xC0) != 0x80;
    return count;
}

static void lay_out(FILE *stream, const loam_table *table, size_t rows)
{
    char number[NUMBER_SIZE];
    size_t widths[MOST_SHOWN_COLUMNS] = {0};
    size_t columns = min_size(loam_table_columns(table), MOST_SHOWN_COLUMNS);
    /* A list of facts explains itself. */
    size_t first = columns == 2 && loam_table_find(table, "item") == 0 ? 1 : 0;
    for (size_t row = first; row <= rows; row++)
        for (size_t c = 0; c < columns; c++)
            widths[c] = max_size(widths[c], characters(shown_cell(table, row, c, number)));
    for (size_t row = first; row <= rows; row++) {
        size_t owed = 0; /* Spaces wait for the next text, so that no line ends in them. */
        for (size_t c = 0; c < columns; c++) {
            const char *cell = shown_cell(table, row, c, number);
            size_t spare = widths[c] - characters(cell), before = loam_table_numbers(table, c) ? spare : 0;
            owed += 2 + before;
            if (*cell) {
                fprintf(stream, "%*s", (int)owed, "");
                print_plain(stream, cell);
                owed = 0;
            }
            owed += spare - before;
        }
        fputc('\n', stream);
    }
}

void show_table(const invocation *call, const char *title, const loam_table *table)
{
    if (call->quiet || !table || loam_table_rows(table) == 0) return;
    terminal_clear_progress();
    fprintf(stderr, "%s%s%s\n", styled(stderr, STYLE_BOLD), title, styled(stderr, STYLE_PLAIN));
    lay_out(stderr, table, loam_table_rows(table));
}

loam_status print_result(invocation *call, const loam_result *result)
{
    if (call->json || call->output) return write_result(call, result);
    terminal_clear_progress();
    for (size_t i = 0; i < loam_result_count(result); i++) {
        const loam_table *table = loam_result_table(result, i);
        if (loam_table_rows(table) == 0) continue;
        printf("%s%s%s:%s\n", i ? "\n" : "", styled(stdout, STYLE_BOLD), loam_table_name(table),
               styled(stdout, STYLE_PLAIN));
        lay_out(stdout, table, loam_table_rows(table));
    }
    return LOAM_OK;
}

loam_status write_with_summary(invocation *call, const loam_result *result, const loam_table *summary,
                               size_t most)
{
    bool instead = !call->json && !call->output && is_terminal(stdout);
    if (!instead) TRY(write_result(call, result));
    if (!instead && (call->quiet || !call->output)) return LOAM_OK;
    FILE *stream = instead ? stdout : stderr;
    size_t rows = loam_table_rows(summary);
    terminal_clear_progress();
    if (rows > 0) lay_out(stream, summary, min_size(rows, most));
    if (rows > most) fprintf(stream, "  and %zu more%s\n", rows - most, instead ? ", which -o writes" : "");
    return LOAM_OK;
}
