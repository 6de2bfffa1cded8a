#include "base/name_index.h"

#include <string.h>
#include <xxhash.h>

/* The slot that holds the name's number, or the empty one where it belongs. */
static size_t *find_slot(const name_index *index, const char *name)
{
    size_t mask = index->slot_count - 1, at = XXH3_64bits(name, strlen(name)) & mask;
    while (index->slots[at] != NOT_FOUND && strcmp(index->names[index->slots[at]], name) != 0)
        at = (at + 1) & mask;
    return &index->slots[at];
}

static bool grow(name_index *index)
{
    size_t slot_count = index->slot_count ? 2 * index->slot_count : 64;
    const char **names = pool_resize(index->owner, index->names, slot_count / 2, sizeof *names);
    if (!names) return false;
    index->names = names;
    size_t *slots = pool_resize(index->owner, index->slots, slot_count, sizeof *slots);
    if (!slots) return false;
    index->slots = slots;
    index->slot_count = slot_count;
    for (size_t i = 0; i < slot_count; i++) slots[i] = NOT_FOUND;
    for (size_t i = 0; i < index->count; i++) *find_slot(index, names[i]) = i;
    return true;
}

size_t name_index_add(name_index *index, const char *name)
{
    if (2 * index->count == index->slot_count && !grow(index)) return NOT_FOUND;
    size_t *slot = find_slot(index, name);
    if (*slot == NOT_FOUND && (index->names[index->count] = pool_text(index->owner, name)))
        *slot = index->count++;
    return *slot;
}

size_t name_index_find(const name_index *index, const char *name)
{
    return index->count ? *find_slot(index, name) : NOT_FOUND;
}
