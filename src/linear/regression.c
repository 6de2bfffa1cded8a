#include "linear/regression.h"

#include <math.h>

typedef struct {
    size_t rows, bands;
    pls_regression *models;
} recorder;

static void record_component(void *user, const pls_component *component)
{
    const recorder *r = user;
    pls_regression *model = &r->models[component->response];
    size_t number = model->components = component->number;
    if (number == 0) {
        model->response_mean = component->prediction;
        for (size_t j = 0; j < r->bands; j++) model->centre[j] = component->mean[j];
        return;
    }
    double per_sd = sqrt((double)(r->rows - 1) / component->score_squares);
    for (size_t j = 0; j < r->bands; j++) {
        model->coefficients[number * r->bands + j] = component->coefficients[j] * component->scale[j];
        model->directions[(number - 1) * r->bands + j] =
            component->direction[j] * component->scale[j] * per_sd;
    }
}

loam_status pls_regress(loam_context *ctx, pool *owner, const pls_settings *settings, regression_data data,
                        pls_regression *out)
{
    SCOPED_POOL(scratch);
    size_t bands = data.x.columns, most = min_size(settings->components, min_size(data.count, bands));
    const double **chosen = POOL_NEW(&scratch, const double *, data.count);
    const double **responses = POOL_NEW(&scratch, const double *, data.response_count);
    double *y = POOL_MATRIX(&scratch, double, data.response_count, data.count);
    pls_workspace *work = pls_workspace_new(&scratch);
    for (size_t r = 0; r < data.response_count; r++)
        out[r] = (pls_regression){.centre = POOL_NEW(owner, double, bands),
                                  .coefficients = POOL_MATRIX(owner, double, (most + 1), bands),
                                  .directions = POOL_MATRIX(owner, double, most, bands)};
    if (owner->failed || scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t r = 0; r < data.response_count; r++) responses[r] = y + r * data.count;
    for (size_t i = 0; i < data.count; i++) {
        size_t row = data.rows ? data.rows[i] : i;
        chosen[i] = data.x.values + row * data.x.row_step;
        for (size_t r = 0; r < data.response_count; r++) y[r * data.count + i] = data.responses[r][row];
    }
    pls_problem problem = {.bands = bands,
                           .rows = chosen,
                           .sizes = &data.count,
                           .size_count = 1,
                           .responses = responses,
                           .response_count = data.response_count,
                           .on_component = record_component,
                           .user = &(recorder){data.count, bands, out}};
    return pls_solve(ctx, work, settings, &problem);
}
