#include "formats/file_list.h"

#include <fts.h>
#include <limits.h>
#include <stdio.h>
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

static int in_natural_order(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(void *walk)
{
    fts_close(walk);
}

static loam_status add_entry(loam_context *ctx, listing *list, FTS *walk, FTSENT *entry)
{
    int kind = entry->fts_info;
    bool is_given = entry->fts_level == FTS_ROOTLEVEL;
    if (!is_given && is_clutter(entry->fts_name)) {
        fts_set(walk, entry, FTS_SKIP);
        return LOAM_OK;
    }
    /* A pipe that lies in a folder would never end. */
    if (kind == FTS_DP || kind == FTS_DC || (kind == FTS_DEFAULT && !is_given)) return LOAM_OK;
    bool is_examined = kind == FTS_F || kind == FTS_D || kind == FTS_DEFAULT;
    if (is_examined) {
        char key[KEY_SIZE];
        if (!is_given && name_index_find(&list->ignored, identity(key, entry->fts_statp, "")) != NOT_FOUND)
            return LOAM_OK;
        size_t known = list->seen.count;
        size_t number = name_index_add(
            &list->seen, identity(key, entry->fts_statp, kind == FTS_D ? "" : basename(entry->fts_path)));
        if (number == NOT_FOUND) return OUT_OF_MEMORY(ctx);
        bool is_repeat = number < known;
        list->repeats += is_repeat;
        if (is_repeat && kind == FTS_D) fts_set(walk, entry, FTS_SKIP);
        if (is_repeat || kind == FTS_D) return LOAM_OK;
    }
    return add_file(list, entry->fts_path, is_examined ? entry->fts_statp : NULL) ? LOAM_OK
                                                                                  : OUT_OF_MEMORY(ctx);
}

static loam_status add_path(loam_context *ctx, listing *list, const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0) return FAIL(ctx, LOAM_ERROR_INPUT, "cannot read %s: %m", path);
    SCOPED_POOL(scratch);
    char *roots[] = {(char *)path, NULL};
    FTS *walk =
        pool_adopt(&scratch, fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, in_natural_order), close_walk);
    if (!walk) return OUT_OF_MEMORY(ctx);
    size_t before = list->count + list->repeats;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        TRY(checkpoint(ctx, NULL, 0, 0));
        TRY(add_entry(ctx, list, walk, entry));
    }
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
    for (size_t i = 0; i < count; i++) TRY(add_path(ctx, &list, paths[i]));
    if (list.repeats)
        note(ctx, "%zu file%s or folder%s reached twice, and read once", list.repeats, plural(list.repeats),
             list.repeats == 1 ? " was" : "s were");
    *out = list.files;
    *found = list.count;
    return LOAM_OK;
}
