/* Sources over arrays in memory. */
#include <math.h>

#include "base/name_index.h"
#include "base/options.h"
#include "base/statistics.h"
#include "kernels/dense.h"
#include "spectra/source.h"

enum { VALUES_PER_BATCH = 1 << 16, TILE_BANDS = 8 };

typedef struct {
    loam_source source;
    loam_matrix matrix;
    loam_spectra scans; /* Its values are those of the matrix, whatever their layout. */
    loam_table *columns;
    bool is_checked;
} matrix_source;

/* `first` is the place of these scans among all. */
static loam_status check_values(loam_context *ctx, const loam_spectra *scans, size_t first)
{
    size_t bands = scans->grid.bands;
    for (size_t row = 0; row < scans->count; row++) {
        const double *scan = spectrum_at(scans, row);
        if (isfinite(KERNELS(ctx, dense)->dot(scan, scan, bands))) continue;
        for (size_t b = 0; b < bands; b++)
            if (!isfinite(scan[b]))
                return FAIL(ctx, LOAM_ERROR_INPUT, "spectrum %zu (%s) has no finite value at %g",
                            first + row + 1, scans->ids[row], scans->grid.axis[b]);
    }
    return LOAM_OK;
}

/* A few bands at a time, so that columns are read in order and rows are written by whole cache lines. */
static void copy_rows(const loam_matrix *from, size_t first, const loam_spectra *to)
{
    for (size_t start = 0; start < from->bands; start += TILE_BANDS) {
        size_t width = min_size(TILE_BANDS, from->bands - start);
        for (size_t row = 0; row < to->count; row++) {
            const double *in = from->values + (ptrdiff_t)(first + row) * from->scan_step +
                               (ptrdiff_t)start * from->band_step;
            double *out = spectrum_at(to, row) + start;
            /* Columns lie too far apart for the processor to foresee the next few. */
            if (start + 2 * TILE_BANDS <= from->bands)
                __builtin_prefetch(in + (ptrdiff_t)(TILE_BANDS + row % TILE_BANDS) * from->band_step);
            for (size_t b = 0; b < width; b++) out[b] = in[(ptrdiff_t)b * from->band_step];
        }
    }
}

static loam_status read_matrix(loam_context *ctx, loam_source *source, const scan_visitor *visitor)
{
    matrix_source *self = (matrix_source *)source;
    const loam_matrix *matrix = &self->matrix;
    size_t step = min_size(matrix->count, max_size(1, VALUES_PER_BATCH / matrix->bands));
    bool is_in_rows =
        matrix->band_step == 1 && (matrix->count == 1 || matrix->scan_step == (ptrdiff_t)matrix->bands);
    SCOPED_POOL(scratch);
    double *rows = is_in_rows ? NULL : pool_resize(&scratch, NULL, step, matrix->bands * sizeof *rows);
    if (scratch.failed) return OUT_OF_MEMORY(ctx);
    source->tables = &self->columns;
    source->table_count = self->columns != NULL;

    for (size_t first = 0; first < matrix->count; first += step) {
        TRY(checkpoint(ctx, "Reading", first, matrix->count));
        scan_batch batch = {
            .scans = self->scans, .origin = "the matrix of spectra", .starts_file = first == 0};
        batch.scans.count = min_size(step, matrix->count - first);
        batch.scans.ids += first;
        batch.scans.values = is_in_rows ? spectrum_at(&self->scans, first) : rows;
        if (!is_in_rows) copy_rows(matrix, first, &batch.scans);
        if (!self->is_checked) TRY(check_values(ctx, &batch.scans, first));
        TRY(visitor->visit(ctx, visitor->state, &batch));
    }
    return LOAM_OK;
}

