/* What the studies share in reading their options and inputs. */
#ifndef LOAM_STUDY_INPUTS_H
#define LOAM_STUDY_INPUTS_H

#include "model/library.h"
#include "spectra/steps.h"

typedef struct {
    const loam_table **list;
    size_t count;
} sheet_list;

/* Copies the sheets to `rest`, but for the last one called `name`, which goes to `named`. That is NULL if
 * there is none, or no name. */
loam_status sheets_set_apart(loam_context *ctx, pool *owner, const loam_table *const *sheets, size_t count,
                             const char *name, sheet_list *rest, const loam_table **named);

/* Each spectrum's cell in one column of the sheets, or NULL. */
loam_status sheets_label(loam_context *ctx, pool *owner, const loam_source *source,
                         const loam_spectra *spectra, const loam_table *const *sheets, size_t count,
                         const char *column, const char ***out);

/* The chain of --steps, else that of --preset, else none. */
loam_status study_steps(loam_context *ctx, pool *owner, loam_options options, const steps **out);

loam_status study_seed(loam_context *ctx, loam_options options, size_t *out);

/* `count` of the numbers below `total`, at random and rising; NULL if memory runs out. */
size_t *study_sample(pool *owner, size_t seed, size_t total, size_t count);

/* Treats spectra with what the steps learn from those same spectra. */
loam_status treat_alone(loam_context *ctx, pool *owner, const steps *chain, const loam_spectra *spectra,
                        loam_spectra **out);

/* The library's rows that are `wanted`. */
loam_status library_where(loam_context *ctx, pool *owner, const soil_library *from, const bool *wanted,
                          soil_library *out);

#endif
