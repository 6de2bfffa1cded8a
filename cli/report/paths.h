/* A report is handed to others, so it does not say where on a disk its files lay. */
#ifndef LOAM_CLI_REPORT_PATHS_H
#define LOAM_CLI_REPORT_PATHS_H

#include "command.h"

typedef struct path_list path_list;

/* The paths among the call's arguments. NULL if memory runs out. */
const path_list *paths_of_call(pool *owner, const invocation *call);

/* A copy of `text` in which each of those that leads out of the current folder is cut to its last name, or to
 * as many of its last names as tell it from the others. NULL if memory runs out. */
char *paths_shorten(pool *owner, const path_list *paths, const char *text);

#endif
