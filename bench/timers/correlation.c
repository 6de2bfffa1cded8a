/* Usage: time_correlation LIBRARY.csv NEW.csv
 * Prints the seconds that one thread needs for the moving correlation of every pair, preparation included. */
#include <stdio.h>
#include <time.h>

#include "base/statistics.h"
#include "loamspec/files.h"
#include "local/dissimilarity.h"

static loam_status read_treated(loam_context *ctx, pool *owner, const char *path, loam_spectra **out)
{
    loam_source *source;
    TRY(loam_source_from_files(ctx, &path, 1, NULL, &source));
    if (!pool_adopt(owner, source, pool_object_free)) return OUT_OF_MEMORY(ctx);
    TRY(loam_preprocess(ctx, source, "resample:4000:600:16,savgol:2:2:17,msc", NULL, out));
    return pool_adopt(owner, *out, pool_object_free) ? LOAM_OK : OUT_OF_MEMORY(ctx);
}

static loam_status time_pairs(loam_context *ctx, const char *library_path, const char *new_path)
{
    SCOPED_POOL(memory);
    loam_spectra *library, *samples;
    TRY(read_treated(ctx, &memory, library_path, &library));
    TRY(read_treated(ctx, &memory, new_path, &samples));
    shelf learned = {.store = store_new(&memory)};
    if (memory.failed) return OUT_OF_MEMORY(ctx);

    clock_t start = clock();
    distance measure = {.kind = DISTANCE_MOVING_CORRELATION, .size = 71};
    const points *known, *unknown;
    TRY(distance_fit(ctx, measure, &(distance_library){.spectra = library}, &learned));
    TRY(points_new(ctx, &memory, measure, &learned, library, &known));
    TRY(points_new(ctx, &memory, measure, &learned, samples, &unknown));
    double *all = POOL_MATRIX(&memory, double, samples->count, points_stride(known));
    if (!all) return OUT_OF_MEMORY(ctx);
    for (size_t first = 0; first < samples->count; first += POINTS_AT_ONCE)
        TRY(points_compare(ctx, unknown, first, min_size(POINTS_AT_ONCE, samples->count - first), known,
                           all + first * points_stride(known)));
    printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    return LOAM_OK;
}

int main(int count, char **words)
{
    loam_context *ctx = loam_context_new();
    if (!ctx || count != 3) return 2;
    loam_context_set_threads(ctx, 1);
    loam_status status = time_pairs(ctx, words[1], words[2]);
    if (status != LOAM_OK) fprintf(stderr, "%s\n", loam_context_error(ctx));
    loam_context_free(ctx);
    return status != LOAM_OK;
}
