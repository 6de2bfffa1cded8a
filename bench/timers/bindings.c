/* time_bindings FOLDER FEATURE SPECTRA MODEL: the C side of the suite "bindings", which fills the folder.
 * Prints the least CPU seconds of one call on one core. bindings.R and bindings.py do the same. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/context.h"
#include "loamspec/loamspec.h"

enum { ROUNDS = 5 };
static const double ROUND_SECONDS = 0.1;

typedef struct {
    const char *feature, *spectra_path, *model_path;
    loam_spectra *spectra;
    loam_model *model;
    loam_table *lab;
} bench_case;

#define OPTIONS(...) ((const char *[]){__VA_ARGS__, NULL})
#define IS(name) (strcmp(c->feature, name) == 0)

static loam_status open_source(loam_context *ctx, const bench_case *c, loam_source **out)
{
    if (IS("read")) return loam_source_from_files(ctx, OPTIONS(c->spectra_path), 1, NULL, out);
    const loam_spectra *s = c->spectra;
    loam_matrix matrix = {.values = loam_spectra_values(s),
                          .count = loam_spectra_count(s),
                          .bands = loam_spectra_bands(s),
                          .scan_step = (ptrdiff_t)loam_spectra_bands(s),
                          .band_step = 1,
                          .axis = loam_spectra_axis(s),
                          .ids = loam_spectra_ids(s),
                          .unit = loam_spectra_unit(s),
                          .signal = loam_spectra_signal(s)};
    return loam_source_from_matrix(ctx, &matrix, NULL, out);
}

static loam_status call_once(loam_context *ctx, const bench_case *c)
{
    SCOPED_POOL(scratch);
    loam_source *source;
    TRY(open_source(ctx, c, &source));
    pool_adopt(&scratch, source, pool_object_free);
    const loam_table *sheets[] = {c->lab};
    loam_options pls = OPTIONS("property=carbon_pct", "method=pls", "components=10");
    loam_spectra *spectra = NULL;
    loam_model *model = NULL;
    loam_result *result = NULL;
    loam_status status = LOAM_OK;
    if (IS("read")) status = loam_source_load(ctx, source, NULL, &spectra);
    if (IS("preprocess")) status = loam_preprocess(ctx, source, "savgol:1:2:11,snv", NULL, &spectra);
    if (IS("check")) status = loam_check(ctx, source, NULL, &result);
    if (IS("peaks")) status = loam_peaks(ctx, source, NULL, &result);
    if (IS("select")) status = loam_select(ctx, source, NULL, 0, OPTIONS("n=20"), &result);
    if (IS("train")) status = loam_train(ctx, source, sheets, 1, pls, &model);
    if (IS("validate")) status = loam_validate(ctx, source, sheets, 1, pls, &result);
    if (IS("tune_window"))
        status =
            loam_tune_window(ctx, source, sheets, 1, OPTIONS("property=carbon_pct", "windows=41"), &result);
    if (IS("load")) status = loam_model_load(ctx, c->model_path, &model);
    if (IS("predict") || (IS("load") && model))
        status = loam_predict(ctx, model ? model : c->model, source, NULL, 0, NULL, &result);
    loam_spectra_free(spectra);
    loam_model_free(model);
    loam_result_free(result);
    return status;
}

static loam_status time_case(loam_context *ctx, bench_case *c)
{
    SCOPED_POOL(scratch);
    loam_source *files;
    const char *unit = strncmp(c->spectra_path, "peat", 4) == 0 ? "axis=cm-1" : "axis=nm";
    TRY(loam_source_from_files(ctx, OPTIONS(c->spectra_path), 1, OPTIONS(unit, "signal=absorbance"), &files));
    pool_adopt(&scratch, files, pool_object_free);
    TRY(loam_source_load(ctx, files, NULL, &c->spectra));
    pool_adopt(&scratch, c->spectra, pool_object_free);
    TRY(loam_model_load(ctx, c->model_path, &c->model));
    pool_adopt(&scratch, c->model, pool_object_free);
    TRY(loam_sheet_read(ctx, "lab.csv", NULL, &c->lab));
    pool_adopt(&scratch, c->lab, pool_object_free);

    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        double calls = 0, spent = 0;
        while (spent < ROUND_SECONDS) {
            TRY(call_once(ctx, c));
            calls++;
            spent = (double)(clock() - start) / CLOCKS_PER_SEC;
        }
        least = fmin(least, spent / calls);
    }
    printf("%g\n", least);
    return LOAM_OK;
}

int main(int count, char **words)
{
    loam_context *ctx = count == 5 && chdir(words[1]) == 0 ? loam_context_new() : NULL;
    if (!ctx) return 2;
    loam_context_set_threads(ctx, 1);
    loam_status status =
        time_case(ctx, &(bench_case){.feature = words[2], .spectra_path = words[3], .model_path = words[4]});
    if (status != LOAM_OK) fprintf(stderr, "%s\n", loam_context_error(ctx));
    loam_context_free(ctx);
    return status != LOAM_OK;
}
