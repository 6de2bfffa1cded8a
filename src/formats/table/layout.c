#include "formats/table/layout.h"

#include <string.h>

#include "base/name_index.h"
#include "base/statistics.h"
#include "formats/input_limits.h"
#include "formats/text/decimal.h"
#include "formats/text/xlsx.h"
#include "spectra/source.h"
#include "spectra/units.h"

enum { MOST_ROWS = 400, MOST_CELLS = 6000, LEAST_ROWS = 8, MOST_HEADING_ROWS = 3, MANY_BANDS = 16 };
enum { LEAST_POSITION = 100, MOST_POSITION = 60000 };

loam_status table_open(loam_context *ctx, pool *owner, byte_stream *stream, const read_settings *settings,
                       record_reader *out)
{
    if (stream->head.size >= 4 && memcmp(stream->head.bytes, "\xD0\xCF\x11\xE0", 4) == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "it is an old (.xls) or locked Office file; save it as XLSX or CSV");
    if (!is_zip(stream->head)) return records_open(ctx, owner, stream, settings->encoding, 0, out);
    byte_span workbook, text;
    TRY(stream_read_all(ctx, owner, stream, &workbook));
    TRY(xlsx_to_text(ctx, owner, workbook, settings->sheet, &text));
    *stream = stream_of_memory(text.bytes, text.size);
    TRY(records_open(ctx, owner, stream, "UTF-8", XLSX_SEPARATOR, out));
    out->is_workbook = true;
    return LOAM_OK;
}

/* The first rows of a table. */
typedef struct {
    cell_list rows[MOST_ROWS];
    size_t count;
} sample;

static loam_status take_sample(loam_context *ctx, pool *owner, const record_reader *reader, sample **out)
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

static size_t filled_cells(const cell_list *row)
{
    size_t count = 0;
    for (size_t c = 0; c < row->count; c++) count += *row->cells[c] != '\0';
    return count;
}

static size_t used_width(const cell_list *row)
{
    size_t width = row->count;
    while (width > 0 && !*row->cells[width - 1]) width--;
    return width;
}

static size_t number_cells(const cell_list *row)
{
    size_t count = 0;
    double value;
    for (size_t c = 0; c < row->count; c++) count += decimal_read_cell(row->cells[c], &value);
    return count;
}

/* The first row that is about as full as any. A title fills a cell or two. */
static size_t first_full_row(const sample *top, size_t share_in_tenths)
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

/* Copies a row as the header. R's write.table gives no heading to its row names, which it quotes. */
static loam_status make_header(loam_context *ctx, pool *owner, const record_reader *reader, const sample *top,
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

static void step_over(record_reader *reader, size_t rows)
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

/* Notes above the header, such as "Client,Smith", may be as full as a narrow sheet's header. */
static size_t sheet_header_row(const record_reader *reader, const sample *top)
{
    size_t best = first_full_row(top, 6);
    bool has_seen_numbers = false;
    for (size_t r = best + 1; r < top->count && !has_id_heading(&top->rows[best]); r++) {
        const cell_list *row = &top->rows[r];
        bool has_numbers = number_cells(row) > 0,
             is_set_apart = reader->records[r].after_blank && !has_seen_numbers;
        has_seen_numbers |= has_numbers;
        for (size_t c = 0; c < row->count; c++)
            is_set_apart &= !is_missing_cell(row->cells[c]) && *row->cells[c] != '<';
        if (!has_numbers && (has_id_heading(row) || is_set_apart) &&
            filled_cells(row) >= filled_cells(&top->rows[best]))
            best = r;
    }
    return best;
}

loam_status find_sheet_header(loam_context *ctx, pool *owner, record_reader *reader, cell_list *out)
{
    SCOPED_POOL(scratch);
    sample *top;
    TRY(take_sample(ctx, &scratch, reader, &top));
    size_t row = sheet_header_row(reader, top);
    TRY(make_header(ctx, owner, reader, top, row, out));
    step_over(reader, row + 1);
    return LOAM_OK;
}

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
    for (size_t first = 0, end = 0; first < top->count; first = max_size(end, first + 1)) {
        for (end = first; end < top->count && row_position(&top->rows[end], column, &positions[end]);) end++;
        /* A header of numbers, or a line of counts, may come just before the positions. */
        if (end - first > 3 && !starts_evenly(positions + first)) first++;
        end = first + axis_first_disorder(positions + first, end - first);
        bool is_long = end - first >= MANY_BANDS || (end - first >= 3 && end == top->count);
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
    if (unit_in_words(corner) || strcasestr(corner, "wavelength")) return true;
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

/* Whether the labels rise or fall from column to column, as the values of a spectrum do not. */
static bool is_plainly_bands(const table_layout *layout)
{
    if (layout->family_count == 0) return false;
    const band_family *family = &layout->families[0];
    return family->grid.bands >= MANY_BANDS && !family->was_sorted &&
           axis_low(&family->grid) >= LEAST_POSITION;
}

/* Above the positions there may be a row of units, or of the column numbers that R and pandas make up. */
static loam_status find_row_header(loam_context *ctx, pool *owner, const record_reader *reader,
                                   const sample *top, size_t *row, table_layout *out)
{
    size_t first = first_full_row(top, 4);
    for (size_t r = first; r < min_size(first + MOST_HEADING_ROWS, top->count); r++) {
        table_layout candidate = {.kind = LAYOUT_ROWS};
        TRY(make_header(ctx, owner, reader, top, r, &candidate.header));
        TRY(find_band_families(ctx, owner, &candidate.header, &candidate.families, &candidate.family_count));
        if (r == first || is_plainly_bands(&candidate)) *out = candidate, *row = r;
        if (out->family_count && axis_low(&out->families[0].grid) > 2) break;
    }
    return LOAM_OK;
}

loam_status find_layout(loam_context *ctx, pool *owner, record_reader *reader, const char *id_label,
                        table_layout *out)
{
    SCOPED_POOL(scratch);
    sample *top;
    TRY(take_sample(ctx, &scratch, reader, &top));
    size_t row = 0;
    TRY(find_row_header(ctx, owner, reader, top, &row, out));
    position_run run = find_positions(top);
    if (runs_downwards(top, row, out, &run))
        return take_columns(ctx, owner, reader, top, &run, id_label, out);
    if (out->family_count == 0) {
        out->kind = LAYOUT_SHEET;
        return find_sheet_header(ctx, owner, reader, &out->header);
    }
    /* Two stray numbers or a few depths beside a spectrum are no second range. */
    while (out->family_count > 1 && out->families[out->family_count - 1].grid.bands < MANY_BANDS)
        out->family_count--;
    step_over(reader, row + 1);
    return LOAM_OK;
}

loam_status check_row_width(loam_context *ctx, const cell_list *header, const cell_list *cells, size_t row)
{
    if (used_width(cells) <= header->count && cells->count >= used_width(header)) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu has %zu cell%s, but the header has %zu", row, cells->count,
                plural(cells->count), header->count);
}

loam_status check_other_columns(loam_context *ctx, size_t count)
{
    if (count <= MOST_OTHER_COLUMNS) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "it has %zu columns that are not bands; the limit is %d", count,
                MOST_OTHER_COLUMNS);
}
