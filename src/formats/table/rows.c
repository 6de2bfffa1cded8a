#include "formats/table/rows.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"
#include "base/statistics.h"
#include "formats/table/layout.h"
#include "formats/text/decimal.h"
#include "formats/text/formula_guard.h"

enum { CELLS_PER_TASK = 1 << 14, MOST_CELLS_AT_ONCE = 1 << 20 };

loam_status plan_rows(loam_context *ctx, pool *owner, row_plan *plan)
{
    size_t width = plan->header.count;
    column_run *runs = plan->runs = POOL_NEW(owner, column_run, width);
    if (!runs) return OUT_OF_MEMORY(ctx);
    for (size_t t = 0; t < plan->text_count; t++)
        runs[plan->text_columns[t]] = (column_run){CELLS_TEXT, t, 1};
    for (size_t n = 0; n < plan->number_count; n++)
        runs[plan->number_columns[n]] = (column_run){CELLS_NUMBER, n, 1};
    plan->run_count = 0;
    for (size_t c = 0; c < width; c++) {
        column_run *last = plan->run_count ? &runs[plan->run_count - 1] : NULL;
        if (last && last->kind == runs[c].kind &&
            (last->kind == CELLS_IGNORED || runs[c].first == last->first + last->count))
            last->count++;
        else
            runs[plan->run_count++] = (column_run){runs[c].kind, runs[c].first, 1};
    }
    return LOAM_OK;
}

/* Steps over a cell that is bare or simply quoted, and gives its text; false for anything else. */
static bool take_plain_cell(const char **at, const char *end, char separator, const char **text, size_t *size)
{
    const char *start = *at;
    if (start > end) return false;
    bool quoted = start < end && *start == '"';
    const char *stop = memchr(start + quoted, quoted ? '"' : separator, (size_t)(end - start) - quoted);
    if (!stop && quoted) return false;
    if (!stop) stop = end;
    *text = start + quoted;
    *size = (size_t)(stop - *text);
    *at = stop + quoted + 1;
    if (quoted) return stop + 1 == end || stop[1] == separator;
    if (separator == ' ') return *size > 0 && !memchr(start, '\t', *size);
    return *size == 0 || (*start != ' ' && *start != '\t');
}

/* The usual row, of plain numbers and plain text. Any other is left to parse_any_row. */
static bool parse_plain_row(const row_plan *plan, const text_record *record, pool *owner, double *numbers,
                            const char **texts)
{
    const char *at = record->start, *text;
    for (const column_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        if (run->kind == CELLS_NUMBER) {
            if (decimal_read_run(&at, record->end, plan->separator, run->count, numbers + run->first) <
                run->count)
                return false;
            continue;
        }
        for (size_t i = 0, size; i < run->count; i++) {
            if (!take_plain_cell(&at, record->end, plan->separator, &text, &size)) return false;
            if (run->kind == CELLS_IGNORED) continue;
            text = trim_cell(text, &size);
            if (!(text = pool_text_part(owner, text, size))) return false;
            texts[run->first + i] = without_guard(text);
        }
    }
    return at >= record->end;
}

typedef struct {
    const row_plan *plan;
    const text_record *records;
    size_t count, rows_per_task;
    parsed_rows *rows;
    pool **text_pools; /* Per worker. */
} parse_job;

static loam_status parse_any_row(loam_context *ctx, const parse_job *job, size_t row, pool *owner)
{
    SCOPED_POOL(scratch);
    const row_plan *plan = job->plan;
    parsed_rows *rows = job->rows;
    cell_list cells;
    TRY(record_split(ctx, &scratch, &job->records[row], plan->separator, &cells));
    if (check_row_width(ctx, &plan->header, &cells, job->records[row].row) != LOAM_OK)
        rows->problems[row] = pool_text(owner, ctx->error);
    for (size_t t = 0; t < plan->text_count; t++)
        rows->texts[row * plan->text_count + t] = pool_text(owner, cell_at(&cells, plan->text_columns[t]));
    for (size_t n = 0; !rows->problems[row] && n < plan->number_count; n++) {
        double *number = &rows->numbers[row * plan->number_count + n];
        if (decimal_read_cell(cell_at(&cells, plan->number_columns[n]), number)) continue;
        *number = NAN;
        rows->gaps[row]++;
    }
    return owner->failed ? OUT_OF_MEMORY(ctx) : LOAM_OK;
}

