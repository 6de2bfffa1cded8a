#include "bayes/prior.h"

#include <math.h>

double log_prior_precision(likelihood_kind kind, double precision)
{
    if (kind == LIKELIHOOD_GAUSSIAN) {
        double sigma = 1 / sqrt(precision);
        return log(0.5 * sigma) - sigma;
    }
    const double shape = 0.01, rate = 0.01, log_gamma_of_shape = 4.599479878042022;
    return shape * log(rate * precision) - rate * precision - log_gamma_of_shape;
}

double horseshoe_global_scale(double relevant, size_t predictors, size_t rows)
{
    return relevant / ((double)predictors - relevant) / sqrt((double)rows);
}

/* slab^2 is Inverse-Gamma(2, 8): an unshrunk slope is Student's t of scale 2 on 4 degrees of freedom. */
double log_prior_horseshoe(horseshoe shape, double global_scale)
{
    double ratio = shape.global / global_scale, inverse = 8 / (shape.slab * shape.slab);
    return log(M_2_PI * ratio / (1 + ratio * ratio)) + log(2 * inverse * inverse) - inverse;
}

/* With v the variance and w = v / local^2, the density of log v is global sqrt(v / w) / (pi (v + global^2
 * w)). The sampler calls this often, so the squared densities are multiplied and seldom need a logarithm. */
double log_prior_variances(horseshoe shape, const double *variances, size_t count, double factor)
{
    double global_squared = shape.global * shape.global, inverse_slab = 1 / (shape.slab * shape.slab);
    double sum = 0, squares = 1;
    for (size_t j = 0; j < count; j++) {
        double v = factor * variances[j], w = 1 - v * inverse_slab, spread = v + global_squared * w;
        if (!(w > 0)) return -INFINITY;
        squares *= global_squared * v / (w * spread * spread);
        if (squares > 1e-150 && squares < 1e150) continue;
        sum += log(squares);
        squares = 1;
    }
    return 0.5 * (sum + log(squares)) - (double)count * log(M_PI);
}
