/* The fast reading and writing of numbers, against the C library's. */
#include <stdio.h>

#include "formats/text/decimal.h"
#include "support.h"

enum { TRIALS = 100000 };

static void assert_reads_as_strtod(const char *text)
{
    double value, expected = strtod(text, NULL);
    if (!decimal_read_cell(text, &value) || value != expected) fail_msg("'%s' is not %.17g", text, expected);
}

static void assert_writes_as_printf(double value, int digits)
{
    char text[DECIMAL_ROOM + 1], expected[DECIMAL_ROOM];
    *decimal_write(text, value, digits) = '\0';
    snprintf(expected, sizeof expected, "%.*g", digits, value);
    assert_string_equal(text, expected);
}

/* Mostly of the sizes that spectra have, sometimes of any. */
static double random_number(random_stream *random)
{
    double decades = random_below(random, 8) ? 4 : 60;
    return random_normal(random) * pow(10, fmax(-300, fmin(300, decades * random_normal(random))));
}

TEST(reads_what_strtod_reads)
{
    random_stream random = random_start(1, 0);
    char text[128];
    for (int i = 0; i < TRIALS; i++) {
        double value = random_number(&random);
        int digits = (int)random_below(&random, 22);
        snprintf(text, sizeof text,
                 i % 3 == 0                         ? "%.*e"
                 : i % 3 == 1 || fabs(value) > 1e30 ? "%.*g"
                                                    : "%.*f",
                 digits, value);
        if (isfinite(strtod(text, NULL))) assert_reads_as_strtod(text);
    }
    const char *edges[] = {"9007199254740993",
                           "9007199254740992.5",
                           "0.9999999999999999999",
                           "18446744073709551617",
                           "4.9e-324",
                           ".5",
                           "5.",
                           "+1E+2",
                           "-0",
                           "000000000000000000000012.5"};
    for (size_t i = 0; i < COUNT_OF(edges); i++) assert_reads_as_strtod(edges[i]);
}

TEST(a_run_of_numbers_reads_as_each_alone)
{
    enum { COUNT = 200 };
    random_stream random = random_start(3, 0);
    for (int trial = 0; trial < 300; trial++) {
        char text[COUNT * 32 + DECIMAL_OVERREAD] = {0}, *end = text;
        double expected[COUNT], values[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            /* Most tables keep to one number of decimals, but for zeros at the end. */
            size_t decimals = trial % 3 && random_below(&random, 10)
                                  ? (size_t)trial % 11
                                  : random_below(&random, trial % 5 ? 6 : 20);
            int length = sprintf(end, "%#.*f;", (int)decimals, 12 * random_uniform(&random) - 1);
            expected[i] = strtod(end, NULL);
            if (trial % 2) *strchr(end, '.') = ',';
            end += length;
        }
        *--end = '\n';
        const char *at = text;
        assert_int_equal(decimal_read_run(&at, end, ';', COUNT, values), COUNT);
        assert_memory_equal(values, expected, sizeof values);
        assert_ptr_equal(at, end + 1);
    }
}

TEST(refuses_what_is_no_number)
{
    const char *texts[] = {"",     "-",   ".",   "e5",    "1e",  "1e+", "1.2.3", "1,23.5",
                           "0x10", "inf", "nan", "1e999", "1 2", "--1", "1\xB5"};
    double value;
    for (size_t i = 0; i < COUNT_OF(texts); i++) assert_false(decimal_read_cell(texts[i], &value));
    assert_true(decimal_read_cell(" -1,5e1 ", &value) && value == -15);
}

TEST(writes_what_printf_writes)
{
    random_stream random = random_start(2, 0);
    for (int i = 0; i < TRIALS; i++) {
        int digits = 1 + (int)random_below(&random, 17);
        assert_writes_as_printf(random_number(&random), digits);
        assert_writes_as_printf((double)(1 + random_below(&random, 100000)) / 64, digits); /* Ties. */
    }
    for (int power = -30; power <= 30; power++)
        for (int digits = 1; digits <= 17; digits++) {
            double ten = pow(10, power);
            assert_writes_as_printf(ten, digits);
            assert_writes_as_printf(nextafter(ten, 0), digits);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_strtod_reads), cmocka_unit_test(a_run_of_numbers_reads_as_each_alone),
        cmocka_unit_test(refuses_what_is_no_number), cmocka_unit_test(writes_what_printf_writes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
