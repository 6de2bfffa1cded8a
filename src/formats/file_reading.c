#include "formats/file_reading.h"

#include <string.h>
#include <strings.h>

#include "base/headroom.h"
#include "formats/text/encoding.h"
#include "spectra/units.h"

loam_status id_from_text(loam_context *ctx, pool *owner, const file_reading *file, const char *text,
                         const char **out)
{
    const regex_t *pattern = file->settings->id_pattern;
    *out = text;
    if (!pattern) return LOAM_OK;
    regmatch_t matches[2];
    const regmatch_t *part = &matches[pattern->re_nsub > 0];
    errno = 0;
    if (regexec(pattern, text, COUNT_OF(matches), matches, 0) != 0 || part->rm_eo <= part->rm_so)
        return unless_out_of_memory(ctx,
                                    FAIL(ctx, LOAM_ERROR_INPUT, "--id-pattern finds no id in '%s'", text));
    *out = decode_label(owner, text + part->rm_so, (size_t)(part->rm_eo - part->rm_so));
    return *out ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

/* Cuts off the extension and returns it, or "" if there is none. */
static const char *cut_extension(char *name)
{
    char *dot = strrchr(name, '.');
    /* In "plot 3.5 top" the point starts no extension. */
    if (!dot || dot == name || strlen(dot) > 5 || strpbrk(dot, " _-")) return "";
    *dot = '\0';
    return dot + 1;
}

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

loam_status id_from_path(loam_context *ctx, pool *owner, const file_reading *file, const char **out)
{
    const char *slash = strrchr(file->path, '/'), *stored = slash ? slash + 1 : file->path;
    if (file->settings->pattern_sees_folders) stored = file->path;
    char *name = (char *)decode_label(owner, stored, strlen(stored));
    if (!name) return OUT_OF_MEMORY(ctx);
    if (file->settings->id_pattern) return id_from_text(ctx, owner, file, name, out);
    const char *extension = cut_extension(name);
    if (strcasecmp(extension, "gz") == 0) extension = cut_extension(name);
    /* OPUS exports soil.1 as soil.1.dpt. But plot2.1.txt and plot2.2.txt may well be two soils. */
    char *dot = strrchr(name, '.');
    bool is_export =
        strcasecmp(extension, "dpt") == 0 || (dot && dot > name && !strchr("0123456789", dot[-1]));
    if (*extension && !is_number(extension) && dot && is_number(dot + 1) && is_export) cut_extension(name);
    *out = name;
    return LOAM_OK;
}

loam_status cut_to_range(loam_context *ctx, const read_settings *settings, spectral_grid *grid, size_t *first)
{
    size_t end;
    bands_between(grid, settings->low, settings->high, first, &end);
    if (end == *first)
        return FAIL(ctx, LOAM_ERROR_INPUT, "its bands, from %g to %g, are all outside --range", grid->axis[0],
                    grid->axis[grid->bands - 1]);
    grid->axis += *first;
    grid->bands = end - *first;
    return LOAM_OK;
}

loam_status deliver_scans(loam_context *ctx, file_reading *file, const loam_spectra *scans,
                          const char *other_signal)
{
    if (scans->count == 0) return LOAM_OK;
    scan_batch batch = {*scans, file->path, other_signal, .starts_file = !file->keeps_axis,
                        .ids_by_pattern = file->settings->id_pattern};
    file->keeps_axis = true;
    loam_status status = file->visitor->visit(ctx, file->visitor->state, &batch);
    file->was_stopped = status != LOAM_OK;
    return status;
}

void skip_in_file(loam_context *ctx, const file_reading *file)
{
    locate_error(ctx, "%s", file->path);
    source_skip(ctx, file->source);
}
