/* From a source of scans as stored to batches of scans in one signal, on one grid. */
#ifndef LOAM_SPECTRA_GATHER_H
#define LOAM_SPECTRA_GATHER_H

#include "spectra/quality/survey.h"
#include "spectra/resample.h"
#include "spectra/source.h"

typedef struct {
    /* Where to put the scans. With no bands: on the first scan's axis, cut to the range that all cover.
     * An unknown unit or signal stands for that of the first scan. */
    spectral_grid grid;
    /* If set, makes the grid that stands in for the first scan's axis, once its unit is settled. */
    loam_status (*choose_grid)(loam_context *ctx, pool *owner, const spectral_grid *first,
                               spectral_grid *out);
    double crop_low, crop_high; /* If they differ: the part of the first scan's axis that is needed. */
    interpolation method;
    /* Whether the result must know its unit, as a model must: doubt is then an error that names --axis.
     * Asking for a signal does the same for --signal. */
    bool needs_unit;
    /* For new scans, the library they will be compared with, on `grid`; else NULL. It settles what the
     * files leave in doubt, and scans that are plainly in another signal are an error. */
    const loam_spectra *library;
    /* What the library's files held, if known. New files that do not say are taken to hold the same. */
    loam_signal library_stored_as;
    /* Whether a table of several scans that does not fit the grid is an error, and not skipped like a stray
     * file: a model that lacks a part of its library is not the model that was asked for. */
    bool needs_every_table;
    /* Whether a batch comes with surveys, and whether with those and no values. */
    bool surveys, only_surveys;
} gather_request;

/* Receives converted scans on an axis that is the same for every batch. Only the bands from `first_band`
 * to `end_band` hold values: all of them if the request has a grid, else those that every
 * scan so far covers. */
typedef struct {
    loam_spectra scans;
    const char *origin;
    bool ids_by_pattern;
    size_t first_band, end_band;
    const scan_survey *surveys; /* Per scan, if the request asks. */
} gridded_batch;

typedef loam_status (*gridded_visitor)(loam_context *ctx, void *state, const gridded_batch *batch);

/* Converts and resamples a batch at a time, and keeps nothing. Fails if no scan could be read. */
loam_status gather_batches(loam_context *ctx, loam_source *source, const gather_request *request,
                           gridded_visitor visit, void *state);

#endif
