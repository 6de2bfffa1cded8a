#include "kernels/covariance.h"

#include "kernels/vector_math.h"

/* Beyond this the covariance is 0 for every purpose; stopping here avoids subnormals and 0 * infinity. */
static const double farthest = 60;

static void matern(const double *distances, size_t count, double rate, double offset, double *out)
{
    for (size_t i = 0; i < count; i += LANES) {
        vec d = vec_load(distances + i) * rate;
        d = vec_select(d < farthest, d, vec_splat(farthest));
        vec_store(out + i, offset + (1 + d) * vec_exp(-d));
    }
}

DEFINE_KERNELS(covariance) = {matern};
