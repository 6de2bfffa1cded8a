/* A pool owns allocations and frees them together.
 *
 * A failed allocation returns NULL and sets `failed`, so a function allocates all that it needs and
 * checks once. A pool belongs to one thread at a time. */
#ifndef LOAM_BASE_POOL_H
#define LOAM_BASE_POOL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct pool {
    struct pool_entry *newest;
    char *text_space; /* The unused end of the block that short strings are cut from. */
    size_t text_left;
    bool failed;
} pool;

/* Declares a pool that is freed when it goes out of scope, by whichever `return`. */
#define SCOPED_POOL(name) pool name __attribute__((cleanup(pool_free))) = {0}

/* Zeroed elements, aligned for any vector. */
#define POOL_NEW(owner, type, count) ((type *)pool_alloc(owner, count, sizeof(type)))
#define POOL_MATRIX(owner, type, rows, columns) ((type *)pool_alloc(owner, rows, (columns) * sizeof(type)))

void *pool_alloc(pool *owner, size_t count, size_t size);

/* Grows a block from this pool (or NULL) to `count` elements, without zeroing or vector alignment.
 * On failure the old block stays valid and NULL is returned. */
void *pool_resize(pool *owner, void *block, size_t count, size_t size);

/* Makes room for one more element in a list of `count`, which began as NULL and has grown only by this call.
 * Its room doubles at each power of two, so none need be recorded. Fails as pool_resize does. */
void *pool_grow(pool *owner, void *list, size_t count, size_t size);

void *pool_copy(pool *owner, const void *elements, size_t count, size_t size);
char *pool_text(pool *owner, const char *text);
char *pool_text_part(pool *owner, const char *text, size_t length);
__attribute__((format(printf, 2, 3))) char *pool_printf(pool *owner, const char *format, ...);

/* Has the pool call `release(object)`; at once, returning NULL, if it cannot record that.
 * With no owner the object stays the caller's. A NULL object counts as a failed allocation. */
void *pool_adopt(pool *owner, void *object, void (*release)(void *));

/* A zeroed struct whose first member is a pool of its own, freed with it: by `owner` if there is one,
 * else by pool_object_free. */
void *pool_object(pool *owner, size_t size);
void pool_object_free(void *object);

/* Takes an adopted object back, to hand it to a caller. */
void *pool_disown(pool *owner, void *object);

void pool_free(pool *owner);

#endif
