#include "study/validate/figures.h"

#include <math.h>

#include "base/name_index.h"
#include "base/statistics.h"

/* NaN where a figure is undefined, as R2 is for constant measurements. */
typedef struct {
    size_t count;
    double rmse, bias, mae, r2, concordance, rpiq;
} error_figures;

static double ratio(double above, double below)
{
    return below > 0 ? above / below : NAN;
}

/* Of the listed rows that have both values. `scratch` has room for `count` numbers. */
static error_figures figures_of(const double *measured, const double *predicted, const size_t *rows,
                                size_t count, double *scratch)
{
    size_t used = 0;
    double sum = 0, absolute = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double error = predicted[rows[i]] - measured[rows[i]];
        if (isnan(error)) continue;
        scratch[used++] = measured[rows[i]];
        sum += error;
        absolute += fabs(error);
        squares += error * error;
    }
    if (!used) return (error_figures){0, NAN, NAN, NAN, NAN, NAN, NAN};

    double n = (double)used, bias = sum / n, mean = mean_of(scratch, used), spread = 0, cross = 0;
    for (size_t i = 0; i < count; i++) {
        double x = measured[rows[i]] - mean, y = predicted[rows[i]] - mean - bias;
        if (isnan(x + y)) continue;
        spread += x * x;
        cross += x * y;
    }
    sort_numbers(scratch, used);
    double rmse = sqrt(squares / n);
    double quartile_range = quantile_of_sorted(scratch, used, 0.75) - quantile_of_sorted(scratch, used, 0.25);
    return (error_figures){.count = used,
                           .rmse = rmse,
                           .bias = bias,
                           .mae = absolute / n,
                           .r2 = 1 - ratio(squares, spread),
                           /* Lin (1989): its denominator is the squared errors plus its numerator. */
                           .concordance = spread > 0 ? ratio(2 * cross, squares + 2 * cross) : NAN,
                           .rpiq = spread > 0 ? ratio(quartile_range, rmse) : NAN};
}

static const double *numbers_of(const loam_table *table, const char *column)
{
    return loam_table_numbers(table, loam_table_find(table, column));
}

static void put_errors(loam_table *table, size_t row, const char *const *names, error_figures figures)
{
    const double values[] = {figures.rmse, figures.bias,        figures.mae,
                             figures.r2,   figures.concordance, figures.rpiq};
    for (size_t i = 0; i < COUNT_OF(values); i++) table_put_number(table, row, names[i], values[i]);
}

static void put_intervals(const loam_table *predictions, const size_t *rows, size_t count,
                          loam_table *figures, size_t row)
{
    const double *measured = numbers_of(predictions, "measured");
    const double *lower = numbers_of(predictions, "lower"), *upper = numbers_of(predictions, "upper");
    if (!lower || !upper) return;
    double intervals = 0, covered = 0, width = 0;
    for (const size_t *i = rows; i < rows + count; i++) {
        if (isnan(upper[*i] - lower[*i])) continue;
        intervals++;
        covered += measured[*i] >= lower[*i] && measured[*i] <= upper[*i];
        width += upper[*i] - lower[*i];
    }
    if (intervals == 0) return;
    table_put_number(figures, row, "coverage", covered / intervals);
    table_put_number(figures, row, "width", width / intervals);
}

static loam_status put_figures(loam_context *ctx, const loam_table *predictions, const size_t *rows,
                               size_t count, bool nearest_too, loam_table *figures, size_t row)
{
    static const char *const names[] = {"rmse", "bias", "mae", "r2", "concordance", "rpiq"};
    static const char *const nearest_names[] = {"nn_rmse", "nn_bias",        "nn_mae",
                                                "nn_r2",   "nn_concordance", "nn_rpiq"};
    SCOPED_POOL(scratch);
    double *space = POOL_NEW(&scratch, double, count);
    if (!space) return OUT_OF_MEMORY(ctx);
    error_figures found = figures_of(numbers_of(predictions, "measured"),
                                     numbers_of(predictions, "prediction"), rows, count, space);
    table_put_number(figures, row, "n", (double)found.count);
    put_errors(figures, row, names, found);
    put_intervals(predictions, rows, count, figures, row);

    const double *value = numbers_of(predictions, "nearest_value");
    const double *fit = numbers_of(predictions, "nearest_prediction");
    if (nearest_too && value && fit)
        put_errors(figures, row, nearest_names, figures_of(value, fit, rows, count, space));
    return LOAM_OK;
}

void copy_cell(const loam_table *from, size_t from_row, size_t column, loam_table *to, size_t to_row)
{
    const table_column *cells = &from->columns[column];
    if (cells->texts)
        table_put_text(to, to_row, cells->name, cells->texts[from_row]);
    else
        table_put_number(to, to_row, cells->name, cells->numbers[from_row]);
}

/* The number of the row's combination of keys, or NOT_FOUND. */
static size_t number_combination(const loam_table *table, size_t row, const char *const *keys,
                                 name_index *index)
{
    SCOPED_POOL(scratch);
    const char *text = "";
    for (; text && *keys; keys++) {
        const table_column *cells = &table->columns[loam_table_find(table, *keys)];
        if (cells->texts && !cells->texts[row]) return NOT_FOUND;
        text = cells->texts ? pool_printf(&scratch, "%s\x1f%s", text, cells->texts[row])
                            : pool_printf(&scratch, "%s\x1f%a", text, cells->numbers[row]);
    }
    index->owner->failed |= !text;
    return text ? name_index_add(index, text) : NOT_FOUND;
}

loam_status summarise_by(loam_context *ctx, const loam_table *predictions, const char *const *keys,
                         bool nearest_too, loam_table *figures)
{
    SCOPED_POOL(scratch);
    TRY(table_status(ctx, predictions));
    size_t total = predictions->rows;
    name_index index = {.owner = &scratch};
    /* Each combination's rows are a chain: its first, then the next of each. */
    size_t *first = POOL_NEW(&scratch, size_t, total), *last = POOL_NEW(&scratch, size_t, total);
    size_t *next = POOL_NEW(&scratch, size_t, total), *rows = POOL_NEW(&scratch, size_t, total);
    for (size_t row = 0; row < total && !scratch.failed; row++) {
        size_t known = index.count, number = number_combination(predictions, row, keys, &index);
        if (number == NOT_FOUND) continue;
        *(number == known ? &first[number] : &next[last[number]]) = row;
        last[number] = row;
        next[row] = NOT_FOUND;
    }
    if (scratch.failed) return OUT_OF_MEMORY(ctx);

    for (size_t number = 0; number < index.count; number++) {
        size_t count = 0, row = table_next_row(figures);
        for (size_t member = first[number]; member != NOT_FOUND; member = next[member])
            rows[count++] = member;
        for (const char *const *key = keys; *key; key++)
            copy_cell(predictions, first[number], loam_table_find(predictions, *key), figures, row);
        TRY(put_figures(ctx, predictions, rows, count, nearest_too, figures, row));
    }
    return LOAM_OK;
}
