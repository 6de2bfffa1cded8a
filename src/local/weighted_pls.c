#include "local/weighted_pls.h"

#include <math.h>

/* Keeps a weight finite when the components rebuild the spectrum exactly. */
static const double least_squares = 1e-200;

typedef struct {
    size_t fewest, response_count;
    double *means, *weights;
} averages;

static void add_component(void *user, const pls_component *component)
{
    averages *all = user;
    size_t fit = component->size_index * all->response_count + component->response;
    if (component->number < all->fewest) {
        all->means[fit] = component->prediction;
        return;
    }
    double weight = 1 / sqrt(fmax(component->left_squares * component->coefficient_squares, least_squares));
    if (!(weight > 0)) return;
    all->weights[fit] += weight;
    all->means[fit] += (component->prediction - all->means[fit]) * (weight / all->weights[fit]);
}

loam_status weighted_pls(loam_context *ctx, pls_workspace *work, const weighted_settings *settings,
                         const pls_problem *problem, double *out)
{
    SCOPED_POOL(scratch);
    averages all = {max_size(1, settings->fewest_components), problem->response_count, out,
                    POOL_NEW(&scratch, double, problem->size_count * problem->response_count)};
    if (!all.weights) return OUT_OF_MEMORY(ctx);
    pls_problem listening = *problem;
    listening.on_component = add_component;
    listening.user = &all;
    return pls_solve(ctx, work, &settings->pls, &listening);
}
