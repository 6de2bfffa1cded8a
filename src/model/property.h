/* A property's transform and bounds. */
#ifndef LOAM_MODEL_PROPERTY_H
#define LOAM_MODEL_PROPERTY_H

#include "base/options.h"

typedef enum { TRANSFORM_NONE, TRANSFORM_SQRT, TRANSFORM_LOG, TRANSFORM_COUNT } transform_kind;

typedef struct {
    const char *name, *unit;
    transform_kind transform;
    double offset;    /* Added before a logarithm, where the library has zeros. */
    double low, high; /* Infinite where there is no bound. */
} soil_property;

/* Refuses a wrong --transform or --bounds before any data are read. */
loam_status property_check_options(loam_context *ctx, loam_options options);

/* Sets the transform and bounds from --transform, --bounds and the library's values, which have no gaps. */
loam_status property_settle(loam_context *ctx, loam_options options, const double *values, size_t count,
                            soil_property *property);

const char *transform_name(transform_kind transform);

/* To the scale that is modelled, and back. */
double property_forward(const soil_property *property, double value);
double property_back(const soil_property *property, double modelled);

/* Forward for a whole column; NULL if memory runs out. */
double *property_forward_all(pool *owner, const soil_property *property, const double *values, size_t count);

double property_clamp(const soil_property *property, double value);

/* A prediction, kept within the bounds, on the modelled scale. Always finite. */
double property_estimate(const soil_property *property, double prediction);

#endif
