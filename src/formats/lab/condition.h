/* COLUMN=VALUE and COLUMN!=VALUE, as options that pick rows of a sheet spell them. */
#ifndef LOAM_FORMATS_LAB_CONDITION_H
#define LOAM_FORMATS_LAB_CONDITION_H

#include "base/context.h"
#include "base/pool.h"

typedef struct {
    const char *column, *value;
    bool negated;
} cell_condition;

/* `option` is the name that a message gives. The result borrows from `text`. */
loam_status condition_parse(loam_context *ctx, pool *owner, const char *option, const char *text,
                            cell_condition *out);

/* `cell` is NULL if it is empty. */
bool condition_holds(const cell_condition *test, const char *cell);

#endif
