#include "formats/instrument/instrument.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/statistics.h"
#include "base/text.h"
#include "formats/input_limits.h"
#include "formats/table/headings.h"

enum { MOST_LISTED_BLOCKS = 40 };

const instrument_format *instrument_format_of(byte_span head)
{
    /* SPC has the weakest signature, and so comes last. */
    static const instrument_format *const formats[] = {
        &opus_format, &spa_format, &perkin_elmer_format, &jcamp_format, &asd_format, &spc_format, NULL};
    for (size_t f = 0; formats[f]; f++)
        if (formats[f]->recognises(head)) return formats[f];
    return NULL;
}

loam_status add_block(loam_context *ctx, instrument_file *file, const data_block *block)
{
    size_t count = file->block_count;
    if (block->points == 0 || block->points > MOST_BANDS)
        return FAIL(ctx, LOAM_ERROR_INPUT, "its %s claims %zu points; from 1 to %d can be read", block->name,
                    block->points, MOST_BANDS);
    file->blocks = pool_grow(file->memory, file->blocks, count, sizeof *block);
    if (!file->blocks || file->memory->failed) return OUT_OF_MEMORY(ctx);
    file->blocks[file->block_count++] = *block;
    return LOAM_OK;
}

loam_status refuse_cut_off(loam_context *ctx, const instrument_file *file, const char *part)
{
    return FAIL(ctx, LOAM_ERROR_INPUT, "the %s file is cut off or damaged: it does not hold all of its %s",
                file->format, part);
}

position_kind positions_in_words(const char *label)
{
    loam_axis_unit unit = unit_in_words(label);
    if (unit) return unit == LOAM_AXIS_WAVENUMBER ? POSITIONS_WAVENUMBER : POSITIONS_NANOMETRE;
    if (strcasestr(label, "micro") || strcasecmp(label, "um") == 0) return POSITIONS_MICROMETRE;
    static const char *const others[] = {"second", "minute", "hz", "ppm", "m/z", "point"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strcasestr(label, others[i])) return POSITIONS_OTHER;
    return POSITIONS_UNSTATED;
}

loam_status instrument_load(loam_context *ctx, pool *owner, const instrument_format *format,
                            byte_stream *stream, instrument_file *out)
{
    byte_span bytes;
    TRY(stream_read_all(ctx, owner, stream, &bytes));
    *out = (instrument_file){.memory = owner, .format = format->name};
    TRY(format->parse(ctx, bytes, out));
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    return out->block_count ? LOAM_OK
                            : FAIL(ctx, LOAM_ERROR_INPUT, "the %s file holds no spectrum", format->name);
}

static loam_status choose_block(loam_context *ctx, const instrument_file *contents, const char *wanted,
                                size_t *out)
{
    const data_block *blocks = contents->blocks;
    size_t number, count = contents->block_count;
    if (wanted && text_to_count(wanted, &number) && number >= 1 && number <= count) {
        *out = number - 1;
        return LOAM_OK;
    }
    int best = 0;
    for (size_t b = 0; b < count; b++) {
        int rank = wanted ? (strcasecmp(wanted, blocks[b].name) == 0) * (1 + blocks[b].rank) : blocks[b].rank;
        if (rank >= best) best = rank, *out = b;
    }
    if (best > 0) return LOAM_OK;
    SCOPED_POOL(scratch);
    const char *names[MOST_LISTED_BLOCKS];
    for (size_t b = 0; b < min_size(count, MOST_LISTED_BLOCKS); b++) names[b] = blocks[b].name;
    const char *list = text_list(&scratch, names, count, MOST_LISTED_BLOCKS);
    if (wanted) return FAIL(ctx, LOAM_ERROR_INPUT, "it has no block '%s', only %s", wanted, list);
    return FAIL(ctx, LOAM_ERROR_INPUT, "it holds no finished spectrum, only %s; --block reads one of these",
                list);
}

static void decode_axis(const data_block *block, double *axis)
{
    double step = block->points > 1 ? (block->last - block->first) / (double)(block->points - 1) : 0;
    if (block->axis.bytes) {
        decode_numbers(&block->axis, 0, block->points, axis);
    } else {
        for (int b = 0; b < (int)block->points; b++) axis[b] = block->first + step * b;
        if (block->points > 1) axis[block->points - 1] = block->last;
    }
    for (size_t b = 0; block->positions == POSITIONS_MICROMETRE && b < block->points; b++) axis[b] *= 1000;
}

