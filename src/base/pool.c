#include "base/pool.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 64, TEXT_BLOCK = 4096, HUGE_PAGE = 2 << 20 };

typedef struct pool_entry {
    struct pool_entry *older;
    void *object; /* What the caller was given. */
    void *handle; /* What is released: the same, or the unaligned start of its block. */
    void (*release)(void *);
} pool_entry;

static void *give_up(pool *owner)
{
    if (owner) owner->failed = true;
    return NULL;
}

void *pool_adopt(pool *owner, void *object, void (*release)(void *))
{
    if (!object) return give_up(owner);
    if (!owner) return object;
    pool_entry *entry = malloc(sizeof *entry);
    if (!entry) {
        release(object);
        return give_up(owner);
    }
    *entry = (pool_entry){owner->newest, object, object, release};
    owner->newest = entry;
    return object;
}

static bool too_large(size_t count, size_t size)
{
    return size && count > (PTRDIFF_MAX - ALIGNMENT) / size;
}

/* Faulting in small pages takes several times as long as filling them. A refusal only costs that time. The
 * advice covers all of the block's pages: a mapping in two parts could grow only by being copied. */
static void prefer_huge_pages(char *block, size_t size)
{
    if (size < 2 * HUGE_PAGE) return;
    size_t before = (uintptr_t)block % (size_t)getpagesize();
    madvise(block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
}

void *pool_alloc(pool *owner, size_t count, size_t size)
{
    if (too_large(count, size)) return give_up(owner);
    /* calloc leaves fresh pages untouched; aligned_alloc and memset would not. */
    char *block = pool_adopt(owner, calloc(count * size + ALIGNMENT, 1), free);
    if (!block) return NULL;
    prefer_huge_pages(block, count * size);
    return owner->newest->object = block + (ALIGNMENT - (uintptr_t)block % ALIGNMENT);
}

static pool_entry *find_entry(pool *owner, const void *object)
{
    pool_entry *entry = owner->newest;
    while (entry->object != object) entry = entry->older;
    return entry;
}

void *pool_resize(pool *owner, void *block, size_t count, size_t size)
{
    if (too_large(count, size)) return give_up(owner);
    if (!block) return pool_adopt(owner, malloc(count * size + 1), free);
    pool_entry *entry = find_entry(owner, block);
    size_t offset = (size_t)((char *)block - (char *)entry->handle);
    char *grown = realloc(entry->handle, offset + count * size + 1);
    if (!grown) return give_up(owner);
    prefer_huge_pages(grown, count * size);
    entry->handle = grown;
    return entry->object = grown + offset;
}

void *pool_grow(pool *owner, void *list, size_t count, size_t size)
{
    return count & (count - 1) ? list : pool_resize(owner, list, 2 * count + 1, size);
}

void *pool_copy(pool *owner, const void *elements, size_t count, size_t size)
{
    void *copy = pool_alloc(owner, count, size);
    return copy && count ? memcpy(copy, elements, count * size) : copy;
}

static char *text_space(pool *owner, size_t size)
{
    if (size > TEXT_BLOCK / 4) return pool_resize(owner, NULL, size, 1);
    if (size > owner->text_left) {
        char *block = pool_resize(owner, NULL, TEXT_BLOCK, 1);
        if (!block) return NULL;
        owner->text_space = block;
        owner->text_left = TEXT_BLOCK;
    }
    owner->text_left -= size;
    owner->text_space += size;
    return owner->text_space - size;
}

char *pool_text_part(pool *owner, const char *text, size_t length)
{
    char *copy = text_space(owner, length + 1);
    if (!copy) return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *pool_text(pool *owner, const char *text)
{
    return text ? pool_text_part(owner, text, strlen(text)) : NULL;
}

char *pool_printf(pool *owner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return pool_adopt(owner, length < 0 ? NULL : text, free);
}

void *pool_object(pool *owner, size_t size)
{
    return pool_adopt(owner, calloc(1, size), pool_object_free);
}

void pool_object_free(void *object)
{
    if (object) pool_free(object);
    free(object);
}

void *pool_disown(pool *owner, void *object)
{
    pool_entry *entry = find_entry(owner, object);
    *entry = (pool_entry){.older = entry->older};
    return object;
}

void pool_free(pool *owner)
{
    while (owner->newest) {
        pool_entry *entry = owner->newest;
        owner->newest = entry->older;
        if (entry->release) entry->release(entry->handle);
        free(entry);
    }
    *owner = (pool){0};
}
