#include "linear/pls.h"

#include <math.h>
#include <string.h>

#include "linear/matrix.h"
#include "linear/pls_fit.h"

enum { OWN_VECTORS = 8, CACHE_LINE = 8 };

struct pls_workspace {
    pool memory;
    buffer space;
    cross_product product;
    pls_fit fits[VECTORS_AT_ONCE];
    size_t fit_rows[VECTORS_AT_ONCE];
};

/* One call's view of the workspace. */
typedef struct {
    const pls_settings *settings;
    const pls_problem *problem;
    pls_workspace *work;
    const pls_kernels *pls;
    const pls_recurrence *recurrence;
    size_t width, components, fit_size, waiting;
    /* Of the rows so far, about their mean. A response has its products with the bands, then its mean. */
    double *mean, *squares, *response_sums;
    double *inputs, *outputs, *fit_space;
} solver;

pls_workspace *pls_workspace_new(pool *owner)
{
    return pool_object(owner, sizeof(pls_workspace));
}

static double *response_sums(const solver *s, size_t response)
{
    return s->response_sums + response * (s->width + WIDEST_VECTOR);
}

/* Each row is taken less the mean of those before it, and weighted (Welford's update). The cross products of
 * any number of such rows are those of the real rows about their own mean. */
static void take_rows(solver *s, size_t end)
{
    const pls_problem *problem = s->problem;
    cross_product *x = &s->work->product;
    while (x->rows < end) {
        size_t count = min_size(ROWS_AT_ONCE, end - x->rows);
        double *rows = cross_product_next_rows(x), shares[ROWS_AT_ONCE], weights[ROWS_AT_ONCE],
               y[ROWS_AT_ONCE];
        for (size_t i = 0; i < count; i++) {
            double *row = rows + i * s->width;
            shares[i] = 1 / (double)(x->rows + i + 1);
            weights[i] = sqrt(1 - shares[i]);
            memset(row + s->width - WIDEST_VECTOR, 0, WIDEST_VECTOR * sizeof *row);
            if (x->rows + i + 1 < end)
                for (size_t j = 0; j < problem->bands; j += CACHE_LINE)
                    __builtin_prefetch(problem->rows[x->rows + i + 1] + j);
            s->pls->take_row(problem->rows[x->rows + i], problem->bands, shares[i], weights[i], s->mean, row,
                             s->squares);
        }
        for (size_t r = 0; r < problem->response_count; r++) {
            double *sums = response_sums(s, r), *mean = sums + s->width;
            for (size_t i = 0; i < count; i++) {
                double difference = problem->responses[r][x->rows + i] - *mean;
                *mean += shares[i] * difference;
                y[i] = weights[i] * difference;
            }
            x->dense->multiply(&(product){1, s->width, count, y, 0, 1, rows, s->width, sums, 0, true});
        }
        cross_product_add_rows(x, count);
    }
}

static void lay_out_fit(const solver *s, size_t index, pls_fit *f)
{
    size_t width = s->width;
    double *own = s->fit_space + index * s->fit_size;
    memset(own, 0, OWN_VECTORS * width * sizeof *own);
    *f = (pls_fit){.problem = s->problem,
                   .pls = s->pls,
                   .product = &s->work->product,
                   .vectors = {.width = width,
                               .scale = own,
                               .gradient = own + width,
                               .direction = own + 2 * width,
                               .coefficients = own + 3 * width,
                               .query = own + 4 * width,
                               .query_left = own + 5 * width,
                               .input = s->inputs + index * width,
                               .output = s->outputs + index * width},
                   .column_squares = own + 6 * width,
                   .column_floor = own + 7 * width,
                   .earlier = own + OWN_VECTORS * width};
    memset(f->vectors.output, 0, width * sizeof(double));
}

/* Finds the bands' scales among the rows so far, and returns how many bands vary. */
static size_t standardise(const solver *s, size_t rows, pls_fit *f)
{
    double *scale = f->vectors.scale, largest = 0, total = 0, per_row = rows > 1 ? 1 / (double)(rows - 1) : 0;
    size_t bands = s->problem->bands, varying = 0;
    for (size_t j = 0; j < bands; j++) largest = s->squares[j] > largest ? s->squares[j] : largest;
    double largest_sd = sqrt(largest / (double)rows);
    for (size_t j = 0; j < bands; j++) {
        double sd = sqrt(s->squares[j] * per_row);
        bool varies = !is_rounding_noise(sd, fabs(s->mean[j]) + largest_sd);
        scale[j] = !varies ? 0 : s->settings->scale ? 1 / sd : 1;
        total += f->column_squares[j] = s->squares[j] * scale[j] * scale[j];
        varying += varies;
    }
    f->least_squares = pls_rank_share * total;
    return varying;
}

