#include "linear/regression.h"

#include <math.h>

typedef struct {
    size_t rows, bands;
    pls_regression *model;
} recorder;

static void record_component(void *user, const pls_component *component)
{
    const recorder *r = user;
    pls_regression *model = r->model;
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

loam_status pls_regress(loam_context *ctx, pool *owner, const pls_settings *settings, matrix_view x,
                        const double *response, const size_t *rows, size_t count, pls_regression *out)
{
    SCOPED_POOL(scratch);
    size_t most = min_size(settings->components, min_size(count, x.columns));
    *out = (pls_regression){.centre = POOL_NEW(owner, double, x.columns),
                            .coefficients = POOL_NEW(owner, double, (most + 1) * x.columns),
                            .directions = POOL_MATRIX(owner, double, most, x.columns)};
    const double **chosen = POOL_NEW(&scratch, const double *, count);
    double *y = POOL_NEW(&scratch, double, count);
    pls_workspace *work = pls_workspace_new(&scratch);
    if (owner->failed || scratch.failed) return OUT_OF_MEMORY(ctx);
    for (size_t i = 0; i < count; i++) {
        size_t row = rows ? rows[i] : i;
        chosen[i] = x.values + row * x.row_step;
        y[i] = response[row];
    }
    pls_problem problem = {.bands = x.columns,
                           .rows = chosen,
                           .sizes = &count,
                           .size_count = 1,
                           .responses = (const double *[]){y},
                           .response_count = 1,
                           .on_component = record_component,
                           .user = &(recorder){count, x.columns, out}};
    return pls_solve(ctx, work, settings, &problem);
}
