/* Small jobs on strings that messages and options share. */
#ifndef LOAM_BASE_TEXT_H
#define LOAM_BASE_TEXT_H

#include "base/pool.h"

/* Whether all of `text` is a finite decimal number, whatever the host's locale. */
bool text_to_number(const char *text, double *out);

/* Whether all of `text` is a whole number from 0 to 2^53. */
bool text_to_count(const char *text, size_t *out);

/* Splits at each `separator`, trimming spaces. The list ends with NULL; it is NULL if memory runs out. */
const char **text_split(pool *owner, const char *text, char separator, size_t *count);

/* "a, b, c and 12 more", for a message. At most `most` are spelt out. Never NULL. */
const char *text_list(pool *owner, const char *const *items, size_t count, size_t most);

/* The candidate that `typed` is most likely a slip for, or NULL if none is close. */
const char *text_closest(const char *typed, const char *const *candidates, size_t count);

/* What to say after an unknown name: "did you mean 'x'?" or "choose from a, b, c". Never NULL. */
const char *text_advice(pool *owner, const char *typed, const char *const *candidates, size_t count);

#endif
