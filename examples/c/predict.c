/* Trains a model of carbon on the example soils, and prints its predictions for the held-out ones.
 *
 *     cc predict.c $(pkg-config --cflags --libs loamspec) -o predict
 *     ./predict ../nirsoil/library.csv.gz ../nirsoil/lab.csv ../nirsoil/new.csv.gz
 */
#include <loamspec/loamspec.h>
#include <stdio.h>

static void show_note(const char *note, void *user)
{
    (void)user;
    fprintf(stderr, "%s\n", note);
}

static loam_status train(loam_context *ctx, const char *spectra, const char *lab, loam_model **out)
{
    const char *reading[] = {"axis=nm", "signal=absorbance", NULL};
    const char *recipe[] = {"property=carbon_pct", NULL};
    loam_source *library = NULL;
    loam_table *sheet = NULL;
    loam_status status = loam_source_from_files(ctx, &spectra, 1, reading, &library);
    if (status == LOAM_OK) status = loam_sheet_read(ctx, lab, NULL, &sheet);
    if (status == LOAM_OK) status = loam_train(ctx, library, (const loam_table *[]){sheet}, 1, recipe, out);
    loam_table_free(sheet);
    loam_source_free(library);
    return status;
}

static void print_predictions(const loam_table *table)
{
    const char *const *ids = loam_table_texts(table, loam_table_find(table, "sample_id"));
    const double *values = loam_table_numbers(table, loam_table_find(table, "prediction"));
    for (size_t row = 0; row < loam_table_rows(table); row++) printf("%s %.3f\n", ids[row], values[row]);
}

static loam_status predict(loam_context *ctx, const loam_model *model, const char *spectra)
{
    loam_source *scans = NULL;
    loam_result *result = NULL;
    loam_status status = loam_source_from_files(ctx, &spectra, 1, NULL, &scans);
    if (status == LOAM_OK) status = loam_predict(ctx, model, scans, NULL, 0, NULL, &result);
    if (status == LOAM_OK) print_predictions(loam_result_find(result, "predictions"));
    loam_result_free(result);
    loam_source_free(scans);
    return status;
}

int main(int count, char **words)
{
    if (count != 4) {
        fputs("usage: predict LIBRARY LAB NEW\n", stderr);
        return 2;
    }
    loam_context *ctx = loam_context_new();
    if (!ctx) return 1;
    loam_context_set_callbacks(ctx, show_note, NULL, NULL);

    loam_model *model = NULL;
    loam_status status = train(ctx, words[1], words[2], &model);
    if (status == LOAM_OK) status = predict(ctx, model, words[3]);
    if (status != LOAM_OK) fprintf(stderr, "error: %s\n", loam_context_error(ctx));
    loam_model_free(model);
    loam_context_free(ctx);
    return status != LOAM_OK;
}