static loam_status decode_block(loam_context *ctx, pool *owner, const read_settings *settings,
                                const data_block *block, loam_spectra *out)
{
    static const loam_axis_unit units[POSITIONS_OTHER + 1] = {[POSITIONS_WAVENUMBER] = LOAM_AXIS_WAVENUMBER,
                                                              [POSITIONS_NANOMETRE] = LOAM_AXIS_NANOMETRE,
                                                              [POSITIONS_MICROMETRE] = LOAM_AXIS_NANOMETRE};
    if (block->positions == POSITIONS_OTHER && !settings->block)
        return FAIL(ctx, LOAM_ERROR_INPUT,
                    "it is not a spectrum: its axis is neither wavenumbers nor wavelengths");
    double *axis = pool_resize(owner, NULL, 3 * block->points, sizeof(double));
    if (!axis) return OUT_OF_MEMORY(ctx);
    double *values = axis + block->points, *divisors = values + block->points;
    decode_axis(block, axis);
    if (axis_first_disorder(axis, block->points) < block->points)
        return FAIL(ctx, LOAM_ERROR_INPUT, "the positions of its %s do not rise or fall throughout",
                    block->name);
    *out = (loam_spectra){
        .grid = {block->points, axis, units[block->positions], block->signal}, .count = 1, .values = values};
    size_t first;
    TRY(cut_to_range(ctx, settings, &out->grid, &first));
    decode_numbers(&block->values, first, out->grid.bands, values);
    if (block->divisors.bytes) {
        decode_numbers(&block->divisors, first, out->grid.bands, divisors);
        for (size_t b = 0; b < out->grid.bands; b++) values[b] /= divisors[b];
    }
    for (size_t b = 0; b < out->grid.bands; b++)
        if (!isfinite(values[b]))
            return FAIL(ctx, LOAM_ERROR_INPUT, "its %s has no value at %g; --range can leave that out",
                        block->name, out->grid.axis[b]);
    return LOAM_OK;
}

static loam_status deliver_block(loam_context *ctx, file_reading *file, const instrument_file *contents,
                                 size_t index)
{
    SCOPED_POOL(scratch);
    const data_block *block = &contents->blocks[index];
    loam_spectra scan;
    const char *id;
    TRY(decode_block(ctx, &scratch, file->settings, block, &scan));
    TRY(id_from_path(ctx, &scratch, file, &id));
    if (contents->is_series && !(id = pool_printf(&scratch, "%s_%zu", id, index + 1)))
        return OUT_OF_MEMORY(ctx);
    scan.ids = &id;
    file->keeps_axis = false; /* The blocks of a series need not share an axis. */
    if (contents->block_count > 1 && !contents->is_series)
        snprintf(file->block_read, sizeof file->block_read, "%s", block->name);
    return deliver_scans(ctx, file, &scan, block->other_signal);
}

static void describe(loam_table *facts, const instrument_file *contents, size_t chosen)
{
    table_put_fact(facts, "format", "%s", contents->format);
    if (contents->instrument) table_put_fact(facts, "instrument", "%s", contents->instrument);
    if (contents->date) table_put_fact(facts, "date", "%s", contents->date);
    if (contents->sample) table_put_fact(facts, "sample name", "%s", contents->sample);
    for (size_t b = 0; b < min_size(contents->block_count, MOST_LISTED_BLOCKS); b++) {
        const data_block *block = &contents->blocks[b];
        double first = block->first, last = block->last;
        if (block->axis.bytes) {
            decode_numbers(&block->axis, 0, 1, &first);
            decode_numbers(&block->axis, block->points - 1, 1, &last);
        }
        table_put_fact(facts, "block", "%zu %s: %zu points from %g to %g%s", b + 1, block->name,
                       block->points, first, last, b == chosen ? " (read)" : "");
    }
}

loam_status instrument_deliver(loam_context *ctx, file_reading *file, const instrument_file *contents)
{
    if (contents->warning) note(ctx, "warning: %s: %s", file->path, contents->warning);
    const char *wanted = file->settings->block;
    bool reads_all = contents->is_series && !wanted;
    size_t chosen = contents->block_count;
    loam_status status = reads_all ? LOAM_OK : choose_block(ctx, contents, wanted, &chosen);
    if (file->facts) describe(file->facts, contents, status == LOAM_OK ? chosen : contents->block_count);
    /* A background alone is no spectrum, but is still worth describing. */
    if (status == LOAM_ERROR_INPUT && file->facts && !wanted) return LOAM_OK;
    TRY(status);
    if (!reads_all) return deliver_block(ctx, file, contents, chosen);
    for (size_t b = 0; b < contents->block_count; b++) {
        status = deliver_block(ctx, file, contents, b);
        if (status != LOAM_ERROR_INPUT || file->was_stopped)
            TRY(status);
        else
            skip_in_file(ctx, file);
    }
    return LOAM_OK;
}
