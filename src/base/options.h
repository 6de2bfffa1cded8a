/* Reading "name=value" lists. A getter leaves `*out` alone when the option is absent, so set the
 * default first. Messages spell options as the command line does. */
#ifndef LOAM_BASE_OPTIONS_H
#define LOAM_BASE_OPTIONS_H

#include "base/context.h"

/* A NULL-terminated list of option tables: OPTION_GROUPS(loam_train_options(), own). */
#define OPTION_GROUPS(...) ((const loam_option_info *const[]){__VA_ARGS__, NULL})

/* Refuses an option that is in none of the groups, or that lacks its value. */
loam_status options_check(loam_context *ctx, loam_options options, const loam_option_info *const *groups);

/* The options that belong to the groups, in their order; NULL if memory runs out. */
loam_options options_select(pool *owner, loam_options options, const loam_option_info *const *groups);

/* `first` and then `second`, which therefore overrides it; NULL if memory runs out. */
loam_options options_join(pool *owner, loam_options first, loam_options second);

/* For passing either of those straight on. NULL would read as "no options", so it becomes a list that
 * options_check refuses as out of memory. */
loam_options options_or_lost(loam_options options);

/* The last value given ("" for a bare switch), or NULL. */
const char *option_text(loam_options options, const char *name);

/* Every value of an option that may repeat, ending with NULL; NULL if memory runs out. */
const char **option_texts(pool *owner, loam_options options, const char *name, size_t *count);

/* A bare name, "true" or "false". */
loam_status option_switch(loam_context *ctx, loam_options options, const char *name, bool *out);
loam_status option_count(loam_context *ctx, loam_options options, const char *name, size_t least, size_t most,
                         size_t *out);
loam_status option_number(loam_context *ctx, loam_options options, const char *name, double least,
                          double most, double *out);

/* The position of the value among `choices`, written "none|sqrt|log". */
loam_status option_choice(loam_context *ctx, loam_options options, const char *name, const char *choices,
                          int *out);

/* Positive whole numbers written as a list of N, FROM:TO or FROM:TO:STEP; sorted, without repeats. */
loam_status option_counts(loam_context *ctx, pool *owner, loam_options options, const char *name,
                          size_t **out, size_t *count);

#endif
