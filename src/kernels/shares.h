/* The Dirichlet density of shares of a whole. With one part and the remainder it is the beta density. */
#ifndef LOAM_KERNELS_SHARES_H
#define LOAM_KERNELS_SHARES_H

#include "kernels/dispatch.h"

enum { MOST_PARTS = 8 };

/* The mean shares are the softmax of the parts' linear predictors and a 0 for the remainder. */
typedef struct {
    size_t rows, parts;   /* Every array may be read, and the output written, up to padded(rows). */
    const double *linear; /* [part][row] */
    size_t linear_step;
    const double *log_share; /* [part][row], and then the remainder's. */
    size_t share_step;
    double precision;
} shares_job;

typedef struct {
    void (*log_density)(const shares_job *job, double *out);
} shares_kernels;

DECLARE_KERNELS(shares);

#endif
