#include "formats/table/top_rows.h"

#include "base/statistics.h"
#include "formats/text/decimal.h"

enum { MOST_CELLS = 6000 };

loam_status take_sample(loam_context *ctx, pool *owner, const record_reader *reader, sample **out)
{
    sample *top = *out = POOL_NEW(owner, sample, 1);
    if (!top) return OUT_OF_MEMORY(ctx);
    /* Titles padded with separators are as wide as the table, and must not use up the sample. */
    for (size_t filled = 0, full_rows = 0; top->count < min_size(reader->count, MOST_ROWS); top->count++) {
        if (full_rows >= LEAST_ROWS && filled > MOST_CELLS) break;
        cell_list *row = &top->rows[top->count];
        TRY(record_split(ctx, owner, &reader->records[top->count], reader->separator, row));
        filled += row->count;
        full_rows +=
            row->count > 1 && (*row->cells[row->count - 1] || *row->cells[row->count / 2] || top->count > 30);
    }
    return LOAM_OK;
}

size_t filled_cells(const cell_list *row)
{
    size_t count = 0;
    for (size_t c = 0; c < row->count; c++) count += *row->cells[c] != '\0';
    return count;
}

size_t used_width(const cell_list *row)
{
    size_t width = row->count;
    while (width > 0 && !*row->cells[width - 1]) width--;
    return width;
}

size_t number_cells(const cell_list *row)
{
    size_t count = 0;
    double value;
    for (size_t c = 0; c < row->count; c++) count += decimal_read_cell(row->cells[c], &value);
    return count;
}

size_t first_full_row(const sample *top, size_t share_in_tenths)
{
    size_t most = 0, row = 0;
    for (size_t r = 0; r < top->count; r++) most = max_size(most, filled_cells(&top->rows[r]));
    size_t least = max_size(min_size(2, most), (most * share_in_tenths + 9) / 10);
    /* R and pandas leave the column of row names without a heading. */
    while (filled_cells(&top->rows[row]) + (top->rows[row].count > 1 && !*top->rows[row].cells[0] &&
                                            used_width(&top->rows[row]) >= most) <
           least)
        row++;
    return row;
}

static bool all_below_are_wider_by_one(const sample *top, size_t row)
{
    size_t width = top->rows[row].count;
    for (size_t r = row + 1; r < top->count; r++)
        if (top->rows[r].count != width + 1 || used_width(&top->rows[r]) == 0) return false;
    bool last_is_used = false;
    for (size_t r = row + 1; r < top->count; r++) last_is_used |= *top->rows[r].cells[width] != '\0';
    return last_is_used;
}

loam_status make_header(loam_context *ctx, pool *owner, const record_reader *reader, const sample *top,
                        size_t row, cell_list *out)
{
    const cell_list *cells = &top->rows[row];
    size_t shift =
        all_below_are_wider_by_one(top, row) &&
        (*reader->records[row + 1].start == '"' || reader->separator == ' ' || reader->separator == '\t');
    *out = (cell_list){POOL_NEW(owner, const char *, cells->count + 1), cells->count + shift};
    if (!out->cells) return OUT_OF_MEMORY(ctx);
    out->cells[0] = "";
    for (size_t c = 0; c < cells->count; c++) out->cells[c + shift] = pool_text(owner, cells->cells[c]);
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

void step_over(record_reader *reader, size_t rows)
{
    reader->records += rows;
    reader->count -= rows;
}

static bool has_id_heading(const cell_list *row)
{
    for (size_t c = 0; c < row->count; c++)
        if (id_heading_rank(row->cells[c]) > 2) return true;
    return false;
}

size_t sheet_header_row(const record_reader *reader, const sample *top)
{
    size_t best = first_full_row(top, 6);
    bool has_seen_numbers = false, is_settled = best + 1 >= top->count || has_id_heading(&top->rows[best]);
    for (size_t r = best + 1; r < top->count && !is_settled; r++) {
        const cell_list *row = &top->rows[r];
        bool has_numbers = number_cells(row) > 0,
             is_set_apart = reader->records[r].after_blank && !has_seen_numbers;
        has_seen_numbers |= has_numbers;
        for (size_t c = 0; is_set_apart && c < row->count; c++)
            is_set_apart = !is_missing_cell(row->cells[c]) && *row->cells[c] != '<';
        if (!has_numbers && (has_id_heading(row) || is_set_apart) &&
            filled_cells(row) >= filled_cells(&top->rows[best])) {
            best = r;
            is_settled = has_id_heading(row);
        }
    }
    return best;
}
