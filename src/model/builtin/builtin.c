/* A built-in model is trained as it is loaded, from a packed library and, in place of sampling, a packed
 * posterior. So it does not depend on the model file's layout. examples/peat/rebuild.py writes peat.bin. */
#include "model/builtin/builtin.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/text.h"
#include "model/methods/bayes.h"

extern const unsigned char peat_pack[];
extern const size_t peat_pack_size;

#define PREFIX "builtin:"
#define CONTENTS "property=holocellulose,klason_lignin"
#define REMARK "remark=Trained on plants and paper, not on peat."

/* The rows of the packed "lab": the two contents, and whether each was left out in 2018. */
enum { CONTENT_COUNT = 2 };

typedef struct {
    const char *name;
    loam_options options;
    bool with_minerals; /* Whether holocellulose learns from the clay-coated magazines too. */
} builtin_model;

static const builtin_model models[] = {
    {"peat", (const char *const[]){"preset=teickner2022", "draws=500", "thin=16", CONTENTS, REMARK, NULL},
     true},
    {"hodgkins2018", (const char *const[]){"method=line", "bounds=0:100", CONTENTS, REMARK, NULL}, false},
};

/* The pack is a row of entries: a line "NAME SIZE PACKED_SIZE", and then zlib's bytes. */
static loam_status unpack(loam_context *ctx, pool *owner, const char *name, unsigned char **out, size_t *size)
{
    for (char *entry = (char *)peat_pack, *end; entry < (char *)peat_pack + peat_pack_size;) {
        size_t length = strcspn(entry, " ");
        uLongf unpacked = strtoul(entry + length, &end, 10), packed = strtoul(end, &end, 10);
        if (length == strlen(name) && memcmp(entry, name, length) == 0) {
            *size = unpacked;
            *out = POOL_NEW(owner, unsigned char, unpacked + 1);
            return *out && uncompress(*out, &unpacked, (const Bytef *)end + 1, packed) == Z_OK
                       ? LOAM_OK
                       : OUT_OF_MEMORY(ctx);
        }
        entry = end + 1 + packed;
    }
    return FAIL(ctx, LOAM_ERROR_INPUT, "the built-in models lack %s; run examples/peat/rebuild.py", name);
}

/* Integers lie in four planes of bytes, which compress well, with the sign in the lowest bit. */
static double integer_at(const unsigned char *planes, size_t count, size_t index)
{
    uint32_t bits = 0;
    for (size_t plane = 4; plane-- > 0;) bits = bits << 8 | planes[plane * count + index];
    return (int32_t)(bits >> 1 ^ -(bits & 1));
}

/* The integers are the number of columns, and then for each row its decimal places and its digits. */
static loam_status unpack_matrix(loam_context *ctx, pool *owner, const char *name, stored_matrix *out)
{
    SCOPED_POOL(scratch);
    unsigned char *planes;
    size_t size, next = 0;
    TRY(unpack(ctx, &scratch, name, &planes, &size));
    size_t count = size / 4, columns = (size_t)integer_at(planes, count, next++),
           rows = (count - 1) / (columns + 1);
    *out = (stored_matrix){name, rows, columns, POOL_MATRIX(owner, double, rows, columns)};
    if (!out->values) return OUT_OF_MEMORY(ctx);
    for (double *row = out->values; row < out->values + rows * columns; row += columns) {
        double divisor = pow(10, integer_at(planes, count, next++));
        for (size_t j = 0; j < columns; j++) row[j] = integer_at(planes, count, next++) / divisor;
    }
    return LOAM_OK;
}

static loam_status unpack_posterior(loam_context *ctx, const training_set *data, const bayes_model *model,
                                    const bayes_fit *fit, const regression *problem)
{
    static const char *const names[] = {"draws", "convergence", "leave_one_out", "sampling"};
    (void)model;
    (void)problem;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        SCOPED_POOL(scratch);
        stored_matrix matrix;
        const char *name =
            pool_printf(&scratch, "%s/%s", data->properties[fit->first_property].name, names[i]);
        if (!name) return OUT_OF_MEMORY(ctx);
        TRY(unpack_matrix(ctx, &scratch, name, &matrix));
        TRY(shelf_put(ctx, &fit->learned, names[i], matrix.rows, matrix.columns, matrix.values));
    }
    return LOAM_OK;
}

static loam_status fit_by_unpacking(loam_context *ctx, const training_set *data)
{
    return bayes_fit_with(ctx, data, unpack_posterior);
}

static loam_status unpack_library(loam_context *ctx, pool *owner, const model_recipe *recipe,
                                  bool with_minerals, soil_library *out)
{
    stored_matrix absorbance, lab;
    unsigned char *ids;
    size_t count;
    TRY(unpack(ctx, owner, "ids", &ids, &count));
    TRY(unpack_matrix(ctx, owner, "spectra", &absorbance));
    TRY(unpack_matrix(ctx, owner, "lab", &lab));
    *out = (soil_library){.spectra = POOL_NEW(owner, loam_spectra, 1),
                          .property_count = CONTENT_COUNT,
                          .names = recipe->properties,
                          .units = POOL_NEW(owner, const char *, CONTENT_COUNT),
                          .values = POOL_NEW(owner, double *, CONTENT_COUNT),
                          .groups = POOL_NEW(owner, const char *, absorbance.rows)};
    const char **names = text_split(owner, (const char *)ids, ',', &count);
    if (owner->failed) return OUT_OF_MEMORY(ctx);
    *out->spectra = (loam_spectra){
        .grid = recipe->gathering.grid, .count = count, .values = absorbance.values, .ids = names};
    out->spectra->grid.unit = LOAM_AXIS_WAVENUMBER;
    for (size_t p = 0; p < CONTENT_COUNT; p++) {
        out->units[p] = "%";
        out->values[p] = lab.values + p * count;
        for (size_t row = 0; row < count && !(p == 0 && with_minerals); row++)
            if (lab.values[(CONTENT_COUNT + p) * count + row] != 0) out->values[p][row] = NAN;
    }
    return LOAM_OK;
}

bool is_builtin_name(const char *path)
{
    return strncmp(path, PREFIX, strlen(PREFIX)) == 0;
}

loam_status builtin_load(loam_context *ctx, const char *path, loam_model **out)
{
    SCOPED_POOL(scratch);
    const builtin_model *chosen = models;
    while (chosen < models + COUNT_OF(models) && strcmp(path + strlen(PREFIX), chosen->name) != 0) chosen++;
    if (chosen == models + COUNT_OF(models))
        return FAIL(ctx, LOAM_ERROR_USAGE, "there is no %s; choose builtin:peat or builtin:hodgkins2018",
                    path);
    loam_model *model = pool_object(&scratch, sizeof *model);
    if (!model) return OUT_OF_MEMORY(ctx);
    TRY(recipe_parse(ctx, &model->memory, chosen->options, &model->recipe));
    TRY(unpack_library(ctx, &model->memory, &model->recipe, chosen->with_minerals, &model->library));

    const learner *method = model->recipe.method;
    learner unpacking = *method;
    if (method == &bayes_learner) unpacking.fit = fit_by_unpacking;
    model->recipe.method = &unpacking;
    loam_status status = model_learn(ctx, model);
    model->recipe.method = method;
    TRY(status);
    *out = pool_disown(&scratch, model);
    return LOAM_OK;
}
