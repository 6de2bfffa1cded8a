/* A message for another process of the same program: values are taken out in the order they were put in.
 * Running out of memory is remembered in the pool, so fill a parcel freely and check once. */
#ifndef LOAM_BASE_PARCEL_H
#define LOAM_BASE_PARCEL_H

#include "base/table.h"

typedef struct {
    pool *owner; /* Set this and zero the rest to start. */
    char *bytes;
    size_t size, room, taken;
} parcel;

void parcel_put(parcel *box, const void *from, size_t size);
void parcel_take(parcel *box, void *to, size_t size);

void parcel_put_count(parcel *box, size_t count);
size_t parcel_take_count(parcel *box);

/* Text may be NULL. What is taken lasts as long as the parcel. */
void parcel_put_text(parcel *box, const char *text);
const char *parcel_take_text(parcel *box);

/* Taking appends the rows to the result's tables of the same names, as table_append would. */
void parcel_put_result(parcel *box, const loam_result *result);
void parcel_take_result(parcel *box, loam_result *result);

#endif
