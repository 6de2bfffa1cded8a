/* Telling a long table, and finding its columns of ids, positions and values. */
#include <stdint.h>
#include <string.h>

#include "base/name_index.h"
#include "formats/table/top_rows.h"

/* The first column but these two whose heading passes the test, or is one of the words; else NOT_FOUND. */
static size_t column_like(const cell_list *header, bool (*test)(const char *), const char *words,
                          size_t taken, size_t also_taken)
{
    for (size_t c = 0; c < header->count; c++)
        if (c != taken && c != also_taken && (test(header->cells[c]) || is_listed(header->cells[c], words)))
            return c;
    return NOT_FOUND;
}

static bool names_signal(const char *heading)
{
    return strlen(heading) > 1 && signal_in_words(heading);
}

static bool is_heading(const char *heading)
{
    return *heading;
}

/* Settles the three columns by their headings or, if those say nothing, takes them as id, position and value.
 */
static bool choose_long_columns(const cell_list *header, const char *id_label, table_layout *out)
{
    size_t id = NOT_FOUND, position = column_like(header, names_positions, "", NOT_FOUND, NOT_FOUND);
    if (position == NOT_FOUND)
        position =
            column_like(header, names_positions, "|variable|name|key|band|position|x|", NOT_FOUND, NOT_FOUND);
    for (size_t c = 0, best = 0; c < header->count; c++) {
        size_t rank = id_label && strcmp(header->cells[c], id_label) == 0
                          ? SIZE_MAX
                          : (size_t)id_heading_rank(header->cells[c]);
        if (c != position && rank > best) id = c, best = rank;
    }
    size_t value = column_like(header, names_signal, "|value|values|intensity|signal|y|", position, id);
    if (filled_cells(header) == 3) {
        if (id == NOT_FOUND) id = column_like(header, is_heading, "", position, value);
        if (position == NOT_FOUND) position = column_like(header, is_heading, "", id, value);
        if (value == NOT_FOUND) value = column_like(header, is_heading, "", id, position);
    }
    *out = (table_layout){LAYOUT_LONG, *header, .id_column = id, .value_column = value,
                          .position_column = position};
    return id != NOT_FOUND && position != NOT_FOUND && value != NOT_FOUND;
}

/* Whether the rows from `first` mostly keep their id while the position changes, or the other way round. */
static bool has_long_rows(const sample *top, size_t first, const table_layout *layout)
{
    size_t count = top->count - first, positions = 0, same_ids = 0, same_positions = 0;
    for (const cell_list *row = top->rows + first; row < top->rows + top->count; row++) {
        const char *id = cell_at(row, layout->id_column), *label = cell_at(row, layout->position_column);
        double position;
        positions += label_position(label, &position) && position >= LEAST_POSITION;
        if (row == top->rows + first) continue;
        bool same_id = *id && strcmp(id, cell_at(row - 1, layout->id_column)) == 0;
        bool same_position = strcmp(label, cell_at(row - 1, layout->position_column)) == 0;
        same_ids += same_id && !same_position;
        same_positions += same_position;
    }
    /* Under other headings, a sheet of sites and years could look much the same. */
    const char *heading = layout->header.cells[layout->position_column];
    if (!names_positions(heading) && !is_listed(heading, "|variable|name|key|band|position|"))
        return count >= MANY_BANDS && positions == count && 10 * same_ids >= 9 * count;
    return 2 * positions > count && (3 * same_ids >= 2 * count || 2 * same_positions >= count);
}

loam_status find_long_layout(loam_context *ctx, pool *owner, record_reader *reader, const sample *top,
                             const char *id_label, table_layout *out)
{
    size_t row = sheet_header_row(reader, top);
    if (number_cells(&top->rows[row]) > 0) return LOAM_OK;
    cell_list header;
    table_layout found;
    TRY(make_header(ctx, owner, reader, top, row, &header));
    if (!choose_long_columns(&header, id_label, &found) || !has_long_rows(top, row + 1, &found))
        return LOAM_OK;
    const char *first_label = cell_at(&top->rows[row + 1], found.position_column);
    found.unit = unit_in_words(header.cells[found.position_column]);
    if (!found.unit) found.unit = unit_in_words(first_label);
    found.signal = signal_in_words(header.cells[found.value_column]);
    *out = found;
    step_over(reader, row + 1);
    return LOAM_OK;
}
