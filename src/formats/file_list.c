#include "formats/file_list.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/name_index.h"
#include "formats/input_limits.h"

enum { MOST_SMALL_BYTES = 4 * MEGABYTE };

typedef struct {
    pool *owner, *names;
    listed_file *files;
    size_t count, repeats;
    name_index seen, ignored;
} listing;

enum { KEY_SIZE = 48 + NAME_MAX };

/* Tells a file or folder whatever path it is reached by. Links of different names stay apart: they give
 * different ids. */
static const char *identity(char key[KEY_SIZE], const struct stat *about, const char *name)
{
    snprintf(key, KEY_SIZE, "%llx:%llx:%s", (unsigned long long)about->st_dev,
             (unsigned long long)about->st_ino, name);
    return key;
}

/* `about` is NULL for an entry that cannot be examined: reading it will say why. */
static bool add_file(listing *list, const char *path, const struct stat *about)
{
    if (!(list->files = pool_grow(list->owner, list->files, list->count, sizeof *list->files))) return false;
    list->files[list->count++] = (listed_file){
        pool_text(list->names, path), about && S_ISREG(about->st_mode) && about->st_size <= MOST_SMALL_BYTES};
    return !list->names->failed;
}

/* What file managers and office programs leave behind. */
static bool is_clutter(const char *name)
{
    return name[0] == '.' || strncmp(name, "~$", 2) == 0 || strcasecmp(name, "Thumbs.db") == 0 ||
           strcasecmp(name, "desktop.ini") == 0 || strcmp(name, "__MACOSX") == 0;
}

static loam_status add_entry(loam_context *ctx, listing *list, const char *path, bool is_given);

/* Not with fts, which crashes or leaves files out when memory is short. */
static loam_status add_folder(loam_context *ctx, listing *list, const char *path)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0) return errno != ENOMEM && add_file(list, path, NULL) ? LOAM_OK : OUT_OF_MEMORY(ctx);
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    loam_status status = LOAM_OK;
    for (int i = 0; i < count; i++) {
        SCOPED_POOL(scratch);
        if (status == LOAM_OK && !is_clutter(entries[i]->d_name)) {
            const char *inner = pool_printf(&scratch, "%s%s%s", path, slash, entries[i]->d_name);
            status = inner ? add_entry(ctx, list, inner, false) : OUT_OF_MEMORY(ctx);
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}

static loam_status add_entry(loam_context *ctx, listing *list, const char *path, bool is_given)
{
    TRY(checkpoint(ctx, NULL, 0, 0));
    struct stat about;
    if (stat(path, &about) != 0) {
        if (is_given) return FAIL(ctx, LOAM_ERROR_INPUT, "cannot read %s: %m", path);
        return add_file(list, path, NULL) ? LOAM_OK : OUT_OF_MEMORY(ctx);
    }
    char key[KEY_SIZE];
    bool is_folder = S_ISDIR(about.st_mode);
    /* A pipe that lies in a folder would never end. */
    if (!is_given && !is_folder && !S_ISREG(about.st_mode)) return LOAM_OK;
    if (!is_given && name_index_find(&list->ignored, identity(key, &about, "")) != NOT_FOUND) return LOAM_OK;
    size_t known = list->seen.count;
    size_t number = name_index_add(&list->seen, identity(key, &about, is_folder ? "" : basename(path)));
    if (number == NOT_FOUND) return OUT_OF_MEMORY(ctx);
    if (number < known) {
        list->repeats++;
        return LOAM_OK;
    }
    if (is_folder) return add_folder(ctx, list, path);
    return add_file(list, path, &about) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status add_path(loam_context *ctx, listing *list, const char *path)
{
    size_t before = list->count + list->repeats;
    TRY(add_entry(ctx, list, path, true));
    if (list->count + list->repeats > before) return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_INPUT, "the folder %s holds no files of spectra", path);
}

loam_status list_files(loam_context *ctx, pool *owner, const char *const *paths, size_t count,
                       const char *const *ignored, listed_file **out, size_t *found)
{
    SCOPED_POOL(scratch);
    listing list = {.owner = owner,
                    .names = pool_object(owner, sizeof(pool)),
                    .seen.owner = &scratch,
                    .ignored.owner = &scratch};
    if (!list.names) return OUT_OF_MEMORY(ctx);
    char key[KEY_SIZE];
    for (struct stat about; *ignored; ignored++)
        if (stat(*ignored, &about) == 0 && S_ISREG(about.st_mode))
            name_index_add(&list.ignored, identity(key, &about, ""));
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++) TRY(add_path(ctx, &list, paths[i]));
    if (list.repeats)
        note(ctx, "%zu file%s or folder%s reached twice, and read once", list.repeats, plural(list.repeats),
             list.repeats == 1 ? " was" : "s were");
    *out = list.files;
    *found = list.count;
    return LOAM_OK;
}
