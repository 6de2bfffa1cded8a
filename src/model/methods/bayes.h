/* What the files of --method bayes share. The statistics are in src/bayes/. */
#ifndef LOAM_MODEL_METHODS_BAYES_H
#define LOAM_MODEL_METHODS_BAYES_H

#include "bayes/leave_one_out.h"
#include "kernels/shares.h"
#include "model/learner.h"

typedef enum { FAMILY_GAUSSIAN, FAMILY_BETA, FAMILY_DIRICHLET } bayes_family;

typedef struct {
    bayes_family family;
    bool horseshoe;
    double prior_number; /* The sd of a normal prior, or the horseshoe's relevant predictors (0 if unsaid). */
    sampling_plan plan;
    bool refit, keep_unconverged;
} bayes_settings;

/* A band of the treated spectra, as a row of the stored "bands". One with an sd of 0 is no predictor. */
typedef struct {
    double position, mean, sd, least, greatest;
} band_scale;

/* One regression: of one property or, in the Dirichlet family, of all. */
typedef struct {
    size_t first_property, parts;
    size_t row_count, *rows; /* The library's rows that it uses. */
    row_groups groups;       /* Of --group, or of a row each if that leaves too few to fit. */
    double *y;               /* [part][row]: (the transformed value - offset) / span. */
    double offset[MOST_PARTS], span[MOST_PARTS];
    shelf learned;

    posterior draws;
    const convergence *each; /* [variable] */
    const loo_record *loo;   /* [row][part] */
    double iterations, acceptance;
    bool *important; /* [part][predictor] */
} bayes_fit;

typedef struct {
    bayes_settings settings;
    size_t band_count, predictor_count, fit_count;
    const band_scale *bands;
    size_t *predictors; /* Their bands. */
    const char **names; /* [predictor]: a peak's name, or the band's position. */
    bayes_fit *fits;
} bayes_model;

/* bayes.c: refuses a model of another method, under this name. */
loam_status bayes_require(loam_context *ctx, const model_recipe *recipe, const char *name);

/* bayes_fit.c */
loam_status bayes_read_settings(loam_context *ctx, loam_options options, bayes_settings *out);

/* Leaves the matrices "draws", "convergence", "leave_one_out" and "sampling" on the fit's shelf. */
typedef loam_status (*bayes_sampler)(loam_context *ctx, const training_set *data, const bayes_model *model,
                                     const bayes_fit *fit, const regression *problem);

/* A learner's `fit`. The built-in model passes a sampler that only unpacks. */
loam_status bayes_fit_with(loam_context *ctx, const training_set *data, bayes_sampler sampler);
loam_status bayes_fit_sampling(loam_context *ctx, const training_set *data);
loam_status bayes_open(loam_context *ctx, pool *owner, const training_set *data, const void **state);

/* The predictors of treated spectra, as [row][predictor]; of these `rows` only, unless that is NULL. */
loam_status bayes_standardise(loam_context *ctx, pool *owner, const bayes_model *model,
                              const loam_spectra *treated, const size_t *rows, size_t count, double **out);

/* A value of a fit's part, from the regression's scale to the property's unit. */
static inline double bayes_unscale(const training_set *data, const bayes_fit *fit, size_t part, double value)
{
    return property_back(&data->properties[fit->first_property + part],
                         fit->offset[part] + fit->span[part] * value);
}

static inline convergence bayes_worst(const bayes_fit *fit)
{
    return worst_convergence(fit->each, posterior_variables(&fit->draws));
}

/* bayes_report.c */
loam_status bayes_describe(loam_context *ctx, const training_set *data, const void *state,
                           loam_result *result);

/* The name of a part's variable `own`, and its draws on the scale on which they are shown. After the last
 * part comes the precision. */
const char *bayes_variable(pool *owner, const bayes_model *model, const bayes_fit *fit, size_t part,
                           size_t own, double *draws);

/* Each row's leave-one-out log density of the property's value over `unit`. NULL if memory runs out. */
double *bayes_pointwise_elpd(pool *owner, const training_set *data, const bayes_fit *fit, size_t part,
                             double unit);

/* The standard error of the sum of a value per row, of which only the groups are independent. */
loam_status bayes_error_of_sum(loam_context *ctx, const bayes_fit *fit, const double *values, double *out);

/* The distance between the bounds, which makes a percentage a fraction; 1 if there are not two. */
double bayes_density_unit(const soil_property *property);

/* The root mean squared error of the leave-one-out means. */
double bayes_loo_rmse(const training_set *data, const bayes_fit *fit, size_t part);

/* Puts the columns on convergence and on importance sampling. */
void bayes_put_checks(loam_table *table, size_t row, const bayes_fit *fit);

#endif