static void start_fit(solver *s, size_t size_index, size_t response)
{
    const pls_problem *problem = s->problem;
    pls_fit *f = &s->work->fits[s->waiting];
    lay_out_fit(s, s->waiting, f);
    const pls_vectors *v = &f->vectors;
    size_t rows = s->work->fit_rows[s->waiting++] = problem->sizes[size_index];
    f->most = min_size(min_size(s->components, rows - 1), standardise(s, rows, f));

    const double *products = response_sums(s, response);
    for (size_t j = 0; j < problem->bands; j++) v->gradient[j] = products[j] * v->scale[j];
    for (size_t j = 0; problem->query && j < problem->bands; j++)
        v->query[j] = v->query_left[j] = (problem->query[j] - s->mean[j]) * v->scale[j];
    f->state = (pls_component){.size_index = size_index,
                               .response = response,
                               .prediction = products[s->width],
                               .mean = s->mean,
                               .scale = v->scale,
                               .direction = v->direction,
                               .coefficients = v->coefficients};
    problem->on_component(problem->user, &f->state);

    f->gradient_length = sqrt(f->product->dense->dot(v->gradient, v->gradient, s->width));
    f->running = f->most > 0 && f->gradient_length > 0 && isfinite(f->gradient_length);
    if (f->running)
        s->recurrence->start(f);
    else
        memset(v->input, 0, s->width * sizeof(double));
}

/* Runs the waiting fits in step, so that they share each pass over X. */
static void run_fits(solver *s)
{
    pls_workspace *work = s->work;
    size_t running = 0;
    for (size_t i = 0; i < s->waiting; i++) running += work->fits[i].running;
    while (running > 0) {
        cross_product_apply(&work->product, work->fit_rows, s->inputs, s->outputs, s->waiting);
        for (pls_fit *f = work->fits; f < work->fits + s->waiting; f++)
            if (f->running && !(f->running = s->recurrence->advance(f))) running--;
    }
    s->waiting = 0;
}

static loam_status lay_out_solver(loam_context *ctx, solver *s, size_t batch)
{
    const pls_problem *problem = s->problem;
    size_t width = s->width, totals = 2 * width + problem->response_count * (width + WIDEST_VECTOR);
    s->fit_size = (OWN_VECTORS + s->recurrence->kept * (s->components + 1)) * width;
    s->mean = buffer_reserve(&s->work->memory, &s->work->space, totals + batch * (2 * width + s->fit_size));
    if (!s->mean) return OUT_OF_MEMORY(ctx);
    memset(s->mean, 0, totals * sizeof(double));
    s->squares = s->mean + width;
    s->response_sums = s->squares + width;
    s->inputs = s->mean + totals;
    s->outputs = s->inputs + batch * width;
    s->fit_space = s->outputs + batch * width;
    return LOAM_OK;
}

loam_status pls_solve(loam_context *ctx, pls_workspace *work, const pls_settings *settings,
                      const pls_problem *problem)
{
    size_t most_rows = problem->sizes[problem->size_count - 1];
    solver s = {.settings = settings,
                .problem = problem,
                .work = work,
                .pls = KERNELS(ctx, pls),
                .recurrence = settings->modified ? &pls_modified : &pls_standard,
                .width = padded(problem->bands),
                .components = min_size(settings->components, min_size(problem->bands, most_rows))};
    product_plan plan = {s.width,      problem->sizes, problem->size_count, problem->response_count,
                         s.components, problem->way};
    TRY(cross_product_start(ctx, &work->memory, &plan, &work->product));
    /* Only panels gain from holding fits back until later sizes join them. Two tiles of fits hide the wait
     * for X; more would push each other's vectors out of the cache. */
    bool across_sizes = work->product.way == BY_PANELS;
    size_t batch = across_sizes ? 2 * work->product.dense->tile_rows : problem->response_count;
    batch = min_size(batch, VECTORS_AT_ONCE);
    TRY(lay_out_solver(ctx, &s, batch));

    for (size_t size = 0; size < problem->size_count; size++) {
        take_rows(&s, problem->sizes[size]);
        for (size_t response = 0; response < problem->response_count; response++) {
            start_fit(&s, size, response);
            if (s.waiting == batch) run_fits(&s);
        }
        if (!across_sizes) run_fits(&s);
    }
    run_fits(&s);
    return LOAM_OK;
}
