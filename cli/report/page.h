/* A page is the embedded template (cli/report/page/) with tables, as JSON, in its middle. */
#ifndef LOAM_CLI_REPORT_PAGE_H
#define LOAM_CLI_REPORT_PAGE_H

#include "command.h"

typedef struct {
    const loam_result *result; /* May be NULL. */
    const char *prefix;        /* Before the name of each table, or NULL. */
    const char *left_out[2];   /* Tables that the page has no use for. */
} page_part;

/* Writes the file of --report. To the parts it adds the tables "run", "arguments" and "notes", and those of
 * thinning.h. */
loam_status write_page(invocation *call, const page_part *parts, size_t count);

#define WRITE_PAGE(call, ...)                                                                                \
    write_page(call, (const page_part[]){__VA_ARGS__}, COUNT_OF(((const page_part[]){__VA_ARGS__})))

#endif
