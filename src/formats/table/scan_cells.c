/* Long tables, with a row for each band of each scan, in any order. They are held whole. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/name_index.h"
#include "base/statistics.h"
#include "formats/input_limits.h"
#include "formats/table/rows.h"
#include "formats/table/spectra_table.h"
#include "formats/table/strays.h"

enum { VALUES_PER_BATCH = 1 << 18, TEXT_ID = 0, TEXT_POSITION, TEXT_COUNT };

typedef struct {
    uint32_t sample, row;
    double position, value;
} long_cell;

typedef struct {
    file_reading *file;
    row_plan plan;
    name_index ids, summaries;
    long_cell *cells;
    size_t count;
} long_table;

static loam_status take_row(loam_context *ctx, void *state, const parsed_rows *rows, size_t row,
                            const text_record *record)
{
    long_table *table = state;
    const char *const *texts = rows->texts + row * TEXT_COUNT;
    double position;
    const char *label = *texts[TEXT_ID] ? texts[TEXT_ID] : texts[TEXT_POSITION];
    if (table->ids.count >= LEAST_SUMMARISED && is_summary_label("", label, ""))
        return name_index_add(&table->summaries, label) == NOT_FOUND ? OUT_OF_MEMORY(ctx) : LOAM_OK;
    if (rows->problems[row]) return FAIL(ctx, LOAM_ERROR_INPUT, "%s", rows->problems[row]);
    bool has_position = label_position(texts[TEXT_POSITION], &position);
    /* A row of units, in which "cm-1" has a number. */
    if (table->count == 0 && rows->gaps[row] && (!has_position || names_positions(texts[TEXT_POSITION])))
        return LOAM_OK;
    if (!has_position)
        return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu: '%.60s' is not a band position", record->row,
                    texts[TEXT_POSITION]);
    if (position < table->file->settings->low || position > table->file->settings->high) return LOAM_OK;
    if (!*texts[TEXT_ID] || strcmp(texts[TEXT_ID], "NA") == 0)
        return FAIL(ctx, LOAM_ERROR_INPUT, "row %zu has no id", record->row);
    if (rows->gaps[row]) return refuse_cell(ctx, &table->plan, record, table->plan.number_columns[0]);
    if (table->count == MOST_LONG_ROWS)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "it is past the limit of %d rows for a long table; save it with a row per scan",
                    MOST_LONG_ROWS);
    size_t sample = name_index_add(&table->ids, texts[TEXT_ID]);
    table->cells = pool_grow(table->ids.owner, table->cells, table->count, sizeof *table->cells);
    if (sample == NOT_FOUND || !table->cells) return OUT_OF_MEMORY(ctx);
    table->cells[table->count++] =
        (long_cell){(uint32_t)sample, (uint32_t)record->row, position, rows->numbers[row]};
    return LOAM_OK;
}

