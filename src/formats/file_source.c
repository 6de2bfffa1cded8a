/* A source over files: each is told by its content, and a bad one among several is skipped. */
#include "formats/file_source.h"

#include <string.h>

#include "base/name_index.h"
#include "base/options.h"
#include "base/parallel.h"
#include "base/statistics.h"
#include "formats/instrument/instrument.h"
#include "loamspec/files.h"

enum { FILES_PER_THREAD = 16, MOST_FILES_AHEAD = 128, MOST_BLOCK_NAMES = 8 };

/* An instrument file that a worker has loaded. Any other file is left for the calling thread. */
typedef struct {
    pool memory;
    bool is_loaded;
    instrument_file contents;
} loaded_file;

typedef struct {
    const listed_file *files;
    loaded_file *loaded[MOST_FILES_AHEAD];
} file_group;

static loam_status load_ahead(loam_context *ctx, void *shared, size_t index, size_t worker)
{
    (void)worker;
    file_group *group = shared;
    loaded_file *file = group->loaded[index];
    SCOPED_POOL(scratch);
    byte_stream stream = {0};
    /* A file that fails here fails again in its turn, where it is reported. */
    if (!group->files[index].is_small ||
        stream_open(ctx, &scratch, group->files[index].path, &stream) != LOAM_OK ||
        stream_size(&stream) == SIZE_MAX)
        return LOAM_OK;
    const instrument_format *format = instrument_format_of(stream.head);
    file->is_loaded =
        format && instrument_load(ctx, &file->memory, format, &stream, &file->contents) == LOAM_OK;
    return LOAM_OK;
}

loam_status read_stream(loam_context *ctx, file_reading *file, byte_stream *stream)
{
    const instrument_format *format = instrument_format_of(stream->head);
    if (!format) return read_spectra_table(ctx, file, stream);
    SCOPED_POOL(scratch);
    instrument_file contents;
    TRY(instrument_load(ctx, &scratch, format, stream, &contents));
    return instrument_deliver(ctx, file, &contents);
}

static loam_status open_and_read(loam_context *ctx, file_reading *file)
{
    SCOPED_POOL(scratch);
    byte_stream stream;
    TRY(stream_open(ctx, &scratch, file->path, &stream));
    return read_stream(ctx, file, &stream);
}

/* How many files gave each kind of block, among those that had a choice. */
typedef struct {
    name_index names;
    size_t counts[MOST_BLOCK_NAMES];
} block_tally;

static loam_status read_file(loam_context *ctx, file_reading *file, const loaded_file *loaded,
                             block_tally *blocks)
{
    loam_status status =
        loaded->is_loaded ? instrument_deliver(ctx, file, &loaded->contents) : open_and_read(ctx, file);
    size_t kind =
        status == LOAM_OK && *file->block_read ? name_index_add(&blocks->names, file->block_read) : NOT_FOUND;
    if (kind < MOST_BLOCK_NAMES) blocks->counts[kind]++;

    if (status != LOAM_ERROR_INPUT || file->was_stopped) return status;
    if (!file->source->has_several_files) {
        locate_error(ctx, "%s", file->path);
        return status;
    }
    skip_in_file(ctx, file);
    return LOAM_OK;
}

static loam_status read_files(loam_context *ctx, loam_source *source, const scan_visitor *visitor)
{
    file_source *self = (file_source *)source;
    SCOPED_POOL(memory);
    block_tally blocks = {.names.owner = &memory};
    size_t total = self->file_count,
           ahead = ctx->threads > 1 ? min_size(FILES_PER_THREAD * ctx->threads, MOST_FILES_AHEAD) : 1;
    for (size_t first = 0; first < total; first += ahead) {
        SCOPED_POOL(scratch);
        file_group group = {.files = self->files + first};
        size_t count = min_size(ahead, total - first);
        for (size_t i = 0; i < count; i++)
            if (!(group.loaded[i] = pool_object(&scratch, sizeof(loaded_file)))) return OUT_OF_MEMORY(ctx);
        if (count > 1) TRY(parallel_for(ctx, NULL, count, load_ahead, &group));
        for (size_t i = 0; i < count; i++) {
            TRY(checkpoint(ctx, "Reading", first + i, total));
            file_reading file = {.source = source,
                                 .settings = &self->settings,
                                 .visitor = visitor,
                                 .path = group.files[i].path,
                                 .facts = self->facts,
                                 .progress = (double)(first + i) / (double)total,
                                 .share = 1 / (double)total};
            TRY(read_file(ctx, &file, group.loaded[i], &blocks));
        }
    }
    for (size_t k = 0;
         !self->settings.block && !self->facts && k < min_size(blocks.names.count, MOST_BLOCK_NAMES); k++)
        note(ctx, "read the block '%s' of %zu file%s", blocks.names.names[k], blocks.counts[k],
             plural(blocks.counts[k]));
    return checkpoint(ctx, "Reading", total, total);
}

file_source *as_file_source(loam_source *source)
{
    return source->read == read_files ? (file_source *)source : NULL;
}

loam_status loam_source_from_files(loam_context *ctx, const char *const *paths, size_t count,
                                   loam_options options, loam_source **out)
{
    *out = NULL;
    SCOPED_POOL(scratch);
    loam_source *source;
    TRY(source_new(ctx, &scratch, sizeof(file_source), options, &source));
    file_source *self = (file_source *)source;
    TRY(read_settings_parse(ctx, &source->memory, options, &self->settings));
    size_t ignored_count;
    const char **ignored = option_texts(&scratch, options, "ignore", &ignored_count);
    if (!ignored) return OUT_OF_MEMORY(ctx);
    TRY(list_files(ctx, &source->memory, paths, count, ignored, &self->files, &self->file_count));
    source->read = read_files;
    source->id_column = self->settings.id_column;
    source->lab_id_column = self->settings.lab_id_column;
    source->has_several_files = self->file_count > 1;
    *out = pool_disown(&scratch, source);
    return LOAM_OK;
}
