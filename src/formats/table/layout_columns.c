/* Telling a table with a column per scan, and finding its ids. */
#include <string.h>

#include "base/name_index.h"
#include "base/statistics.h"
#include "formats/table/top_rows.h"
#include "formats/text/decimal.h"
#include "spectra/source.h"
#include "spectra/units.h"

enum { MOST_POSITION = 60000 };

/* The longest run of rows whose cells in one column rise or fall, with numbers beside them. */
typedef struct {
    size_t column, first, end;
    double low;
} position_run;

bool read_position(const char *cell, double *position)
{
    /* R puts an X before a name that is a number. */
    return decimal_read_cell(cell + (*cell == 'X'), position);
}

static bool row_position(const cell_list *row, size_t column, double *position)
{
    const char *next = cell_at(row, column + 1);
    double value;
    return read_position(cell_at(row, column), position) && row->count > column + 1 &&
           (decimal_read_cell(next, &value) || is_missing_cell(next));
}

static bool starts_evenly(const double *positions)
{
    double ratio = (positions[1] - positions[0]) / (positions[2] - positions[1]);
    return ratio > 0.1 && ratio < 10;
}

/* Whether a row's fractions are much like the numbers below them, as no ids or laboratory values are. */
static bool resembles_next(const cell_list *row, size_t column)
{
    double here, below;
    size_t alike = 0, cells = 0;
    for (size_t c = column + 1; c < used_width(row + 1); c++, cells++)
        alike += decimal_read_cell(cell_at(row, c), &here) && decimal_read_cell(row[1].cells[c], &below) &&
                 here != trunc(here) && fabs(here - below) < 0.2 * fabs(below);
    return 2 * alike > cells;
}

/* Spoilt rows and those above them belong to the run too. Taken for a title or a header, they would be lost
 * without a word. */
static void extend_upwards(const sample *top, const double *positions, position_run *run)
{
    size_t start = run->first;
    double step = positions[start + 1] - positions[start], position;
    for (size_t row = start; row-- > 0;) {
        const cell_list *cells = &top->rows[row];
        bool adjoins = row + 1 == run->first;
        if (adjoins && resembles_next(cells, run->column)) run->first = row;
        if (!read_position(cell_at(cells, run->column), &position)) continue;
        double steps = (positions[start] - position) / step;
        bool is_near = steps >= 0 && steps <= 2 * (double)(start - row);
        if (is_near && (row_position(cells, run->column, &position) || (adjoins && steps > 0.5)))
            run->first = row;
    }
    /* No heading of a lone scan is a fraction. */
    const cell_list *above = run->first == 1 || run->first == 2 ? &top->rows[run->first - 1] : NULL;
    double value;
    if (above && above->count == 2 && decimal_read_cell(above->cells[1], &value) && value != trunc(value))
        run->first--;
}

static position_run find_run(const sample *top, size_t column)
{
    position_run best = {.column = column};
    double positions[MOST_ROWS];
    size_t runs = 0;
    for (size_t first = 0, end = 0; first < top->count; first = max_size(end, first + 1)) {
        for (end = first; end < top->count && row_position(&top->rows[end], column, &positions[end]);) end++;
        /* A header of numbers, or a line of counts, may come just before the positions. */
        if (end - first > 3 && !starts_evenly(positions + first)) first++;
        end = first + axis_first_disorder(positions + first, end - first);
        /* The last of several short runs is a sheet's, of years or depths. */
        runs += end - first >= 3;
        bool is_long = end - first >= MANY_BANDS || (end - first >= 3 && end == top->count && runs == 1);
        if (is_long && end - first > best.end - best.first)
            best = (position_run){column, first, end, fmin(positions[first], positions[end - 1])};
    }
    if (best.end > best.first) extend_upwards(top, positions, &best);
    return best;
}

static position_run find_positions(const sample *top)
{
    position_run first = find_run(top, 0), second = find_run(top, 1);
    bool first_counts_rows = first.end == first.first || first.low <= 1;
    return first_counts_rows && second.low >= LEAST_POSITION ? second : first;
}

/* Sums over the numbers beside the positions. Spectra change little from band to band. */
typedef struct {
    double size, change_down, change_across;
} roughness;

static roughness measure_roughness(const sample *top, const position_run *run)
{
    roughness sums = {0};
    double here, other;
    for (size_t r = run->first; r + 1 < run->end; r++)
        for (size_t c = run->column + 1; c < top->rows[r].count; c++) {
            if (!decimal_read_cell(top->rows[r].cells[c], &here) ||
                !decimal_read_cell(cell_at(&top->rows[r + 1], c), &other))
                continue;
            sums.size += fabs(here);
            sums.change_down += fabs(other - here);
            if (decimal_read_cell(cell_at(&top->rows[r], c + 1), &other))
                sums.change_across += fabs(other - here);
        }
    return sums;
}

