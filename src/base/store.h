/* Named matrices: all that steps and learners learn. The model file saves a store as it is, so a method
 * needs no saving code, and predicts from the same numbers after training as after loading. */
#ifndef LOAM_BASE_STORE_H
#define LOAM_BASE_STORE_H

#include "base/context.h"

typedef struct {
    const char *name;
    size_t rows, columns;
    double *values;
} stored_matrix;

typedef struct {
    pool memory;
    size_t count;
    stored_matrix *matrices;
} store;

/* A corner of a store: names are taken within `path`, so that two users of one name do not collide. */
typedef struct {
    store *store;
    char path[96];
} shelf;

#define ANY_SIZE ((size_t)-1)

store *store_new(pool *owner);
PRINTF_LIKE(2) shelf shelf_within(const shelf *outer, const char *format, ...);

/* A new zeroed matrix to fill, or NULL if memory runs out. */
double *shelf_add(const shelf *place, const char *name, size_t rows, size_t columns);

/* A copy of `values` as a new matrix. */
loam_status shelf_put(loam_context *ctx, const shelf *place, const char *name, size_t rows, size_t columns,
                      const double *values);

bool shelf_has(const shelf *place, const char *name);

/* Finds a matrix of this shape; either size may be ANY_SIZE. A store may come from a file, so a missing
 * or misshapen matrix is bad input. Check any value that is used as an index or a size too. */
loam_status shelf_get(loam_context *ctx, const shelf *place, const char *name, size_t rows, size_t columns,
                      stored_matrix *out);

#endif
