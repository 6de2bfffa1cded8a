#include "base/options.h"
#include "formats/file_list.h"
#include "formats/file_reading.h"
#include "loamspec/files.h"

typedef struct {
    loam_source source;
    read_settings settings;
    listed_file *files;
    size_t file_count;
} file_source;

static loam_status read_files(loam_context *ctx, loam_source *source, const scan_visitor *visitor)
{
    file_source *self = (file_source *)source;
    for (size_t i = 0; i < self->file_count; i++) {
        SCOPED_POOL(scratch);
        file_reading file = {.source = source,
                             .settings = &self->settings,
                             .visitor = visitor,
                             .path = self->files[i].path,
                             .progress = (double)i / (double)self->file_count,
                             .share = 1 / (double)self->file_count};
        byte_stream stream;
        loam_status status = stream_open(ctx, &scratch, file.path, &stream);
        if (status == LOAM_OK) status = read_spectra_table(ctx, &file, &stream);
        if (status != LOAM_ERROR_INPUT || file.was_stopped) {
            TRY(status);
        } else if (source->has_several_files) {
            skip_in_file(ctx, &file);
        } else {
            locate_error(ctx, "%s", file.path);
            return status;
        }
    }
    return LOAM_OK;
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