/* Whether the run is of band positions, and not of numbered samples. */
static bool runs_downwards(const sample *top, size_t header_row, const table_layout *layout,
                           const position_run *run)
{
    if (run->end == run->first) return false;
    const char *corner = run->first ? cell_at(&top->rows[run->first - 1], run->column) : "";
    if (names_positions(corner)) return true;
    size_t width = used_width(&top->rows[run->first]);
    bool is_high = run->low >= LEAST_POSITION, names_ids = id_heading_rank(corner) > 0;
    if (layout->family_count == 0 && !names_ids) return is_high || run->first == 0 || width == 2;

    roughness sums = measure_roughness(top, run);
    if (layout->family_count == 0)
        return is_high && run->end - run->first >= LEAST_ROWS && sums.change_down < 0.04 * sums.size;
    const spectral_grid *across = &layout->families[0].grid;
    bool is_smoother = sums.change_down < sums.change_across;
    /* What passed for a header may be the first row of numbers. */
    if (header_row >= run->first) return width <= 2 || is_smoother || axis_low(across) < run->low / 4;
    if (names_ids && axis_low(across) >= LEAST_POSITION && across->bands >= MANY_BANDS) return false;
    bool is_unlikely = axis_low(across) < LEAST_POSITION || axis_high(across) > MOST_POSITION;
    return is_high && (is_smoother || (!names_ids && (is_unlikely || across->bands < width / 2)));
}

static size_t distinct_cells(const cell_list *row, size_t first)
{
    SCOPED_POOL(scratch);
    name_index cells = {.owner = &scratch};
    for (size_t c = first; c < row->count; c++)
        if (*row->cells[c]) name_index_add(&cells, row->cells[c]);
    return cells.count;
}

/* Among the full rows just above the positions, the ids are in the one whose label says so, else in the first
 * of the most varied: a row of units or sites would merge different soils. NOT_FOUND if there is none. */
static size_t find_id_row(const record_reader *reader, const sample *top, const position_run *run,
                          size_t width, const char *named, table_layout *out)
{
    size_t best = NOT_FOUND, best_score = 0;
    bool is_lone = width == run->column + 2;
    for (size_t r = run->first; r-- > 0;) {
        const cell_list *row = &top->rows[r];
        const char *label = cell_at(row, run->column), *first = cell_at(row, run->column + 1);
        /* pandas names the positions in a row of their own. */
        bool is_label = r + 1 == run->first && used_width(row) == 1 && row->count >= width && !is_lone;
        /* Only the last row of headings may be a cell short, as R writes it: above that it is a title. */
        bool is_full =
            used_width(row) + 1 >= max_size(width, 3) && (best == NOT_FOUND || row->count >= width);
        if (!is_label && !is_full) break;
        if (!out->unit) out->unit = unit_in_words(label);
        if (is_label) continue;
        if (is_lone) return r;
        /* Where each scan has its own positions, its name may stand above those. */
        size_t variety = distinct_cells(row, run->column + (*first != 0)),
               rank = (size_t)id_heading_rank(label);
        size_t score = named && strcmp(label, named) == 0 ? SIZE_MAX : rank > 2 ? rank * width : variety;
        if (variety <= 2 && strlen(first) > 1 && !out->signal && strcmp(first, cell_at(row, width - 1)) == 0)
            out->signal = signal_in_words(first);
        if (score >= best_score) best = r, best_score = score;
        out->heading_rows++;
        if (reader->records[r].after_blank) break;
    }
    return best;
}

static loam_status take_columns(loam_context *ctx, pool *owner, record_reader *reader, const sample *top,
                                const position_run *run, const char *id_label, table_layout *out)
{
    size_t width = max_size(used_width(&top->rows[run->first]), run->column + 2);
    for (size_t r = run->first; r < run->end; r++)
        width = max_size(width, min_size(used_width(&top->rows[r]), top->rows[run->first].count));
    *out = (table_layout){.kind = LAYOUT_COLUMNS, .position_column = run->column, .value_end = width};
    size_t id_row = find_id_row(reader, top, run, width, id_label, out);
    if (id_row != NOT_FOUND) {
        TRY(make_header(ctx, owner, reader, top, id_row, &out->header));
        out->id_row = reader->records[id_row].row;
        out->value_end = max_size(used_width(&out->header), used_width(&top->rows[run->end - 1]));
        out->value_end = min_size(max_size(out->value_end, run->column + 2), out->header.count);
    } else {
        out->header = (cell_list){POOL_NEW(owner, const char *, width), width};
        for (size_t c = 0; out->header.cells && c < width; c++) out->header.cells[c] = "";
    }
    for (size_t r = 0; r < run->first; r++) {
        if (!strcasestr(top->rows[r].cells[0], "units")) continue;
        if (!out->unit) out->unit = unit_in_words(cell_at(&top->rows[r], 1));
        if (!out->signal) out->signal = signal_in_words(cell_at(&top->rows[r], 1));
    }
    step_over(reader, run->first);
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

loam_status find_column_layout(loam_context *ctx, pool *owner, record_reader *reader, const sample *top,
                               size_t header_row, const char *id_label, table_layout *out)
{
    position_run run = find_positions(top);
    return runs_downwards(top, header_row, out, &run)
               ? take_columns(ctx, owner, reader, top, &run, id_label, out)
               : LOAM_OK;
}