static loam_status parse_some_rows(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    const parse_job *job = shared;
    const row_plan *plan = job->plan;
    parsed_rows *rows = job->rows;
    for (size_t row = index * job->rows_per_task;
         row < min_size((index + 1) * job->rows_per_task, job->count); row++) {
        rows->problems[row] = NULL;
        rows->gaps[row] = 0;
        if (!parse_plain_row(plan, &job->records[row], job->text_pools[worker],
                             rows->numbers + row * plan->number_count, rows->texts + row * plan->text_count))
            TRY(parse_any_row(ctx, job, row, job->text_pools[worker]));
    }
    return LOAM_OK;
}

static bool make_room(const row_plan *plan, size_t count, parsed_rows *rows)
{
    if (!rows->text_memory) rows->text_memory = pool_object(rows->memory, sizeof(pool));
    if (count > rows->room) {
        size_t room = rows->room = count + count / 8;
        rows->numbers = pool_resize(rows->memory, rows->numbers, room, plan->number_count * sizeof(double));
        rows->texts = pool_resize(rows->memory, rows->texts, room, plan->text_count * sizeof(char *));
        rows->problems = pool_resize(rows->memory, rows->problems, room, sizeof(char *));
        rows->gaps = pool_resize(rows->memory, rows->gaps, room, sizeof(size_t));
    }
    return !rows->memory->failed;
}

loam_status parse_rows(loam_context *ctx, const row_plan *plan, const text_record *records, size_t count,
                       parsed_rows *rows)
{
    if (!make_room(plan, count, rows)) return OUT_OF_MEMORY(ctx);
    pool_free(rows->text_memory);
    parse_job job = {plan, records, count, 1 + CELLS_PER_TASK / plan->header.count, rows, NULL};
    size_t tasks = (count + job.rows_per_task - 1) / job.rows_per_task,
           workers = parallel_workers(ctx, tasks);
    job.text_pools = POOL_NEW(rows->text_memory, pool *, workers);
    for (size_t w = 0; job.text_pools && w < workers; w++)
        job.text_pools[w] = pool_object(rows->text_memory, sizeof(pool));
    if (rows->text_memory->failed) return OUT_OF_MEMORY(ctx);
    return parallel_for(ctx, NULL, tasks, parse_some_rows, &job);
}

size_t rows_that_fit(const row_plan *plan, size_t count)
{
    return min_size(count, 1 + MOST_CELLS_AT_ONCE / plan->header.count);
}

loam_status visit_rows(loam_context *ctx, const row_plan *plan, record_reader *reader, row_visitor visit,
                       void *state)
{
    SCOPED_POOL(memory);
    parsed_rows rows = {.memory = &memory};
    for (;;) {
        for (size_t first = 0, count; first < reader->count; first += count) {
            count = rows_that_fit(plan, reader->count - first);
            TRY(parse_rows(ctx, plan, reader->records + first, count, &rows));
            for (size_t row = 0; row < count; row++)
                TRY(visit(ctx, state, &rows, row, &reader->records[first + row]));
        }
        if (reader->is_last_block) return LOAM_OK;
        TRY(records_next(ctx, reader));
    }
}

loam_status refuse_cell(loam_context *ctx, const row_plan *plan, const text_record *record, size_t column)
{
    SCOPED_POOL(scratch);
    cell_list cells;
    TRY(record_split(ctx, &scratch, record, plan->separator, &cells));
    return refuse_split_cell(ctx, plan, &cells, record->row, column);
}

loam_status refuse_split_cell(loam_context *ctx, const row_plan *plan, const cell_list *cells, size_t row,
                              size_t column)
{
    const char *cell = cell_at(cells, column), *heading = plan->header.cells[column];
    set_error(ctx, *cell ? "'%.60s' is not a number" : "the cell is empty%s", cell);
    locate_error(ctx, *heading ? "row %zu, column %zu (%.60s)" : "row %zu, column %zu%s", row, column + 1,
                 heading);
    return LOAM_ERROR_INPUT;
}
