/* Times the kernels of local PLS on simulated numbers, at the sizes of the published recipe.
 * Prints a line per kernel and instruction set: both names, and GFLOP/s of useful arithmetic. */
#include <stdio.h>
#include <time.h>

#include "base/random.h"
#include "kernels/pairs.h"
#include "local/weighted_pls.h"

enum {
    BANDS = 197,
    WIDTH = 200,
    WIDE = 1700,
    ROWS = 512,
    WINDOW = 71,
    SIZES = 36,
    COMPONENTS = 30,
    DEPTH = 64
};

typedef struct {
    loam_context *ctx;
    double *values, *triangle, *out;
    pls_workspace *work;
} bench;

/* Each does some work and returns its floating-point operations. */
typedef double (*timed)(const bench *b);

/* A tile whose operands stay in L1 shows what the processor can do. */
static double peak(const bench *b)
{
    const dense_kernels *dense = KERNELS(b->ctx, dense);
    size_t rows = 16 * dense->tile_rows, columns = dense->tile_columns, depth = 2 * DEPTH;
    dense->multiply(&(product){rows, columns, depth, b->values, 0, 1, b->values, columns, b->out, 0, false});
    return 2.0 * (double)(rows * columns * depth);
}

static double triangle_update(const bench *b)
{
    KERNELS(b->ctx, symmetric)->add_rows(b->triangle, WIDTH, b->values, 10);
    return 10.0 * BANDS * (BANDS + 1);
}

static double triangle_product(const bench *b)
{
    KERNELS(b->ctx, symmetric)->apply(b->triangle, WIDTH, b->values, b->out, 1);
    return 2.0 * BANDS * BANDS;
}

static double row_product(const bench *b)
{
    KERNELS(b->ctx, symmetric)->project(b->values, b->values, 150, WIDTH, b->values, 1, b->out);
    return 4.0 * 150 * BANDS;
}

static double moving_correlation(const bench *b)
{
    size_t features = window_features(BANDS, WINDOW);
    KERNELS(b->ctx, pairs)
        ->moving_correlation(&(pairing){features, WINDOW, b->values, b->values, 16, ROWS, b->out});
    return 16.0 * ROWS * (2 * WINDOW + 7 * (BANDS - WINDOW + 1));
}

static double sweep(const bench *b, size_t bands)
{
    const double *rows[ROWS], *y = b->values;
    size_t sizes[SIZES];
    double all_rows = 0, width = (double)bands;
    for (size_t i = 0; i < ROWS; i++) rows[i] = b->values + i * WIDE;
    for (size_t s = 0; s < SIZES; s++) all_rows += (double)(sizes[s] = 149 + 10 * s);
    pls_problem problem = {bands, rows, sizes, SIZES, &y, 1, rows[ROWS - 1], NULL, NULL, BY_CHEAPEST};
    if (weighted_pls(b->ctx, b->work, &(weighted_settings){{COMPONENTS, true, false}, 5}, &problem, b->out) !=
        LOAM_OK)
        return 0;
    double by_triangle = (499 + 2.0 * SIZES * COMPONENTS) * width * width,
           by_rows = 4 * COMPONENTS * all_rows * width;
    return by_triangle < by_rows ? by_triangle : by_rows;
}

static double sweep_197_bands(const bench *b)
{
    return sweep(b, BANDS);
}

static double sweep_700_bands(const bench *b)
{
    return sweep(b, 700);
}

static double sweep_1700_bands(const bench *b)
{
    return sweep(b, WIDE);
}

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static double best_rate(const bench *b, timed work)
{
    double best = 0;
    for (int round = 0; round < 12; round++) {
        double start = cpu_seconds(), operations = 0;
        for (int batch = 1; cpu_seconds() - start < 0.005; batch *= 2)
            for (int i = 0; i < batch; i++) operations += work(b);
        double rate = operations / (cpu_seconds() - start);
        if (rate > best) best = rate;
    }
    return best;
}

#define NAMED(work)                                                                                          \
    {                                                                                                        \
#work, work                                                                                          \
    }

int main(void)
{
    static const struct {
        const char *name;
        timed work;
    } all[] = {NAMED(peak),
               NAMED(triangle_update),
               NAMED(triangle_product),
               NAMED(row_product),
               NAMED(moving_correlation),
               NAMED(sweep_197_bands),
               NAMED(sweep_700_bands),
               NAMED(sweep_1700_bands)};
    SCOPED_POOL(memory);
    bench b = {&(loam_context){.threads = 1}, POOL_MATRIX(&memory, double, ROWS, WIDE),
               POOL_NEW(&memory, double, triangle_size(WIDTH)), POOL_NEW(&memory, double, 16 * ROWS),
               pls_workspace_new(&memory)};
    if (memory.failed) return 1;
    random_stream random = random_start(1, 0);
    for (size_t i = 0; i < ROWS * WIDE; i++) b.values[i] = random_normal(&random);
    for (isa set = ISA_BASELINE; set < ISA_COUNT && isa_supported(set); set++) {
        b.ctx->kernels = set;
        for (size_t k = 0; k < COUNT_OF(all); k++)
            printf("%s %s %.1f\n", all[k].name, isa_name(set), best_rate(&b, all[k].work) / 1e9);
    }
    return 0;
}
