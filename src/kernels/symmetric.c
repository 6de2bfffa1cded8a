#include "kernels/symmetric.h"

#include "kernels/vector.h"

/* A triangle is a run of panels of PANEL rows, each reaching to the end of its square on the diagonal.
 * A panel is a run of blocks of PANEL rows by one vector, so `apply` reads memory straight through. */
enum { PANEL = REGISTERS / 4, BLOCK = PANEL * LANES, ROW_BLOCK = 8, CACHE_LINE = 8, AHEAD = 16 * CACHE_LINE };

INLINE void add_to_blocks(double *blocks, int vectors, const double *down, const double *across, size_t count,
                          size_t width)
{
    vec sum[3][PANEL] = {{{0}}};
    UNROLL
    for (int i = 0; i < vectors * BLOCK; i += CACHE_LINE) __builtin_prefetch(blocks + i);
    for (; count > 0; count--, down += width, across += width) {
        vec columns[3];
        UNROLL
        for (int v = 0; v < vectors; v++) columns[v] = vec_load(across + v * LANES);
        UNROLL
        for (int i = 0; i < PANEL; i++) {
            UNROLL
            for (int v = 0; v < vectors; v++) sum[v][i] = vec_fma(vec_splat(down[i]), columns[v], sum[v][i]);
        }
    }
    UNROLL
    for (int i = 0; i < vectors * PANEL; i++)
        vec_store(blocks + i * LANES, vec_load(blocks + i * LANES) + sum[i / PANEL][i % PANEL]);
}

static void add_rows(double *triangle, size_t width, const double *rows, size_t count)
{
    for (size_t top = 0; top < width; top += PANEL) {
        size_t column = 0;
        UNROLL
        for (int vectors = 3; vectors > 0; vectors--)
            for (; column + vectors * LANES <= top + PANEL; column += vectors * LANES) {
                add_to_blocks(triangle, vectors, rows + top, rows + column, count, width);
                triangle += vectors * BLOCK;
            }
    }
}

/* Each value left of the diagonal square is used twice: for its row, and mirrored for its column. */
INLINE void apply_panel(const double *panel, size_t top, const double *in, double *out)
{
    vec row_sum[PANEL], factor[PANEL];
    UNROLL
    for (int i = 0; i < PANEL; i++) {
        row_sum[i] = (vec){0};
        factor[i] = vec_splat(in[top + i]);
    }
    for (size_t column = 0; column < top; column += LANES, panel += BLOCK) {
        vec input = vec_load(in + column), column_sum = vec_load(out + column);
        UNROLL
        for (int i = 0; i < PANEL; i++) {
            vec value = vec_load_once(panel + i * LANES);
            row_sum[i] = vec_fma(value, input, row_sum[i]);
            column_sum = vec_fma(value, factor[i], column_sum);
        }
        vec_store(out + column, column_sum);
        UNROLL
        for (int i = 0; i < BLOCK; i += CACHE_LINE) __builtin_prefetch(panel + AHEAD + i);
    }
    UNROLL
    for (int v = 0; v < PANEL / LANES; v++) {
        vec square = {0};
        UNROLL
        for (int i = 0; i < PANEL; i++)
            square = vec_fma(vec_load(panel + v * BLOCK + i * LANES), factor[i], square);
        vec_store(out + top + v * LANES, square + vec_sums(row_sum + v * LANES));
    }
}

static void apply(const double *triangle, size_t width, const double *in, double *out, size_t count)
{
    for (size_t top = 0; top < width; top += PANEL) {
        for (size_t v = 0; v < count; v++) apply_panel(triangle, top, in + v * width, out + v * width);
        triangle += (top + PANEL) * PANEL;
    }
}

/* `following` rows come after these. */
INLINE void project_rows(const double *along, const double *onto, int rows, size_t following, size_t width,
                         const double *in, double factor, double *out)
{
    vec weight[ROW_BLOCK] = {{0}};
    for (size_t j = 0; j < width; j += LANES) {
        vec input = vec_load_once(in + j);
        UNROLL
        for (int i = 0; i < rows; i++) weight[i] = vec_fma(vec_load(along + i * width + j), input, weight[i]);
    }
    UNROLL
    for (int i = 0; i < rows; i++) weight[i] = vec_splat(factor * vec_sum(weight[i]));
    /* These rows are near by now, which leaves the outer caches free to send the next ones. */
    const double *next = along + rows * width;
    size_t stride = min_size(following, ROW_BLOCK) * LANES;
    for (size_t j = 0; j < width; j += LANES, next += stride) {
        vec sum = vec_load(out + j);
        UNROLL
        for (int i = 0; i < rows; i++) sum = vec_fma(vec_load(onto + i * width + j), weight[i], sum);
        vec_store(out + j, sum);
        if (rows < ROW_BLOCK) continue;
        UNROLL
        for (int i = 0; i < rows * LANES; i += CACHE_LINE) __builtin_prefetch(next + i);
    }
}

static void project(const double *along, const double *onto, size_t count, size_t width, const double *in,
                    double factor, double *out)
{
    size_t row = 0;
    UNROLL
    for (int rows = ROW_BLOCK; rows > 0; rows--)
        for (; row + rows <= count; row += rows)
            project_rows(along + row * width, onto + row * width, rows, count - row - rows, width, in, factor,
                         out);
}

DEFINE_KERNELS(symmetric) = {add_rows, apply, project};
