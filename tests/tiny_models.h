/* A tiny model of each method, trained on simulated soils, for the tests that damage one. */
#ifndef LOAM_TESTS_TINY_MODELS_H
#define LOAM_TESTS_TINY_MODELS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/context.h"
#include "base/random.h"
#include "loamspec/loamspec.h"

enum { TINY_SOILS = 32, TINY_NEW = 3, TINY_BANDS = 86 };

#define TINY_BAYES "method=bayes", "steps=bin:900", "chains=2", "draws=100", "no-refit", "keep-unconverged"
static const char *const tiny_recipes[][10] = {
    {"property=carbon,clay"},
    {"property=carbon,clay", "method=pls", "steps=savgol:1:2:5,msc", "transform=log"},
    {"property=carbon,clay", "method=local", "k=10,14", "distance=pca:3", "components=1:3", "group=site"},
    {"property=clay", "method=local", "k=12", "distance=pls", "steps=resample:3800:800:100,snv", "scale"},
    {"property=carbon", "method=local", "threshold=0.1", "k-limits=8:16", "distance=moving-correlation:7"},
    {"property=carbon,clay", TINY_BAYES, "prior=normal:1"},
    {"property=carbon,clay", TINY_BAYES, "family=dirichlet", "bounds=0:100"},
    {"property=carbon", "method=line"},
};

typedef struct {
    double axis[TINY_BANDS], values[TINY_SOILS * TINY_BANDS];
    char names[TINY_SOILS][8];
    const char *ids[TINY_SOILS];
    loam_source *library, *new_scans; /* The new scans are the library's first. */
    loam_table *sheet, *spikes;
    struct {
        void *bytes;
        size_t size;
    } files[COUNT_OF(tiny_recipes)];
} tiny_models;

static inline loam_status tiny_sheet(loam_context *ctx, const tiny_models *tiny, const double *carbon,
                                     const double *clay, size_t rows, loam_table **out)
{
    const char *sites[TINY_SOILS];
    for (size_t i = 0; i < rows; i++) sites[i] = tiny->ids[i % 8];
    TRY(loam_table_new(ctx, "sheet", out));
    TRY(loam_table_add_texts(ctx, *out, "sample_id", tiny->ids, rows));
    TRY(loam_table_add_texts(ctx, *out, "site", sites, rows));
    TRY(loam_table_add_numbers(ctx, *out, "carbon", carbon, rows));
    return loam_table_add_numbers(ctx, *out, "clay", clay, rows);
}

static inline loam_status tiny_simulate(loam_context *ctx, tiny_models *tiny)
{
    random_stream random = random_start(1, 0);
    double carbon[TINY_SOILS], clay[TINY_SOILS];
    for (size_t i = 0; i < TINY_SOILS; i++) {
        snprintf(tiny->names[i], sizeof tiny->names[i], "s%zu", i);
        tiny->ids[i] = tiny->names[i];
        carbon[i] = 5 + 30 * random_uniform(&random);
        clay[i] = 5 + 40 * random_uniform(&random);
        for (size_t j = 0; j < TINY_BANDS; j++) {
            double at = tiny->axis[j] = 4000 - 40.0 * (double)j;
            tiny->values[i * TINY_BANDS + j] = 1 + carbon[i] / 40 * exp(-pow((at - 1600) / 150, 2)) +
                                               clay[i] / 50 * exp(-pow((at - 3400) / 200, 2)) +
                                               0.002 * random_normal(&random);
        }
    }
    clay[TINY_SOILS - 1] = NAN;
    const char *const units[] = {"axis=cm-1", "signal=absorbance", NULL};
    TRY(loam_source_from_arrays(ctx, tiny->values, TINY_SOILS, TINY_BANDS, tiny->axis, tiny->ids, units,
                                &tiny->library));
    TRY(loam_source_from_arrays(ctx, tiny->values, TINY_NEW, TINY_BANDS, tiny->axis, tiny->ids, units,
                                &tiny->new_scans));
    TRY(tiny_sheet(ctx, tiny, carbon, clay, TINY_SOILS, &tiny->sheet));
    return tiny_sheet(ctx, tiny, carbon, clay, TINY_NEW - 1, &tiny->spikes);
}

/* Fills a zeroed struct that lasts as long as the process. */
static inline loam_status tiny_train(loam_context *ctx, tiny_models *tiny)
{
    TRY(tiny_simulate(ctx, tiny));
    for (size_t m = 0; m < COUNT_OF(tiny_recipes); m++) {
        loam_model *model;
        TRY(loam_train(ctx, tiny->library, (const loam_table *[]){tiny->sheet}, 1, tiny_recipes[m], &model));
        loam_status status = loam_model_to_bytes(ctx, model, &tiny->files[m].bytes, &tiny->files[m].size);
        loam_model_free(model);
        TRY(status);
    }
    return LOAM_OK;
}

#endif
