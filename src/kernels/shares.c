#include "kernels/shares.h"

#include <math.h>

#include "kernels/vector_math.h"

/* Stirling's series at x + 8, brought back by the recurrence. The error is below 1e-12 for x up to 1e30. */
INLINE vec log_gamma(vec x)
{
    vec pair = x * (x + 7), z = x + 8, r = 1 / z, s = r * r;
    vec rising = pair * (pair + 6) * ((pair + 10) * (pair + 12));
    vec series = r * (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s * (1.0 / 1188)))));
    return (z - 0.5) * vec_log(z) - z + (0.5 * log(2 * M_PI) + series) - vec_log(rising);
}

static void log_density(const shares_job *job, double *out)
{
    vec constant = log_gamma(vec_splat(job->precision));
    for (size_t row = 0; row < job->rows; row += LANES) {
        vec odds[MOST_PARTS + 1], total = vec_splat(1), sum = constant;
        for (size_t part = 0; part < job->parts; part++) {
            odds[part] = vec_exp(vec_load(job->linear + part * job->linear_step + row));
            total += odds[part];
        }
        odds[job->parts] = vec_splat(1);
        vec scale = job->precision / total;
        for (size_t part = 0; part <= job->parts; part++) {
            vec shape = odds[part] * scale;
            sum += (shape - 1) * vec_load(job->log_share + part * job->share_step + row) - log_gamma(shape);
        }
        vec_store(out + row, sum);
    }
}

DEFINE_KERNELS(shares) = {log_density};
