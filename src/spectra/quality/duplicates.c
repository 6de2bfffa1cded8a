#include "spectra/quality/duplicates.h"

#include <stdlib.h>

static int by_fingerprint(const void *left, const void *right)
{
    const scan_print *a = left, *b = right;
    if (a->fingerprint != b->fingerprint) return a->fingerprint < b->fingerprint ? -1 : 1;
    return (a->scan > b->scan) - (a->scan < b->scan);
}

static int by_scan(const void *left, const void *right)
{
    const duplicate_scan *a = left, *b = right;
    return (a->scan > b->scan) - (a->scan < b->scan);
}

/* Adds the duplicates among scans with one fingerprint. */
static bool add_twins(pool *owner, duplicate_list *list, const scan_print *twins, size_t count)
{
    size_t stranger = 1; /* The first that belongs to another sample. */
    while (stranger < count && twins[stranger].sample == twins[0].sample) stranger++;
    for (size_t i = stranger == count; i < count; i++) {
        size_t known = list->count++;
        list->scans = pool_grow(owner, list->scans, known, sizeof *list->scans);
        if (!list->scans) return false;
        size_t twin = stranger < count && twins[i].sample == twins[0].sample ? stranger : 0;
        list->scans[known] = (duplicate_scan){twins[i].scan, twins[i].sample, twins[twin].sample};
    }
    return true;
}

loam_status duplicates_find(loam_context *ctx, pool *owner, scan_print *prints, size_t count,
                            duplicate_list *out)
{
    *out = (duplicate_list){0};
    qsort(prints, count, sizeof *prints, by_fingerprint);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && prints[end].fingerprint == prints[first].fingerprint) end++;
        if (!add_twins(owner, out, prints + first, end - first)) return OUT_OF_MEMORY(ctx);
    }
    if (out->scans) qsort(out->scans, out->count, sizeof *out->scans, by_scan);
    return LOAM_OK;
}

const duplicate_scan *duplicate_of(const duplicate_list *list, size_t scan)
{
    if (!list->scans) return NULL;
    return bsearch(&(duplicate_scan){.scan = scan}, list->scans, list->count, sizeof *list->scans, by_scan);
}
