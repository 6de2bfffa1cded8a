#include "report/paths.h"

#include <ctype.h>
#include <string.h>

#include "base/name_index.h"

/* A shell's wildcard gives thousands of paths, so they are looked up by name. */
struct path_list {
    name_index paths;
    const char **tails; /* What is shown of each. */
};

static bool leads_out(const char *path)
{
    while (strncmp(path, "./", strlen("./")) == 0) path += strlen("./");
    return path[0] == '/' || strncmp(path, "../", strlen("../")) == 0;
}

static void add_path(name_index *paths, const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') length--;
    const char *trimmed = pool_text_part(paths->owner, path, length);
    if (trimmed) name_index_add(paths, trimmed);
}

/* Where the name before the one at `tail` starts. */
static const char *one_name_more(const char *path, const char *tail)
{
    const char *slash = tail > path ? memrchr(path, '/', (size_t)(tail - path) - 1) : NULL;
    return slash ? slash + 1 : path;
}

/* Lengthens each tail that another path shares, and says whether any was. */
static bool part_namesakes(pool *owner, const name_index *paths, const char **tails)
{
    name_index distinct = {.owner = owner};
    size_t *uses = POOL_NEW(owner, size_t, paths->count);
    for (size_t i = 0; i < paths->count && !owner->failed; i++) {
        size_t number = name_index_add(&distinct, tails[i]);
        if (number != NOT_FOUND) uses[number]++;
    }
    bool grew = false;
    for (size_t i = 0; i < paths->count && !owner->failed; i++) {
        const char *longer = one_name_more(paths->names[i], tails[i]);
        if (uses[name_index_find(&distinct, tails[i])] == 1 || longer == paths->names[i]) continue;
        tails[i] = longer;
        grew = true;
    }
    return grew;
}

const path_list *paths_of_call(pool *owner, const invocation *call)
{
    path_list *list = POOL_NEW(owner, path_list, 1);
    if (!list) return NULL;
    name_index *paths = &list->paths;
    paths->owner = owner;
    for (size_t i = 0; i < call->input_count; i++) add_path(paths, call->inputs[i]);
    for (loam_options option = call->options; *option; option++)
        if (strchr(*option, '=')) add_path(paths, strchr(*option, '=') + 1);
    list->tails = POOL_NEW(owner, const char *, paths->count);
    if (owner->failed) return NULL;
    for (size_t i = 0; i < paths->count; i++)
        list->tails[i] = leads_out(paths->names[i]) ? basename(paths->names[i]) : paths->names[i];
    while (part_namesakes(owner, paths, list->tails)) continue;
    return owner->failed ? NULL : list;
}

/* How much to take off the longest of the paths that `text` starts with. `text` is left as it was. */
static size_t hidden_length(const path_list *list, char *text)
{
    for (size_t end = strlen(text); end > 0; end--) {
        char next = text[end];
        if (isalnum((unsigned char)next)) continue;
        text[end] = '\0';
        size_t found = name_index_find(&list->paths, text);
        text[end] = next;
        if (found != NOT_FOUND) return (size_t)(list->tails[found] - list->paths.names[found]);
    }
    return 0;
}

char *paths_shorten(pool *owner, const path_list *paths, const char *text)
{
    char *copy = pool_text(owner, text);
    for (char *c = copy; c && *c; c++) {
        size_t hidden =
            leads_out(c) && (c == copy || strchr(" '\"(=\n", c[-1])) ? hidden_length(paths, c) : 0;
        if (hidden) memmove(c, c + hidden, strlen(c + hidden) + 1);
    }
    return copy;
}
