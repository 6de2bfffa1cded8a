#include "model/stream/layout.h"

#include <string.h>

#include "base/options.h"
#include "base/text.h"
#include "formats/lab/cells.h"

enum { LISTED_IDS = 10 };

loam_status kept_parse(loam_context *ctx, pool *owner, loam_options options, kept_columns *out)
{
    name_index names = {.owner = owner};
    size_t list_count, count;
    const char **lists = option_texts(owner, options, "keep", &list_count);
    for (size_t l = 0; lists && l < list_count; l++)
        for (const char **name = text_split(owner, lists[l], ',', &count); name && *name; name++)
            if (**name) name_index_add(&names, *name);
    *out = (kept_columns){names.count, POOL_NEW(owner, const char *, names.count + 1),
                          POOL_NEW(owner, table_column, names.count)};
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    for (size_t k = 0; k < names.count; k++) out->names[k] = names.names[k];
    return LOAM_OK;
}

static loam_status refuse_column(loam_context *ctx, const loam_source *source, const char *name)
{
    SCOPED_POOL(scratch);
    name_index headings = {.owner = &scratch};
    for (size_t t = 0; t < source->table_count; t++)
        for (size_t c = 1; c < source->tables[t]->column_count; c++)
            name_index_add(&headings, source->tables[t]->columns[c].name);
    name_index_add(&headings, "file");
    return FAIL(ctx, LOAM_ERROR_INPUT, "--keep: the scans come without a column '%s'; %s", name,
                text_advice(&scratch, name, headings.names, headings.count));
}

/* A sample gets the first cell that one of its scans has. Returns whether any table has the column. */
static bool fill_column(pool *owner, const loam_source *source, const name_index *ids, table_column *kept,
                        name_index *torn)
{
    bool found = false;
    for (size_t t = 0; t < source->table_count; t++) {
        const loam_table *table = source->tables[t];
        size_t column = sheet_column(table, kept->name);
        found |= column != NOT_FOUND;
        for (size_t row = 0; column != NOT_FOUND && row < table->rows; row++) {
            const char *id = table->columns[0].texts[row], *const *texts = table->columns[column].texts;
            const char *cell = texts ? texts[row] : cell_text(owner, table, column, row);
            size_t sample = id && cell ? name_index_find(ids, id) : NOT_FOUND;
            if (sample == NOT_FOUND) continue;
            if (!kept->texts[sample]) kept->texts[sample] = cell;
            if (strcmp(kept->texts[sample], cell) != 0) name_index_add(torn, id);
        }
    }
    return found;
}

loam_status kept_collect(loam_context *ctx, pool *owner, const loam_source *source,
                         const replicate_tally *tally, kept_columns *kept)
{
    for (size_t k = 0; k < kept->count; k++) {
        SCOPED_POOL(scratch);
        name_index torn = {.owner = &scratch};
        table_column *column = &kept->columns[k];
        *column = (table_column){.name = kept->names[k],
                                 .texts = POOL_NEW(owner, const char *, tally->ids.count),
                                 .is_carried = true};
        if (!column->texts) return OUT_OF_MEMORY(ctx);
        if (!fill_column(owner, source, &tally->ids, column, &torn)) {
            if (strcmp(column->name, "file") != 0) return refuse_column(ctx, source, column->name);
            for (size_t i = 0; i < tally->ids.count; i++) column->texts[i] = tally->samples[i].origin;
        }
        if (scratch.failed || owner->failed) return OUT_OF_MEMORY(ctx);
        if (torn.count)
            note(ctx, "%zu sample%s more than one %s, and the first was kept: %s", torn.count,
                 torn.count == 1 ? " has" : "s have", column->name,
                 text_list(&scratch, torn.names, torn.count, LISTED_IDS));
    }
    return LOAM_OK;
}

/* `name`, with `prefix` before it as often as it takes to tell it from the table's columns. */
static const char *unused_name(loam_table *table, const char *prefix, const char *name)
{
    while (name && loam_table_find(table, name) < table->column_count)
        name = pool_printf(&table->memory, "%s%s", prefix, name);
    return name;
}

void add_kept(const kept_columns *kept, size_t first, size_t properties, loam_table *predictions)
{
    for (const table_column *from = kept->columns; from < kept->columns + kept->count; from++) {
        size_t column = table_add_like(predictions, unused_name(predictions, "input_", from->name), from);
        for (size_t row = 0; row < predictions->rows; row++)
            table_set_like(predictions, row, column, from, first + row / properties);
    }
}

/* Copies every `step`th cell of a column, if the predictions have it. */
static void pick_column(const loam_table *predictions, const char *name, size_t start, size_t step,
                        const char *heading, loam_table *wide)
{
    size_t source = loam_table_find(predictions, name);
    if (source == predictions->column_count) return;
    size_t column =
        table_add_like(wide, unused_name(wide, "predicted_", heading), &predictions->columns[source]);
    for (size_t row = start, sample = 0; row < predictions->rows; row += step, sample++)
        table_set_like(wide, sample, column, &predictions->columns[source], row);
}

void widen(const loam_table *predictions, const kept_columns *kept, size_t first, size_t properties,
           loam_table *wide)
{
    static const char *const details[] = {"lower", "upper", "unit", "verdict", "reason", "basis"};
    const char *const *names = loam_table_texts(predictions, loam_table_find(predictions, "property"));
    pick_column(predictions, "sample_id", 0, properties, "sample_id", wide);
    for (size_t p = 0; p < properties; p++) {
        pick_column(predictions, "prediction", p, properties, names[p], wide);
        for (size_t d = 0; d < COUNT_OF(details); d++)
            pick_column(predictions, details[d], p, properties,
                        pool_printf(&wide->memory, "%s_%s", names[p], details[d]), wide);
    }
    pick_column(predictions, "remark", 0, properties, "remark", wide);
    add_kept(kept, first, 1, wide);
}
