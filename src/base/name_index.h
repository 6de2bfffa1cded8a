/* Numbers distinct strings (ids, groups) in the order they are first seen. */
#ifndef LOAM_BASE_NAME_INDEX_H
#define LOAM_BASE_NAME_INDEX_H

#include "base/pool.h"

#define NOT_FOUND ((size_t)-1)

typedef struct {
    pool *owner; /* Set this and zero the rest to start. It holds the index and copies of the names. */
    size_t count;
    const char **names;
    size_t slot_count;
    size_t *slots;
} name_index;

/* The name's number, new if need be; NOT_FOUND if memory runs out. */
size_t name_index_add(name_index *index, const char *name);
size_t name_index_find(const name_index *index, const char *name);

#endif