static loam_status check_matrix(loam_context *ctx, const loam_matrix *matrix)
{
    if (matrix->count == 0 || matrix->bands == 0) return FAIL(ctx, LOAM_ERROR_INPUT, "there are no spectra");
    if (matrix->unit > LOAM_AXIS_NANOMETRE || matrix->signal > LOAM_SIGNAL_TRANSMITTANCE_PERCENT)
        return FAIL(ctx, LOAM_ERROR_USAGE, "the spectra have an unknown kind of unit or signal");
    size_t disorder = axis_first_disorder(matrix->axis, matrix->bands);
    if (disorder < matrix->bands)
        return FAIL(ctx, LOAM_ERROR_INPUT, "the axis must rise or fall throughout, but band %zu is at %g",
                    disorder + 1, matrix->axis[disorder]);
    for (size_t row = 0; matrix->ids && row < matrix->count; row++)
        if (!matrix->ids[row] || !*matrix->ids[row])
            return FAIL(ctx, LOAM_ERROR_INPUT, "spectrum %zu has no id", row + 1);
    return LOAM_OK;
}

const char **numbered_ids(pool *owner, size_t count)
{
    const char **ids = POOL_NEW(owner, const char *, count);
    for (size_t row = 0; ids && row < count; row++) {
        char digits[24], *start = digits + sizeof digits;
        for (size_t rest = row + 1; rest; rest /= 10) *--start = (char)('0' + rest % 10);
        if (!(ids[row] = pool_text_part(owner, start, (size_t)(digits + sizeof digits - start)))) return NULL;
    }
    return ids;
}

/* Also false if memory runs out, which only rules out a short cut. */
static bool ids_differ(const loam_matrix *matrix)
{
    SCOPED_POOL(scratch);
    name_index seen = {.owner = &scratch};
    for (size_t row = 0; matrix->ids && row < matrix->count; row++)
        if (name_index_add(&seen, matrix->ids[row]) != row) return false;
    return true;
}

loam_status loam_source_from_matrix(loam_context *ctx, const loam_matrix *matrix, loam_options options,
                                    loam_source **out)
{
    static const loam_option_info known[] = {{"axis", AXIS_CHOICES, ""},
                                             {"signal", SIGNAL_CHOICES, ""},
                                             {"id-column", "COLUMN", ""},
                                             {"lab-id-column", "COLUMN", ""},
                                             {NULL, NULL, NULL}};
    *out = NULL;
    TRY(options_check(ctx, options, OPTION_GROUPS(known)));
    TRY(check_matrix(ctx, matrix));
    SCOPED_POOL(scratch);
    loam_source *source;
    TRY(source_new(ctx, &scratch, sizeof(matrix_source), options, &source));
    source->read = read_matrix;
    source->lone_scans = ids_differ(matrix) ? matrix->count : 0;
    source->id_column = pool_text(&source->memory, option_text(options, "id-column"));
    source->lab_id_column = pool_text(&source->memory, option_text(options, "lab-id-column"));

    matrix_source *self = (matrix_source *)source;
    self->matrix = *matrix;
    self->columns = (loam_table *)matrix->columns;
    self->scans = (loam_spectra){
        .grid = {matrix->bands, matrix->axis, matrix->unit, matrix->signal},
        .count = matrix->count,
        .values = (double *)matrix->values,
        .ids = matrix->ids ? pool_copy(&source->memory, matrix->ids, matrix->count, sizeof *matrix->ids)
                           : numbered_ids(&source->memory, matrix->count)};
    if (source->memory.failed) return OUT_OF_MEMORY(ctx);
    *out = pool_disown(&scratch, source);
    return LOAM_OK;
}

loam_status loam_source_from_arrays(loam_context *ctx, const double *values, size_t count, size_t bands,
                                    const double *axis, const char *const *ids, loam_options options,
                                    loam_source **out)
{
    loam_matrix matrix = {.values = values,
                          .count = count,
                          .bands = bands,
                          .scan_step = (ptrdiff_t)bands,
                          .band_step = 1,
                          .axis = axis,
                          .ids = ids};
    TRY(loam_source_from_matrix(ctx, &matrix, options, out));
    matrix_source *self = (matrix_source *)*out;
    loam_status status = check_values(ctx, &self->scans, 0);
    self->is_checked = true;
    if (status != LOAM_OK) {
        loam_source_free(*out);
        *out = NULL;
    }
    return status;
}
