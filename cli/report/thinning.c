#include "report/thinning.h"

#include <string.h>

#include "base/statistics.h"
#include "base/table.h"

enum { MOST_ROWS = 100000 };

/* These have a row for each property of each sample. */
static const char *const long_tables[] = {"predictions", "held-out"};

/* The page looks up the samples of these tables in the long ones. */
static const char *const naming_tables[] = {"likeness", "domain-curves", "cores", "suspects"};

static const char *const verdicts[] = {"ok", "caution", "outside", "rescan"};

static const char *const *texts_of(const loam_table *table, const char *column)
{
    return table ? loam_table_texts(table, loam_table_find(table, column)) : NULL;
}

typedef enum { USUAL, FLAGGED, NEEDED, STANDING_COUNT } standing;

static void mark_needed(const name_index *samples, const page_part *parts, size_t count, standing *standings)
{
    for (const page_part *part = parts; part < parts + count; part++)
        for (size_t t = 0; part->result && t < COUNT_OF(naming_tables); t++) {
            const loam_table *table = loam_result_find(part->result, naming_tables[t]);
            const char *const *ids = texts_of(table, "sample_id");
            for (size_t row = 0; ids && row < table->rows; row++) {
                size_t sample = name_index_find(samples, ids[row]);
                if (sample != NOT_FOUND) standings[sample] = NEEDED;
            }
        }
}

/* Spreads `room` evenly over the samples, of which the flagged may take half or what the others leave. Those
 * that are needed come on top. */
static size_t choose_samples(const standing *standings, size_t count, size_t room, bool *is_kept)
{
    size_t totals[STANDING_COUNT] = {0}, owed[STANDING_COUNT] = {0}, kept = 0;
    for (size_t sample = 0; sample < count; sample++) totals[standings[sample]]++;
    size_t flagged = min_size(totals[FLAGGED], room - min_size(totals[USUAL], room / 2));
    const size_t places[STANDING_COUNT] = {min_size(totals[USUAL], room - flagged), flagged, totals[NEEDED]};
    for (size_t sample = 0; sample < count; sample++) {
        standing own = standings[sample];
        owed[own] += places[own];
        kept += is_kept[sample] = owed[own] >= totals[own];
        if (is_kept[sample]) owed[own] -= totals[own];
    }
    return kept;
}

const bool *rows_on_page(pool *owner, const loam_table *table, const page_part *parts, size_t count,
                         loam_table *thinned)
{
    const char *const *ids = NULL;
    for (size_t t = 0; t < COUNT_OF(long_tables); t++)
        if (strcmp(table->name, long_tables[t]) == 0) ids = texts_of(table, "sample_id");
    if (!ids || table->rows <= MOST_ROWS) return NULL;
    name_index samples = {.owner = owner};
    size_t *sample_of = POOL_NEW(owner, size_t, table->rows);
    for (size_t row = 0; sample_of && row < table->rows; row++)
        sample_of[row] = name_index_add(&samples, ids[row]);
    standing *standings = POOL_NEW(owner, standing, samples.count);
    bool *is_kept = POOL_NEW(owner, bool, samples.count), *is_shown = POOL_NEW(owner, bool, table->rows);
    if (owner->failed) return NULL;

    const char *const *verdict = texts_of(table, "verdict"), *const *basis = texts_of(table, "basis");
    for (size_t row = 0; row < table->rows; row++) {
        standing *own = &standings[sample_of[row]];
        if (verdict && strcmp(verdict[row], verdicts[0]) != 0 && *own == USUAL) *own = FLAGGED;
        if (basis && basis[row] && strcmp(basis[row], "measured") == 0) *own = NEEDED;
    }
    mark_needed(&samples, parts, count, standings);
    size_t kept = choose_samples(standings, samples.count,
                                 max_size(1, samples.count * MOST_ROWS / table->rows), is_kept);
    for (size_t row = 0; row < table->rows; row++) is_shown[row] = is_kept[sample_of[row]];

    size_t row = table_next_row(thinned);
    table_put_text(thinned, row, "table", table->name);
    table_put_number(thinned, row, "shown", (double)kept);
    table_put_number(thinned, row, "total", (double)samples.count);
    return is_shown;
}

void count_verdicts(const loam_table *predictions, loam_table *out)
{
    const char *const *ids = texts_of(predictions, "sample_id"), *const *verdict =
                                                                     texts_of(predictions, "verdict");
    size_t counts[COUNT_OF(verdicts)] = {0};
    for (size_t row = 0, worst = 0; row < predictions->rows; row++) {
        for (size_t rank = worst + 1; rank < COUNT_OF(verdicts); rank++)
            if (strcmp(verdict[row], verdicts[rank]) == 0) worst = rank;
        if (row + 1 < predictions->rows && strcmp(ids[row], ids[row + 1]) == 0) continue;
        counts[worst]++;
        worst = 0;
    }
    for (size_t rank = 0; rank < COUNT_OF(verdicts); rank++)
        table_put_number(out, 0, verdicts[rank], (double)counts[rank]);
}
