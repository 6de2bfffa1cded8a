/* time_steps SPECTRA COPIES STEPS...: the least CPU seconds that each chain takes on one core, on that many
 * copies of the spectra in memory. The chain "none" is a plain copy. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "loamspec/files.h"
#include "spectra/steps.h"

enum { REPEATS = 5 };

static loam_status time_chain(loam_context *ctx, const loam_spectra *spectra, const char *text)
{
    double least = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        SCOPED_POOL(scratch);
        const steps *chain;
        loam_spectra *treated;
        shelf learned = {.store = store_new(&scratch)};
        clock_t start = clock();
        TRY(steps_parse(ctx, &scratch, text, &chain));
        TRY(steps_fit(ctx, &scratch, chain, &learned, spectra, &treated));
        least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    printf("%s %g\n", text, least);
    return LOAM_OK;
}

static loam_status run(loam_context *ctx, const char *path, size_t copies, char **chains)
{
    SCOPED_POOL(scratch);
    loam_source *source;
    loam_spectra *spectra;
    TRY(loam_source_from_files(ctx, &path, 1, NULL, &source));
    pool_adopt(&scratch, source, pool_object_free);
    TRY(loam_source_load(ctx, source, NULL, &spectra));
    if (!pool_adopt(&scratch, spectra, pool_object_free)) return OUT_OF_MEMORY(ctx);
    size_t count = spectra->count * copies, *rows = POOL_NEW(&scratch, size_t, count);
    for (size_t i = 0; rows && i < count; i++) rows[i] = i % spectra->count;
    spectra = rows ? spectra_rows(&scratch, spectra, rows, count) : NULL;
    if (!spectra) return OUT_OF_MEMORY(ctx);
    for (; *chains; chains++) TRY(time_chain(ctx, spectra, *chains));
    return LOAM_OK;
}

int main(int count, char **words)
{
    size_t copies;
    loam_context *ctx = count > 3 && text_to_count(words[2], &copies) ? loam_context_new() : NULL;
    if (!ctx) return 2;
    loam_context_set_threads(ctx, 1);
    loam_status status = run(ctx, words[1], copies, words + 3);
    if (status != LOAM_OK) fprintf(stderr, "%s\n", loam_context_error(ctx));
    loam_context_free(ctx);
    return status != LOAM_OK;
}
