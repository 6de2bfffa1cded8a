/* Prints the least of three CPU times, in seconds, to read a table and to write it again, on one thread. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/context.h"
#include "loamspec/loamspec.h"

enum { REPEATS = 3, DIGITS = 9 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static loam_status time_once(loam_context *ctx, const char *input, const char *output, double seconds[2])
{
    SCOPED_POOL(scratch);
    loam_source *source;
    loam_spectra *spectra;
    remove(output);
    double start = now();
    TRY(loam_source_from_files(ctx, &input, 1, NULL, &source));
    if (!pool_adopt(&scratch, source, pool_object_free)) return OUT_OF_MEMORY(ctx);
    TRY(loam_source_load(ctx, source, NULL, &spectra));
    if (!pool_adopt(&scratch, spectra, pool_object_free)) return OUT_OF_MEMORY(ctx);
    double read = now();
    TRY(loam_spectra_write(ctx, spectra, output, DIGITS));
    seconds[0] = fmin(seconds[0], read - start);
    seconds[1] = fmin(seconds[1], now() - read);
    return LOAM_OK;
}

int main(int count, char **words)
{
    if (count != 3) {
        fputs("usage: time_files TABLE OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    loam_context *ctx = loam_context_new();
    if (!ctx) return EXIT_FAILURE;
    loam_context_set_threads(ctx, 1);
    double seconds[2] = {INFINITY, INFINITY};
    loam_status status = LOAM_OK;
    for (int i = 0; i < REPEATS && status == LOAM_OK; i++)
        status = time_once(ctx, words[1], words[2], seconds);
    if (status == LOAM_OK)
        printf("%g %g\n", seconds[0], seconds[1]);
    else
        fprintf(stderr, "%s\n", loam_context_error(ctx));
    loam_context_free(ctx);
    return status == LOAM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
