/* Lower bounds on the dissimilarities in a large library, from a few numbers per row.
 *
 * Every dissimilarity here is a rising function of a Euclidean length (dissimilarity_length). So those to a
 * few library spectra, the landmarks, give a spectrum's place in the flat space through them and its height
 * above it, and two spectra are at least as far apart as these places are (Connor, Vadicamo and Rabitti
 * 2017). */
#ifndef LOAM_LOCAL_LANDMARKS_H
#define LOAM_LOCAL_LANDMARKS_H

#include "local/dissimilarity.h"

enum { MOST_LANDMARKS = 24 };

/* Adds landmarks to the shelf of a fitted distance. */
loam_status landmarks_add(loam_context *ctx, distance measure, const loam_spectra *library,
                          const shelf *learned);

/* Likewise, if the library is large enough for a search of neighbours to gain by them. */
loam_status landmarks_fit(loam_context *ctx, distance measure, const loam_spectra *library,
                          const shelf *learned);

bool has_landmarks(const shelf *learned);

typedef struct landmarks landmarks;

/* For a library of this many rows and treated bands. */
loam_status landmarks_open(loam_context *ctx, pool *owner, distance measure, const shelf *learned,
                           size_t rows, size_t bands, const landmarks **out);

/* A library row's coordinates, and last its height. */
void landmarks_place(const landmarks *marks, size_t row, double place[MOST_LANDMARKS]);

/* A bound for each sample and library row: a row of padded(rows) values per sample. */
loam_status landmarks_bound(loam_context *ctx, const landmarks *marks, const points *samples, double *out);

/* The greatest bound that a row this dissimilar can have, rounding errors and all. */
double landmarks_reach(const landmarks *marks, double dissimilarity);

#endif
