/* Summaries and convergence diagnostics of draws (Vehtari and others 2021). Draws come chain after chain. */
#ifndef LOAM_BAYES_DIAGNOSTICS_H
#define LOAM_BAYES_DIAGNOSTICS_H

#include "base/context.h"

typedef struct {
    double rhat, ess_bulk, ess_tail; /* NaN for a constant variable. */
} convergence;

/* The limits that those authors advise. */
static inline bool has_converged(convergence worst)
{
    return worst.rhat < 1.01 && worst.ess_bulk >= 400 && worst.ess_tail >= 400;
}

/* For each of `variables` rows of `draws` values. A chain needs at least 12 draws. */
loam_status diagnose(loam_context *ctx, const double *values, size_t variables, size_t chains, size_t draws,
                     convergence *out);

/* The greatest R-hat and least sizes; NaN if any is. */
convergence worst_convergence(const convergence *each, size_t count);

/* The effective sample size of the chains as they are. `values` are left centred on their chain's mean. */
double effective_size(const loam_context *ctx, double *values, size_t chains, size_t draws);

typedef struct {
    double value;
    size_t index;
} ranked;

/* Sorts the values, remembering their places. `out` has room for twice `count`; its first half is the result.
 */
void sort_ranked(const double *values, size_t count, ranked *out);

#endif
