/* The error to expect of a prediction, on the modelled scale: a gamma regression of held-out errors. */
#ifndef LOAM_MODEL_TRUST_ERROR_SIZE_H
#define LOAM_MODEL_TRUST_ERROR_SIZE_H

#include "base/context.h"

/* What is known of a prediction before its error is. */
typedef struct {
    double novelty;
    double rank;   /* Among the held-out predictions, from -1 to 1. */
    double spread; /* Of the learner's own estimates; 0 if it has but one. */
} difficulty;

enum { SIZE_TERMS = 5 };

/* Numbers only, to be stored as a row. */
typedef struct {
    double typical_error, typical_spread;
    double centres[SIZE_TERMS], slopes[SIZE_TERMS];
} error_size;

/* `errors` are absolute. `scores` gets each over the size that the others would have led one to expect. */
void error_size_fit(loam_context *ctx, const difficulty *cases, const double *errors, size_t count,
                    error_size *model, double *scores);

double error_size_of(const error_size *model, difficulty sample);

#endif
