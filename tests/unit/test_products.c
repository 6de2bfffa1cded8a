/* The product kernels against plain loops, on every instruction set. */
#include "linear/cross_product.h"
#include "linear/matrix.h"
#include "support.h"

static double element(matrix_view m, size_t i, size_t j)
{
    return m.values[i * m.row_step + j * m.column_step];
}

static void check_product(matrix_view a, matrix_view b, const double *actual)
{
    for (size_t i = 0; i < a.rows; i++)
        for (size_t j = 0; j < b.columns; j++) {
            double sum = 0;
            for (size_t l = 0; l < a.columns; l++) sum += element(a, i, l) * element(b, l, j);
            assert_close(actual[i * b.columns + j], sum, 1e-12);
        }
}

TEST(products_of_any_shape_and_layout_are_right)
{
    TEST_CONTEXT(ctx);
    static const size_t shapes[][3] = {{1, 1, 1}, {3, 0, 2}, {7, 5, 13}, {15, 129, 31}, {101, 140, 251}};
    random_stream random = random_start(1, 0);
    FOR_EACH_ISA (ctx)
        for (size_t s = 0; s < COUNT_OF(shapes); s++) {
            SCOPED_POOL(memory);
            size_t rows = shapes[s][0], depth = shapes[s][1], columns = shapes[s][2];
            const double *left = random_values(&memory, &random, rows * depth),
                         *right = random_values(&memory, &random, depth * columns);
            matrix_view a = s % 2 ? transposed(matrix_of(left, depth, rows)) : matrix_of(left, rows, depth);
            matrix_view b =
                s % 2 ? matrix_of(right, depth, columns) : transposed(matrix_of(right, columns, depth));
            double *out = POOL_MATRIX(&memory, double, columns, max_size(rows, columns));
            assert_ok(ctx, matrix_multiply(ctx, a, b, out));
            check_product(a, b, out);
            assert_ok(ctx, matrix_gram(ctx, transposed(b), out));
            check_product(transposed(b), b, out);
        }
}

TEST(a_row_of_a_product_is_the_same_alone)
{
    TEST_CONTEXT(ctx);
    SCOPED_POOL(memory);
    enum { ROWS = 23, DEPTH = 150, COLUMNS = 19 };
    random_stream random = random_start(2, 0);
    const double *a = random_values(&memory, &random, ROWS * DEPTH);
    matrix_view b = matrix_of(random_values(&memory, &random, DEPTH * COLUMNS), DEPTH, COLUMNS);
    double all[ROWS][COLUMNS], alone[COLUMNS];
    FOR_EACH_ISA (ctx) {
        assert_ok(ctx, matrix_multiply(ctx, matrix_of(a, ROWS, DEPTH), b, all[0]));
        for (size_t i = 0; i < ROWS; i++) {
            assert_ok(ctx, matrix_multiply(ctx, matrix_of(a + i * DEPTH, 1, DEPTH), b, alone));
            assert_memory_equal(alone, all[i], sizeof alone);
        }
    }
}

TEST(vector_products_are_right_at_every_length)
{
    TEST_CONTEXT(ctx);
    random_stream random = random_start(3, 0);
    FOR_EACH_ISA (ctx)
        for (size_t count = 0; count < 80; count++) {
            SCOPED_POOL(memory);
            double *x = random_values(&memory, &random, count), *y = random_values(&memory, &random, count);
            double dot = KERNELS(ctx, dense)->dot(x, y, count),
                   *sum = pool_copy(&memory, y, count, sizeof *y);
            check_product(matrix_of(x, 1, count), matrix_of(y, count, 1), &dot);
            KERNELS(ctx, dense)->add_scaled(sum, 0.3, x, count);
            for (size_t i = 0; i < count; i++) assert_close(sum[i], y[i] + 0.3 * x[i], 1e-15);
        }
}

static void check_cross_product(loam_context *ctx, product_way way, size_t width, size_t vectors,
                                random_stream *random)
{
    SCOPED_POOL(memory);
    size_t sizes[VECTORS_AT_ONCE], rows = 1 + 7 * (vectors - 1);
    for (size_t v = 0; v < vectors; v++) sizes[v] = way == BY_TRIANGLE ? rows : 1 + 7 * v;
    const double *values = random_values(&memory, random, rows * width),
                 *in = random_values(&memory, random, vectors * width);
    double *out = random_values(&memory, random, vectors * width), *scores = POOL_NEW(&memory, double, rows);
    cross_product x = {0};
    assert_ok(ctx, cross_product_start(ctx, &memory, &(product_plan){width, sizes, vectors, 1, 1, way}, &x));
    while (x.rows < rows) {
        size_t count = min_size(1 + random_below(random, ROWS_AT_ONCE), rows - x.rows);
        memcpy(cross_product_next_rows(&x), values + x.rows * width, count * width * sizeof *values);
        cross_product_add_rows(&x, count);
    }
    cross_product_apply(&x, sizes, in, out, vectors);
    for (size_t v = 0; v < vectors; v++) {
        for (size_t i = 0; i < sizes[v]; i++) {
            scores[i] = 0;
            for (size_t j = 0; j < width; j++) scores[i] += values[i * width + j] * in[v * width + j];
        }
        check_product(matrix_of(scores, 1, sizes[v]), matrix_of(values, sizes[v], width), out + v * width);
    }
}

TEST(every_way_to_the_cross_product_is_right)
{
    TEST_CONTEXT(ctx);
    random_stream random = random_start(4, 0);
    static const size_t widths[] = {8, 16, 40, 272}, counts[] = {1, 3, 6, 13};
    FOR_EACH_ISA (ctx)
        for (product_way way = BY_TRIANGLE; way <= BY_PANELS; way++)
            for (size_t i = 0; i < COUNT_OF(widths) * COUNT_OF(counts); i++)
                check_cross_product(ctx, way, widths[i % COUNT_OF(widths)], counts[i / COUNT_OF(widths)],
                                    &random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_of_any_shape_and_layout_are_right),
        cmocka_unit_test(a_row_of_a_product_is_the_same_alone),
        cmocka_unit_test(vector_products_are_right_at_every_length),
        cmocka_unit_test(every_way_to_the_cross_product_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
