#include "linear/pls.h"

#include <math.h>
#include <string.h>

#include "kernels/pls.h"
#include "linear/matrix.h"

/* Rows are shifted by the mean of the first few, so that centring later subtracts nothing large. */
enum { SHIFT_ROWS = 16, OWN_VECTORS = 9 };

/* A component whose variance is this share of the total is rounding error: the rank is reached. */
static const double rank_share = 2e-15;

/* A gradient that shrinks this much in one step has vanished: y is fitted as well as it can be. */
static const double vanished = 1e-10;

typedef struct {
    pls_vectors vectors;
    pls_component state;
    pls_aim aim;
    size_t rows, most;
    double gradient_length; /* The vector itself is kept at length 1. */
    double total_squares;
    /* Standard PLS keeps its earlier gradients, modified PLS its directions and loadings. */
    double *earlier, *loadings, *column_squares, *column_floor;
    bool running;
} fit;

struct pls_workspace {
    pool memory;
    buffer space;
    cross_product product;
    fit fits[VECTORS_AT_ONCE];
    size_t fit_rows[VECTORS_AT_ONCE];
};

/* One call's view of the workspace. */
typedef struct {
    const pls_settings *settings;
    const pls_problem *problem;
    pls_workspace *work;
    const pls_kernels *pls;
    size_t width, components, fit_size, waiting;
    /* Running sums over the shifted rows. A response has its products with the bands, then its own sum. */
    double *shift, *sums, *squares, *response_sums;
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

static void take_rows(solver *s, size_t end)
{
    const pls_problem *problem = s->problem;
    cross_product *x = &s->work->product;
    while (x->rows < end) {
        size_t count = min_size(ROWS_AT_ONCE, end - x->rows);
        double *rows = cross_product_next_rows(x), y[ROWS_AT_ONCE];
        for (size_t i = 0; i < count; i++) {
            double *row = rows + i * s->width;
            memset(row + s->width - WIDEST_VECTOR, 0, WIDEST_VECTOR * sizeof *row);
            s->pls->take_row(problem->rows[x->rows + i], s->shift, problem->bands, row, s->sums, s->squares);
        }
        for (size_t r = 0; r < problem->response_count; r++) {
            double *sums = response_sums(s, r);
            for (size_t i = 0; i < count; i++) {
                y[i] = problem->responses[r][x->rows + i] - problem->responses[r][0];
                sums[s->width] += y[i];
            }
            x->dense->multiply(&(product){1, s->width, count, y, 0, 1, rows, s->width, sums, 0, true});
        }
        cross_product_add_rows(x, count);
    }
}

static void lay_out_fit(const solver *s, size_t index, fit *f)
{
    size_t width = s->width;
    double *own = s->fit_space + index * s->fit_size;
    memset(own, 0, OWN_VECTORS * width * sizeof *own);
    *f = (fit){.vectors = {.width = width,
                           .mean = own,
                           .scale = own + width,
                           .gradient = own + 2 * width,
                           .direction = own + 3 * width,
                           .coefficients = own + 4 * width,
                           .query = own + 5 * width,
                           .query_left = own + 6 * width,
                           .input = s->inputs + index * width,
                           .output = s->outputs + index * width},
               .column_squares = own + 7 * width,
               .column_floor = own + 8 * width,
               .earlier = own + OWN_VECTORS * width};
    if (s->settings->modified) f->loadings = f->earlier + s->components * width;
    memset(f->vectors.output, 0, width * sizeof(double));
}

/* Finds the bands' means and scales among the rows so far, and returns how many bands vary. */
static size_t standardise(const solver *s, fit *f)
{
    const pls_vectors *v = &f->vectors;
    size_t bands = s->problem->bands, varying = 0;
    double rows = (double)f->rows, largest = 0;
    for (size_t j = 0; j < bands; j++) {
        v->mean[j] = s->sums[j] * (1 / rows);
        double squares = s->squares[j] - s->sums[j] * v->mean[j];
        f->column_squares[j] = squares;
        largest = squares > largest ? squares : largest;
    }
    double largest_sd = sqrt(largest / rows), per_row = f->rows > 1 ? 1 / (rows - 1) : 0;
    for (size_t j = 0; j < bands; j++) {
        double sd = f->column_squares[j] > 0 ? sqrt(f->column_squares[j] * per_row) : 0;
        bool varies = !is_rounding_noise(sd, fabs(s->shift[j]) + largest_sd);
        v->scale[j] = !varies ? 0 : s->settings->scale ? 1 / sd : 1;
        f->column_squares[j] *= v->scale[j] * v->scale[j];
        f->column_floor[j] = 50 * rank_share * f->column_squares[j];
        f->total_squares += f->column_squares[j];
        varying += varies;
    }
    return varying;
}

/* Chooses the next direction from a gradient that has shrunk to `length`. */
static void aim_fit(const solver *s, fit *f, double length)
{
    const pls_vectors *v = &f->vectors;
    size_t done = f->state.number, bytes = s->width * sizeof(double);
    f->gradient_length *= length;
    if (s->settings->modified) {
        s->pls->correlate(v, f->state.score_squares, f->column_squares, f->column_floor);
        s->work->product.symmetric->project(f->loadings, f->earlier, done, s->width, v->direction, -1,
                                            v->direction);
        f->aim = s->pls->aim(v, 1 / length, 1 / length, 0);
        memcpy(f->earlier + done * s->width, v->direction, bytes);
    } else {
        /* The conjugate gradient's recurrence, which is what deflating X amounts to. */
        f->aim = s->pls->aim(v, 1 / length, length, 1);
        memcpy(f->earlier + done * s->width, v->gradient, bytes);
    }
}

static void start_fit(solver *s, size_t size_index, size_t response)
{
    const pls_problem *problem = s->problem;
    fit *f = &s->work->fits[s->waiting];
    lay_out_fit(s, s->waiting, f);
    const pls_vectors *v = &f->vectors;
    s->work->fit_rows[s->waiting++] = f->rows = problem->sizes[size_index];
    f->most = min_size(min_size(s->components, f->rows - 1), standardise(s, f));

    const double *products = response_sums(s, response);
    double y_sum = products[s->width], y_mean = problem->responses[response][0] + y_sum / (double)f->rows;
    for (size_t j = 0; j < problem->bands; j++)
        v->gradient[j] = (products[j] - v->mean[j] * y_sum) * v->scale[j];
    for (size_t j = 0; problem->query && j < problem->bands; j++)
        v->query[j] = v->query_left[j] = (problem->query[j] - s->shift[j] - v->mean[j]) * v->scale[j];
    f->state = (pls_component){.size_index = size_index,
                               .response = response,
                               .response_mean = y_mean,
                               .prediction = y_mean,
                               .shift = s->shift,
                               .mean = v->mean,
                               .scale = v->scale,
                               .direction = v->direction,
                               .coefficients = v->coefficients};
    problem->on_component(problem->user, &f->state);

    double length = sqrt(s->work->product.dense->dot(v->gradient, v->gradient, s->width));
    f->gradient_length = 1;
    f->running = f->most > 0 && length > 0 && isfinite(length);
    if (f->running)
        aim_fit(s, f, length);
    else
        memset(v->input, 0, s->width * sizeof(double));
}

/* Finishes the component whose product has arrived, and says whether there will be another. */
static bool advance_fit(const solver *s, fit *f)
{
    const cross_product *x = &s->work->product;
    const pls_vectors *v = &f->vectors;
    double centring = (double)f->rows * f->aim.with_mean;
    double squares = x->dense->dot(v->input, v->output, s->width) - centring * f->aim.with_mean;
    if (!(squares > rank_share * f->total_squares * f->aim.with_itself)) return false;

    double slope = f->gradient_length * f->aim.with_gradient / squares, norms[2];
    s->pls->deflate(
        v, &(pls_deflation){centring, 1 / squares, f->aim.with_gradient, f->aim.with_query, slope}, norms);
    f->state.number++;
    f->state.prediction += slope * f->aim.with_query;
    f->state.left_squares = norms[0];
    f->state.coefficient_squares = norms[1];
    f->state.score_squares = squares;
    s->problem->on_component(s->problem->user, &f->state);
    if (f->state.number == f->most) return false;

    if (f->loadings)
        memcpy(f->loadings + (f->state.number - 1) * s->width, v->output, s->width * sizeof(double));
    else /* Rounding costs the gradients their right angles within a dozen components; no step may skip this.
          */
        x->symmetric->project(f->earlier, f->earlier, f->state.number, s->width, v->gradient, -1,
                              v->gradient);
    double length = sqrt(x->dense->dot(v->gradient, v->gradient, s->width));
    if (!(length > vanished)) return false;
    aim_fit(s, f, length);
    return true;
}

/* Runs the waiting fits in step, so that they share each pass over X. */
static void run_fits(solver *s)
{
    pls_workspace *work = s->work;
    size_t running = 0;
    for (size_t i = 0; i < s->waiting; i++) running += work->fits[i].running;
    while (running > 0) {
        cross_product_apply(&work->product, work->fit_rows, s->inputs, s->outputs, s->waiting);
        for (fit *f = work->fits; f < work->fits + s->waiting; f++)
            if (f->running && !(f->running = advance_fit(s, f))) running--;
    }
    s->waiting = 0;
}

static loam_status lay_out_solver(loam_context *ctx, solver *s, size_t batch)
{
    const pls_problem *problem = s->problem;
    size_t width = s->width, totals = 3 * width + problem->response_count * (width + WIDEST_VECTOR);
    s->fit_size = (OWN_VECTORS + (s->settings->modified ? 2 : 1) * s->components) * width;
    s->shift = buffer_reserve(&s->work->memory, &s->work->space, totals + batch * (2 * width + s->fit_size));
    if (!s->shift) return OUT_OF_MEMORY(ctx);
    memset(s->shift, 0, totals * sizeof(double));
    s->sums = s->shift + width;
    s->squares = s->sums + width;
    s->response_sums = s->squares + width;
    s->inputs = s->shift + totals;
    s->outputs = s->inputs + batch * width;
    s->fit_space = s->outputs + batch * width;

    size_t rows = min_size(SHIFT_ROWS, problem->sizes[0]);
    for (size_t i = 0; i < rows; i++)
        s->work->product.dense->add_scaled(s->shift, 1 / (double)rows, problem->rows[i], problem->bands);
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