static int in_order(const void *a, const void *b, void *falls)
{
    const long_cell *left = a, *right = b;
    if (left->sample != right->sample) return left->sample < right->sample ? -1 : 1;
    if (left->position != right->position)
        return (left->position < right->position) != *(bool *)falls ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

/* The cells of one id. A position's first cell is of the first scan, its second of the second, and so on. */
typedef struct {
    const long_cell *cells;
    size_t scans, bands;
} sample_cells;

static loam_status find_sample(loam_context *ctx, const long_table *table, const long_cell *first,
                               sample_cells *out)
{
    const long_cell *end = table->cells + table->count, *band = first, *next = first;
    *out = (sample_cells){.cells = first};
    for (; band < end && band->sample == first->sample; band = next, out->bands++) {
        while (next < end && next->sample == band->sample && next->position == band->position) next++;
        if (band == first) out->scans = (size_t)(next - band);
        if ((size_t)(next - band) != out->scans)
            return FAIL(ctx, LOAM_ERROR_INPUT,
                        "row %u: in this long table %s has %zu value%s at %g but %zu at %g; give each scan "
                        "an id of its own",
                        band->row, table->ids.names[band->sample], (size_t)(next - band),
                        plural((size_t)(next - band)), band->position, out->scans, first->position);
    }
    return LOAM_OK;
}

static bool has_axis(const sample_cells *sample, const spectral_grid *grid)
{
    size_t same = 0;
    while (same < min_size(sample->bands, grid->bands) &&
           sample->cells[same * sample->scans].position == grid->axis[same])
        same++;
    return same == sample->bands && same == grid->bands;
}

/* Delivers the samples from `*next` on that share an axis, and moves past them. */
static loam_status deliver_batch(loam_context *ctx, const long_table *table, const table_layout *layout,
                                 const long_cell **next)
{
    SCOPED_POOL(scratch);
    sample_cells sample;
    TRY(find_sample(ctx, table, *next, &sample));
    size_t bands = sample.bands, room = max_size(sample.scans, VALUES_PER_BATCH / max_size(bands, 64));
    if (bands < 2 || bands > MOST_BANDS)
        return FAIL(
            ctx, LOAM_ERROR_INPUT, "row %u: in this long table %s has %zu band%s; from 2 to %d can be read",
            sample.cells->row, table->ids.names[sample.cells->sample], bands, plural(bands), MOST_BANDS);
    double *axis = POOL_NEW(&scratch, double, bands);
    loam_spectra scans = {.grid = {bands, axis, layout->unit, layout->signal},
                          .values = pool_resize(&scratch, NULL, room, bands * sizeof(double)),
                          .ids = POOL_NEW(&scratch, const char *, room)};
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t b = 0; b < bands; b++) axis[b] = sample.cells[b * sample.scans].position;
    while (scans.count + sample.scans <= room && has_axis(&sample, &scans.grid)) {
        for (size_t scan = 0; scan < sample.scans; scan++, scans.count++) {
            TRY(id_from_text(ctx, &scratch, table->file, table->ids.names[sample.cells->sample],
                             &scans.ids[scans.count]));
            for (size_t b = 0; b < bands; b++)
                spectrum_at(&scans, scans.count)[b] = sample.cells[b * sample.scans + scan].value;
        }
        *next += sample.scans * bands;
        TRY(find_sample(ctx, table, *next, &sample));
    }
    TRY(deliver_scans(ctx, table->file, &scans, NULL));
    table->file->keeps_axis = has_axis(&sample, &scans.grid);
    return LOAM_OK;
}

loam_status read_scan_cells(loam_context *ctx, file_reading *file, record_reader *reader,
                            const table_layout *layout)
{
    SCOPED_POOL(memory);
    const size_t texts[TEXT_COUNT] = {
        [TEXT_ID] = layout->id_column, [TEXT_POSITION] = layout->position_column};
    const char *const *headings = layout->header.cells;
    long_table table = {.file = file,
                        .plan = {.header = layout->header,
                                 .separator = reader->separator,
                                 .number_count = 1,
                                 .text_count = TEXT_COUNT,
                                 .number_columns = &layout->value_column,
                                 .text_columns = texts},
                        .ids.owner = &memory,
                        .summaries.owner = &memory};
    TRY(plan_rows(ctx, &memory, &table.plan));
    TRY(visit_rows(ctx, &table.plan, reader, take_row, &table));
    if (table.count == 0) return FAIL(ctx, LOAM_ERROR_INPUT, "its bands are all outside --range");
    size_t second = 0;
    while (second + 1 < table.count && table.cells[second].position == table.cells[0].position) second++;
    bool falls = table.cells[second].position < table.cells[0].position;
    qsort_r(table.cells, table.count, sizeof *table.cells, in_order, &falls);
    note_summaries(ctx, file, "row", table.summaries.names, table.summaries.count);
    table_put_fact(file->facts, "layout", "long: a row for each band of each scan");
    table_put_fact(file->facts, "ids", "column '%s'", headings[layout->id_column]);
    if (layout->header.count > 3 && !file->facts)
        note(ctx, "%s: of this long table, read only the columns %s, %s and %s", file->path,
             headings[layout->id_column], headings[layout->position_column], headings[layout->value_column]);
    for (const long_cell *next = table.cells; next < table.cells + table.count;)
        TRY(deliver_batch(ctx, &table, layout, &next));
    return LOAM_OK;
}
