#include "model/property.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/statistics.h"
#include "base/text.h"

enum { AUTOMATIC = TRANSFORM_COUNT };

/* Above this skewness the square root predicts soil properties better than the value itself. */
static const double skewed = 1;

/* Keeps the exponential of a wild extrapolation, and its square, finite. */
static const double largest_logarithm = 200;

const char *transform_name(transform_kind transform)
{
    static const char *const names[TRANSFORM_COUNT] = {"none", "sqrt", "log"};
    return names[transform];
}

static loam_status read_transform(loam_context *ctx, loam_options options, int *out)
{
    *out = TRANSFORM_NONE;
    return option_choice(ctx, options, "transform", "none|sqrt|log|auto", out);
}

/* Leaves the bounds alone for "auto". */
static loam_status read_bounds(loam_context *ctx, loam_options options, soil_property *property)
{
    const char *text = option_text(options, "bounds");
    if (!text || strcasecmp(text, "auto") == 0) return LOAM_OK;
    property->low = -INFINITY;
    property->high = INFINITY;
    if (strcasecmp(text, "none") == 0) return LOAM_OK;
    SCOPED_POOL(scratch);
    size_t count;
    const char **parts = text_split(&scratch, text, ':', &count);
    if (!parts) return OUT_OF_MEMORY(ctx);
    if (count == 2 && (!*parts[0] || text_to_number(parts[0], &property->low)) &&
        (!*parts[1] || text_to_number(parts[1], &property->high)) && property->low < property->high)
        return LOAM_OK;
    return FAIL(ctx, LOAM_ERROR_USAGE, "--bounds takes LOW:HIGH with LOW below HIGH, or none, not '%s'",
                text);
}

loam_status property_check_options(loam_context *ctx, loam_options options)
{
    int transform;
    TRY(read_transform(ctx, options, &transform));
    return read_bounds(ctx, options, &(soil_property){0});
}

static double skewness(const double *values, size_t count)
{
    double mean = mean_of(values, count), sd = sd_of(values, count), cubes = 0;
    for (size_t i = 0; sd > 0 && i < count; i++) cubes += pow((values[i] - mean) / sd, 3);
    return cubes / (double)count;
}

static bool is_percentage(const char *unit)
{
    return strchr(unit, '%') || strcasestr(unit, "pct") || strcasestr(unit, "percent");
}

loam_status property_settle(loam_context *ctx, loam_options options, const double *values, size_t count,
                            soil_property *property)
{
    double least = INFINITY, greatest = -INFINITY, least_positive = INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, values[i]);
        greatest = fmax(greatest, values[i]);
        if (values[i] > 0) least_positive = fmin(least_positive, values[i]);
    }
    property->low = least >= 0 ? 0 : -INFINITY;
    property->high = is_percentage(property->unit) && greatest <= 100 ? 100 : INFINITY;
    TRY(read_bounds(ctx, options, property));
    if (least < property->low || greatest > property->high)
        note(ctx, "%s runs from %g to %g in the library, beyond --bounds", property->name, least, greatest);

    int transform;
    TRY(read_transform(ctx, options, &transform));
    if (transform == AUTOMATIC)
        transform = least >= 0 && skewness(values, count) > skewed ? TRANSFORM_SQRT : TRANSFORM_NONE;
    property->transform = (transform_kind)transform;
    if (transform != TRANSFORM_NONE && least < 0)
        return FAIL(
            ctx, LOAM_ERROR_INPUT,
            "--transform %s cannot take negative values, and %s goes down to %g; use --transform none",
            transform_name(property->transform), property->name, least);
    if (transform == TRANSFORM_LOG && least == 0) {
        property->offset = isfinite(least_positive) ? least_positive : 1;
        note(ctx, "%s has zeros, so the logarithm is taken after adding %g, its least positive value",
             property->name, property->offset);
    }
    return LOAM_OK;
}

double property_forward(const soil_property *property, double value)
{
    if (property->transform == TRANSFORM_SQRT) return sqrt(value);
    return property->transform == TRANSFORM_LOG ? log(value + property->offset) : value;
}

double property_back(const soil_property *property, double modelled)
{
    /* Squaring a negative root would turn "less than none" into a positive amount. */
    if (property->transform == TRANSFORM_SQRT) return modelled < 0 ? 0 : modelled * modelled;
    if (property->transform == TRANSFORM_NONE) return modelled;
    return exp(modelled > largest_logarithm ? largest_logarithm : modelled) - property->offset;
}

double *property_forward_all(pool *owner, const soil_property *property, const double *values, size_t count)
{
    double *modelled = POOL_NEW(owner, double, count);
    for (size_t i = 0; modelled && i < count; i++) modelled[i] = property_forward(property, values[i]);
    return modelled;
}

double property_clamp(const soil_property *property, double value)
{
    return value <= property->low ? property->low : value > property->high ? property->high : value;
}

double property_estimate(const soil_property *property, double prediction)
{
    double modelled = property_forward(property, property_clamp(property, prediction));
    if (property->transform == TRANSFORM_NONE) return modelled;
    return fmax(modelled, property->transform == TRANSFORM_LOG ? -largest_logarithm : 0);
}
